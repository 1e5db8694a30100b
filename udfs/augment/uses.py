"""Where a corpus uses each pair of a list."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Ints, offsets_of, places_in, ranges, ranks, summed, to_numpy, whole
from tenor.udfs.text.phrase_set import PhraseSet
from tenor.udfs.text.words import Words

COPIES = 20  # A pair goes in front of at most this many sentences.
LONG_SENTENCE = 20  # A sense goes only in front of a sentence with more words than this.
NO_LINE = -1


class _Found(NamedTuple):
    phrase_of: Ints  # For each pair.
    counts: Ints  # For each phrase.
    keys: Ints  # phrase << 32 | row, ascending, for each row that has a phrase.
    positions: Ints  # Of the phrase's first token there.


def find_uses(pairs: pa.Table, rows: pa.Table) -> pa.Table:
    """Rows for each `pair` that occurs: one with `src_count` and `tgt_count`, and one for each of its first uses.

    A use has the `line` of a row with both sides of the pair, which start at `src_at` and `tgt_at`.
    """
    sides = [Words.split(side).lower() for side in rows.columns[1:]]
    src, tgt = (_find(whole(pairs[name]), words) for name, words in zip(("src", "tgt"), sides, strict=True))
    edges = offsets_of(np.bincount(tgt.keys >> 32, minlength=len(tgt.counts)))
    in_tgt, pair = ranges(edges[tgt.phrase_of], edges[tgt.phrase_of + 1])
    row = tgt.keys[in_tgt] & 0xFFFFFFFF
    in_src = places_in(src.phrase_of[pair] << 32 | row, pa.array(src.keys))
    needs_length = to_numpy(pc.equal(pairs["kind"], "sense"))
    used = np.flatnonzero((in_src >= 0) & (~needs_length[pair] | (np.diff(sides[0].offsets)[row] > LONG_SENTENCE)))
    used = used[ranks(pair[used]) < COPIES]
    counts = src.counts[src.phrase_of], tgt.counts[tgt.phrase_of]
    seen = np.flatnonzero(counts[0] + counts[1])
    places = to_numpy(rows["line"])[row[used]], src.positions[in_src[used]], tgt.positions[in_tgt[used]]
    return pa.concat_tables(
        [_table(seen, NO_LINE, 0, 0, counts[0][seen], counts[1][seen]), _table(pair[used], *places, 0, 0)]
    )


def first_uses(uses: pa.Table) -> pa.Table:
    """The same for a whole corpus, from its parts'."""
    uses = summed(uses, ["pair", "line"]).sort_by([("pair", "ascending"), ("line", "ascending")])
    return uses.filter(ranks(to_numpy(uses["pair"])) <= COPIES)


def _find(phrases: pa.Array, words: Words) -> _Found:
    encoded = pc.dictionary_encode(phrases)
    matches = PhraseSet(encoded.dictionary).find(words)
    rows = words.sentence_of[matches.starts]
    keys, first = np.unique(matches.phrases << 32 | rows, return_index=True)
    counts = np.bincount(matches.phrases, minlength=len(encoded.dictionary))
    return _Found(
        to_numpy(encoded.indices).astype(np.int64), counts, keys, (matches.starts - words.offsets[rows])[first]
    )


def _table(pairs: Ints, *columns: Ints | int) -> pa.Table:
    arrays = [np.broadcast_to(column, len(pairs)).astype(np.int64) for column in (pairs, *columns)]
    return pa.table(arrays, ["pair", "line", "src_at", "tgt_at", "src_count", "tgt_count"])
