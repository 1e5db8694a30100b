"""N-best lists, as Moses, Marian and fairseq write them.

A list is read in two steps, so that lines can be sent to their sentences before they are taken apart.
"""

import io
import re
from collections.abc import Iterator
from typing import IO, NamedTuple, Self

import numpy as np
import pyarrow as pa

from tenor.schemas.errors import InputError
from tenor.udfs.arrays import Bytes, Floats, Ints, Text, inner_loop, kernel, to_numpy, with_columns
from tenor.udfs.formats.lines import LONGEST_LINE, TOO_LONG, read_lines, sound_lines
from tenor.udfs.formats.numbers import number_at
from tenor.udfs.intrinsics import find_byte

BLOCK_BYTES = 4 << 20
MOST_FIELDS = 8
_BOM = b"\xef\xbb\xbf"
_BAR, _SPACE, _TAB, _FEED, _H, _DASH = b"| \t\nH-"
_LOG_2 = float(np.log(2))  # fairseq's scores are in base 2.
_NO_HYPOTHESIS, _NO_ID = -1, -2
_FAULTS = {
    False: "the line is not `id ||| hypothesis ||| features ||| total`. Give the decoder's N-best list",
    True: "the line is not `H-id`, a score and a hypothesis, with tabs between. Give fairseq's own output",
}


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


def read_nbest(stream: IO[bytes], name: str, is_fairseq: bool = False) -> pa.Table:
    """Both steps, for a list that fits in memory."""
    return pa.concat_tables(hypotheses(lines, name, is_fairseq) for lines in listed_lines(stream, name, is_fairseq))


def listed_lines(stream: IO[bytes], name: str, is_fairseq: bool, first_line: int = 1) -> Iterator[pa.Table]:
    """The lines that hold a hypothesis: `id`, `file_line`, the `raw` line, and its `start` in the stream."""
    rest, start = b"", 0
    while block := stream.read(BLOCK_BYTES):
        block = rest + block
        data = np.frombuffer(block, np.uint8)
        offsets, ids = _lines(data, len(_BOM) * (first_line == 1 and block.startswith(_BOM)), is_fairseq)
        lengths = np.diff(offsets, append=len(block))
        if lengths.max() > 4 * LONGEST_LINE:
            raise InputError.at(name, first_line + int(lengths.argmax()), f"{TOO_LONG}.")
        numbers, raw = first_line + np.arange(len(ids)), Text(data, offsets).strings()
        lines = pa.table({"id": ids, "file_line": numbers, "raw": raw, "start": start + offsets[:-1]})
        for row in np.flatnonzero(ids == _NO_ID)[:1].tolist():
            _require_utf_8(lines[row : row + 1], name)
            raise InputError.at(name, first_line + row, f"{_FAULTS[is_fairseq]}.")
        if len(lines := lines.filter(ids >= 0) if _NO_HYPOTHESIS in ids else lines):
            yield lines
        rest, start, first_line = block[offsets[-1] :], start + int(offsets[-1]), first_line + len(ids)
    if rest.strip():
        raise InputError.at(
            name, first_line, "the last line has no end, so the list is cut off. Wait for the decoder, or run it again."
        )


def hypotheses(lines: pa.Table, name: str, is_fairseq: bool) -> pa.Table:
    """`lines` with their `text`, their `total` (NaN where there is none), their field of `features`, and `file`."""
    texts, features, totals, fault = _parse(Text.of(lines["raw"]), is_fairseq)
    if fault >= 0:
        raise InputError.at(name, lines["file_line"][fault].as_py(), f"{_FAULTS[is_fairseq]}.")
    _require_utf_8(lines, name)
    file = pa.DictionaryArray.from_arrays(np.zeros(len(lines), np.int32), pa.array([name], pa.string()))
    return with_columns(lines, text=texts.strings(), total=totals, features=features.strings(), file=file)


def fault_at(rows: pa.Table, row: int, problem: str) -> InputError:
    return InputError.at(rows["file"][row].as_py(), rows["file_line"][row].as_py(), problem)


