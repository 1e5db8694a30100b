"""Corpora with columns: TSV, CSV, JSON lines and Parquet."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from tenor.schemas.errors import InputError
from tenor.udfs.formats.delimited import Dialect, find_dialect, read_records
from tenor.udfs.formats.languages import find_language, known_languages
from tenor.udfs.formats.lines import Line
from tenor.udfs.formats.rows import Request, Row

_NAMES = {
    "src": r"(src|source)(text|sentence)?",
    "tgt": r"(tgt|trg|target|ref|reference|translation)(text|sentence)?",
    "doc": r"(doc|document|talk)(id|name)?",
    "alone": r"text|sentence",
}


def choose_columns(names: Sequence[str], request: Request) -> dict[str, int]:
    """The place of each side's column, and of "doc", as far as they are found among `names`."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    labels = [re.sub(r"(?i)^(text|sentence)[ _.-]|[ _.-](text|sentence)$", "", name.strip()) for name in names]

    def like(pattern: str) -> int | None:
        return next((place for place, name in enumerate(plain) if re.fullmatch(pattern, name)), None)

    def find(role: str) -> int | None:
        if chosen := request.columns.get(role):
            return int(chosen) - 1 if chosen.isdecimal() else like(re.sub(r"[\W_]", "", chosen.lower()))
        by_language = find_language(request.langs[role], labels) if role in request.langs else None
        alone = like(_NAMES["alone"]) if [role] == list(request.langs) else None
        return next((place for place in (by_language, like(_NAMES[role]), alone) if place is not None), None)

    places = {role: find(role) for role in (*request.langs, "doc")}
    return {role: place for role, place in places.items() if place is not None and 0 <= place < len(names)}


def _require_columns(names: Sequence[str], request: Request, line: int) -> dict[str, int]:
    places = choose_columns(names, request)
    for role in dict.fromkeys([*request.langs, *request.columns]):
        if role not in places:
            wanted = request.columns.get(role) or request.langs[role]
            problem = f"there is no column {wanted} among {', '.join(name[:30] for name in names[:20])}."
            raise InputError.at(request.name, line, f"{problem} Choose with --columns SRC,TGT[,DOC].")
    return places


class DelimitedReader:
    """Knows a file's layout from its first lines, and reads any run of its lines."""

    def __init__(self, head: list[Line], request: Request) -> None:
        self.request = request
        self.dialect = find_dialect(head, request.name, self._is_header, is_csv=request.format == "csv")
        if self.dialect.header:
            self.width = len(self.dialect.header)
            self.places = _require_columns(self.dialect.header, request, self.dialect.header_line)
            return
        if len(request.langs) == 1 and not request.columns and self.dialect.separator != "\t":
            self.dialect = Dialect(",", True) if request.format == "csv" else Dialect("\t", False)
        widths = Counter(len(cells) for _, cells, _ in read_records(head[:20], self.dialect, request.name))
        self.width = max(widths, key=lambda width: (widths[width], width), default=len(request.langs))
        is_guess = request.format is None and self.dialect.separator not in ("\t", " ||| ")
        if request.columns:
            self.places = _require_columns([str(n + 1) for n in range(self.width)], request, 1)
        elif self.width < len(request.langs) or is_guess:
            raise InputError(f"{request.name} holds one language. Give the other one as a second input.")
        elif self.width > len(request.langs):
            problem = f"there are {self.width} columns, and no header names {' and '.join(request.langs.values())}."
            raise InputError.at(request.name, 1, f"{problem} Choose with --columns, as in --columns 1,2.")
        else:
            self.places = {side: place for place, side in enumerate(request.langs)}

    def _is_header(self, cells: list[str]) -> bool:
        named = {role: name for role, name in self.request.columns.items() if not name.isdecimal()}
        found = choose_columns(cells, Request("", self.request.langs, named))
        # A header that lacks a language is still a header, if all of its cells are names of columns.
        others = [cell.strip().lower() for place, cell in enumerate(cells) if place not in found.values()]
        only_names = len(cells) > 1 and all(known_languages().get(cell) == cell for cell in others)
        return found.keys() >= self.request.langs.keys() or (bool(found) and only_names)

    def __call__(self, lines: Iterator[Line]) -> Iterator[Row]:
        places, doc = [self.places[side] for side in self.request.langs], self.places.get("doc")
        needed = max(self.places.values()) + 1
        if self.dialect.header and not any(self.dialect.header[needed:]):
            self.width = needed
        for line, cells, fault in read_records(lines, self.dialect, self.request.name):
            if len(cells) != self.width and (len(cells) < self.width or any(cells[self.width :])):
                fault = fault or (
                    f"the row has {len(cells)} columns where {self.width} are expected. "
                    "Remove the line break or separator inside its text"
                )
                cells += [""] * needed
            name = None if doc is None else cells[doc].strip() or None
            yield Row(line, tuple([cells[place] for place in places]), fault, name)


