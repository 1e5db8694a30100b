"""N-best lists, as Moses, Marian and fairseq write them.

A hypothesis becomes a row: `id`, `file_line`, `text`, `total` (NaN where there is none), its feature `values`, and
their `layout`, which is the field of features with `#` for each number.
"""

import io
import re
from collections.abc import Iterator
from typing import IO, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.errors import InputError
from tenor.udfs.arrays import Bytes, Floats, Ints, Text, inner_loop, kernel, whole
from tenor.udfs.formats.lines import LONGEST_LINE, TOO_LONG, read_lines, sound_lines
from tenor.udfs.formats.numbers import number_at

BLOCK_BYTES = 16 << 20
MOST_FIELDS = 8
_BAR, _SPACE, _TAB, _FEED, _EQUALS, _COLON, _HASH, _H, _DASH = b"| \t\n=:#H-"
_LOG_2 = float(np.log(2))  # fairseq's scores are in base 2.
_FAULTS = [
    "the line is not `id ||| hypothesis ||| features ||| total`. Give the decoder's N-best list",
    "the features are not labels and numbers. Check that the decoder finished the line",
    "the line is not `H-id`, a score and a hypothesis, with tabs between. Give fairseq's own output",
]


class ListFormat(NamedTuple):
    is_fairseq: bool
    is_plain: bool  # The hypotheses are text for people, and not tokens.

    @classmethod
    def of(cls, head: bytes) -> Self:
        is_fairseq = bool(re.search(rb"^[SH]-\d+\t", head, re.MULTILINE))
        texts = re.findall(rb"^H-\d+\t.*?\t(.*)" if is_fairseq else rb"^\d+ ?\|\|\|(.*?)\|\|\|", head, re.MULTILINE)
        return cls(is_fairseq, is_untokenised([text.decode(errors="replace") for text in texts]))


def is_untokenised(lines: list[str]) -> bool:
    """Whether more lines end in a word with its full stop than in a full stop alone."""
    ends = [end for line in lines if (end := re.search(r"(\S)?[.?!。]$", line.rstrip()[-2:])) and "▁" not in line]
    return 2 * sum(bool(end[1]) for end in ends) > len(ends)


def read_nbest(
    stream: IO[bytes], name: str, first_line: int, is_fairseq: bool, keep_lines: bool = False
) -> Iterator[pa.Table]:
    """With `keep_lines`, each row also has its `raw` line."""
    rest = b""
    while block := stream.read(BLOCK_BYTES):
        block = rest + block if first_line > 1 or rest else block.removeprefix(b"\xef\xbb\xbf")
        end = block.rfind(b"\n") + 1
        data, rest = np.frombuffer(block, np.uint8, end), block[end:]
        feeds = np.flatnonzero(data == _FEED)
        lines = Text(data, np.append(0, feeds + 1))
        lengths = np.append(np.diff(lines.offsets), len(rest))
        if lengths.max() > 4 * LONGEST_LINE:
            raise InputError.at(name, first_line + int(lengths.argmax()), f"{TOO_LONG}.")
        yield _table(lines, name, first_line, is_fairseq, keep_lines)
        first_line += len(feeds)
    if rest.strip():
        raise InputError.at(
            name, first_line, "the last line has no end, so the list is cut off. Wait for the decoder, or run it again."
        )


def feature_names(layout: str) -> list[str]:
    """`LM0` for a label with one value, `tm.1`, `tm.2` for one with several, and `score` for values with no label."""
    groups: dict[str, int] = {}
    label, names = "score", []
    for token in layout.split():
        if token == "#":
            groups[label] = groups.get(label, 0) + 1
            names.append((label, groups[label]))
        else:
            label = token[:-1]
    return [label if groups[label] == 1 else f"{label}.{number}" for label, number in names]


def _table(lines: Text, name: str, first_line: int, is_fairseq: bool, keep_lines: bool) -> pa.Table:
    try:
        lines.strings().validate(full=True)
    except pa.ArrowInvalid:
        list(sound_lines(read_lines(io.BytesIO(lines.data.tobytes()), first=first_line), name))
    found = _parse(lines, is_fairseq)
    if found.fault >= 0:
        raise InputError.at(name, first_line + found.lines[-1], f"{_FAULTS[found.fault]}.")
    columns = {
        "id": found.ids,
        "file_line": first_line + found.lines,
        "text": found.texts.strings(),
        "total": found.totals,
        "layout": pc.dictionary_encode(found.layouts.strings()),
        "values": pa.ListArray.from_arrays(found.value_ends, found.values),
    }
    return pa.table(columns | ({"raw": whole(lines.strings()).take(found.lines)} if keep_lines else {}))


