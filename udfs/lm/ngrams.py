"""Counting n-grams, as rows of word numbers.

N-grams with the same last word but one are counted together. That brings each n-gram to all its suffixes
but the unigram, and to all n-grams with the same context, so Kneser-Ney needs nothing else but totals.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Ints, inner_loop, kernel, offsets_of, to_numpy
from tenor.udfs.prefetch import prefetch
from tenor.udfs.text.words import Words

MARKS = ["<unk>", "<s>", "</s>"]  # The first words of every vocabulary.
BEGIN, END, NOTHING = 1, 2, -1
BUCKET_TOKENS = 600_000


class Level(NamedTuple):
    """The n-grams of one order. Those that start with NOTHING only stand for their suffixes."""

    grams: Ints
    counts: Ints
    adjusted: Ints  # How many distinct words come before; the count itself where none can.
    suffixes: Ints  # Places in the level below; for bigrams, the last word.


def bucket_numbers(counts: Ints) -> Ints:
    """For each word of a vocabulary with these counts, the bucket of the n-grams that have it last but one."""
    return np.unique(offsets_of(counts)[:-1] // BUCKET_TOKENS, return_inverse=True)[1]


def windows(words: Words, vocabulary: pa.Array, order: int) -> tuple[Ints, Ints]:
    """The distinct n-grams that end at a token or at a sentence's end, and their counts."""
    grams = _windows(words.find(vocabulary)[words.ids], words.offsets, order)
    numbers, firsts = distinct_rows(grams)
    return grams[firsts], np.bincount(numbers)


def levels(grams: Ints, counts: Ints) -> list[Level]:
    """From the bigrams up to `grams`, which can repeat."""
    numbers, firsts = distinct_rows(grams)
    grams, found = grams[firsts], list[Level]()
    counts = adjusted = np.bincount(numbers, counts).astype(np.int64)
    while grams.shape[1] > 2:
        numbers, firsts = distinct_rows(grams[:, 1:])
        found.append(Level(grams, counts, adjusted, numbers))
        grams, counts = grams[firsts, 1:], np.bincount(numbers, counts).astype(np.int64)
        adjusted = np.where(grams[:, 0] == BEGIN, counts, np.bincount(numbers))
    return [Level(grams, counts, adjusted, grams[:, 1]), *reversed(found)]


def as_column(grams: Ints) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(grams.ravel(), grams.shape[1])


def as_rows(column: pa.ChunkedArray) -> Ints:
    return to_numpy(column.combine_chunks().flatten()).reshape(-1, column.type.list_size)


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """A number for each row, counted as distinct rows first come, and the place at which each does."""
    return _distinct_rows(np.array(rows, np.int32, order="C"))


@kernel
def _distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    bits = 4
    while 1 << bits < 2 * len(rows):
        bits += 1
    slots, hashes = np.full(1 << bits, -1, np.int32), np.zeros(len(rows), np.uint64)
    for row in range(len(rows)):
        for word in rows[row]:
            hashes[row] = (hashes[row] + np.uint64(word + 2)) * np.uint64(0x9E3779B97F4A7C15)
            hashes[row] ^= hashes[row] >> np.uint64(29)
    numbers, firsts, size = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32), 0
    for row in range(len(rows)):
        prefetch(slots, np.int64(hashes[min(row + 8, len(rows) - 1)] >> np.uint64(64 - bits)))
        slot = np.int64(hashes[row] >> np.uint64(64 - bits))
        while slots[slot] >= 0 and not _are_equal(rows, hashes, row, slots[slot]):
            slot = slot + 1 & len(slots) - 1
        other = slots[slot]
        if other < 0:
            slots[slot], firsts[size], numbers[row] = row, row, size
            size += 1
        else:
            numbers[row] = numbers[other]
    return numbers, firsts[:size]


@inner_loop
def _are_equal(rows: Ints, hashes: Ints, one: int, other: int) -> bool:
    if hashes[one] != hashes[other]:
        return False
    differences = 0
    for place in range(rows.shape[1]):
        differences += rows[one, place] != rows[other, place]
    return differences == 0


@kernel
def _windows(ids: Ints, offsets: Ints, order: int) -> Ints:
    grams = np.full((len(ids) + len(offsets) - 1, order), NOTHING, np.int32)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for last in range(start, end + 1):
            for at in range(max(last - order + 1, start - 1), last + 1):
                grams[last + sentence, at - last + order - 1] = END if at == end else BEGIN if at < start else ids[at]
    return grams
