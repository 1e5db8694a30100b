"""The two shapes of work that steps give to Spark: a map, and a shuffle of Arrow tables.

Tasks read and write storage themselves, so text crosses the JVM only where it must be shuffled.
"""

import gc
import re
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
lazy from pyspark import RDD

from tenor.jobs.runtime.session import spark_context, submitted
from tenor.schemas.errors import InputError
from tenor.udfs.arrays import groups, hashes

# Items smaller than this share a task.
TASK_BYTES = 8 << 20
# Every task sends a piece to every bucket, so the pieces grow as the product of the two.
MOST_BUCKETS = 2048


@dataclass(frozen=True)
class Tasks:
    settings: dict[str, str]

    def map[Item, Result](
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        size: Callable[[Item], int] | None = None,
    ) -> list[Result]:
        """`function` of each item, in order. Given their sizes in bytes, small items share a task."""
        batches = pack(items, size)

        def run(batch: list[Item]) -> list[Result]:
            return [function(item) for item in batch]

        if self._in_place(batches):
            return run(list(items))
        return _collect(self._parallelize(batches).flatMap(_task(run)))

    def shuffle[Item, Result](
        self,
        rows_of: Callable[[Item], pa.Table],
        items: Sequence[Item],
        key: str,
        gather: Callable[[pa.Table], pa.Table],
        deliver: Callable[[int, pa.Table], Result],
        size: Callable[[Item], int] | None = None,
        tasks_a_bucket: int = 1,
    ) -> dict[int, Result]:
        """Bring together the rows with the same `key`, and send what comes of them on to numbered parts.

        `gather` gets all rows of some keys, in any order, and returns rows with a `part` column.
        `deliver` gets a part's number and all of its rows, in any order.
        Where tasks send few rows, several can share a bucket, which makes fewer pieces.
        """
        batches = pack(items, size)
        buckets = min(-(-len(batches) // tasks_a_bucket), MOST_BUCKETS)

        def scatter(batch: list[Item]) -> Iterator[tuple[int, pa.Table]]:
            rows = pa.concat_tables(rows_of(item) for item in batch)
            return groups(rows, hashes(rows[key]) % np.uint64(buckets))

        def route(bucket: tuple[int, Iterable[pa.Table]]) -> Iterator[tuple[int, pa.Table]]:
            rows = gather(pa.concat_tables(bucket[1]))
            return groups(rows.drop_columns("part"), rows["part"].to_numpy())

        def finish(part: tuple[int, Iterable[pa.Table]]) -> list[tuple[int, Result]]:
            return [(part[0], deliver(part[0], pa.concat_tables(part[1])))]

        if self._in_place(batches):
            routed = (piece for bucket, rows in scatter(list(items)) for piece in route((bucket, [rows])))
            return {part: deliver(part, rows) for part, rows in routed}
        scattered = self._parallelize(batches).flatMap(_task(scatter)).groupByKey(buckets, int)
        gathered = scattered.flatMap(_task(route)).groupByKey(buckets, int)
        return dict(sorted(_collect(gathered.flatMap(_task(finish))), key=lambda result: result[0]))

    def _in_place(self, batches: Sequence[object]) -> bool:
        """A single task has nothing to gain from a JVM's start, unless the user asked for a certain Spark."""
        return not batches or (len(batches) == 1 and not self.settings and not submitted())

    def _parallelize[Item](self, batches: list[list[Item]]) -> RDD[list[Item]]:
        return spark_context(self.settings).parallelize(batches, len(batches))


def pack[Item](items: Sequence[Item], size: Callable[[Item], int] | None) -> list[list[Item]]:
    batches: list[list[Item]] = []
    room = 0
    for item in items:
        needed = size(item) if size else TASK_BYTES
        if needed > room or not batches:
            batches.append([])
            room = TASK_BYTES
        batches[-1].append(item)
        room -= needed
    return batches


def _task[Item, Result](function: Callable[[Item], Iterable[Result]]) -> Callable[[Item], list[Result]]:
    def run(item: Item) -> list[Result]:
        pa.set_cpu_count(1)
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        gc.disable()  # Readers make millions of tuples, and no cycles.
        try:
            return list(function(item))
        except (InputError, OSError) as error:
            # All that reaches the driver is the text of a Java trace, so the message travels inside it.
            kind = "input" if isinstance(error, InputError) else "storage"
            raise RuntimeError(f"tenor-{kind}-error:{str(error).encode(errors='replace').hex()};") from None
        finally:
            # A worker collects garbage after each task; that need not walk numba's objects again.
            gc.collect()
            gc.freeze()
            gc.enable()
            # Spark dismisses an idle worker by closing its socket. It should then end quietly, and not with a trace.
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    return run


def _collect(results: RDD[Any]) -> list[Any]:
    try:
        return results.collect()
    except Exception as error:
        if found := re.search(r"tenor-(input|storage)-error:([0-9a-f]*);", str(error)):
            raise (InputError if found[1] == "input" else OSError)(bytes.fromhex(found[2]).decode()) from None
        # A Python trace inside would be a fault of tenor's, and is left whole.
        if "Traceback" not in str(error) and (found := re.search(r"SparkException: (.*)", str(error))):
            raise OSError(f"Spark gave up, and nothing was published. Run again. It says: {found[1]}") from None
        raise