def _require_utf_8(lines: pa.Table, name: str) -> None:
    try:
        lines["raw"].validate(full=True)
    except pa.ArrowInvalid:
        for number, raw in zip(to_numpy(lines["file_line"]), lines["raw"].cast(pa.binary()).to_pylist(), strict=True):
            list(sound_lines(read_lines(io.BytesIO(raw), first=number), name))


@kernel
def _lines(data: Bytes, start: int, is_fairseq: bool) -> tuple[Ints, Ints]:
    """The edges of the whole lines from `start` on, and their sentences."""
    offsets, ids, count = np.empty(len(data) + 1, np.int64), np.empty(len(data), np.int64), 0
    offsets[0], feed = start, find_byte(data, _FEED, start, len(data))
    while feed < len(data):
        ids[count], offsets[count + 1] = _sentence(data, offsets[count], feed, is_fairseq), feed + 1
        feed, count = find_byte(data, _FEED, feed + 1, len(data)), count + 1
    return offsets[: count + 1].copy(), ids[:count].copy()


@inner_loop
def _sentence(data: Bytes, start: int, end: int, is_fairseq: bool) -> int:
    start, end = _trimmed(data, start, end)
    if start == end or (is_fairseq and (data[start] != _H or data[start + 1] != _DASH)):
        return _NO_HYPOTHESIS
    start, end = _trimmed(data, start + 2 * is_fairseq, find_byte(data, _TAB if is_fairseq else _BAR, start, end))
    number = number_at(data, start, end)
    return int(min(number, 2.0**62)) if number >= 0 and number % 1 == 0 else _NO_ID


@kernel
def _parse(lines: Text, is_fairseq: bool) -> tuple[Text, Text, Floats, int]:
    """Also gives the first line that lacks a field, or -1."""
    count, data, fault = len(lines.offsets) - 1, lines.data, -1
    texts, features = np.zeros((count, 2), np.int64), np.zeros((count, 2), np.int64)
    fields, totals = np.empty((MOST_FIELDS, 2), np.int64), np.full(count, np.nan)
    for row in range(count):
        found = _fields(data, lines.offsets[row], lines.offsets[row + 1], is_fairseq, fields)
        text, scores = 2 if is_fairseq else 1, 2
        if is_fairseq:
            totals[row] = number_at(data, fields[1, 0], fields[1, 1]) * _LOG_2
        # Marian has other fields before the features, and Moses after the total.
        for field in range(0 if is_fairseq else found - 1, 2, -1):
            value = number_at(data, fields[field, 0], fields[field, 1])
            if not np.isnan(value):
                scores, totals[row] = field - 1, value
        if np.isnan(totals[row]) if is_fairseq else found < 3 or _BAR in data[fields[0, 0] : fields[0, 1]]:
            fault = row
            break
        for edge in range(2):
            texts[row, edge], features[row, edge] = fields[text, edge], fields[scores, edge] * (not is_fairseq)
    return _cut_out(data, texts), _cut_out(data, features), totals, fault


@kernel
def _cut_out(data: Bytes, spans: Ints) -> Text:
    offsets = np.zeros(len(spans) + 1, np.int64)
    offsets[1:] = np.cumsum(spans[:, 1] - spans[:, 0])
    pieces = np.empty(offsets[-1], np.uint8)
    for row in range(len(spans)):
        source, target = np.uint64(spans[row, 0]), np.uint64(offsets[row])
        for at in range(np.uint64(spans[row, 1] - spans[row, 0])):
            pieces[target + at] = data[source + at]
    return Text(pieces, offsets)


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
    start, end = _trimmed(data, start, end)
    mark, width, found = _TAB if by_tabs else _BAR, 1 if by_tabs else 3, 0
    first = find_byte(data, mark, start, end)
    while first < end:
        at = first
        while at < end and data[at] == mark:
            at += 1
        # Bars beyond a multiple of three end the field, as in |0-1||||.
        for left in range((at - first) // width, 0, -1):
            if found < MOST_FIELDS - 1:
                fields[found, 0], fields[found, 1] = _trimmed(data, start, at - left * width)
                found, start = found + 1, at - (left - 1) * width
        first = find_byte(data, mark, at, end)
    fields[found, 0], fields[found, 1] = _trimmed(data, start, end)
    return found + 1
