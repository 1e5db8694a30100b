"""Counting n-grams, as rows of word numbers.

N-grams with the same last word but one are counted together. That brings each n-gram to all its suffixes
but the unigram, and to all n-grams with the same context, so Kneser-Ney needs nothing else but totals.
Those of a frequent word are divided again by the word before. Its buckets then share just their bigrams.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Ints, inner_loop, kernel, offsets_of, to_numpy
from tenor.udfs.intrinsics import prefetch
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


class Routes(NamedTuple):
    """The words are cut into groups, and each group has one or more buckets."""

    group_of: Ints
    firsts: Ints  # Each group's first bucket, and the number of all buckets.

    @classmethod
    def of(cls, counts: Ints, order: int) -> Self:
        """For a vocabulary with these counts."""
        group_of = np.unique(offsets_of(counts)[:-1] // BUCKET_TOKENS, return_inverse=True)[1]
        sizes = np.bincount(group_of, counts).astype(np.int64) // BUCKET_TOKENS
        return cls(group_of, offsets_of(np.clip(sizes, 1, len(counts) if order > 2 else 1)))

    def buckets(self, grams: Ints) -> Ints:
        groups = self.group_of[grams[:, -2]]
        return self.firsts[groups] + (grams[:, -3] % np.diff(self.firsts)[groups] if grams.shape[1] > 2 else 0)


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


def summed_bigrams(shares: Sequence[Level]) -> Level:
    """From those of a group's buckets."""
    grams, counts, adjusted, _ = map(np.concatenate, zip(*shares, strict=True))
    numbers, firsts = distinct_rows(grams)
    counts, adjusted = (np.bincount(numbers, each).astype(np.int64) for each in (counts, adjusted))
    return Level(grams[firsts], counts, adjusted, grams[firsts, 1])


def on_bigrams(own: list[Level], bigrams: Level) -> list[Level]:
    """A bucket's levels, with all of its group's `bigrams` in place of its share."""
    places = distinct_rows(np.concatenate([bigrams.grams, own[0].grams]))[0][len(bigrams.grams) :]
    return [bigrams, *(each._replace(suffixes=places[each.suffixes]) for each in own[1:2]), *own[2:]]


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
