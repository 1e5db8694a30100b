"""Reading decoded files by row number, and cutting them into parts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.storage import Blob
from tenor.jobs.staging.decode import Decoded
from tenor.schemas.corpus import RUN_LINES
from tenor.udfs.arrays import offsets_of

# A part ends at the first document boundary after this much text, or anywhere after three times as much.
PART_BYTES = 14 << 20
ROW_BYTES = 24  # What a row weighs beside its text.


@dataclass(frozen=True)
class Piece:
    """Some rows of one chunk."""

    blob: Blob
    side: str
    start: int
    rows: int
    file: str  # As the corpus records it.
    path: str  # As messages name it.

    def table(self) -> pa.Table:
        rows = self.blob.table(["line", "fault", "doc", "opens", "place", self.side]).slice(self.start, self.rows)
        rows = rows.rename_columns([*rows.column_names[:-1], "text"])
        return rows.append_column("file", pa.repeat(self.file, self.rows))


@dataclass(frozen=True)
class Span:
    """Consecutive rows of one side."""

    pieces: list[Piece]

    def table(self) -> pa.Table:
        return pa.concat_tables(piece.table() for piece in self.pieces).combine_chunks()

    def where(self, row: int) -> str:
        """The file and line of a row, for a message."""
        for piece in self.pieces:
            if row < piece.rows:
                return f"{piece.path}, line {piece.table()['line'][row]}"
            row -= piece.rows
        raise IndexError(row)


class Stream:
    """Files of one side, as one run of rows. Those are numbered from `first`."""

    def __init__(self, files: list[Decoded], side: str, first: int = 0) -> None:
        self.files, self.side, self.first = files, side, first
        self.chunks = [(file.source, chunk) for file in files for chunk in file.chunks]
        self.edges = first + offsets_of(np.array([chunk.rows for _, chunk in self.chunks], np.int64))
        self.rows = int(self.edges[-1]) - first
        self.sizes = offsets_of(np.array([chunk.sizes[side] for _, chunk in self.chunks], np.int64))
        self.has_docs = any(chunk.has_docs for _, chunk in self.chunks)

    def __str__(self) -> str:
        first = str(self.files[0])
        return first if len(self.files) == 1 else f"{first} with the {len(self.files) - 1} files after it"

    def span(self, start: int, end: int) -> Span:
        pieces = []
        for number in range(np.searchsorted(self.edges, start, "right") - 1, np.searchsorted(self.edges, end)):
            (source, chunk), edge = self.chunks[number], int(self.edges[number])
            first, last = max(start - edge, 0), min(end - edge, chunk.rows)
            pieces.append(Piece(chunk.blob, self.side, first, last - first, source.name, source.request.name))
        return Span(pieces)

    def doc_starts(self) -> set[int]:
        """About one row in each chunk at which a document, or a run of lines, starts."""
        return {
            edge + chunk.doc_start if chunk.has_docs else edge + -edge % RUN_LINES
            for edge, (_, chunk) in zip(self.edges.tolist(), self.chunks, strict=False)
            if chunk.doc_start is not None or not chunk.has_docs
        }


def cut(streams: list[Stream]) -> list[int]:
    """The rows at which parts start, and the last one's end. The first stream with documents gives them."""
    first, end = streams[0].first, min(stream.first + stream.rows for stream in streams)
    natural = next((stream for stream in streams if stream.has_docs), streams[0]).doc_starts()
    candidates = sorted(natural.union(*(stream.edges.tolist() for stream in streams)))
    sizes = sum(np.interp(candidates, each.edges, each.sizes + ROW_BYTES * (each.edges - first)) for each in streams)
    cuts, size_before = [first], 0.0
    for row, size in zip(candidates, np.asarray(sizes), strict=True):
        if row < end and size - size_before >= PART_BYTES * (1 if row in natural else 3):
            cuts.append(row)
            size_before = size
    return [*cuts, end]
