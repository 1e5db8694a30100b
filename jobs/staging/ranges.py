"""Reading a large plain file in many tasks: by byte ranges, after a pass that counts their lines."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import IO

import numpy as np

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.storage import BLOCK_BYTES
from tenor.jobs.runtime.tasks import TASK_BYTES

RANGE_BYTES = 32 << 20


@dataclass(frozen=True)
class Range:
    start: int
    end: int
    first_line: int = 1

    @contextmanager
    def stream(self, file: RawFile) -> Iterator[IO[bytes]]:
        with file.location.open() as whole:
            yield whole.get_stream(self.start, self.end - self.start)


def is_large(file: RawFile) -> bool:
    return file.size >= 2 * RANGE_BYTES


def is_plain(file: RawFile, head: bytes) -> bool:
    """Whether the file on disk starts with `head`, and so is neither compressed nor an archive."""
    with file.location.open() as stream:
        return bool(stream.read(len(head)) == head)


def line_ranges(build: Build, files: Mapping[int, RawFile]) -> dict[int, list[Range]]:
    """For each file, ranges of whole lines."""
    pieces = [(number, file, start) for number, file in files.items() for start in range(0, file.size, RANGE_BYTES)]

    def count(piece: tuple[int, RawFile, int]) -> tuple[int, int, int]:
        """The file, the piece's line feeds, and the byte after the last of them."""
        number, raw, start = piece
        feeds = after_last = 0
        with raw.location.open() as file:
            for at in range(start, min(start + RANGE_BYTES, raw.size), min(BLOCK_BYTES, RANGE_BYTES)):
                block = file.read_at(min(BLOCK_BYTES, RANGE_BYTES), at)
                if found := int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))):
                    feeds, after_last = feeds + found, at + block.rindex(b"\n") + 1
        return number, feeds, after_last

    ranges = {}
    # Counting is so quick that eight pieces make a task.
    for number, counted in groupby(build.map(count, pieces, lambda _: TASK_BYTES // 8), key=lambda each: each[0]):
        ends = [(feeds, end) for _, feeds, end in counted if feeds]
        edges = pairwise([0, *(end for _, end in ends), files[number].size])
        firsts = accumulate((feeds for feeds, _ in ends), initial=1)
        ranges[number] = [Range(*edge, first) for edge, first in zip(edges, firsts, strict=True) if edge[0] < edge[1]]
    return ranges
