"""Between Arrow, NumPy and numba."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self, cast

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile with numba, once for each installation."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def float_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that may reorder its sums. Its last digits then depend on the kind of processor."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)(function))


def inner_loop[F: Callable[..., Any]](function: F) -> F:
    """A kernel that allocates nothing, and so need not count references to its arrays at each call."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", forceinline=True, _nrt=False)(function))


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def to_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    return np.asarray(whole(array).to_numpy(zero_copy_only=False))


def with_columns(table: pa.Table, **columns: pa.Array | NDArray[Any]) -> pa.Table:
    """`table` with these columns replaced where it has them, and added where not."""
    return pa.table({name: table[name] for name in table.column_names} | columns)


def offsets_of(lengths: Ints | Bools) -> Ints:
    """Where each of several runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners_of(offsets: Ints, kind: type[np.signedinteger[Any]] = np.int64) -> Ints:
    """For each item of the runs that start at `offsets`, its run."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=kind), np.diff(offsets))


def ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """All numbers of several ranges, and which range each is from."""
    owners = owners_of(offsets := offsets_of(ends - starts))
    return np.arange(len(owners)) + (starts - offsets[:-1])[owners], owners


def ranks(keys: Ints) -> Ints:
    """How many equal keys stand right before each."""
    places = np.arange(len(keys))
    return places - np.maximum.accumulate(np.where(np.diff(keys, prepend=keys[:1]) != 0, places, 0))


@kernel
def argmaxes(values: Floats, edges: Ints) -> Ints:
    """The place of the first largest value between each two `edges`."""
    return np.array([edges[run] + values[edges[run] : edges[run + 1]].argmax() for run in range(len(edges) - 1)])


def places_in(values: pa.Array | pa.ChunkedArray | Ints, known: pa.Array) -> Ints:
    """For each value its place in `known`, or -1."""
    return to_numpy(pc.index_in(values, value_set=known).fill_null(-1)).copy()


def numbered(values: pa.Array | pa.ChunkedArray | Ints) -> tuple[Ints, Ints]:
    """A number for each value, counted as distinct values first come, and the place at which each does."""
    numbers = to_numpy(pc.dictionary_encode(whole(values)).indices).astype(np.int64)
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def summed(table: pa.Table, keys: list[str]) -> pa.Table:
    """A row for each value of `keys`, with the sums of the other columns."""
    names = [name for name in table.column_names if name not in keys]
    sums = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in names])
    return pa.table({name: sums[name if name in keys else f"{name}_sum"] for name in table.column_names})


def ordered_by(table: pa.Table, keys: Ints) -> pa.Table:
    """Rows with equal keys keep their order."""
    is_ordered = np.all(keys[:-1] <= keys[1:])
    return table if is_ordered else table.take(np.argsort(keys, kind="stable"))


def groups(table: pa.Table, keys: Ints) -> Iterator[tuple[int, pa.Table]]:
    """Each key with its rows, in the order that they had."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    for key, rows in zip(distinct, np.split(order, starts[1:]), strict=False):
        yield int(key), table.take(rows)


class Text(NamedTuple):
    """Strings as kernels see them: string i is `data[offsets[i]:offsets[i + 1]]`, in UTF-8."""

    data: Bytes
    offsets: Ints

    @classmethod
    def of(cls, strings: pa.Array | pa.ChunkedArray) -> Self:
        """A view of `strings`, with nulls as empty strings."""
        strings = whole(strings)
        strings = strings.fill_null("") if strings.null_count else strings
        _, offsets, data = strings.buffers()
        bounds = np.frombuffer(offsets, np.int32)[strings.offset :][: len(strings) + 1]
        view = np.frombuffer(data or b"", np.uint8)
        view.flags.writeable = False  # numba compiles anew for each mix of writable and read-only arrays.
        return cls(view, bounds.astype(np.int64))

    def strings(self, nulls_of: pa.Array | None = None) -> pa.Array:
        """As an Arrow array, null where `nulls_of` is."""
        valid = nulls_of.is_valid().buffers()[1] if nulls_of is not None and nulls_of.null_count else None
        offsets = pa.array(self.offsets, pa.int32()).buffers()[1]
        return pa.StringArray.from_buffers(len(self.offsets) - 1, offsets, pa.py_buffer(self.data), valid)


def hashes(keys: pa.Array | pa.ChunkedArray) -> Ints:
    """A hash of each string or integer that is the same in every process."""
    return to_numpy(keys).astype(np.uint64) if pa.types.is_integer(keys.type) else _fnv1a(Text.of(keys))


@kernel
def _fnv1a(text: Text) -> Ints:
    result = np.empty(len(text.offsets) - 1, np.uint64)
    for row in range(len(result)):
        state = np.uint64(0xCBF29CE484222325)
        for byte in text.data[text.offsets[row] : text.offsets[row + 1]]:
            state = (state ^ np.uint64(byte)) * np.uint64(0x100000001B3)
        result[row] = state >> np.uint64(16)
    return result
