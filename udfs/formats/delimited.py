"""Tables in text, as programs and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from tenor.schemas.errors import InputError
from tenor.udfs.formats.lines import LONGEST_LINE, Line
from tenor.udfs.formats.names import extension

SEPARATORS = ("\t", ",", ";", " ||| ", "|")
# How far down a header is looked for, and how many of the rows above it may be as wide as it is.
HEADER_DEPTH, WIDE_TITLES = 12, 3

# A row's first line, its cells, and what is wrong with it, if anything.
Record = tuple[int, list[str], str | None]


class Dialect(NamedTuple):
    separator: str
    quoted: bool  # CSV has quoting. In TSV, a " is text.
    header: list[str] | None = None
    header_line: int = 0


def find_dialect(head: list[Line], name: str, is_header: Callable[[list[str]], bool], is_csv: bool = False) -> Dialect:
    """The separator that gives a header, else the one that the first lines agree on."""
    is_csv = is_csv or extension(name) == "csv"
    dialects = [Dialect(each, each in ",;" or (is_csv and len(each) == 1)) for each in SEPARATORS]
    for dialect in [*dialects, Dialect("\t", True)]:
        top = _leniently(head[:HEADER_DEPTH], dialect)
        for above, (line, cells, _) in enumerate(top):
            wide = [row for _, row, _ in top[:above] if _filled(row) >= _filled(cells)]
            is_misread = not dialect.quoted and cells[0].startswith('"')
            if (
                not is_misread
                and is_header(cells)
                and len(wide) <= WIDE_TITLES * (_filled(cells) > 1 or dialect.separator == "\t")
            ):
                if len(cells) == 1:  # One column: only the name says whether it is quoted.
                    dialect = Dialect(",", True) if is_csv else dialect
                return dialect._replace(header=cells, header_line=line)

    def agreement(dialect: Dialect) -> int:
        widths = [len(cells) for _, cells, _ in _leniently(head, dialect) if len(cells) > 1]
        return max(map(widths.count, set(widths)), default=0)

    return max(dialects, key=agreement)


def read_records(lines: Iterable[Line], dialect: Dialect, name: str) -> Iterator[Record]:
    """The rows below the header. Blank lines are none, nor is the header where joined files repeat it."""
    lines = (line for line in lines if line[0] > dialect.header_line)
    for record in _parse(lines, dialect, name):
        cells = record[1]
        # Without a header, a row of empty cells is what `paste` makes of a pair of empty lines.
        is_blank = not any(map(str.strip, cells)) and (len(cells) < 2 or dialect.header or dialect.quoted)
        if not is_blank and cells != dialect.header:
            yield record


def _unquote(cell: str) -> str:
    """Spreadsheets and pandas quote a TSV cell that holds a ". Its doubled quotes tell it from a quotation."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"[^"]*+(?:""[^"]*+)++"', cell) else cell


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _leniently(lines: list[Line], dialect: Dialect) -> list[Record]:
    records: list[Record] = []
    with suppress(InputError):
        for record in _parse(lines, dialect, ""):
            records.append(record)
    return records


def _parse(lines: Iterable[Line], dialect: Dialect, name: str) -> Iterator[Record]:
    if not dialect.quoted:
        for number, text, fault in lines:
            cells = text.split(dialect.separator)
            yield number, list(map(_unquote, cells)) if '""' in text else cells, fault
        return
    taken: list[Line] = []

    def texts() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line[1].replace("\r", " ") + "\n"

    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    try:
        for cells in csv.reader(texts(), delimiter=dialect.separator, strict=True, skipinitialspace=True):
            yield taken[0][0], cells, next((fault for _, _, fault in taken if fault), None)
            taken.clear()
    except csv.Error as error:
        problem = f'the quotes do not pair up ({error}). In CSV, quote the whole cell and write " as ""'
        raise InputError.at(name, taken[0][0], f"{taken[-1][2] or problem}.") from None
