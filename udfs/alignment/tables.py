"""The word-translation tables as they are stored: a row for each pair of words, with null for "no word"."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.alignment.pairs import NULL, UNIT
from tenor.udfs.arrays import Floats, Ints, to_numpy, whole
from tenor.udfs.sparse import Sparse


def word_totals(blocks: Iterable[Sparse], words: list[pa.Array]) -> list[Floats]:
    """For each source word, and each target word, the total that its translations' counts are a share of."""
    totals: list[Floats] = [np.zeros(len(own) + 1) for own in words]
    for block in blocks:
        for total, own, other in zip(totals, (block.rows, block.columns), (block.columns, block.rows), strict=True):
            total += np.bincount(own, block.values * (other != NULL), len(total))
    return totals


def stored(block: Sparse, words: list[pa.Array], totals: list[Floats]) -> pa.Table:
    src, tgt = block.rows, block.columns
    spelt = [own.take(pa.array(ids - 1, mask=ids == NULL)) for own, ids in zip(words, (src, tgt), strict=True)]
    shares = [
        pa.array(block.values / np.maximum(total[given], 1), pa.float32(), mask=other == NULL)
        for total, given, other in zip(totals, (src, tgt), (tgt, src), strict=True)
    ]
    return pa.table([*spelt, block.values / UNIT, *shares], ["src", "tgt", "count", "tgt_given_src", "src_given_tgt"])


def cells_for(tables: Iterable[pa.Table], src: pa.Array, tgt: pa.Array) -> Iterator[tuple[Ints, Ints, Ints]]:
    """The cells as `Model.of` takes them, for sentences with these vocabularies."""
    for table in tables:
        counts = (to_numpy(table["count"]) * UNIT).astype(np.int64)
        yield _numbers(whole(table["src"]), src), _numbers(whole(table["tgt"]), tgt), counts


def _numbers(words: pa.Array, vocabulary: pa.Array) -> Ints:
    encoded = pc.dictionary_encode(words)
    places = to_numpy(pc.index_in(encoded.dictionary, value_set=vocabulary).fill_null(-2)) + 1
    return np.asarray(np.append(places, NULL)[to_numpy(encoded.indices.fill_null(len(places)))])
