"""One way to read and write, for local paths and any URI that pyarrow knows."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO, Self, cast
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pyarrow import fs

from tenor.schemas.errors import InputError
from tenor.schemas.manifest import StoredFile

BLOCK_BYTES = 4 << 20
REQUESTS = 32
LARGEST_COPY = 5 << 30  # S3 moves an object by copying it, and refuses to copy a larger one.
LARGEST_UPLOAD = 10_000 * (10 << 20)  # S3 takes 10,000 pieces for an object, and pyarrow sends 10 MiB in each.
# What `$work/corpus` gives where `work` is a URI with a query.
_PATH_AFTER_QUERY = re.compile(r"(\?\w+=(?:[^/]|://)*[^/=:])(/[^&]*)$")


@dataclass(frozen=True)
class Location:
    """A file or folder. It pickles, so tasks open it themselves."""

    scheme: str  # Such as "s3://"; empty for a local path.
    path: str
    filesystem: fs.FileSystem = field(compare=False, repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        text = text.removeprefix("file://")
        if not (scheme := re.match(r"[a-z][a-z0-9+.-]*://", text)):
            return cls("", os.path.abspath(os.path.expanduser(text)), fs.LocalFileSystem())
        try:
            filesystem, path = fs.FileSystem.from_uri(_PATH_AFTER_QUERY.sub(r"\2\1", text))
        except (pa.ArrowException, OSError, ImportError, ValueError) as error:
            raise InputError(f"Cannot reach {text} ({error}). Check the URI.") from None
        return cls(scheme[0], path.rstrip("/"), filesystem)

    def __str__(self) -> str:
        return self.scheme + self.path

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path.rstrip('/')}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> Self:
        return replace(self, path=self.path.rpartition("/")[0] or "/")

    def holds(self, other: Location) -> bool:
        """Whether `other` is this location or lies inside it, symbolic links followed."""
        outer, inner = (str(each) if each.scheme else os.path.realpath(each.path) for each in (self, other))
        return f"{inner}/".startswith(f"{outer.rstrip('/')}/")

    def info(self) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path)

    def exists(self) -> bool:
        return bool(self.info().type != fs.FileType.NotFound)

    def is_folder(self) -> bool:
        return bool(self.info().type == fs.FileType.Directory)

    def list(self, recursive: bool = False) -> list[fs.FileInfo]:
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        return list(self.filesystem.get_file_info(selector))

    def open(self) -> pa.NativeFile:
        return self.filesystem.open_input_file(self.path)

    def create(self) -> BinaryIO:
        return cast(BinaryIO, self.filesystem.open_output_stream(self.path, compression=None))

    def blocks(self) -> Iterator[bytes]:
        with self.open() as file:
            yield from iter(lambda: file.read(BLOCK_BYTES), b"")

    def read(self) -> bytes:
        with self.open() as file:
            return bytes(file.read())

    @contextmanager
    def replacing(self) -> Iterator[BinaryIO]:
        """Write this file so that it appears whole or not at all."""
        unfinished = replace(self, path=f"{self.path}.{uuid4().hex}.tmp")
        try:
            with unfinished.create() as file:
                yield file
            unfinished.move(self)
        finally:
            unfinished.delete()

    def make_folder(self) -> None:
        self.filesystem.create_dir(self.path)

    def move(self, target: Location) -> None:
        if self.scheme and self.info().size > LARGEST_COPY:
            with target.create() as file:
                for block in self.blocks():
                    file.write(block)
            self.delete()
        else:
            self.filesystem.move(self.path, target.path)

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            (self.filesystem.delete_dir if self.is_folder() else self.filesystem.delete_file)(self.path)


def side_by_side[Item, Answer](request: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
    """An object store takes long over each request, and a large result has tens of thousands of files."""
    with ThreadPoolExecutor(REQUESTS) as pool:
        return list(pool.map(request, items, buffersize=REQUESTS))


@dataclass(frozen=True)
class Blob:
    """A file that tenor wrote. Reading it checks its digest."""

    location: Location
    stored: StoredFile

    def blocks(self) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for block in self.location.blocks():
            digest.update(block)
            yield block
        self._check(digest.hexdigest())

    def read(self) -> bytes:
        return b"".join(self.blocks())

    def table(self, columns: list[str] | None = None, encoded: bool = False) -> pa.Table:
        """With `encoded`, strings stay dictionary-encoded."""
        file = pq.ParquetFile(pa.BufferReader(self.read()), read_dictionary=columns if encoded else None)
        return file.read(columns, use_threads=False).combine_chunks()

    def arrays(self) -> list[NDArray[Any]]:
        """What `Build.save_arrays` saved."""
        return [np.array(each) for each in self.mapped()]

    def mapped(self) -> list[NDArray[Any]]:
        """The same, read-only. A local file is mapped, so a machine's workers share one copy."""
        with self.location.open() if self.location.scheme else pa.memory_map(self.location.path) as file:
            data = file.read_buffer()
        self._check(hashlib.sha256(data).hexdigest())
        return [column.values.to_numpy(zero_copy_only=False) for column in pa.ipc.open_stream(data).read_next_batch()]

    def _check(self, digest: str) -> None:
        if digest != self.stored.sha256:
            raise InputError(
                f"{self.location} is damaged or has changed since tenor wrote it. "
                "Run the step that made it again, with --force."
            )


@dataclass(frozen=True)
class Head(Blob):
    """A file's first bytes, to be joined with others. All of it is read, for the digest."""

    size: int

    def blocks(self) -> Iterator[bytes]:
        left = self.size
        for block in super().blocks():
            yield block[:left]
            left = max(left - len(block), 0)
