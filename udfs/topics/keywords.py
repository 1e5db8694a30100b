"""Context keywords (Habibi and Popescu-Belis 2013): a few words that cover the topics around a sentence.

With b[z] the mean p(z|w) of the window's words, and r[z] the sum of p(z|w) over a chosen set, the set's
reward is R = Σ_z (b[z] · r[z])^λ. A beam search adds one word at a time. As λ < 1, what a word adds can
only shrink as a set grows, so its last gain bounds its next, and most words are never tried again.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Bools, Floats, Ints, inner_loop, kernel, offsets_of, to_numpy
from tenor.udfs.corpus.documents import doc_numbers, doc_starts
from tenor.udfs.topics.model import Rows, WordTopicTable, add_row, dot
from tenor.udfs.topics.vocabulary import known_words

BEAM = 2
RAREST = 5  # The fewest tokens that a keyword must have had in training.
FEW_TOPICS = 8  # A keyword may be spread over √K topics, or over this many if that is more.


class Windows(NamedTuple):
    """Sentence i has the known words `words[offsets[i]:offsets[i + 1]]`, and the window first[i] to end[i] - 1."""

    words: Ints
    offsets: Ints
    first: Ints
    end: Ints


def context_keywords(model: WordTopicTable, sentences: pa.Array, docs: pa.Array, count: int, window: int) -> pa.Array:
    """For each sentence a list of (word, weight), in the order chosen. Null sentences are passed over."""
    present = to_numpy(sentences.is_valid())
    sentences, docs = sentences.filter(present), docs.filter(present)
    windows = windows_of(model, sentences, docs, window)
    chosen = choose(windows, model.topic_shares, candidates(model), model.priors.topics, count)
    found, lengths = chosen >= 0, np.zeros(len(present), np.int64)
    lengths[present] = found.sum(axis=1)
    pairs = pa.StructArray.from_arrays(
        [model.words.take(chosen[found]), weights(model, windows, chosen)[found]], ["word", "weight"]
    )
    return pa.ListArray.from_arrays(offsets_of(lengths), pairs, mask=pa.array(~present))


def windows_of(model: WordTopicTable, sentences: pa.Array, docs: pa.Array, window: int) -> Windows:
    rows, words = known_words(sentences, model.words)
    starts, lines = doc_starts(docs), np.arange(len(sentences))
    doc_of, edges = doc_numbers(starts, len(sentences)), np.append(starts, len(sentences))
    first, end = np.maximum(lines - window, edges[doc_of]), np.minimum(lines + window + 1, edges[doc_of + 1])
    return Windows(words, offsets_of(np.bincount(rows, minlength=len(sentences))), first, end)


def weights(model: WordTopicTable, windows: Windows, chosen: Ints) -> Floats:
    return _weights(windows, chosen, model.topic_shares, model.counts, 1 / model.normalisers, model.priors.beta)


def candidates(model: WordTopicTable) -> Bools:
    """The reward favours words that are spread thin over the topics, such as "think", so those may not be chosen."""
    return (model.spreads <= max(np.sqrt(model.priors.topics), FEW_TOPICS)) & (model.frequencies >= RAREST)


@kernel
def choose(windows: Windows, shares: Rows, is_candidate: Bools, topics: int, count: int) -> Ints:
    """The chosen words for each sentence, padded with -1. `shares` is p(z|w)."""
    powers = Rows(shares.starts, shares.topics, shares.values**0.75)
    chosen = np.full((len(windows.first), count), -1, np.int32)
    interest, seen_at = np.empty(topics), np.full(len(is_candidate), -1)
    words = np.empty(len(is_candidate), np.int32)
    for sentence in range(len(chosen)):
        interest[:], size = 0.0, 0
        for line in range(windows.first[sentence], windows.end[sentence]):
            for word in windows.words[windows.offsets[line] : windows.offsets[line + 1] * (line != sentence)]:
                add_row(interest, shares, word, 1.0)
                if is_candidate[word] and seen_at[word] != sentence:
                    seen_at[word], words[size] = sentence, word
                    size += 1
        # b is left as a sum, since a constant factor changes no choice.
        for topic in range(topics):
            interest[topic] = _power(interest[topic])
        best = _search(words[:size], interest, shares, powers, min(count, size))
        chosen[sentence, : len(best)] = best
    return chosen


@kernel
def _search(words: Ints, interest: Floats, shares: Rows, powers: Rows, count: int) -> Ints:
    """Beam search over `words`. `interest` is b^λ, and `powers` is p(z|w)^λ. Of equals, the first found wins."""
    sets, rewards = np.empty((1, 0), np.int64), np.zeros(1)
    covered, bounds = np.zeros((1, len(interest))), np.empty((1, len(words)))  # r[z], and the most that a word adds.
    for place, word in enumerate(words):
        bounds[0, place] = dot(interest, powers, word)
    order = np.argsort(-bounds[0], kind="mergesort")
    for size in range(count):
        parents, added, best = np.zeros(BEAM, np.int64), np.zeros(BEAM, np.int64), np.full(BEAM, -1.0)
        for parent in range(len(sets)):
            twin = _twin(sets[0], sets[parent]) if parent else -1
            for place in order:
                if place == twin or bounds[parent, place] < 0 or rewards[parent] + bounds[parent, place] <= best[1]:
                    continue
                if size:
                    bounds[parent, place] = _gain(interest, covered[parent], shares, words[place])
                reward = rewards[parent] + bounds[parent, place]
                if reward > best[1]:
                    parents[1], added[1], best[1] = parent, place, reward
                if reward > best[0]:
                    parents[1], added[1], best[1] = parents[0], added[0], best[0]
                    parents[0], added[0], best[0] = parent, place, reward
        kept = best >= 0
        parents, added, rewards = parents[kept], added[kept], best[kept]
        sets, covered, bounds = np.column_stack((sets[parents], added)), covered[parents], bounds[parents]
        for beam in range(len(added)):
            add_row(covered[beam], shares, words[added[beam]], 1.0)
            bounds[beam, added[beam]] = -1.0
    return np.asarray(words[sets[0]])


@inner_loop
def _twin(first: Ints, second: Ints) -> int:
    """The word that would make of `second` a set that `first` can grow into too, or -1."""
    missing, lacking = -1, 0
    for word in first:
        if word not in second:
            missing, lacking = word, lacking + 1
    return missing if lacking == 1 else -1


@inner_loop
def _power(value: float) -> float:
    """value^λ for λ = 0.75, several times quicker than a general power."""
    return np.sqrt(value * np.sqrt(value))  # type: ignore[no-any-return]


@inner_loop
def _gain(interest: Floats, covered: Floats, shares: Rows, word: int) -> float:
    gain = 0.0
    for cell in range(shares.starts[word], shares.starts[word + 1]):
        topic = shares.topics[cell]
        gain += interest[topic] * (_power(covered[topic] + shares.values[cell]) - _power(covered[topic]))
    return gain


@kernel
def _weights(windows: Windows, chosen: Ints, shares: Rows, counts: Rows, inverse: Floats, beta: float) -> Floats:
    """Σ_z p(c|z) · p(z|e), with p(z|e) the mean p(z|w) of the sentence's known words, or 1/K if it has none."""
    result, mixture = np.zeros(chosen.shape, np.float32), np.empty(len(inverse))
    for sentence in range(len(chosen)):
        words = windows.words[windows.offsets[sentence] : windows.offsets[sentence + 1]]
        mixture[:] = 0.0
        for word in words:
            add_row(mixture, shares, word, 1.0)
        if not mixture.any():
            mixture[:] = 1.0
        mixture *= inverse / mixture.sum()
        unseen = beta * mixture.sum()
        for place, word in enumerate(chosen[sentence]):
            if word >= 0:
                result[sentence, place] = dot(mixture, counts, word) + unseen
    return result
