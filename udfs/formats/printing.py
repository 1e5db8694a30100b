"""Numbers and links, as Moses prints them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bytes, Floats, Ints, Text, inner_loop, kernel, whole

_POWERS = 10.0 ** np.arange(-60, 60)
_ZERO, _POINT, _SPACE, _DASH, _PLUS, _E = b"0. -+e"


def lines(*columns: pa.Array | pa.ChunkedArray | str) -> pa.Buffer:
    """The columns side by side, a line a row."""
    text = Text.of(pc.binary_join_element_wise(*columns, "\n", ""))
    return pa.py_buffer(text.data[text.offsets[0] : text.offsets[-1]])


def numbers(*columns: Floats | Ints) -> pa.Array:
    """For each row, its values as C's `%g` writes them, with spaces between. None is negative."""
    return _numbers(np.column_stack(columns).astype(np.float64)).strings()


def links(by_e: pa.ChunkedArray) -> pa.Array:
    """`i-j` for each link, from the keys that `records` makes."""
    encoded = pc.dictionary_encode(whole(by_e))
    return _links(Text.of(encoded.dictionary)).strings().take(encoded.indices)


@kernel
def _numbers(values: Floats) -> Text:
    out, ends, size = np.empty(values.size * 12, np.uint8), np.zeros(len(values) + 1, np.int64), 0
    for row in range(len(values)):
        for value in values[row]:
            size = _put_number(out, size, value)
            out[size] = _SPACE
            size += 1
        ends[row + 1] = size = size - 1
    return Text(out[:size], ends)


@inner_loop
def _put_number(out: Bytes, size: int, value: float) -> int:
    if value == 0:
        return _put_digits(out, size, 0, 1)
    exponent = int(np.floor(np.log10(value)))
    digits, count = int(np.rint(value * _POWERS[65 - exponent])), 6
    if digits == 10**6:
        digits, exponent = 10**5, exponent + 1
    is_plain = -4 <= exponent < 6
    before_point = exponent + 1 if is_plain else 1
    while count > max(before_point, 1) and digits % 10 == 0:
        digits, count = digits // 10, count - 1
    decimals = count - before_point
    size = _put_digits(out, size, digits // 10**decimals, max(before_point, 1))
    if decimals:
        out[size] = _POINT
        size = _put_digits(out, size + 1, digits, decimals)
    if not is_plain:
        out[size], out[size + 1] = _E, _DASH if exponent < 0 else _PLUS
        size = _put_digits(out, size + 2, abs(exponent), 2)
    return size


@inner_loop
def _put_digits(out: Bytes, size: int, number: int, count: int) -> int:
    """The last `count` digits."""
    rest = np.uint32(number)
    for place in range(count - 1, -1, -1):
        out[size + place], rest = _ZERO + rest % np.uint32(10), np.uint32(rest // np.uint32(10))
    return size + count


@kernel
def _links(keys: Text) -> Text:
    out, ends, size = np.empty(len(keys.data) * 6, np.uint8), np.zeros(len(keys.offsets), np.int64), 0
    for row in range(len(ends) - 1):
        j = 0
        for byte in keys.data[keys.offsets[row] : keys.offsets[row + 1]]:
            if byte:
                size = _put_digits(out, size, byte - 1, 1 + (byte > 10))
                out[size] = _DASH
                size = _put_digits(out, size + 1, j, 1 + (j > 9)) + 1
                out[size - 1] = _SPACE
            j += byte == 0
        ends[row + 1] = size = size - 1
    return Text(out[:size], ends)
