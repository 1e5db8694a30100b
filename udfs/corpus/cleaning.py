"""Which pairs Moses cannot, or must not, train on."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bools, to_numpy
from tenor.udfs.corpus.documents import doc_starts
from tenor.udfs.text.words import token_counts

LONGEST_WORD = 1000  # clean-corpus-n.perl's limit.


def length_faults(sides: list[pa.Array], shortest: int, longest: int, ratio: float) -> dict[str, Bools]:
    """For each reason, the rows that it holds for. A side that is null, as in comparable text, is not judged."""
    lengths = np.array([np.where(to_numpy(side.is_valid()), token_counts(side), np.nan) for side in sides])
    fewest, most = np.nanmin(lengths, axis=0), np.nanmax(lengths, axis=0)
    return {
        "empty": (fewest == 0) & (shortest > 0),
        "too short": fewest < shortest,
        "too long": most > longest,
        "length ratio": most > ratio * np.maximum(fewest, 1),
        "word too long": np.any([_has_long_word(side) for side in sides], axis=0),
    }


def distinct_sentences(side: pa.ChunkedArray) -> pa.Array:
    """A test set's sentences, as `shares_sentence` takes them."""
    sentences = pc.unique(_bare(side).drop_null())
    return sentences.filter(pc.not_equal(sentences, ""))


def shares_sentence(side: pa.ChunkedArray, test_sentences: pa.Array) -> Bools:
    return to_numpy(pc.is_in(_bare(side), value_set=test_sentences))


def _bare(side: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without case and spaces, so that a test set is found however it was tokenised."""
    return pc.replace_substring(pc.utf8_lower(side), " ", "")


def later_copies(rows: pa.Table) -> pa.Table:
    """The rows whose `pair` an earlier `line` has too."""
    rows = rows.sort_by([("pair", "ascending"), ("line", "ascending")])
    is_copy = np.ones(len(rows), bool)
    is_copy[doc_starts(rows["pair"])] = False
    return rows.drop_columns("pair").filter(is_copy)


def first_reasons(faults: Mapping[str, Bools]) -> pa.Array:
    """For each row the first reason that holds, or null."""
    holds = np.array(list(faults.values()))
    return pa.array(list(faults)).take(pa.array(holds.argmax(axis=0), mask=~holds.any(axis=0)))


def _has_long_word(side: pa.Array) -> Bools:
    result = to_numpy(pc.binary_length(side).fill_null(0)) > LONGEST_WORD
    result[result] = [max(map(len, line.split(" "))) > LONGEST_WORD for line in side.filter(result).to_pylist()]
    return result
