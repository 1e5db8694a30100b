"""Word-translation scores of hypotheses, in both directions (Model 1 of Brown et al. 1993, and its kin)."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Floats, Ints, kernel, offsets_of, owners_of, ranges, to_numpy, whole
from tenor.udfs.rerank.lists import Features, Lists
from tenor.udfs.text.words import Words

FLOOR = 1e-4
MISSING = 0.02  # A word with no likelier partner than this counts as dropped, or as added.
COPIED = 0.5  # The probability of a word's staying as it is, where the tables lack that.


class Lexicon(NamedTuple):
    src: pa.Array
    tgt: pa.Array
    keys: Ints  # src << 32 | tgt, ascending.
    shares: Floats  # p(e|f) and p(f|e) for each key.

    @classmethod
    def of(cls, tables: Iterable[pa.Table]) -> Self:
        """From the aligner's tables, without their thin tail."""
        kept = (each.drop_null() for each in tables)
        kept = (each.filter(pc.greater(pc.add(each["tgt_given_src"], each["src_given_tgt"]), FLOOR)) for each in kept)
        table = pa.concat_tables(kept)
        src, tgt = (pc.dictionary_encode(whole(table[name].cast(pa.string()))) for name in ("src", "tgt"))
        keys = to_numpy(src.indices).astype(np.int64) << 32 | to_numpy(tgt.indices)
        shares, order = np.column_stack([table["tgt_given_src"], table["src_given_tgt"]]), np.argsort(keys)
        return cls(src.dictionary, tgt.dictionary, keys[order], shares[order])

    def grids(self, sources: Words, targets: Words, types: Ints, starts: Ints) -> Grids:
        """Sentence s has the target words `types[starts[s]:starts[s + 1]]`."""
        src, tgt = sources.find(self.src)[sources.ids].astype(np.int64), targets.find(self.tgt)[types]
        sentences = owners_of(starts)
        rows = offsets_of(np.diff(sources.offsets)[sentences])
        twins = sources.find(targets.vocabulary)[sources.ids]
        sides = (src, sources.offsets, twins), (tgt, starts, types)
        shares = _look_up(self.keys, self.shares, len(self.tgt), np.argsort(src, kind="stable"), *sides, rows)
        return Grids(shares[0], shares[1], rows)


class Grids(NamedTuple):
    """Each sentence's distinct target words have a row, from `rows[type]`, with a cell for each source token."""

    e_given_f: Floats
    f_given_e: Floats
    rows: Ints


def lexicon_features(lists: Lists, grids: Grids) -> Features:
    best = np.maximum.reduceat(np.append(grids.e_given_f, 0), grids.rows[:-1]) * (np.diff(grids.rows) > 0)
    means, bests, dropped = _by_source(grids, lists.types.at, lists.words.offsets)
    all_dropped = (lists.lengths == 0) * np.diff(lists.sources.offsets)[lists.sentence_of]
    return {
        "target given source": lists.sums(_model_1(grids, grids.e_given_f)),
        "best source words": lists.sums(np.log(FLOOR + best)),
        "added words": lists.sums(best < MISSING),
        "source given target": means + all_dropped * np.log(FLOOR),
        "best target words": bests + all_dropped * np.log(FLOOR),
        "dropped words": dropped + all_dropped,
    }


def topical_translation(lists: Lists, grids: Grids, lifts: Floats) -> Floats:
    """What Model 1 gains with p(e|f, topics) ∝ p(e|f) · lift(e), among the sentence's own target words."""
    offsets, sentences = lists.sources.offsets, lists.types.sentences
    tokens, types = ranges(offsets[sentences], offsets[sentences + 1])
    lifted = grids.e_given_f * lifts[types]
    scales = (np.bincount(tokens, grids.e_given_f) + FLOOR) / (np.bincount(tokens, lifted) + FLOOR)
    return lists.sums(_model_1(grids, lifted * scales[tokens]) - _model_1(grids, grids.e_given_f))


def _model_1(grids: Grids, shares: Floats) -> Floats:
    sizes = np.diff(grids.rows)
    totals = np.add.reduceat(np.append(shares, 0), grids.rows[:-1]) * (sizes > 0)
    return np.asarray(np.log(FLOOR + totals / np.maximum(sizes, 1)))


@kernel
def _look_up(
    keys: Ints,
    shares: Floats,
    words: int,
    order: Ints,
    src: tuple[Ints, Ints, Ints],
    tgt: tuple[Ints, Ints, Ints],
    rows: Ints,
) -> Floats:
    """Source tokens come in the `order` of their words, so that each word's entries are spread out just once."""
    (src_words, offsets, twins), (tgt_words, starts, types) = src, tgt
    result, entry_of = np.zeros((2, rows[-1]), np.float32), np.full(words + 1, -1)
    word = first = end = -1
    for token in order:
        if src_words[token] != word:
            word = src_words[token]
            first, end = np.searchsorted(keys, word << 32), np.searchsorted(keys, word + 1 << 32)
            for entry in range(first, end):
                entry_of[keys[entry] & 0xFFFFFFFF] = entry
        sentence = np.searchsorted(offsets, token, "right") - 1
        for own in range(starts[sentence], starts[sentence + 1]):
            cell, entry = rows[own] + token - offsets[sentence], entry_of[tgt_words[own]]
            if 0 <= first <= entry < end:
                result[0, cell], result[1, cell] = shares[entry, 0], shares[entry, 1]
            elif twins[token] == types[own]:
                result[0, cell] = result[1, cell] = COPIED
    return result


@kernel
def _by_source(grids: Grids, types: Ints, offsets: Ints) -> tuple[Floats, Floats, Floats]:
    """For each hypothesis, over its source words: Σ log mean p(f|e), Σ log max p(f|e), and how many are dropped."""
    result, longest = np.zeros((3, len(offsets) - 1)), np.diff(grids.rows).max() if len(grids.rows) > 1 else 0
    total, best = np.empty(longest, np.float32), np.empty(longest, np.float32)
    for row in range(len(offsets) - 1):
        own, size = types[offsets[row] : offsets[row + 1]], 0
        for place, each in enumerate(own):
            shares = grids.f_given_e[grids.rows[each] : grids.rows[each + 1]]
            if place == 0:
                size = len(shares)
                total[:size], best[:size] = 0, 0
            for i in range(size):
                total[i], best[i] = total[i] + shares[i], max(best[i], shares[i])
        means = bests = 1.0
        for i in range(size):
            means, bests = means * (FLOOR + total[i] / len(own)), bests * (FLOOR + best[i])
            result[2, row] += best[i] < MISSING
            if i % 64 == 63 or i == size - 1:
                result[0, row], result[1, row] = result[0, row] + np.log(means), result[1, row] + np.log(bests)
                means = bests = 1.0
    return result[0], result[1], result[2]
