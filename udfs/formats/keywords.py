"""Keywords in an export."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.recipe import Factor
from tenor.udfs.arrays import Bytes, to_numpy
from tenor.udfs.formats.factored import woven_lines
from tenor.udfs.text.escaping import MOSES_ESCAPES


def keyword_lines(keywords: pa.Array) -> Bytes:
    """`word|weight` for each keyword, escaped for Moses, with weights to four significant digits."""
    pairs = keywords.flatten()
    weights = to_numpy(pairs.field("weight")).astype(np.float64)
    scale = 10.0 ** (3 - np.floor(np.log10(weights)))
    columns = pairs.field("word"), pa.array(np.round(weights * scale) / scale).cast(pa.string())
    return woven_lines([_joined(keywords, column) for column in columns], ["", "|"], MOSES_ESCAPES)


def attach_keywords(factors: Mapping[Factor, pa.Array], keywords: pa.Array) -> dict[Factor, pa.Array]:
    """Each sentence with its keywords after it, where word links stay true. An empty sentence stays empty.

    A keyword is its own value for the factors that spell a word, and has NUL for the others.
    """
    words = keywords.flatten().field("word")
    attached = {}
    for factor, sentences in factors.items():
        added = _joined(keywords, words if factor in ("word", "lower", "truecase") else pa.repeat("NUL", len(words)))
        stays = pc.or_(pc.equal(sentences, ""), pc.equal(added, ""))
        attached[factor] = pc.if_else(stays, sentences, pc.binary_join_element_wise(sentences, added, " "))
    return attached


def _joined(keywords: pa.Array, values: pa.Array) -> pa.Array:
    offsets = to_numpy(keywords.offsets)
    return pc.binary_join(pa.ListArray.from_arrays(offsets - offsets[0], values), " ")
