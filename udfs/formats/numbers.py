"""Reading numbers: in kernels, and from a user's columns of scores."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.errors import InputError
from tenor.udfs.arrays import Bytes, Floats, Ints, Text, inner_loop, kernel
from tenor.udfs.text.words import Words

LARGEST = 1e6  # What infinity is read as, so that differences stay numbers.
_POWERS = 10.0 ** np.arange(-300, 301)
_ZERO, _MINUS, _PLUS, _POINT, _E, _I, _N, _F = b"0-+.einf"
_LOWER = 0x20


@inner_loop
def number_at(data: Bytes, start: int, end: int) -> float:
    """The number that is all of `data[start:end]`, or NaN."""
    sign = -1.0 if start < end and data[start] == _MINUS else 1.0
    at = start + (start < end and (data[start] == _MINUS or data[start] == _PLUS))
    if end - at == 3 and data[at] | _LOWER == _I and data[at + 1] | _LOWER == _N and data[at + 2] | _LOWER == _F:
        return sign * LARGEST
    value, first, point = 0.0, at, -1
    while at < end and (_ZERO <= data[np.uint64(at)] <= _ZERO + 9 or (data[np.uint64(at)] == _POINT and point < 0)):
        if data[np.uint64(at)] == _POINT:
            point = at
        else:
            value = 10 * value + (data[np.uint64(at)] - _ZERO)
        at += 1
    decimals, exponent = at - point - 1 if point >= 0 else 0, 0
    if at - first == (point >= 0):
        return np.nan
    if at < end - 1 and data[at] | _LOWER == _E:
        is_negative = data[at + 1] == _MINUS
        at += 1 + (at < end - 2 and (is_negative or data[at + 1] == _PLUS))
        while at < end and _ZERO <= data[at] <= _ZERO + 9:
            exponent, at = min(10 * exponent + int(data[at]) - _ZERO, 999), at + 1
        exponent = -exponent if is_negative else exponent
    return sign * min(value * _POWERS[min(max(300 + exponent - decimals, 0), 600)], 1e30) if at == end else np.nan


def cells_of(lines: pa.Array | pa.ChunkedArray) -> Words:
    """Tabs, semicolons, commas or spaces stand between cells. Beside tabs or semicolons, a comma is a decimal mark."""
    has_decimals = pc.match_substring_regex(lines, r"[\t;]")
    lines = pc.if_else(has_decimals, pc.replace_substring(lines, ",", "."), lines)
    lines = pc.replace_substring(lines, "−", "-")
    return Words.split(pc.utf8_trim(pc.replace_substring_regex(lines, r'[\s;,"]+', " "), " "))


def numbers_of(cells: Words) -> tuple[Floats, Ints]:
    """Each cell's number or NaN, and each line's number of cells."""
    return _numbers(Text.of(cells.vocabulary))[cells.ids], np.diff(cells.offsets)


def heading_of(top: list[str], name: str) -> tuple[list[str], int]:
    """From a file's first lines: the columns' names, or else their numbers, and how many lines precede the scores."""
    values, widths = numbers_of(cells := cells_of(pa.array(top, pa.string())))
    numbers = np.bincount(cells.sentence_of, ~np.isnan(values), len(top))
    sound = next(iter(np.flatnonzero(numbers == widths)), len(top))
    first = int(np.flatnonzero(numbers[:sound] == 0).max(initial=-1)) + 1
    if first == len(top):
        raise InputError(f"{name} starts with no line of numbers. Give a line of scores for each hypothesis.")
    names = [str(number + 1) for number in range(widths[first])]
    if first:
        separator = r"\s" if widths[first] > 1 and not re.search(r"[\t;,]", top[first]) else r"[\t;,]"
        names = [label for cell in re.split(separator, top[first - 1].lower()) if (label := cell.strip(' "'))]
    if len(set(names)) < len(names):
        raise InputError(f"{name} has two columns of one name. Give each its own.")
    if not (first and len(names) == 2) and re.fullmatch(r'"?[-−]?\d+,\d+"?', top[first].strip()):
        raise InputError(f"{name} has {top[first]}, which could be one number or two. Use decimal points.")
    return names, first


@kernel
def _numbers(text: Text) -> Floats:
    result = np.empty(len(text.offsets) - 1)
    for cell in range(len(result)):
        result[cell] = number_at(text.data, text.offsets[cell], text.offsets[cell + 1])
    return result
