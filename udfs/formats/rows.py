"""What every corpus reader is asked, and what it gives back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from tenor.schemas.errors import InputError
from tenor.udfs.formats.lines import LONGEST_LINE, TOO_LONG

BATCH_ROWS = 10_000
BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Request:
    name: str  # The file, as messages name it.
    langs: dict[str, str]  # The language for each side that the file is to give.
    columns: dict[str, str]  # The user's choice of a table's columns, by side and for "doc".
    format: str | None = None
    encoding: str = "utf-8"
    skip_bad: bool = False


class Row(NamedTuple):
    line: int
    texts: tuple[str, ...]  # One for each side of the request.
    fault: str | None = None
    doc: str | None = None
    opens: bool = False  # Markup starts a document here, even if the one before had the same name.
    place: str | None = None  # Where markup puts the row. Its translation must stand in the same place.


def batches(rows: Iterable[Row], request: Request) -> Iterator[pa.Table]:
    """`rows` as tables of bounded size, with a text column for each side."""
    batch: list[Row] = []
    size = 0
    for row in rows:
        length = sum(map(len, row.texts))
        if length > LONGEST_LINE and max(map(len, row.texts)) > LONGEST_LINE:
            row = row._replace(texts=tuple(text[:80] for text in row.texts), fault=TOO_LONG)
        if row.fault and not request.skip_bad:
            raise InputError.at(request.name, row.line, f"{row.fault}; --skip-bad leaves such rows out.")
        batch.append(row)
        size += length
        if len(batch) == BATCH_ROWS or size > BATCH_CHARACTERS:
            yield _table(batch, request)
            batch, size = [], 0
    if batch:
        yield _table(batch, request)


def _table(batch: list[Row], request: Request) -> pa.Table:
    lines, texts, faults, docs, opens, places = zip(*batch, strict=True)
    sides = zip(request.langs, zip(*texts, strict=True), strict=True)
    return pa.table(
        {
            "line": pa.array(lines, pa.int64()),
            "fault": pa.array(faults, pa.string()),
            "doc": pa.array(docs, pa.string()),
            "opens": pa.array(opens, pa.bool_()),
            "place": pa.array(places, pa.string()),
        }
        | {side: pa.array(column, pa.string()) for side, column in sides}
    )