class _Parsed(NamedTuple):
    lines: Ints
    ids: Ints
    texts: Text
    totals: Floats
    layouts: Text
    values: Floats
    value_ends: Ints
    fault: int  # What is wrong with the last of `lines`, or -1.


@kernel
def _parse(lines: Text, is_fairseq: bool) -> _Parsed:
    count, data = len(lines.offsets) - 1, lines.data
    places, ids, totals = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    texts, layouts = np.empty(len(data), np.uint8), np.empty(2 * len(data), np.uint8)
    values, ends = np.empty(len(data) // 2 + 1, np.float32), np.zeros((3, count + 1), np.int64)
    fields, row, fault = np.empty((MOST_FIELDS, 2), np.int64), 0, -1
    for line in range(count):
        start, end = _trimmed(data, lines.offsets[line], lines.offsets[line + 1])
        if start == end or (is_fairseq and (data[start] != _H or data[start + 1] != _DASH)):
            continue
        found = _fields(data, start + 2 * is_fairseq, end, is_fairseq, fields)
        number, text, features, total = number_at(data, fields[0, 0], fields[0, 1]), 1, 2, np.nan
        if is_fairseq:
            text, total = 2, number_at(data, fields[1, 0], fields[1, 1]) * _LOG_2
        for field in range(found - 1, 2, -1):  # Marian has other fields before the features, and Moses after the total.
            value = number_at(data, fields[field, 0], fields[field, 1])
            if not is_fairseq and not np.isnan(value):
                features, total = field - 1, value
        size = fields[text, 1] - fields[text, 0]
        texts[ends[0, row] : ends[0, row] + size] = data[fields[text, 0] : fields[text, 1]]
        ends[0, row + 1], ends[1, row + 1], ends[2, row + 1] = ends[0, row] + size, ends[1, row], ends[2, row]
        places[row], ids[row], totals[row] = line, min(number, 2.0**62) if number >= 0 else 0, total
        row += 1
        if not number >= 0 or number % 1 or (np.isnan(total) if is_fairseq else found < 3):
            fault = 2 * is_fairseq
        elif not is_fairseq and not _features(
            data[fields[features, 0] : fields[features, 1]], layouts, values, ends, row
        ):
            fault = 1
        if fault >= 0:
            break
    text_ends, layout_ends, value_ends = ends[0, : row + 1].copy(), ends[1, : row + 1].copy(), ends[2, : row + 1].copy()
    return _Parsed(
        places[:row],
        ids[:row],
        Text(texts[: text_ends[-1]], text_ends),
        totals[:row],
        Text(layouts[: layout_ends[-1]], layout_ends),
        values[: value_ends[-1]],
        value_ends,
        fault,
    )


@inner_loop
def _trimmed(data: Bytes, start: int, end: int) -> tuple[int, int]:
    while start < end and data[start] <= _SPACE:
        start += 1
    while start < end and data[end - 1] <= _SPACE:
        end -= 1
    return start, end


@inner_loop
def _fields(data: Bytes, start: int, end: int, by_tabs: bool, fields: Ints) -> int:
    """Set the start and end of each field, and give their number. Those that the line lacks are empty."""
    fields[:] = 0
    mark, width, found, run = _TAB if by_tabs else _BAR, 1 if by_tabs else 3, 0, 0
    for at in range(start, end + 1):
        if at < end and data[np.uint64(at)] == mark:
            run += 1
        elif run:
            for left in range(run // width, 0, -1):  # Bars beyond a multiple of three end the field, as in |0-1||||.
                if found < MOST_FIELDS - 1:
                    fields[found, 0], fields[found, 1] = _trimmed(data, start, at - left * width)
                    found, start = found + 1, at - (left - 1) * width
            run = 0
    fields[found, 0], fields[found, 1] = _trimmed(data, start, end)
    return found + 1


@inner_loop
def _features(field: Bytes, layouts: Bytes, values: Floats, ends: Ints, row: int) -> bool:
    """Add a line's features at the ends of `layouts` and `values`. A label ends in `:` or `=`, as in `F0=-3.8`."""
    at, size, count = 0, ends[1, row], ends[2, row]
    while at < len(field):
        start = label_end = at
        while at < len(field) and field[np.uint64(at)] > _SPACE:
            at += 1
            if field[np.uint64(at - 1)] == _EQUALS or field[np.uint64(at - 1)] == _COLON:
                label_end = at
        if start < label_end:
            for place in range(start, label_end):
                layouts[np.uint64(size + place - start)] = field[np.uint64(place)]
            size += label_end - start + 1
            layouts[size - 1] = _SPACE
        if label_end < at:
            values[count], layouts[size], layouts[size + 1] = number_at(field, label_end, at), _HASH, _SPACE
            if np.isnan(values[count]):
                return False
            size, count = size + 2, count + 1
        at += 1
    ends[1, row], ends[2, row] = size, count
    return True
