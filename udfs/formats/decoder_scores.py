"""The field of features in an N-best list. A label ends in `:` or `=`, as in `lm: -3.8` and `F0=-3.8`.

Reading it costs more than all the rest of a line, so it is read only where it is needed.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bytes, Floats, Ints, Text, inner_loop, kernel
from tenor.udfs.formats.nbest import fault_at
from tenor.udfs.formats.numbers import number_at
from tenor.udfs.intrinsics import find_byte

_SPACE, _EQUALS, _COLON, _HASH = b" =:#"
_FAULT = "the features are not labels and numbers. Check that the decoder finished the line."


def read_features(hypotheses: pa.Table) -> tuple[pa.DictionaryArray, pa.ListArray]:
    """Each row's layout, which is its field with `#` for each number, and those numbers."""
    layouts, values, ends, fault = _parse(Text.of(hypotheses["features"]))
    if fault >= 0:
        raise fault_at(hypotheses, fault, _FAULT)
    return pc.dictionary_encode(layouts.strings()), pa.ListArray.from_arrays(ends, values)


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


def language_model_scores(hypotheses: pa.Table) -> Floats | None:
    """The values of the first dense feature with `lm` in its label, where the first row has one."""
    layout = read_features(hypotheses[:1])[0][0].as_py()
    if not (label := re.search(r"(?i)(?<!\S)[^\s_]*lm[^\s_]*(?= #)", layout)):
        return None
    scores = _values_of(Text.of(hypotheses["features"]), np.frombuffer(label[0].encode(), np.uint8))
    for row in np.flatnonzero(np.isnan(scores))[:1].tolist():
        raise fault_at(hypotheses, row, f"the hypothesis has no number for {label[0][:-1]}. Use lists of one decoder.")
    return scores


@kernel
def _values_of(fields: Text, label: Bytes) -> Floats:
    """The first number after `label` in each field, or NaN."""
    data, values = fields.data, np.full(len(fields.offsets) - 1, np.nan, np.float32)
    for row in range(len(values)):
        start, end = fields.offsets[row], fields.offsets[row + 1]
        at = find_byte(data, label[0], start, end)
        while at < end and not ((at == start or data[at - 1] <= _SPACE) and _starts_with(data, at, end, label)):
            at = find_byte(data, label[0], at + 1, end)
        first = at + len(label)
        while first < end and data[first] <= _SPACE:
            first += 1
        last = first
        while last < end and data[last] > _SPACE:
            last += 1
        values[row] = number_at(data, first, last)
    return values


@inner_loop
def _starts_with(data: Bytes, start: int, end: int, label: Bytes) -> bool:
    size = 0
    while size < min(len(label), end - start) and data[start + size] == label[size]:
        size += 1
    return size == len(label)


@kernel
def _parse(fields: Text) -> tuple[Text, Floats, Ints, int]:
    """Also gives the first row with something else than labels and numbers, or -1."""
    rows, most, fault = len(fields.offsets) - 1, fields.offsets[-1] - fields.offsets[0] + len(fields.offsets), -1
    layouts, values = np.empty(2 * most, np.uint8), np.empty(most // 2 + 1, np.float32)
    ends = np.zeros((2, rows + 1), np.int64)
    for row in range(rows):
        if not _add(fields.data[fields.offsets[row] : fields.offsets[row + 1]], layouts, values, ends, row):
            fault = row
            break
    return Text(layouts[: ends[0, -1]], ends[0].copy()), values[: ends[1, -1]], ends[1].copy(), fault


@inner_loop
def _add(field: Bytes, layouts: Bytes, values: Floats, ends: Ints, row: int) -> bool:
    """Add a row's features at the ends of `layouts` and `values`."""
    at, size, count = 0, ends[0, row], ends[1, row]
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
    ends[0, row + 1], ends[1, row + 1] = size, count
    return True
