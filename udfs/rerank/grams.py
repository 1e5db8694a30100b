"""The distinct n-grams of each sentence's hypotheses. Hypotheses share most, so work is done once for each."""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Floats, Ints, kernel, owners_of


class Grams(NamedTuple):
    """Those of one length, numbered sentence by sentence."""

    at: Ints  # For each token, the n-gram that ends there, or -1.
    ends: Ints  # For each n-gram, the first token at which it ends.
    starts: Ints  # For each sentence, its first n-gram.

    @property
    def sentences(self) -> Ints:
        return owners_of(self.starts)


def grams_of(words: Ints, offsets: Ints, firsts: Ints, shorter: Grams | None) -> Grams:
    """One longer than `shorter`. Hypotheses start at the tokens `offsets`, and sentences at the hypotheses `firsts`."""
    before = np.zeros(len(words) + 1, np.int32)
    if shorter:
        before[1:], before[offsets] = shorter.at, -1
    return distinct_pairs(before, words, offsets[firsts])


@kernel
def distinct_pairs(left: Ints, right: Ints, edges: Ints) -> Grams:
    """Number the pairs of values between each two `edges`, but for those whose left one is below 0."""
    at, ends, starts = np.empty(len(right), np.int32), np.empty(len(right), np.int32), np.zeros(len(edges), np.int64)
    bits = 4
    while len(edges) > 1 and 1 << bits < 2 * np.diff(edges).max():
        bits += 1
    slots, keys, size = np.full(1 << bits, -1, np.int32), np.empty(len(right), np.int64), 0
    for sentence in range(len(edges) - 1):
        first = size  # Slots with an earlier number are free.
        for token in range(np.uint64(edges[sentence]), np.uint64(edges[sentence + 1])):
            at[token] = -1
            if left[token] >= 0:
                key = np.int64(left[token]) << 32 | right[token]
                slot = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits)
                while slots[slot] >= first and keys[np.uint32(slots[slot])] != key:
                    slot = (slot + np.uint64(1)) & np.uint64((1 << bits) - 1)
                if slots[slot] < first:
                    slots[slot], keys[size], ends[size] = size, key, token
                    size += 1
                at[token] = slots[slot]
        starts[sentence + 1] = size
    return Grams(at, ends[:size].copy(), starts)


@kernel
def sums(grams: Grams, offsets: Ints, values: Floats) -> Floats:
    """For each hypothesis, the sum of its n-grams' values."""
    result = np.zeros(len(offsets) - 1)
    for row in range(len(result)):
        total = 0.0
        for gram in grams.at[offsets[row] : offsets[row + 1]]:
            total += values[np.uint32(gram)] if gram >= 0 else 0.0
        result[row] = total
    return result


@kernel
def counts(grams: Grams, offsets: Ints, weights: Floats) -> Floats:
    """For each n-gram, the sum of its occurrences' weights, given one for each hypothesis."""
    result = np.zeros(len(grams.ends))
    for row in range(len(weights)):
        for gram in grams.at[offsets[row] : offsets[row + 1]]:
            if gram >= 0:
                result[np.uint32(gram)] += weights[row]
    return result


@kernel
def clipped(grams: Grams, offsets: Ints, limits: Floats) -> Floats:
    """For each hypothesis, Σ min(count, limit) over its n-grams, as in BLEU."""
    result, left = np.zeros(len(offsets) - 1), limits.copy()
    for row in range(len(result)):
        total = 0.0
        for gram in grams.at[offsets[row] : offsets[row + 1]]:
            if gram >= 0:
                total += min(max(left[np.uint32(gram)], 0.0), 1.0)
                left[np.uint32(gram)] -= 1
        for gram in grams.at[offsets[row] : offsets[row + 1]]:
            if gram >= 0:
                left[np.uint32(gram)] = limits[np.uint32(gram)]
        result[row] = total
    return result
