"""Collapsed Gibbs sampling for the polylingual topic model, exact within a shard.

A token of word w, in language l and passage d, draws topic z with probability proportional to

    (n[d, z] + α) · (n[w, z] + β) / (n[l, z] + V[l]·β)  =  c[z] · n[w, z]  +  c[z] · β

with its own count left out. The first term is summed over the few topics that w has (Yao et al. 2009).
Tokens come sorted by word, so that sum is made once for a word's repeats in a passage and then kept
up to date. A token that draws its old topic again, as most do, writes nothing.
"""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Floats, Ints, inner_loop, kernel
from tenor.udfs.intrinsics import prefetch
from tenor.udfs.sparse import Sparse
from tenor.udfs.topics.bags import Bags

# Lists are padded to this many entries, for sums that are quick and the same on every processor.
LANES = 4


class Priors(NamedTuple):
    topics: int
    alpha: float
    beta: float
    vocabulary_sizes: Ints  # For each language.


class WordTopics(NamedTuple):
    """Word w has `counts[i]` tokens in `topics[i]`, for `lengths[w]` values of i from `starts[w]`.

    An entry never moves, so a token can remember its place. One whose count is 0 is free for another topic.
    """

    starts: Ints
    lengths: Ints
    topics: Ints
    counts: Ints


@kernel
def word_topics(cells: Sparse, vocabulary: Ints, tokens: Ints, topics: int) -> WordTopics:
    """The lists of the words in `vocabulary`, with room for each of a word's `tokens` to take a new topic."""
    firsts = np.searchsorted(cells.keys, vocabulary << 32)
    ends = np.append(firsts[1:], len(cells.keys))
    room = (np.minimum(ends - firsts + tokens, topics) + LANES - 1) // LANES * LANES
    starts = np.cumsum(room) - room
    lists = WordTopics(starts, ends - firsts, np.zeros(room.sum(), np.uint16), np.zeros(room.sum(), np.int32))
    for word in range(len(vocabulary)):
        # The larger counts go first, so that a search along the list ends soon.
        mean = cells.values[firsts[word] : ends[word]].sum() // max(lists.lengths[word], 1)
        front, back = starts[word], starts[word] + lists.lengths[word] - 1
        for cell in range(firsts[word], ends[word]):
            is_large = cells.values[cell] > mean
            place = front if is_large else back
            lists.topics[place], lists.counts[place] = cells.keys[cell] & 0xFFFF, cells.values[cell]
            front, back = front + is_large, back - (not is_large)
    return lists


@kernel
def changes(before: Sparse, vocabulary: Ints, lists: WordTopics, topics: int) -> Sparse:
    """What must be added to `before` to get the counts in `lists`."""
    keys = np.empty(len(before.keys) + lists.lengths.sum() + 1, np.int64)
    values, change = np.empty_like(keys), np.zeros(topics, np.int64)
    cell = size = 0
    for word in range(len(vocabulary)):
        while cell < len(before.keys) and before.keys[cell] >> 32 == vocabulary[word]:
            change[before.keys[cell] & 0xFFFF] -= before.values[cell]
            cell += 1
        for place in range(lists.starts[word], lists.starts[word] + lists.lengths[word]):
            change[lists.topics[place]] += lists.counts[place]
        for topic in range(topics):
            if change[topic]:
                keys[size], values[size], change[topic] = vocabulary[word] << 32 | topic, change[topic], 0
                size += 1
    return Sparse(keys[:size], values[:size])


@kernel
def sample(
    bags: Bags, assigned: Ints, lists: WordTopics, totals: Ints, priors: Priors, sweeps: int, seed: np.uint64
) -> None:
    """Resample each token's topic `sweeps` times, updating `assigned`, `lists` and `totals` (n[l, z])."""
    languages, places = len(totals), _places(bags, assigned, lists)
    work = _Work(np.zeros(priors.topics, np.int32), np.empty(priors.topics), np.empty(priors.topics + LANES))
    for _ in range(sweeps):
        token = 0
        for bag in range(len(bags.offsets) - 1):
            language = bag % languages
            if language == 0:
                _count_topics(assigned[token:], bags, bag, bag + languages, work.in_passage)
            tokens = _Tokens(assigned[token:], places[token:])
            drawn, seed = _sample_bag(bags, bag, tokens, lists, totals[language], priors, language, work, seed)
            token += drawn


class _Tokens(NamedTuple):
    topics: Ints
    places: Ints  # Of each token's topic in its word's list.


class _Work(NamedTuple):
    in_passage: Ints  # n[d, z]
    factors: Floats  # c[z]
    weights: Floats  # c[z] · n[w, z], along the current word's list


