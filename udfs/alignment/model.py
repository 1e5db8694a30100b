"""The part of the model that some sentence pairs need.

Both directions share one table, of how often each pair of words is expected to be linked (Liang et al. 2006).
Its rows give p(target | source), and its columns p(source | target).
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.alignment.hmm import BAND, REACH
from tenor.udfs.alignment.pairs import NULL, UNIT
from tenor.udfs.arrays import Floats, Ints
from tenor.udfs.sparse import Sparse

SMOOTHING = 2e-5  # Added to the count of every pair of words.
UNSEEN = 0.1  # Added to each word's total, for the translations that it was not seen with.
NULL_WEIGHT = 0.05
TWIN_COUNT = 0.5  # Added for two words that are spelt the same: names and numbers, even those never seen.


class Side(NamedTuple):
    """What the model has for each word of one language."""

    inverse_totals: Floats
    unlinked: Floats  # The weight of its coming from no word.
    jumps: Floats  # Along this language's sentences.


class Model(NamedTuple):
    table: Sparse
    src: Side
    tgt: Side

    @classmethod
    def of(cls, cells: Iterable[tuple[Ints, Ints, Ints]], sizes: tuple[int, int], jumps: Floats) -> Self:
        """From blocks of source words, target words and counts. A word that the pairs lack has the number -1.

        `sizes` are the numbers of words, with NULL.
        """
        totals, unlinked = ([np.zeros(size + 1) for size in sizes] for _ in range(2))
        keys, values = ([each] for each in Sparse.empty())
        for src, tgt, counts in cells:
            for side, (own, other) in enumerate(((src, tgt), (tgt, src))):
                is_null = other == NULL
                totals[side] += np.bincount(own + 1, counts * ~is_null, sizes[side] + 1) / UNIT
                unlinked[side] += np.bincount(own[is_null] + 1, counts[is_null], sizes[side] + 1) / UNIT
            kept = (src > NULL) & (tgt > NULL)
            keys.append(src[kept].astype(np.int64) << 32 | tgt[kept])
            values.append(counts[kept])
        order = np.argsort(np.concatenate(keys), kind="stable")
        sides = [_side(*each) for each in zip(totals, unlinked, jumps, strict=True)]
        return cls(Sparse(np.concatenate(keys)[order], np.concatenate(values)[order]), *sides)


def _side(totals: Floats, unlinked: Floats, jumps: Floats) -> Side:
    null = NULL_WEIGHT * (unlinked[1:] + SMOOTHING) / (unlinked.sum() + UNSEEN)
    return Side((1 / (totals[1:] + UNSEEN)).astype(np.float32), null.astype(np.float32), jumps.astype(np.float32))


def block_cells(frequencies: Ints) -> Ints:
    """About how many cells the rows of NULL and of source words with these frequencies have, at their largest."""
    return np.append(len(frequencies), 30 * np.sqrt(frequencies)).astype(np.int64)


def first_jumps() -> Floats:
    """A slight liking for the next word, while the words' translations are still unknown."""
    near = 1 + 3 * 0.6 ** np.abs(np.arange(BAND) - REACH - 1)
    return np.tile(np.append(near, 1), (2, 1))


def learnt_jumps(expected: Ints) -> Floats:
    """From the expected jumps of both directions, in units. No near jump is less likely than a far one."""
    counts = expected.reshape(2, BAND + 1) / UNIT + first_jumps()
    counts = np.maximum(counts, counts[:, BAND:])
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
