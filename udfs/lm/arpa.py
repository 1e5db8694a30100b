"""The ARPA format, in pieces that can be written side by side."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Floats, Ints
from tenor.udfs.formats.printing import lines, numbers
from tenor.udfs.text.words import Words

END = b"\n\\end\\\n"


def header(sizes: Sequence[int]) -> bytes:
    return ("\\data\\\n" + "".join(f"ngram {order}={size}\n" for order, size in enumerate(sizes, 1))).encode()


def heading(order: int) -> bytes:
    return f"\n\\{order}-grams:\n".encode()


def entries(vocabulary: pa.Array, grams: Ints, probabilities: Floats, backoffs: Floats | None) -> pa.Buffer:
    offsets = np.arange(len(grams) + 1) * grams.shape[1]
    spelt = Words(vocabulary, np.array(grams, np.int32).ravel(), offsets, vocabulary[:0]).join()
    ending = () if backoffs is None else ("\t-", _magnitudes(backoffs))
    return lines("-", _magnitudes(probabilities), "\t", spelt, *ending)


def _magnitudes(shares: Floats) -> pa.Array:
    return numbers(np.abs(np.log10(shares)))
