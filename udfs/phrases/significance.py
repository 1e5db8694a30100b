"""Significance pruning (Johnson et al. 2007): Fisher's exact test on the sentence pairs that hold f, e and both.

Phrases are found in a suffix array of each side, whether or not they were linked there.
"""

import math
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bools, Ints, inner_loop, kernel, numbered, offsets_of, owners_of
from tenor.udfs.phrases.records import SEPARATOR
from tenor.udfs.text.words import Words

EPSILON = 0.001  # Above the significance of a pair whose phrases each occur once, and together.
SCAN_COST = 16  # Of looking through a sentence, against that of one occurrence.


class Suffixes(NamedTuple):
    """Sentence n is `words[offsets[n]:offsets[n + 1]]`, which count from 1 and end in a 0."""

    words: Ints
    offsets: Ints
    order: Ints  # The places of the words, sorted by what follows as far as a phrase reaches.
    sentences: Ints  # For each of `order`.
    firsts: Ints  # For each word, where it starts in `order`.

    @classmethod
    def of(cls, text: Words, longest: int) -> Self:
        words = np.insert(text.ids + 1, text.offsets[1:], 0).astype(np.int32)
        offsets, ranks, reach = text.offsets + np.arange(len(text.offsets)), words.astype(np.int64), 1
        while True:
            keys = ranks << 32
            keys[:-reach] |= ranks[reach:]
            order, reach = np.argsort(keys).astype(np.int32), 2 * reach
            if reach >= longest:
                break
            ranks[order] = np.cumsum(np.diff(keys[order], prepend=0) != 0)
        sentences = owners_of(offsets, np.int32)[order]
        return cls(words, offsets, order, sentences, offsets_of(np.bincount(words)))


class Phrases(NamedTuple):
    """Some distinct phrases, in a side's numbers, with each one's range in its `order`."""

    words: Ints
    offsets: Ints
    starts: Ints
    ends: Ints


class PairCounter:
    def __init__(self, pairs: pa.Table) -> None:
        """`pairs` is sorted by `f`."""
        self._numbers, self._phrases = [], []
        for name in "fe":
            numbers, places = numbered(pairs[name])
            self._numbers.append(numbers)
            self._phrases.append(
                Words.split(pc.binary_replace_slice(pairs[name].take(places), -len(SEPARATOR), 1 << 30, ""))
            )

    def counts(self, sides: list[tuple[pa.Array, Suffixes]]) -> Ints:
        """For each pair, how many of these sentence pairs hold f, e, and both. A side comes with its vocabulary."""
        found = []
        for phrases, (vocabulary, suffixes) in zip(self._phrases, sides, strict=True):
            words = phrases.find(vocabulary)[phrases.ids] + 1
            found.append(Phrases(words, phrases.offsets, *_ranges(suffixes, words, phrases.offsets)))
        (_, f), (_, e), (f_of, e_of) = *sides, self._numbers
        alone = _sentence_counts(f, found[0])[f_of], _sentence_counts(e, found[1])[e_of]
        return np.array([*alone, _together(f, e, found[0], found[1], f_of, e_of)])


@kernel
def is_significant(counts: Ints, sentences: int) -> Bools:
    """Whether p(as many as `both` by chance) is below 1 / `sentences`, which is what a 1-1-1 pair has."""
    result, n = np.zeros(counts.shape[1], np.bool_), sentences
    for pair in range(len(result)):
        f, e, both = counts[0, pair], counts[1, pair], counts[2, pair]
        if both * n > f * e:
            log_p = _log_choose(f, both) + _log_choose(n - f, e - both) - _log_choose(n, e)
            term = tail = 1.0
            while both < min(f, e) and term > 1e-9 * tail:
                term *= (f - both) * (e - both) / ((both + 1) * (n - f - e + both + 1))
                both, tail = both + 1, tail + term
            result[pair] = -(log_p + math.log(tail)) > math.log(n) + EPSILON
    return result


@inner_loop
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@kernel
def _ranges(side: Suffixes, words: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    starts, ends = np.zeros(len(offsets) - 1, np.int64), np.zeros(len(offsets) - 1, np.int64)
    for phrase in range(len(starts)):
        own = words[offsets[phrase] : offsets[phrase + 1]]
        if own.min() > 0:
            start, end = side.firsts[own[0]], side.firsts[own[0] + 1]
            for depth in range(1, len(own)):
                start = _first_from(side, start, end, depth, own[depth])
                end = _first_from(side, start, end, depth, own[depth] + 1)
            starts[phrase], ends[phrase] = start, end
    return starts, ends


@inner_loop
def _first_from(side: Suffixes, start: int, end: int, depth: int, word: int) -> int:
    while start < end:
        middle = (start + end) // 2
        start, end = (middle + 1, end) if side.words[side.order[middle] + depth] < word else (start, middle)
    return start


@kernel
def _sentence_counts(side: Suffixes, phrases: Phrases) -> Ints:
    counts, last = np.zeros(len(phrases.starts), np.int64), np.full(len(side.offsets), -1, np.int32)
    for phrase in range(len(counts)):
        for sentence in side.sentences[phrases.starts[phrase] : phrases.ends[phrase]]:
            counts[phrase] += last[np.uint32(sentence)] != phrase
            last[np.uint32(sentence)] = phrase
    return counts


@kernel
def _together(f: Suffixes, e: Suffixes, sources: Phrases, targets: Phrases, f_of: Ints, e_of: Ints) -> Ints:
    """Through the occurrences of e, or else through the sentences of f, whichever is less work."""
    counts, size = np.zeros(len(f_of), np.int64), 0
    has_f, counted = np.full(len(f.offsets), -1, np.int32), np.full(len(f.offsets), -1, np.int32)
    with_f = np.empty(len(f.offsets), np.int32)
    for pair in range(len(counts)):
        source, target = f_of[pair], e_of[pair]
        if pair == 0 or source != f_of[pair - 1]:
            size = 0
            for sentence in f.sentences[sources.starts[source] : sources.ends[source]]:
                with_f[size] = sentence
                size += has_f[sentence] != source
                has_f[sentence] = source
        if targets.ends[target] - targets.starts[target] <= SCAN_COST * size:
            for sentence in e.sentences[targets.starts[target] : targets.ends[target]]:
                if has_f[np.uint32(sentence)] == source and counted[sentence] != pair:
                    counts[pair], counted[sentence] = counts[pair] + 1, pair
        else:
            phrase = targets.words[targets.offsets[target] : targets.offsets[target + 1]]
            for sentence in with_f[:size]:
                counts[pair] += _holds(e.words, e.offsets[sentence], e.offsets[sentence + 1], phrase)
    return counts


@inner_loop
def _holds(words: Ints, start: int, end: int, phrase: Ints) -> bool:
    for at in range(start, end - len(phrase)):
        depth = 0
        while depth < len(phrase) and words[np.uint64(at + depth)] == phrase[depth]:
            depth += 1
        if depth == len(phrase):
            return True
    return False
