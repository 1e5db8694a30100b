"""A shuffle through the scratch folder, for rows that outweigh their corpus many times.

A spill is an Arrow file with a batch for each bucket, so a task reads just its own share of each.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.storage import Blob
from tenor.udfs.arrays import Ints, offsets_of, ordered_by, whole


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
    for each in spills:
        each.location.delete()