@inner_loop
def _sample_bag(
    bags: Bags,
    bag: int,
    tokens: _Tokens,
    lists: WordTopics,
    total: Ints,
    priors: Priors,
    language: int,
    work: _Work,
    seed: np.uint64,
) -> tuple[int, np.uint64]:
    """Gives the bag's number of tokens, and the next seed. Indices are unsigned, to spare numba's test for < 0."""
    in_passage, factors, weights = work
    alpha, beta, smoothing = priors.alpha, priors.beta, priors.vocabulary_sizes[language] * priors.beta
    for topic in range(priors.topics):
        factors[topic] = (in_passage[topic] + alpha) / (total[topic] + smoothing)
    factor_sum, token = factors.sum(), 0
    for entry in range(bags.offsets[bag], bags.offsets[bag + 1]):
        word = np.uint32(bags.words[entry])
        start, length = lists.starts[word], lists.lengths[word]
        # The lists do not fit the cache, and waiting for them would take a third of the time.
        ahead = lists.starts[bags.words[min(entry + 4, len(bags.words) - 1)]]
        prefetch(lists.topics, ahead)
        prefetch(lists.counts, ahead)
        prefetch(lists.counts, ahead + 16)
        mass = _weigh(lists, start, length, factors, weights)
        for _ in range(bags.repeats[entry]):
            old, place = tokens.topics[np.uint64(token)], tokens.places[np.uint64(token)]
            token += 1
            factor = (in_passage[old] - 1 + alpha) / (total[old] - 1 + smoothing)
            staying = factor * (lists.counts[np.uint64(start + place)] - 1)
            others, without = mass - weights[place], factor_sum - factors[old] + factor
            seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            draw = np.int64(seed >> np.uint64(11)) * 2.0**-53 * (staying + others + beta * without) - staying
            if draw < 0:
                continue

            in_passage[old] -= 1
            total[old] -= 1
            lists.counts[np.uint64(start + place)] -= 1
            factors[old], weights[place] = factor, 0.0
            chosen = _search(weights, length, draw) if draw < others else length
            weights[place] = staying
            if chosen == length:
                new = min(_search(factors, priors.topics, (draw - others) / beta), priors.topics - 1)
                chosen = _place_for(lists, bags.words[entry], new)
                weights[length] = 0.0
                length = lists.lengths[word]

            at, new_place = np.uint64(start + chosen), np.uint64(chosen)
            new_topic = lists.topics[at]
            in_passage[new_topic] += 1
            total[new_topic] += 1
            lists.counts[at] += 1
            factor = (in_passage[new_topic] + alpha) / (total[new_topic] + smoothing)
            factor_sum = without + factor - factors[new_topic]
            mass = staying + others + factor * lists.counts[at] - weights[new_place]
            factors[new_topic], weights[new_place] = factor, factor * lists.counts[at]
            tokens.topics[np.uint64(token - 1)], tokens.places[np.uint64(token - 1)] = new_topic, chosen
    return token, seed


@kernel
def log_likelihood(
    held_out: Bags, bags: Bags, assigned: Ints, lists: WordTopics, totals: Ints, priors: Priors
) -> float:
    """Σ log Σ_z θ[d, z] · φ[z, w] over the tokens that were held out of each passage."""
    languages, result, token = len(totals), 0.0, 0
    in_passage, weights, length = np.zeros(priors.topics, np.int32), np.empty(priors.topics + LANES), 0
    for bag in range(len(bags.offsets) - 1):
        if bag % languages == 0:
            length = _count_topics(assigned[token:], bags, bag, bag + languages, in_passage)
            token += length
        if held_out.offsets[bag] < held_out.offsets[bag + 1]:
            mixture = (in_passage + priors.alpha) / (length + priors.topics * priors.alpha)
            factors = mixture / (totals[bag % languages] + priors.vocabulary_sizes[bag % languages] * priors.beta)
            unseen = priors.beta * factors.sum()
            for entry in range(held_out.offsets[bag], held_out.offsets[bag + 1]):
                word = held_out.words[entry]
                seen = _weigh(lists, lists.starts[word], lists.lengths[word], factors, weights)
                result += held_out.repeats[entry] * np.log(seen + unseen)
    return result


@inner_loop
def _count_topics(assigned: Ints, bags: Bags, first: int, end: int, counts: Ints) -> int:
    """Count the topics of some bags, whose tokens `assigned` starts with. Gives their number."""
    tokens = bags.repeats[bags.offsets[first] : bags.offsets[end]].sum()
    counts[:] = 0
    for topic in assigned[:tokens]:
        counts[topic] += 1
    return int(tokens)


@inner_loop
def _weigh(lists: WordTopics, start: int, length: int, factors: Floats, weights: Floats) -> float:
    sum_0 = sum_1 = sum_2 = sum_3 = 0.0
    for first in range(0, length, LANES):
        for lane in range(LANES):
            at = np.uint64(start + first + lane)
            weights[np.uint64(first + lane)] = factors[lists.topics[at]] * lists.counts[at]
        sum_0, sum_1 = sum_0 + weights[np.uint64(first)], sum_1 + weights[np.uint64(first + 1)]
        sum_2, sum_3 = sum_2 + weights[np.uint64(first + 2)], sum_3 + weights[np.uint64(first + 3)]
    return (sum_0 + sum_1) + (sum_2 + sum_3)


@inner_loop
def _search(weights: Floats, length: int, draw: float) -> int:
    """The first place at which the weights add up to more than `draw`, or `length`."""
    for place in range(length):
        draw -= weights[np.uint64(place)]
        if draw < 0:
            return place
    return length


@inner_loop
def _place_for(lists: WordTopics, word: int, topic: int) -> int:
    """The place of `topic` in a word's list. If it has none, it gets a free one."""
    start, length = lists.starts[word], lists.lengths[word]
    free = length
    for place in range(length - 1, -1, -1):
        if lists.topics[start + place] == topic:
            return place
        if lists.counts[start + place] == 0:
            free = place
    lists.topics[start + free], lists.lengths[word] = topic, max(length, free + 1)
    return int(free)


@kernel
def _places(bags: Bags, assigned: Ints, lists: WordTopics) -> Ints:
    places, token = np.empty(len(assigned), np.uint16), 0
    for entry in range(len(bags.words)):
        start = lists.starts[bags.words[entry]]
        for _ in range(bags.repeats[entry]):
            at = start
            while lists.topics[np.uint64(at)] != assigned[token]:
                at += 1
            places[token] = at - start
            token += 1
    return places
