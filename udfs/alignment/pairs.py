"""Sentence pairs as word numbers, and the grid of each: a cell for every source token with every target token.

A table of word pairs is moved into and out of the grids one source word at a time, through a dense row.
That takes no hashing, and the row stays in the cache.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.arrays import Floats, Ints, kernel, offsets_of
from tenor.udfs.sparse import Sparse
from tenor.udfs.text.words import Words

LONGEST = 500  # A pair with more tokens on a side gets no links.
BATCH_CELLS = 32_000_000
NULL = 0  # The number of "no word". Words count from 1.
UNIT = 1 << 16  # Expected counts are whole multiples of 1/UNIT, so that their sums are the same in any order.
RAREST = 0.005  # A word pair that a batch expects less often than this is dropped.


class Pairs(NamedTuple):
    """Pair n is `src[src_offsets[n]:src_offsets[n + 1]]`, and likewise `tgt`. It has words on both sides, or none."""

    src: Ints
    src_offsets: Ints
    tgt: Ints
    tgt_offsets: Ints
    twins: Ints  # For each source word, the target word that is spelt the same, or NULL.

    @classmethod
    def of(cls, src: Words, tgt: Words) -> Self:
        lengths = np.array([np.diff(src.offsets), np.diff(tgt.offsets)])
        fits = (lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= LONGEST)
        ours, theirs = (each.ids[np.repeat(fits, np.diff(each.offsets))].astype(np.int32) + 1 for each in (src, tgt))
        twins = np.append(-1, src.find(tgt.vocabulary)).astype(np.int32) + 1
        return cls(ours, offsets_of(lengths[0] * fits), theirs, offsets_of(lengths[1] * fits), twins)

    @property
    def cell_offsets(self) -> Ints:
        return offsets_of(np.diff(self.src_offsets) * np.diff(self.tgt_offsets))

    def batches(self) -> Iterator[Pairs]:
        cells = self.cell_offsets
        cuts = np.searchsorted(cells, np.linspace(0, cells[-1], cells[-1] // BATCH_CELLS + 2)[:-1])
        for first, end in pairwise([*cuts, len(cells) - 1]):
            src, tgt = self.src_offsets[first : end + 1], self.tgt_offsets[first : end + 1]
            yield Pairs(self.src[src[0] : src[-1]], src - src[0], self.tgt[tgt[0] : tgt[-1]], tgt - tgt[0], self.twins)


class Places(NamedTuple):
    """Source word w occurs at i = `starts[w]` to `starts[w + 1] - 1`: in pair `pairs[i]`, from the cell `cells[i]`."""

    starts: Ints
    pairs: Ints
    cells: Ints


@kernel
def places_of(pairs: Pairs) -> Places:
    starts = np.zeros(len(pairs.twins) + 1, np.int64)
    for word in pairs.src:
        starts[word + 1] += 1
    starts = np.cumsum(starts)
    places = Places(starts, np.empty(len(pairs.src), np.int32), np.empty(len(pairs.src), np.int64))
    free, cell = starts.copy(), 0
    for pair in range(len(pairs.src_offsets) - 1):
        for word in pairs.src[pairs.src_offsets[pair] : pairs.src_offsets[pair + 1]]:
            places.pairs[free[word]], places.cells[free[word]] = pair, cell
            free[word] += 1
            cell += pairs.tgt_offsets[pair + 1] - pairs.tgt_offsets[pair]
    return places


@kernel
def fill(grids: Floats, pairs: Pairs, places: Places, table: Sparse, tgt_words: int, twin_count: float) -> None:
    """Set each cell to the count of its two words in `table`, plus `twin_count` if they are spelt the same."""
    row, starts = np.zeros(tgt_words, np.float32), np.searchsorted(table.keys, np.arange(len(places.starts)) << 32)
    for word in range(len(pairs.twins)):
        if places.starts[word] == places.starts[word + 1]:
            continue
        for entry in range(starts[word], starts[word + 1]):
            row[np.uint32(table.keys[entry])] = table.values[entry] / UNIT
        row[pairs.twins[word]] += twin_count
        for place in range(places.starts[word], places.starts[word + 1]):
            first, cell = pairs.tgt_offsets[places.pairs[place]], places.cells[place]
            for j in range(pairs.tgt_offsets[places.pairs[place] + 1] - first):
                grids[np.uint64(cell + j)] = row[np.uint32(pairs.tgt[np.uint64(first + j)])]
        row[pairs.twins[word]] = 0
        for entry in range(starts[word], starts[word + 1]):
            row[np.uint32(table.keys[entry])] = 0


@kernel
def collect(grids: Floats, pairs: Pairs, places: Places, tgt_words: int) -> Sparse:
    """The sum of the cells, for each pair of words."""
    row, met = np.zeros(tgt_words, np.float64), np.empty(tgt_words + 1, np.int64)
    keys, values = np.empty(len(grids) + 1, np.int64), np.empty(len(grids) + 1, np.int64)  # Mostly never touched.
    size = 0
    for word in range(len(pairs.twins)):
        found = 0
        for place in range(places.starts[word], places.starts[word + 1]):
            first, cell = pairs.tgt_offsets[places.pairs[place]], places.cells[place]
            for j in range(pairs.tgt_offsets[places.pairs[place] + 1] - first):
                other = np.uint32(pairs.tgt[np.uint64(first + j)])
                met[np.uint64(found)] = other
                found += row[other] == 0
                row[other] += grids[np.uint64(cell + j)] + 1e-30
        start = size
        for other in met[:found]:
            keys[size] = word << 32 | other
            size += row[other] >= RAREST
        if size - start > 1:
            keys[start:size].sort()
        for entry in range(start, size):
            values[entry] = row[np.uint32(keys[entry])] * UNIT
        for other in met[:found]:
            row[other] = 0
    return Sparse(keys[:size].copy(), values[:size].copy())
