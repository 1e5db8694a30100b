"""Which reader a file gets. A new format is a function from lines to rows, and a case here."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, NamedTuple

from tenor.schemas.errors import InputError
from tenor.udfs.formats import companions, tables, tagged, xml
from tenor.udfs.formats.lines import Line, read_lines
from tenor.udfs.formats.names import extension
from tenor.udfs.formats.rows import Request, Row
from tenor.udfs.formats.streams import HEAD_BYTES

BY_EXTENSION = {
    "tsv": "tsv",
    "tab": "tsv",
    "csv": "csv",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "jsonl",
    "parquet": "parquet",
    "tmx": "xml",
    "xml": "xml",
    "sgm": "sgml",
    "sgml": "sgml",
}


class Reader(NamedTuple):
    read: Callable[[IO[bytes], int], Iterator[Row]]  # From a stream, and the number of its first line.
    divisible: bool = False  # Each line stands alone, so any run of lines can be read by itself.
    seeks: bool = False


def find_reader(head: bytes, request: Request) -> Reader:
    """The reader for a file that starts with `head`."""
    cr_ends = b"\r" in head and b"\n" not in head  # As Excel for the Mac saves.
    whole_lines = head if len(head) < HEAD_BYTES else head[: head.rfind(b"\r" if cr_ends else b"\n") + 2]
    top = list(islice(read_lines(io.BytesIO(whole_lines), request.encoding, cr_ends=cr_ends), 50))
    request = replace(request, format=request.format or _format(head, top, request))

    def by_line(read: Callable[[Iterator[Line], Request], Iterator[Row]], divisible: bool = False) -> Reader:
        return Reader(
            lambda stream, first: read(read_lines(stream, request.encoding, first, cr_ends), request),
            divisible and not cr_ends and not request.encoding.startswith(("utf-16", "utf-32", "iso2022")),
        )

    match request.format:
        case "xml":
            return Reader(lambda stream, _: xml.read_xml(stream, request))
        case "parquet":
            return Reader(lambda stream, _: tables.read_parquet(stream, request), seeks=True)
        case "jsonl":
            return by_line(tables.read_jsonl, divisible=True)
        case "ids":
            return by_line(companions.read_ids, divisible=True)
        case "scores":
            return by_line(companions.read_scores, divisible=True)
        case "tags" if any("\t" in text for _, text, _ in top):
            return by_line(companions.read_columns_of_tags)
        case "tsv" | "csv" | None:
            if top and top[0][2] and not request.skip_bad:  # Else the fault would show as a missing header.
                raise InputError.at(request.name, 1, f"{top[0][2]}.")
            table = tables.DelimitedReader(top, request)
            return by_line(lambda lines, _: table(lines), divisible=not table.dialect.quoted)
    if len(request.langs) > 1:
        raise InputError(f"{request.name} holds one language. Give the other one as a second input.")
    readers = {"europarl": tagged.read_europarl, "wit3": tagged.read_wit3, "sgml": tagged.read_sgml}
    return by_line(readers[request.format]) if request.format in readers else by_line(_read_text, divisible=True)


def _read_text(lines: Iterator[Line], request: Request) -> Iterator[Row]:
    return (Row(number, (text,), fault) for number, text, fault in lines)


def _format(head: bytes, top: list[Line], request: Request) -> str | None:
    """None for a file that should hold two languages, and may be a table."""
    first = next((text.strip() for _, text, _ in top if text.strip()), "")
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if re.match(r"<(src|ref|tst)set\b", first, re.IGNORECASE):
        return "sgml"
    if by_name := BY_EXTENSION.get(extension(request.name)):
        return by_name
    if re.match(r"<(\?xml |tmx |mteval>|dataset )", first):
        return "xml"
    if tagged.EUROPARL_MARKUP.match(first) or tagged.EUROPARL_DAY.match(request.name.rpartition("/")[2]):
        return "europarl"
    if re.match(r"<(doc\s+\w+=|url>|talkid>)", first, re.IGNORECASE):
        return "sgml" if any("<seg" in text.lower() for _, text, _ in top) else "wit3"
    if re.fullmatch(r'\{\s*"[^"]*"\s*:.*\}', first):
        return "jsonl"
    return "text" if len(request.langs) == 1 and not request.columns else None
