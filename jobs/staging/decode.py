"""Decoding sources into chunks of rows.

A compressed file or an archive is one task. A large plain file is read by byte ranges.
"""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.staging.ranges import RANGE_BYTES, Range, is_large, is_plain, line_ranges
from tenor.jobs.staging.sources import Source
from tenor.udfs.arrays import to_numpy
from tenor.udfs.corpus.documents import doc_starts
from tenor.udfs.formats.readers import Reader, find_reader
from tenor.udfs.formats.rows import Row, batches
from tenor.udfs.formats.streams import HEAD_BYTES, members, naming_damage, peek


@dataclass(frozen=True)
class Chunk:
    blob: Blob
    rows: int
    sizes: dict[str, int]  # Bytes of text for each side.
    has_docs: bool
    doc_start: int | None  # A row at which a document starts.


@dataclass(frozen=True)
class Decoded:
    source: Source
    chunks: list[Chunk]

    def __str__(self) -> str:
        return self.source.request.name

    @property
    def rows(self) -> int:
        return sum(chunk.rows for chunk in self.chunks)


def decode(build: Build, sources: list[Source]) -> dict[str, list[Decoded]]:
    """For each side, its files in the order of `sources`."""
    by_file = defaultdict(list)
    for number, source in enumerate(sources):
        by_file[source.file.location, None if source.member else number].append((number, source))
    ranges = line_ranges(build, {number: source.file for number, source in enumerate(sources) if _is_divisible(source)})
    jobs = [(wanted, piece) for wanted in by_file.values() for piece in ranges.get(wanted[0][0], [None])]

    def run(job: tuple[list[tuple[int, Source]], Range | None]) -> list[tuple[int, Chunk]]:
        wanted, piece = job
        sources = dict(wanted)
        tables = _read_range(*wanted[0], piece) if piece else _read_file(wanted)
        # Saved out here, so that a full disk is not taken for a damaged input.
        return [(number, _chunk(build, table, list(sources[number].request.langs))) for number, table in tables]

    chunks = defaultdict(list)
    for found in build.map(run, jobs, lambda job: RANGE_BYTES if job[1] else job[0][0][1].file.size):
        for number, chunk in found:
            chunks[number].append(chunk)
    sides = defaultdict(list)
    for number, source in enumerate(sources):
        for side in source.request.langs:
            sides[side].append(Decoded(source, chunks[number]))
    return dict(sides)


def _read_file(wanted: list[tuple[int, Source]]) -> Iterator[tuple[int, pa.Table]]:
    location = wanted[0][1].file.location
    by_member = defaultdict(list)
    for number, source in wanted:
        by_member[source.member].append((number, source))
    # A member that two sides want, as when one archive is both inputs, is read in a pass for each.
    for turn in range(max(map(len, by_member.values()))):
        with naming_damage(str(location)), location.open() as file:
            for member, stream in members(file):
                for number, source in by_member[member][turn : turn + 1]:
                    with naming_damage(source.request.name):
                        head, stream = peek(stream)
                        reader = find_reader(head, source.request)
                        if reader.seeks:
                            stream = file if is_plain(source.file, head) else io.BytesIO(stream.read())
                    yield from ((number, table) for table in _tables(source, reader, stream, 1))


def _read_range(number: int, source: Source, piece: Range) -> Iterator[tuple[int, pa.Table]]:
    with source.file.location.open() as file:
        reader = find_reader(file.read(HEAD_BYTES), source.request)
        _, stream = peek(file.get_stream(piece.start, piece.end - piece.start))
        yield from ((number, table) for table in _tables(source, reader, stream, piece.first_line))


def _tables(source: Source, reader: Reader, stream: IO[bytes], first_line: int) -> Iterator[pa.Table]:
    def rows() -> Iterator[Row]:
        row = None
        with naming_damage(source.request.name, lambda: row.line if row else 0):
            for row in reader.read(stream, first_line):
                yield row

    return batches(rows(), source.request)


def _chunk(build: Build, table: pa.Table, sides: list[str]) -> Chunk:
    opens = to_numpy(table["opens"])
    starts = doc_starts(table["doc"], opens)[0 if opens[0] else 1 :]
    return Chunk(
        build.save_table(table, "lz4"),
        len(table),
        {side: pc.sum(pc.binary_length(table[side])).as_py() for side in sides},
        has_docs=table["doc"].null_count < len(table),
        doc_start=int(starts[0]) if len(starts) else None,
    )


def _is_divisible(source: Source) -> bool:
    if source.member or not is_large(source.file):
        return False
    with naming_damage(source.request.name), source.file.location.open() as file:
        head = next(members(file))[1].read(HEAD_BYTES)
    return is_plain(source.file, head) and find_reader(head, source.request).divisible
