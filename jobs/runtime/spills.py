"""A shuffle through the scratch folder, for rows that outweigh their corpus many times.

A spill is an Arrow file with a batch for each bucket, so a task reads just its own share of each.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.storage import Blob, Location, side_by_side
from tenor.udfs.arrays import Ints, offsets_of, ordered_by, to_numpy, whole

MOST_BATCHES = 512


@dataclass(frozen=True)
class Exchange:
    """Rows from any number of tasks to numbered buckets.

    Both numbers grow with the corpus, so the pieces would grow as its square. Past MOST_BATCHES buckets, rows therefore
    travel twice: to a group of √buckets, and then within it.
    """

    build: Build
    buckets: int

    @property
    def width(self) -> int:
        """The buckets in a group."""
        return 1 if self.buckets <= MOST_BATCHES else math.isqrt(self.buckets)

    @property
    def groups(self) -> int:
        return -(-self.buckets // self.width)

    def send(self, rows: pa.Table, bucket_of: Ints) -> Blob:
        rows = rows.append_column("bucket", pa.array(bucket_of % self.width)) if self.width > 1 else rows
        return spill(self.build, rows, bucket_of // self.width, self.groups)

    def deliver(self, sent: Sequence[Blob]) -> Delivery:
        if self.width == 1:
            return Delivery([list(sent)], self.buckets)

        def regroup(item: tuple[int, int]) -> Blob:
            group, first = item
            rows = gather(sent[first : first + self.groups], group)
            return spill(self.build, rows.drop_columns("bucket"), to_numpy(rows["bucket"]), self.width)

        firsts = range(0, len(sent), self.groups)
        made = self.build.map(regroup, [(group, first) for group in range(self.groups) for first in firsts])
        discard(sent)
        return Delivery([made[start : start + len(firsts)] for start in range(0, len(made), len(firsts))], self.width)


@dataclass(frozen=True)
class Delivery:
    groups: list[list[Blob]]
    width: int

    def rows(self, bucket: int) -> pa.Table:
        """In the order in which they were sent."""
        return gather(self.groups[bucket // self.width], bucket % self.width)

    def discard(self) -> None:
        discard(*group for group in self.groups)


def spill(build: Build, rows: pa.Table, bucket_of: Ints, buckets: int) -> Blob:
    rows = ordered_by(rows, bucket_of.astype(np.min_scalar_type(buckets)))
    batch = pa.record_batch([whole(column) for column in rows.columns], schema=rows.schema)
    sizes, sink = np.bincount(bucket_of, minlength=buckets), pa.BufferOutputStream()
    with pa.ipc.new_file(
        sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    ) as file:
        for start, size in zip(offsets_of(sizes), sizes, strict=False):
            file.write_batch(batch.slice(start, size))
    return build.save([sink.getvalue()])


def gather(spills: Sequence[Blob], bucket: int) -> pa.Table:
    batches = []
    for each in spills:
        with each.location.open() as file:
            batches.append(pa.ipc.open_file(file).get_batch(bucket))
    return pa.Table.from_batches(batches).combine_chunks()


def discard(spills: Iterable[Blob]) -> None:
    side_by_side(Location.delete, (each.location for each in spills))
