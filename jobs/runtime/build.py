"""What a step's function is given to work with, and what it hands back."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tenor.jobs.runtime.folder import PartFile
from tenor.jobs.runtime.storage import LARGEST_UPLOAD, Blob, Location
from tenor.jobs.runtime.tasks import Tasks
from tenor.schemas.errors import InputError
from tenor.schemas.manifest import Kind, Made, Part, Provenance, StoredFile, Traits
from tenor.schemas.recipe import Recipe
from tenor.udfs.arrays import summed, with_columns


@dataclass(frozen=True)
class Build(Tasks):
    """Spark, and a scratch folder that is out of sight until the result is published.

    Each save makes a file of its own, and only the files that the step returns are published.
    So a task that runs twice does no harm.
    """

    scratch: Location
    provenance: Provenance
    reusable: Location | None  # The result that this one replaces, if its parts may be kept.

    def map_parts[Result](self, function: Callable[[PartFile], Result], parts: Sequence[PartFile]) -> list[Result]:
        return self.map(function, parts, PartFile.weight)

    def reduce[Item](
        self,
        rows_of: Callable[[Item], pa.Table],
        items: Sequence[Item],
        key: str,
        gather: Callable[[pa.Table], pa.Table],
        size: Callable[[Item], int],
        tasks_a_bucket: int = 1,
    ) -> pa.Table:
        """A shuffle whose result is small enough for the driver. Its rows come in any order."""

        def to_driver(rows: pa.Table) -> pa.Table:
            gathered = gather(rows)
            return with_columns(gathered, part=np.zeros(len(gathered), int))

        saved = self.shuffle(
            rows_of, items, key, to_driver, lambda _, rows: self.save_table(rows), size, tasks_a_bucket
        )
        return saved[0].table() if saved else gather(rows_of(items[0])[:0])  # Empty, but with the columns.

    def count_words[Item](
        self, counts_of: Callable[[Item], pa.Table], parts: Sequence[Item], size: Callable[[Item], int]
    ) -> pa.Table:
        """Sum tables of `word` and counts over all parts. The most frequent, by `count`, come first."""
        counts = self.reduce(counts_of, parts, "word", lambda rows: summed(rows, ["word"]), size, tasks_a_bucket=16)
        return counts.sort_by([("count", "descending"), ("word", "ascending")]).combine_chunks()

    def save(self, blocks: Iterable[bytes | pa.Buffer]) -> Blob:
        location, digest, size = self.scratch / uuid4().hex, hashlib.sha256(), 0
        with location.create() as file:
            for block in blocks:
                file.write(block)
                digest.update(block)
                size += len(block)
        return Blob(location, StoredFile(size=size, sha256=digest.hexdigest()))

    def save_table(self, table: pa.Table, compression: str = "zstd") -> Blob:
        sink = pa.BufferOutputStream()
        repeating = [name for name in table.column_names if name in ("doc", "src", "tgt") or name.endswith("file")]
        pq.write_table(
            table.combine_chunks(),
            sink,
            compression=compression,
            use_dictionary=repeating,
            write_statistics=["line", "doc"],
        )
        return self.save([sink.getvalue()])

    def save_arrays(self, arrays: Iterable[NDArray[Any]]) -> Blob:
        """Uncompressed, for state that is read again in the next round."""
        columns = [pa.LargeListArray.from_arrays([0, len(array)], array) for array in arrays]
        batch, sink = pa.record_batch(columns, names=[""] * len(columns)), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        return self.save([sink.getvalue()])

    def save_model(self, table: pa.Table) -> tuple[str, Blob]:
        """A model that a recipe refers to. It is named by its content, so equal recipes have equal models."""
        digest = hashlib.sha256(repr(table.to_pydict()).encode()).hexdigest()
        return f"_recipe/{digest[:16]}.model", self.save_table(table)

    def join(self, files: Mapping[str, Sequence[Blob]]) -> dict[str, Blob]:
        """Each file from its pieces."""

        def join(pieces: Sequence[Blob]) -> Blob:
            return pieces[0] if len(pieces) == 1 else self.save(*piece.blocks() for piece in pieces)

        def cost(pieces: Sequence[Blob]) -> int:
            """Copying is far quicker than other work on as many bytes."""
            return sum(piece.stored.size for piece in pieces) // 32

        for name, pieces in files.items():
            if self.scratch.scheme == "s3://" and sum(piece.stored.size for piece in pieces) > LARGEST_UPLOAD:
                raise InputError(
                    f"{name} would be over {LARGEST_UPLOAD // 10**9} GB, the most that pyarrow writes to S3 in one "
                    "file. Compress or prune it, or name an --out on HDFS or a shared disk."
                )
        return dict(zip(files, self.map(join, list(files.values()), cost), strict=True))

    def adopt(self, blobs: dict[str, Blob]) -> dict[str, Blob]:
        """The same files, copied to the scratch folder unless they are there, or in their place in the last result."""

        def is_ours(name: str, location: Location) -> bool:
            return location.parent == self.scratch or bool(self.reusable and location == self.reusable / name)

        return {
            name: blob if is_ours(name, blob.location) else self.save(blob.blocks()) for name, blob in blobs.items()
        }


@dataclass
class Outcome:
    """A finished result that is not yet published."""

    kind: Kind
    recipe: Recipe
    files: dict[str, Blob]
    counts: dict[str, int]
    traits: Traits = field(default_factory=Traits)
    parts: list[Part] = field(default_factory=list)
    made: list[Made] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    children: dict[str, Outcome] = field(default_factory=dict)  # Results of their own, in subfolders.
