"""From extracted pairs to the lines of the tables."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bools, Floats, Ints, numbered, places_in, ranks, summed, to_numpy, with_columns
from tenor.udfs.formats.printing import lines, links, numbers
from tenor.udfs.phrases.records import ORIENTATIONS, SEPARATOR
from tenor.udfs.phrases.smoothing import COUNTED, Smoothing


class Merged(NamedTuple):
    pairs: pa.Table
    heavy: pa.Table  # This bucket's share of `count_e` and `distinct_e`, for the heavy target phrases.
    counts_of_counts: Ints  # How many pairs occur once, twice and so on; at 0, how many there are.


def merged(rows: pa.Table, heavy: pa.Array) -> Merged:
    """A row for each pair, with each direction's most frequent links. `rows` has all pairs of its target phrases."""
    targets, a_row_of_target = numbered(rows["e"])
    pairs, a_row = numbered(targets << 32 | numbered(rows["f"])[0])
    counts = _counts(rows)
    is_pair = to_numpy(pc.not_equal(rows["f"].take(a_row), ""))
    totals = {"count_e": np.bincount(targets, counts), "distinct_e": np.bincount(targets[a_row], is_pair)}
    best_e, best_f = _most_frequent_links(rows, pairs, counts)
    columns = {name: rows[name].take(best_e) for name in ("f", "e", "by_e", "lex_e")}
    columns |= {"lex_f": rows["lex_f"].take(best_f)} | {name: each[targets[a_row]] for name, each in totals.items()}
    columns |= {name: np.bincount(pairs, to_numpy(rows[name])).astype(np.int64) for name in ORIENTATIONS}
    occurrences = np.bincount(pairs, counts).astype(np.int64)[is_pair]
    counts_of_counts = np.bincount(occurrences[occurrences <= COUNTED], minlength=COUNTED + 1)
    counts_of_counts[0] = len(occurrences)
    shares = pa.table({"e": rows["e"].take(a_row_of_target)} | totals)
    return Merged(pa.table(columns).filter(is_pair), shares.filter(pc.is_in(shares["e"], heavy)), counts_of_counts)


def scored(pairs: pa.Table, heavy: pa.Table, smoothing: Smoothing) -> pa.Table:
    """In the table's order, with `f_given_e` and `e_given_f`. `pairs` has all pairs of its source phrases."""
    pairs, heavy = pairs.sort_by([("f", "ascending"), ("e", "ascending")]), summed(heavy, ["e"])
    places = places_in(pairs["e"], heavy["e"].combine_chunks())
    of_e: list[Ints] = [
        np.where(places < 0, to_numpy(pairs[name]), np.append(heavy[name], 0)[places])
        for name in ("count_e", "distinct_e")
    ]
    sources, count = numbered(pairs["f"])[0], _counts(pairs)
    of_f: list[Ints] = [np.bincount(sources, count).astype(np.int64)[sources], np.bincount(sources)[sources]]
    return with_columns(
        pairs,
        count=count,
        count_e=of_e[0],
        count_f=of_f[0],
        f_given_e=smoothing.probability(count, *of_e, of_f[1]),
        e_given_f=smoothing.probability(count, *of_f, of_e[1]),
    )


def is_likeliest(pairs: pa.Table, top: int) -> Bools:
    """Each source phrase's `top` translations, by φ(e|f). The product of the other three scores breaks ties."""
    sources, result = numbered(pairs["f"])[0], np.empty(len(pairs), bool)
    others = np.prod([to_numpy(pairs[name]) for name in ("f_given_e", "lex_f", "lex_e")], axis=0, dtype=np.float64)
    order = np.lexsort((-others, -to_numpy(pairs["e_given_f"]), sources))
    result[order] = ranks(sources[order]) < top
    return result


def is_best_of_short(pairs: pa.Table, words: int) -> Bools:
    """The likeliest translation of each source phrase that has at most this many words."""
    result = to_numpy(pc.count_substring(pairs["f"], " ")) - 1 <= words
    result[result] = is_likeliest(pairs.select(["f", "f_given_e", "e_given_f", "lex_f", "lex_e"]).filter(result), 1)
    return np.asarray(result)


def phrase_lines(pairs: pa.Table) -> pa.Buffer:
    scores = numbers(*(to_numpy(pairs[name]) for name in ("f_given_e", "lex_f", "e_given_f", "lex_e")))
    counts = numbers(*(to_numpy(pairs[name]) for name in ("count_e", "count_f", "count")))
    return lines(pairs["f"], pairs["e"], scores, SEPARATOR, links(pairs["by_e"]), SEPARATOR, counts, " ||| |||")


def reordering_lines(pairs: pa.Table) -> pa.Buffer:
    shares: list[Floats] = [(to_numpy(pairs[name]) + 0.5) / (to_numpy(pairs["count"]) + 1.5) for name in ORIENTATIONS]
    return lines(pairs["f"], pairs["e"], numbers(*shares))


def _counts(rows: pa.Table) -> Ints:
    return np.asarray(sum(to_numpy(rows[name]) for name in ORIENTATIONS[:3]))


def _most_frequent_links(rows: pa.Table, pairs: Ints, counts: Ints) -> list[Ints]:
    """For each pair, a row with its most frequent links; of equals, the greatest by target, and then by source."""
    variants, a_row = numbered(pairs << 32 | numbered(rows["by_e"])[0])
    pair_of, frequency = pairs[a_row], np.bincount(variants, counts)
    rivals = np.flatnonzero(np.bincount(pair_of)[pair_of] > 1)
    best: list[Ints] = []
    for key in ("by_e", "by_f"):
        table = pa.table({"count": frequency[rivals], key: rows[key].take(a_row[rivals]), "pair": pair_of[rivals]})
        order = rivals[to_numpy(pc.sort_indices(table, [(name, "descending") for name in ("pair", "count", key)]))]
        winners = order[ranks(pair_of[order]) == 0]
        chosen = np.empty(pairs.max(initial=-1) + 1, np.int64)
        chosen[pair_of], chosen[pair_of[winners]] = a_row, a_row[winners]
        best.append(chosen)
    return best
