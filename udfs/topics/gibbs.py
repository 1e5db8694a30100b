"""Collapsed Gibbs sampling for the polylingual topic model, exact within a shard.

A token of word w, in language l and passage d, draws topic z with probability proportional to

    (n[d, z] + α) · (n[w, z] + β) / (n[l, z] + V[l]·β)  =  c[z] · n[w, z]  +  c[z] · β

with its own count left out. The first term is summed over the few topics that w has (Yao et al. 2009).
Tokens come sorted by word, so that sum is made once for a word's repeats in a passage and then kept
up to date. A token that draws its old topic again writes nothing.

Each draw waits for the last, so what counts is how soon a result is ready. Hence c[z] is a scaled integer, which is
added in a third of the time, and its next values are worked out ahead, so that no draw waits for a division.
"""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Ints, inner_loop, kernel
from tenor.udfs.intrinsics import prefetch
from tenor.udfs.topics.bags import Bags
from tenor.udfs.topics.word_lists import LANES, WordTopics, place_for, places_of, search, weigh


class Priors(NamedTuple):
    topics: int
    alpha: float
    beta: float
    vocabulary_sizes: Ints  # For each language.


@kernel
def sample(
    bags: Bags, assigned: Ints, lists: WordTopics, totals: Ints, priors: Priors, sweeps: int, seed: np.uint64
) -> None:
    """Resample each token's topic `sweeps` times, updating `assigned`, `lists` and `totals` (n[l, z])."""
    languages, places, work = len(totals), places_of(bags, assigned, lists, priors.topics), _work(priors.topics)
    for _ in range(sweeps):
        token = length = 0
        for bag in range(len(bags.offsets) - 1):
            if bag % languages == 0:
                length = _count_topics(assigned[token:], bags, bag, bag + languages, work.in_passage)
            tokens = _Tokens(assigned[token:], places[token:])
            shares = _shares(priors, bag % languages, totals, length)
            drawn, seed = _sample_bag(bags, bag, tokens, lists, shares, work, seed)
            token += drawn


class _Tokens(NamedTuple):
    topics: Ints
    places: Ints  # Of each token's topic in its word's list.


class _Work(NamedTuple):
    in_passage: Ints  # n[d, z]
    factors: Ints  # c[z]
    fewer: Ints  # c[z] with a token fewer. It has no meaning where there is none to take.
    more: Ints
    weights: Ints  # c[z] · n[w, z], along the current word's list


class _Shares(NamedTuple):
    """What c[z] needs besides n[d, z]."""

    total: Ints
    alpha: float
    beta: float
    smoothing: float
    scale: float


@kernel
def _work(topics: int) -> _Work:
    rows = np.zeros((5, topics + LANES), np.int64)
    return _Work(rows[0], rows[1], rows[2], rows[3], rows[4])


@kernel
def _shares(priors: Priors, language: int, totals: Ints, length: int) -> _Shares:
    """For a passage of `length` tokens. The scale is the largest at which no sum can overflow."""
    smoothing = priors.vocabulary_sizes[language] * priors.beta
    scale = 2.0**61 * min(smoothing, 1.0) / (length + 1 + priors.topics * priors.alpha)
    return _Shares(totals[language], priors.alpha, priors.beta, smoothing, scale)


@inner_loop
def _factor(shares: _Shares, in_passage: Ints, topic: int, change: int) -> int:
    """c[z], were the passage to have `change` more tokens of z."""
    own, everywhere = in_passage[topic] + change + shares.alpha, shares.total[topic] + change + shares.smoothing
    return int(own * shares.scale / everywhere) + 1


@inner_loop
def _set_factors(shares: _Shares, work: _Work) -> int:
    """Gives their sum."""
    factor_sum = 0
    for topic in range(len(shares.total)):
        work.fewer[topic] = _factor(shares, work.in_passage, topic, -1)
        work.factors[topic] = _factor(shares, work.in_passage, topic, 0)
        work.more[topic] = _factor(shares, work.in_passage, topic, 1)
        factor_sum += work.factors[topic]
    return factor_sum


