"""Where each stretch of a corpus finds its hypotheses.

Where a plain list is in the order of its sentences, they are read in place. Any other lines go through a spill.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime import spills
from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.tasks import TASK_BYTES
from tenor.jobs.staging import ranges
from tenor.jobs.staging.ranges import Range
from tenor.schemas.errors import InputError
from tenor.udfs.arrays import Ints, to_numpy, with_columns
from tenor.udfs.formats.nbest import hypotheses, listed_lines

PACKING = 12  # About how much smaller a compressed list is.
SPILL_BYTES = 32 << 20


class ListFile(NamedTuple):
    file: RawFile
    is_plain: bool
    is_fairseq: bool
    keep_lines: bool

    @property
    def size(self) -> int:
        return self.file.size * (1 if self.is_plain else PACKING)

    def lines(self, piece: Range | None) -> Iterator[pa.Table]:
        """Each with its `place` among the hypotheses of the piece."""
        with piece.stream(self.file) if piece else self.file.stream() as stream:
            count = 0
            for own in listed_lines(stream, str(self.file.location), self.is_fairseq, piece.first_line if piece else 1):
                yield with_columns(own, place=count + np.arange(len(own)))
                count += len(own)


class Chunk(NamedTuple):
    source: ListFile
    lines: Range | tuple[Blob, int]  # In the file itself, or in a bucket of a spill.
    before: int  # The hypotheses that the list has before this chunk's place 0.

    def hypotheses(self) -> Iterator[pa.Table]:
        source, lines = self.source, self.lines
        for own in source.lines(lines) if isinstance(lines, Range) else [spills.gather([lines[0]], lines[1])]:
            rows = hypotheses(own, str(source.file.location), source.is_fairseq)
            rows = with_columns(rows, place=to_numpy(rows["place"]) + self.before)
            yield rows if source.keep_lines else rows.drop_columns("raw")


def chunks_of(build: Build, lists: list[ListFile], edges: Ints, corpus: str) -> tuple[list[list[Chunk]], int]:
    """For the sentences between each two `edges`, their chunks. Also gives the number of hypotheses."""
    large = {n: each.file for n, each in enumerate(lists) if each.is_plain and ranges.is_large(each.file)}
    divided = ranges.line_ranges(build, large)
    jobs = [(each, piece) for n, each in enumerate(lists) for piece in divided.get(n, [None])]

    def survey(job: tuple[ListFile, Range | None]) -> tuple[list[tuple[int, Chunk]], int]:
        (source, piece), found, count = job, list[tuple[int, Chunk]](), 0
        waiting: list[pa.Table] = []
        for lines in source.lines(piece):
            ids, count = to_numpy(lines["id"]), count + len(lines)
            for row in np.flatnonzero(ids >= edges[-1])[:1]:
                problem = f"there is no sentence {ids[row]} in {corpus}, whose {edges[-1]:,} rows count from 0."
                raise InputError.at(
                    source.file.location,
                    lines["file_line"][row].as_py(),
                    f"{problem} Name the corpus that was decoded.",
                )
            if source.is_plain and np.all(ids[:-1] <= ids[1:]):
                found += _in_place(source, lines, edges, piece.start if piece else 0)
            else:
                waiting.append(lines)
            if sum(each.nbytes for each in waiting) >= SPILL_BYTES:
                found += _spilled(build, source, pa.concat_tables(waiting), edges)
                waiting.clear()
        found += _spilled(build, source, pa.concat_tables(waiting), edges) if waiting else []
        return found, count

    chunks, total = [list[Chunk]() for _ in edges[1:]], 0
    for found, count in build.map(survey, jobs, _weight):
        for stretch, chunk in found:
            chunks[stretch].append(chunk._replace(before=total + chunk.before))
        total += count
    return chunks, total


def _weight(job: tuple[ListFile, Range | None]) -> int:
    """A look at the ids is so quick that four ranges make a task."""
    return TASK_BYTES // 4 if job[1] else job[0].size


def _in_place(source: ListFile, lines: pa.Table, edges: Ints, offset: int) -> Iterator[tuple[int, Chunk]]:
    stretches = np.searchsorted(edges, to_numpy(lines["id"]), "right") - 1
    for start, end in pairwise(np.flatnonzero(np.diff(stretches, prepend=-1, append=-1))):
        first, last = lines.select(["start", "file_line", "place"]).take([start, end - 1]).to_pylist()
        size = lines["raw"][end - 1].as_buffer().size
        piece = Range(offset + first["start"], offset + last["start"] + size, first["file_line"])
        yield int(stretches[start]), Chunk(source, piece, first["place"])


def _spilled(build: Build, source: ListFile, lines: pa.Table, edges: Ints) -> Iterator[tuple[int, Chunk]]:
    stretches, buckets = np.unique(np.searchsorted(edges, to_numpy(lines["id"]), "right") - 1, return_inverse=True)
    blob = spills.spill(build, lines, buckets, len(stretches))
    return ((stretch, Chunk(source, (blob, bucket), 0)) for bucket, stretch in enumerate(stretches.tolist()))
