"""Sparse integer tables. Integer sums are the same in any order, so they are the same on any cluster."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.arrays import Ints, kernel


class Sparse(NamedTuple):
    """A cell's key is `row << 32 | column`. Keys ascend, and no value is 0."""

    keys: Ints
    values: Ints

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def tally(cls, rows: Ints, columns: Ints) -> Self:
        return cls(*np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True))

    @property
    def rows(self) -> Ints:
        return self.keys >> 32

    @property
    def columns(self) -> Ints:
        return self.keys.astype(np.int32)

    def between(self, first_row: int, end_row: int) -> Sparse:
        start, end = np.searchsorted(self.keys, [first_row << 32, end_row << 32])
        return Sparse(self.keys[start:end], self.values[start:end])

    def of_rows(self, rows: Ints) -> Sparse:
        """Just the cells in `rows`, which ascend."""
        return _of_rows(self, rows.astype(np.int64))


def total(tables: Iterable[Sparse]) -> Sparse:
    """The sum. Tables of like size are added first, and few are held at once."""
    pending: list[Sparse] = []
    for table in tables:
        while pending and len(pending[-1].keys) <= 2 * len(table.keys):
            table = _add(pending.pop(), table)
        pending.append(table)
    result = pending.pop() if pending else Sparse.empty()
    while pending:
        result = _add(pending.pop(), result)
    return result


def joined(blocks: Iterable[Sparse]) -> Sparse:
    """One table, from blocks of ascending rows."""
    keys, values = zip(*blocks, strict=True)
    return Sparse(np.concatenate(keys), np.concatenate(values))


@kernel
def _add(a: Sparse, b: Sparse) -> Sparse:
    keys = np.empty(len(a.keys) + len(b.keys), np.int64)
    values = np.empty_like(keys)
    beyond = np.iinfo(np.int64).max
    i = j = size = 0
    while i < len(a.keys) or j < len(b.keys):
        key_a, key_b = a.keys[i] if i < len(a.keys) else beyond, b.keys[j] if j < len(b.keys) else beyond
        keys[size] = min(key_a, key_b)
        values[size] = (a.values[i] if key_a <= key_b else 0) + (b.values[j] if key_b <= key_a else 0)
        size += values[size] != 0
        i, j = i + (key_a <= key_b), j + (key_b <= key_a)
    return Sparse(keys[:size], values[:size])


@kernel
def _of_rows(table: Sparse, rows: Ints) -> Sparse:
    keys, values = np.empty_like(table.keys), np.empty_like(table.values)
    wanted = size = 0
    for cell in range(len(keys)):
        row = table.keys[cell] >> 32
        while wanted < len(rows) and rows[wanted] < row:
            wanted += 1
        keys[size], values[size] = table.keys[cell], table.values[cell]
        size += wanted < len(rows) and rows[wanted] == row
    return Sparse(keys[:size].copy(), values[:size].copy())