@inner_loop
def _sample_bag(
    bags: Bags, bag: int, tokens: _Tokens, lists: WordTopics, shares: _Shares, work: _Work, seed: np.uint64
) -> tuple[int, np.uint64]:
    """Gives the bag's number of tokens, and the next seed. Indices are unsigned, to spare numba's test for < 0."""
    in_passage, factors, fewer, more, weights = work
    total, factor_sum, token = shares.total, _set_factors(shares, work), 0
    for entry in range(bags.offsets[bag], bags.offsets[bag + 1]):
        word = np.uint32(bags.words[entry])
        start, length = lists.starts[word], lists.lengths[word]
        # The lists do not fit the cache, and waiting for them would take a third of the time.
        ahead = lists.starts[bags.words[min(entry + 4, len(bags.words) - 1)]]
        prefetch(lists.topics, ahead)
        prefetch(lists.counts, ahead)
        prefetch(lists.counts, ahead + 16)
        mass = weigh(lists, start, length, factors, weights)
        for _ in range(bags.repeats[entry]):
            old, place = tokens.topics[np.uint64(token)], tokens.places[np.uint64(token)]
            token += 1
            staying = fewer[old] * (lists.counts[np.uint64(start + place)] - 1)
            others, without = mass - weights[place], factor_sum - factors[old] + fewer[old]
            seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            draw = int(np.int64(seed >> np.uint64(11)) * 2.0**-53 * (staying + others + shares.beta * without))
            if draw < staying:
                continue

            in_passage[old] -= 1
            total[old] -= 1
            lists.counts[np.uint64(start + place)] -= 1
            more[old], factors[old], fewer[old] = factors[old], fewer[old], _factor(shares, in_passage, old, -1)
            weights[place], draw = 0, draw - staying
            if draw < others:
                chosen = search(weights, draw)
            else:
                topic = search(factors, min(int((draw - others) / shares.beta), without - 1))
                chosen = place_for(lists, bags.words[entry], topic)
                weights[length], length = 0, lists.lengths[word]
            weights[place] = staying

            at, new_place = np.uint64(start + chosen), np.uint64(chosen)
            new = lists.topics[at]
            in_passage[new] += 1
            total[new] += 1
            lists.counts[at] += 1
            factor_sum, weight = without + more[new] - factors[new], more[new] * lists.counts[at]
            mass, weights[new_place] = staying + others + weight - weights[new_place], weight
            fewer[new], factors[new], more[new] = factors[new], more[new], _factor(shares, in_passage, new, 1)
            tokens.topics[np.uint64(token - 1)], tokens.places[np.uint64(token - 1)] = new, chosen
    return token, seed


@kernel
def log_likelihood(
    held_out: Bags, bags: Bags, assigned: Ints, lists: WordTopics, totals: Ints, priors: Priors
) -> float:
    """Σ log Σ_z θ[d, z] · φ[z, w] over the tokens that were held out of each passage."""
    languages, result, token, length, work = len(totals), 0.0, 0, 0, _work(priors.topics)
    for bag in range(len(bags.offsets) - 1):
        if bag % languages == 0:
            length = _count_topics(assigned[token:], bags, bag, bag + languages, work.in_passage)
            token += length
        shares = _shares(priors, bag % languages, totals, length)
        unseen, whole = priors.beta * _set_factors(shares, work), shares.scale * (length + priors.topics * priors.alpha)
        for entry in range(held_out.offsets[bag], held_out.offsets[bag + 1]):
            word = held_out.words[entry]
            seen = weigh(lists, lists.starts[word], lists.lengths[word], work.factors, work.weights)
            result += held_out.repeats[entry] * np.log((seen + unseen) / whole)
    return result


@inner_loop
def _count_topics(assigned: Ints, bags: Bags, first: int, end: int, counts: Ints) -> int:
    """Count the topics of some bags, whose tokens `assigned` starts with. Gives their number."""
    tokens = bags.repeats[bags.offsets[first] : bags.offsets[end]].sum()
    counts[:] = 0
    for topic in assigned[:tokens]:
        counts[topic] += 1
    return int(tokens)
