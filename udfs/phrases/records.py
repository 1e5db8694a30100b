"""Extracted pairs as rows. Phrases travel as their text, so they are told apart exactly.

`f` and `e` end in the table's separator, so that they sort as its lines do. `by_e` lists, for each target word,
its source positions from 1 and then a 0: those bytes sort as Moses sorts alignments. `by_f` is the other way round.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.alignment.graph import Neighbours, Spans
from tenor.udfs.arrays import Floats, Text, kernel, summed, with_columns
from tenor.udfs.phrases.extraction import Aligned, Instances
from tenor.udfs.phrases.lexical import products
from tenor.udfs.text.words import Words

SEPARATOR = " ||| "
ORIENTATIONS = [f"{towards}_{name}" for towards in ("previous", "following") for name in "msd"]
SHORT = 4  # Pairs of up to this many tokens are summed before they travel. Longer ones seldom repeat.


def records(aligned: Aligned, found: Instances, weights: tuple[Floats, Floats]) -> pa.Table:
    keys = {
        "f": phrases(aligned.f, found.f),
        "e": phrases(aligned.e, found.e),
        "by_e": _link_keys(aligned.of_e, found.e, found.f).strings(),
        "by_f": _link_keys(aligned.of_f, found.f, found.e).strings(),
        "lex_f": products(weights[0], found.f),
        "lex_e": products(weights[1], found.e),
    }
    counts = [(each == value).astype(np.int64) for each in (found.previous, found.following) for value in range(3)]
    rows = pa.table(keys | dict(zip(ORIENTATIONS, counts, strict=True)))
    is_short = found.f.ends - found.f.starts + found.e.ends - found.e.starts <= SHORT
    return pa.concat_tables([rows.filter(~is_short), summed(rows.filter(is_short), list(keys))])


def marginals(aligned: Aligned, found: Instances, like: pa.Schema) -> pa.Table:
    """Rows with an empty `f`, which only add to the counts of their target phrases."""
    counts = pc.value_counts(phrases(aligned.e, found.e))
    blank = {
        field.name: pa.repeat(pa.scalar("" if field.type == pa.string() else 0, field.type), len(counts))
        for field in like
    }
    return with_columns(pa.table(blank), e=counts.field("values"), previous_m=counts.field("counts"))


def phrases(words: Words, spans: Spans) -> pa.Array:
    return pc.binary_join_element_wise(words.phrases(*spans), SEPARATOR, "")


@kernel
def _link_keys(links: Neighbours, own: Spans, other: Spans) -> Text:
    ends = np.zeros(len(own.starts) + 1, np.int64)
    ends[1:] = np.cumsum(links.starts[own.ends] - links.starts[own.starts] + own.ends - own.starts)
    keys, size = np.zeros(ends[-1], np.uint8), 0
    for span in range(len(own.starts)):
        for token in range(own.starts[span], own.ends[span]):
            for link in range(links.starts[token], links.starts[token + 1]):
                keys[size] = links.others[link] - other.starts[span] + 1
                size += 1
            size += 1
    return Text(keys, ends)