def read_jsonl(lines: Iterator[Line], request: Request) -> Iterator[Row]:
    chooser = _Chooser(request)
    for number, text, fault in lines:
        if not text.strip():
            continue
        try:
            row = chooser.row(number, json.loads(text), fault)
            "".join([*row.texts, row.doc or ""]).encode()  # JSON can spell half of a surrogate pair.
        except (ValueError, TypeError, RecursionError) as error:
            problem = f"the line is no JSON object with text ({error}). Write one object a line"
            row = Row(number, (text,) * len(request.langs), fault or problem)
        yield row


def read_parquet(stream: IO[bytes], request: Request) -> Iterator[Row]:
    """Rows are numbered from 1, as lines are. `stream` must be seekable."""
    chooser, numbers = _Chooser(request), count(1)
    try:
        for batch in pq.ParquetFile(stream).iter_batches(4096, use_threads=False):
            for record in batch.to_pylist(maps_as_pydicts="lossy"):
                yield chooser.row(next(numbers), record)
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise InputError(f"{request.name} cannot be read as Parquet with text columns: {error}") from None


class _Chooser:
    """Takes the sides from records that have names. A record that lacks one gets an empty side."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.known: dict[tuple[str, ...], dict[str, str]] = {}

    def row(self, line: int, record: object, fault: str | None = None) -> Row:
        if not isinstance(record, dict):
            raise TypeError(f"it is a {type(record).__name__}")
        record = _flat(record)
        if (names := tuple(record)) not in self.known:
            places = choose_columns(names, self.request)
            if not places.keys() & self.request.langs.keys() and not (self.known and self.request.skip_bad):
                _require_columns(names, self.request, line)
            self.known[names] = {role: names[place] for role, place in places.items()}
        values = {role: self._text(record[name]) for role, name in self.known[names].items()}
        if not values.keys() & self.request.langs.keys():
            fault = fault or "the record has neither language"
        texts = tuple([values.get(side, "") for side in self.request.langs])
        return Row(line, texts, fault, values.get("doc", "").strip() or None)

    def _text(self, value: object) -> str:
        if isinstance(value, list | dict):
            raise TypeError(f"a {type(value).__name__} stands where text should")
        if isinstance(value, bytes):
            return value.decode(self.request.encoding)
        return "" if value is None else str(value)


def _flat(record: dict[str, object]) -> Mapping[str, object]:
    """Hugging Face's `translation` holds a text for each language, or lists of languages and texts."""
    key = next((key for key in record if key.lower() == "translation"), "")
    inner = record.get(key)
    if not isinstance(inner, dict):
        return record
    if isinstance(inner.get("language"), list):
        inner = dict(zip(inner["language"][::-1], inner.get("translation", [])[::-1], strict=True))
    return inner | {name: value for name, value in record.items() if name != key and name not in inner}
