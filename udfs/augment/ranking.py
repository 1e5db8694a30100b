"""Which pairs are added, and where.

With n the times that two phrases are linked as wholes, and f and e their numbers of occurrences:

    sure = 2n / (f + e + 1)      taught = n / (f + 5)      score = sure · (1 - taught)

A rarer sense is by nature a small share of f, so for it sure = n / (e + 1).
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bools, ranks, to_numpy, whole, with_columns
from tenor.udfs.augment.glossary import GLOSSARY
from tenor.udfs.augment.uses import NO_LINE
from tenor.udfs.text.phrase_set import PhraseSet
from tenor.udfs.text.words import Words

LEAST_SURE = 0.5
COPIED = 0.95  # How well a name that stays the same is taught, since Moses copies what it does not know.
INSIDE = 0.7  # A phrase is a fragment where this share of its links lies inside one longer phrase.


def scores(pairs: pa.Table, uses: pa.Table) -> pa.Array:
    """A glossary's own, and for mined pairs the one above, or null where the pair is not sure enough."""
    pair, linked = to_numpy(uses["pair"]), to_numpy(pairs["linked"].fill_null(0))
    src, tgt = (np.bincount(pair, to_numpy(uses[name]), len(pairs)) for name in ("src_count", "tgt_count"))
    sure = np.where(_is(pairs, "sense"), linked / (tgt + 1), 2 * linked / (src + tgt + 1))
    taught = np.maximum(linked / (src + 5), COPIED * to_numpy(pc.equal(pairs["src"], pairs["tgt"])))
    is_sure = sure >= LEAST_SURE
    is_sure[is_sure] = ~_is_fragment(pairs.filter(is_sure))
    return whole(pc.coalesce(pairs["score"], pa.array(np.round(sure * (1 - taught), 4), mask=~is_sure)))


def choose(pairs: pa.Table, uses: pa.Table, wanted: int) -> pa.Table:
    """The uses that get a pair in front of them, by line, with their pairs' columns.

    Each entry of a glossary is added once, even if that is more than `wanted`; one that nothing uses has no line.
    The kinds then take turns, each with its best pair, and no pair comes again until all have come.
    """
    is_given, ranked = _is(pairs, GLOSSARY), pairs.append_column("pair", pa.array(np.arange(len(pairs))))
    uses = uses.filter(to_numpy(uses["line"]) != NO_LINE).select(["pair", "line", "src_at", "tgt_at"])
    is_used = np.bincount(to_numpy(uses["pair"]), minlength=len(pairs)) > 0
    uses = with_columns(uses, copy=ranks(to_numpy(uses["pair"])))
    rows = ranked.filter(is_given | (is_used & to_numpy(pairs["score"].is_valid())))
    rows = rows.sort_by([("kind", "ascending"), ("score", "descending"), ("src", "ascending"), ("tgt", "ascending")])
    turn = ranks(to_numpy(pc.dictionary_encode(whole(rows["kind"])).indices))
    rows = with_columns(rows, turn=np.where(_is(rows, GLOSSARY), -1, turn)).join(uses, "pair", use_threads=False)
    rows = with_columns(rows, copy=rows["copy"].fill_null(0))
    rows = rows.sort_by([(name, "ascending") for name in ("copy", "turn", "kind", "src", "tgt")])
    chosen = rows[: max(wanted, is_given.sum())].drop_columns(["copy", "turn"])
    return chosen.sort_by([(name, "ascending") for name in ("line", "src_at", "src", "tgt")])


def _is(pairs: pa.Table, kind: str) -> Bools:
    return to_numpy(pc.equal(pairs["kind"], kind))


def _is_fragment(pairs: pa.Table) -> Bools:
    words, linked = Words.split(pairs["src"]), to_numpy(pairs["linked"].fill_null(0))
    encoded = pc.dictionary_encode(whole(pairs["src"]))
    matches = PhraseSet(encoded.dictionary).find(words)
    outer = np.searchsorted(words.offsets, matches.starts, "right") - 1
    is_shorter = matches.ends - matches.starts < np.diff(words.offsets)[outer]
    inside = np.zeros(len(encoded.dictionary), np.int64)
    np.maximum.at(inside, matches.phrases[is_shorter], linked[outer[is_shorter]])
    return np.asarray(inside[to_numpy(encoded.indices)] >= INSIDE * linked)
