"""Both directions over each pair: their expected counts in training, and their best links afterwards."""

from typing import NamedTuple

import numpy as np

from tenor.udfs.alignment import hmm
from tenor.udfs.alignment.model import SMOOTHING, TWIN_COUNT, Model, Side, first_jumps
from tenor.udfs.alignment.pairs import LONGEST, NULL, UNIT, Pairs, collect, fill, places_of
from tenor.udfs.arrays import Floats, Ints, inner_loop, kernel
from tenor.udfs.sparse import Sparse, total

JUMP_SAMPLE = 1000  # Jumps are counted in about this many pairs of a batch. They have few parameters.
LOCAL_PASSES = 2


class Expected(NamedTuple):
    """Counts, in units."""

    table: Sparse  # With the tokens that no word accounts for, in the row and the column of NULL.
    jumps: Ints


class Best(NamedTuple):
    """For each token, the position in the other sentence that it most likely comes from, or -1."""

    src: Ints
    tgt: Ints


def start(pairs: Pairs, sizes: tuple[int, int]) -> Expected:
    """From no knowledge. The first table has nearly every pair of words, so it never leaves the task."""
    table = Sparse.empty()
    for _ in range(LOCAL_PASSES):
        expected = expect(pairs, Model.of([(table.rows, table.columns, table.values)], sizes, first_jumps()))
        table = expected.table
    return expected


def expect(pairs: Pairs, model: Model) -> Expected:
    """A link counts as the product of its probabilities in the two directions."""
    tables, jumps = [], np.zeros((2, hmm.BAND + 1))
    for batch in pairs.batches():
        grids, places, tgt_words = np.empty(batch.cell_offsets[-1], np.float32), places_of(batch), len(model.tgt[0])
        fill(grids, batch, places, model.table, tgt_words, TWIN_COUNT)
        _agree(grids, batch, model, jumps, Best(batch.src[:0], batch.tgt[:0]))
        linked = collect(grids, batch, places, tgt_words)
        tables += [linked, _unlinked(batch.src, linked.rows, linked.values, 32)]
        tables.append(_unlinked(batch.tgt, linked.columns, linked.values, 0))
    return Expected(total(tables), (jumps.ravel() * UNIT).astype(np.int64))


def best_positions(batch: Pairs, model: Model) -> Best:
    grids, best = np.empty(batch.cell_offsets[-1], np.float32), Best(np.empty_like(batch.src), np.empty_like(batch.tgt))
    fill(grids, batch, places_of(batch), model.table, len(model.tgt[0]), TWIN_COUNT)
    _agree(grids, batch, model, np.zeros((2, 0)), best)
    return best


def _unlinked(tokens: Ints, words: Ints, counts: Ints, shift: int) -> Sparse:
    frequencies = np.bincount(tokens, minlength=NULL + 1)
    left = frequencies * UNIT - np.bincount(words, counts, len(frequencies)).astype(np.int64)
    return Sparse(np.flatnonzero(left > 0) << shift, left[left > 0])


@kernel
def _agree(grids: Floats, pairs: Pairs, model: Model, jumps: Floats, best: Best) -> None:
    """Replace the counts in `grids` by the probabilities of links. Add to `jumps`, and set `best`, unless empty."""
    room, size = hmm.trellis(LONGEST), LONGEST * hmm.padded(LONGEST)
    emit, null = np.empty(size, np.float32), np.empty(LONGEST, np.float32)
    of_src, of_tgt = np.empty(size, np.float32), np.empty(size, np.float32)
    cell, count = 0, len(pairs.src_offsets) - 1
    for pair in range(count):
        src = pairs.src[pairs.src_offsets[pair] : pairs.src_offsets[pair + 1]]
        tgt = pairs.tgt[pairs.tgt_offsets[pair] : pairs.tgt_offsets[pair + 1]]
        grid, cell = grids[cell:], cell + len(src) * len(tgt)
        counted = jumps.shape[1] * (pair % (count // JUMP_SAMPLE + 1) == 0)
        _emissions(grid, len(tgt), 1, src, model.src, tgt, model.tgt, emit, null)
        hmm.posteriors(emit, null[: len(src)], len(tgt), model.tgt.jumps, room, of_src, jumps[1][:counted])
        _emissions(grid, 1, len(tgt), tgt, model.tgt, src, model.src, emit, null)
        hmm.posteriors(emit, null[: len(tgt)], len(src), model.src.jumps, room, of_tgt, jumps[0][:counted])
        src_width, tgt_width = hmm.padded(len(src)), hmm.padded(len(tgt))
        for i in range(len(src)):
            for j in range(len(tgt)):
                one, other = of_src[np.uint64(i * tgt_width + j + 1)], of_tgt[np.uint64(j * src_width + i + 1)]
                # The floor keeps clear of subnormal numbers, which are a hundred times slower.
                grid[np.uint64(i * len(tgt) + j)] = max(one, np.float32(1e-12)) * max(other, np.float32(1e-12))
        if len(best.src):
            _likeliest(of_src, len(tgt), best.src[pairs.src_offsets[pair] :][: len(src)])
            _likeliest(of_tgt, len(src), best.tgt[pairs.tgt_offsets[pair] :][: len(tgt)])


@inner_loop
def _emissions(
    grid: Floats,
    step: int,
    other_step: int,
    words: Ints,
    side: Side,
    others: Ints,
    given: Side,
    emit: Floats,
    null: Floats,
) -> None:
    """p(word | other word), where a step along either sentence is so many cells of `grid`."""
    width = hmm.padded(len(others))
    emit[: len(words) * width] = 0
    for j in range(len(words)):
        null[j] = side.unlinked[words[j]]
        for p in range(len(others)):
            count = grid[np.uint64(j * step + p * other_step)] + np.float32(SMOOTHING)
            emit[np.uint64(j * width + p + 1)] = count * given.inverse_totals[np.uint32(others[p])]


@inner_loop
def _likeliest(posteriors: Floats, length: int, best: Ints) -> None:
    for j in range(len(best)):
        row = posteriors[j * hmm.padded(length) + 1 :]
        unlinked, position = 1.0, 0
        for p in range(length):
            unlinked -= row[p]
            position = p if row[p] > row[position] else position
        best[j] = position if row[position] > unlinked else -1
