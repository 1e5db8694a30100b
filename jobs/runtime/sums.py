"""A model that many tasks change in each round: a sparse integer table, stored in blocks of rows.

No process holds more than a block of it at a time.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.storage import Blob
from tenor.udfs.arrays import Ints, offsets_of
from tenor.udfs.sparse import Sparse, total

BLOCK_CELLS = 4_000_000

Blocks = list[Blob]


def block_edges(cells: Ints) -> list[int]:
    """The first row of each block, and the last one's end, given the most cells that each row can have."""
    sizes = offsets_of(cells)
    return [*np.unique(np.searchsorted(sizes, np.arange(0, max(sizes[-1], 1), BLOCK_CELLS))).tolist(), len(cells)]


def save_blocks(build: Build, table: Sparse, edges: Sequence[int]) -> Blocks:
    return [build.save_arrays(table.between(*rows)) for rows in pairwise(edges)]


def read_blocks(blocks: Blocks) -> Iterator[Sparse]:
    return (Sparse(*block.arrays()) for block in blocks)


def add_up(build: Build, tables: Sequence[Blocks]) -> Blocks:
    """The sum of tables that have the same edges. Each block is a task, unless all are small."""
    pieces = [list(blocks) for blocks in zip(*tables, strict=True)]
    return build.map(lambda blocks: build.save_arrays(total(read_blocks(blocks))), pieces, work)


def work(blocks: Blocks) -> int:
    """What going through `blocks` costs, in bytes of text. It is far quicker than work on text."""
    return sum(block.stored.size for block in blocks) // 64
