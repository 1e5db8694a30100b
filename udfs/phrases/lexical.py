"""Word translation tables, counted from the links, and the lexical weights of phrase pairs (Koehn et al. 2003)."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.alignment.graph import Neighbours, Spans
from tenor.udfs.arrays import Floats, Ints, kernel, places_in, to_numpy, whole, with_columns
from tenor.udfs.formats.printing import lines
from tenor.udfs.phrases.extraction import Aligned
from tenor.udfs.sparse import Sparse
from tenor.udfs.text.words import Words

Given = Literal["f", "e"]
_NULL = pa.array(["NULL"])


def word_counts(aligned: Aligned) -> pa.Table:
    """`f`, `e` and `count`. A word with no link counts as linked to NULL."""
    (f, e), (lone_e, nulls) = (
        _word_pairs(aligned.f, aligned.of_f, aligned.e),
        _unlinked(aligned.e, aligned.of_e, aligned.f),
    )
    cells = Sparse.tally(np.append(f, nulls), np.append(e, lone_e))
    return pa.table(
        {
            "f": _with_null(aligned.f).take(cells.rows),
            "e": _with_null(aligned.e).take(cells.columns),
            "count": cells.values,
        }
    )


def lexicon(counts: pa.Table) -> pa.Table:
    """`f` and `e`, with p(e|f) as `given_f` and p(f|e) as `given_e`, in the text that Moses prints and reads back."""
    counts = counts.sort_by([("f", "ascending"), ("e", "ascending")])
    for given in "fe":
        words, count = to_numpy(pc.dictionary_encode(whole(counts[given])).indices), to_numpy(counts["count"])
        shares, places = np.unique(count / np.bincount(words, count)[words], return_inverse=True)
        counts = with_columns(counts, **{f"given_{given}": pa.array([f"{share:.7f}" for share in shares]).take(places)})
    return counts.drop_columns("count")


def lexicon_text(table: pa.Table, given: Given) -> pa.Buffer:
    return lines(table["e" if given == "f" else "f"], " ", table[given], " ", table[f"given_{given}"])


def token_weights(aligned: Aligned, table: pa.Table) -> tuple[Floats, Floats]:
    """For each source token the mean p(f|e) over its links, and for each target token the mean p(e|f).

    All links of a phrase's words lie inside the pair, so these serve for every phrase that a token is in.
    """
    sides = {"f": (aligned.f, aligned.of_f), "e": (aligned.e, aligned.of_e)}
    numbers = {name: _numbers(whole(table[name]), words) for name, (words, _) in sides.items()}
    known, weights = (numbers["f"] >= 0) & (numbers["e"] >= 0), []
    for name, given in ("fe", "ef"):
        (words, links), others = sides[name], sides[given][0]
        own, other = _word_pairs(words, links, others)
        keys = numbers[name][known] << 32 | numbers[given][known]
        places = places_in(_numbers(None, words)[own] << 32 | _numbers(None, others)[other], pa.array(keys))
        shares = to_numpy(table[f"given_{given}"].filter(known).cast(pa.float64()))[places]
        tokens = np.append(links.owners, np.flatnonzero(links.last < 0))
        weights.append(np.bincount(tokens, shares, len(words.ids)) / np.maximum(np.diff(links.starts), 1))
    return weights[0], weights[1]


@kernel
def products(weights: Floats, spans: Spans) -> Floats:
    result = np.empty(len(spans.starts), np.float32)
    for span in range(len(result)):
        result[span] = weights[spans.starts[span] : spans.ends[span]].prod()
    return result


def _with_null(words: Words) -> pa.Array:
    return pa.concat_arrays([words.vocabulary, _NULL])


def _numbers(column: pa.Array | None, words: Words) -> Ints:
    """The number of each word of `column`, or of the vocabulary itself. To Moses, the word NULL is NULL."""
    vocabulary = _with_null(words)
    encoded = pc.dictionary_encode(vocabulary if column is None else column)
    return np.asarray(places_in(encoded.dictionary, vocabulary).astype(np.int64)[to_numpy(encoded.indices)])


def _word_pairs(words: Words, links: Neighbours, others: Words) -> tuple[Ints, Ints]:
    """The two words of each link, and then each word that has no link, with NULL."""
    lone, nulls = _unlinked(words, links, others)
    return np.append(words.ids[links.owners], lone), np.append(others.ids[links.others], nulls)


def _unlinked(words: Words, links: Neighbours, others: Words) -> tuple[Ints, Ints]:
    lone = words.ids[links.last < 0]
    return lone, np.full(len(lone), len(others.vocabulary))
