"""Source sentences with their hypotheses, as word numbers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bools, Floats, Ints, argmaxes, offsets_of, owners_of, ranges, to_numpy, whole
from tenor.udfs.corpus.documents import doc_numbers
from tenor.udfs.formats.decoder_scores import feature_names, read_features
from tenor.udfs.formats.nbest import fault_at
from tenor.udfs.rerank import grams
from tenor.udfs.rerank.grams import Grams
from tenor.udfs.rerank.spelling import Spelling
from tenor.udfs.text.words import Words

BATCH_HYPOTHESES = 100_000
ORDER = 4
DIGITS = 10  # Scores that agree to this many decimals differ by rounding alone.
Features = dict[str, Floats]


@dataclass(frozen=True)
class Passages:
    """Whole passages of a corpus, with the sentences around them and all their hypotheses."""

    around: pa.Table  # `doc` and tokens, with some rows before and after the passages' own.
    own: slice
    starts: Ints  # Of the passages, among their own rows.
    hypotheses: pa.Table  # In the order of their sentences, and then as the decoder wrote them.
    firsts: Ints  # For each sentence, its first hypothesis.
    spelling: Spelling

    @cached_property
    def sources(self) -> pa.Array:
        return whole(self.around.column(1))[self.own]

    @cached_property
    def passage_of(self) -> Ints:
        return doc_numbers(self.starts, len(self.sources))

    def texts(self, chosen: Ints) -> pa.Array:
        """For each sentence its hypothesis of that rank, or "" where it has none."""
        places = pa.array(self.firsts[:-1] + chosen, mask=np.diff(self.firsts) == 0)
        return whole(self.hypotheses["text"].take(places).fill_null(""))

    @cached_property
    def best(self) -> Words:
        """The decoder's choices."""
        return self.spelling.words(self.texts(np.zeros(len(self.sources), int)))

    def batches(self) -> Iterator[Lists]:
        """Of the sentences that have hypotheses, in order."""
        rows = np.flatnonzero(np.diff(self.firsts))
        cuts = np.flatnonzero(np.diff(self.firsts[rows] // BATCH_HYPOTHESES, prepend=-1))
        for start, end in pairwise([*cuts, len(rows)]):
            firsts = self.firsts[np.append(rows[start:end], rows[end - 1] + 1)]
            yield Lists(self, rows[start:end], firsts - firsts[0], self.hypotheses[firsts[0] : firsts[-1]])


@dataclass(frozen=True)
class Lists:
    """Some sentences of `passages`, each with at least one hypothesis."""

    passages: Passages
    rows: Ints
    firsts: Ints
    table: pa.Table

    @cached_property
    def words(self) -> Words:
        return self.passages.spelling.words(self.table["text"])

    @cached_property
    def sources(self) -> Words:
        return Words.split(self.passages.sources.take(self.rows)).lower()

    @cached_property
    def sentence_of(self) -> Ints:
        return owners_of(self.firsts)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.words.offsets)

    @cached_property
    def types(self) -> Grams:
        """Each sentence's distinct target words."""
        return grams.grams_of(self.words.ids, self.words.offsets, self.firsts, None)

    @cached_property
    def type_words(self) -> Ints:
        return self.words.ids[self.types.ends]

    @cached_property
    def grams(self) -> list[Grams]:
        found = [self.types]
        while len(found) < ORDER:
            found.append(grams.grams_of(self.words.ids, self.words.offsets, self.firsts, found[-1]))
        return found

    def where(self, is_kept: Bools) -> Lists:
        """The texts of some hypotheses, with each sentence's first among them."""
        texts = self.table.select(["text"]).take(np.flatnonzero(is_kept))
        return Lists(self.passages, self.rows, offsets_of(is_kept)[self.firsts], texts)

    def sums(self, values: Floats | Ints | Bools) -> Floats:
        """For each hypothesis, the sum over its tokens of a value for each of `types`."""
        return grams.sums(self.types, self.words.offsets, values.astype(np.float64))

    def of_first(self, values: Floats | Ints) -> Floats:
        """For each hypothesis, the value of its sentence's 1-best."""
        return np.asarray(values[self.firsts[self.sentence_of]])

    @cached_property
    def totals(self) -> Floats:
        """Where the list has none, the order stands in."""
        totals = to_numpy(self.table["total"])
        return np.where(np.isnan(totals), self.firsts[self.sentence_of] - np.arange(len(totals)), totals)

    @cached_property
    def decoder(self) -> Features:
        """The total and the dense features. Moses tells sparse ones by their underscore."""
        found, (layouts, values) = {"total": self.totals}, read_features(self.table)
        names = [feature_names(layout) for layout in layouts.dictionary.to_pylist()]
        numbered = pc.dictionary_encode(pa.array([*each for each in names], pa.string()))
        edges, layout_of = offsets_of(np.array([len(each) for each in names])), to_numpy(layouts.indices)
        places, rows = ranges(edges[layout_of], edges[layout_of + 1])
        dense = [name for name in numbered.dictionary.to_pylist() if "_" not in name]
        columns = pc.index_in(numbered.dictionary, pa.array(dense, pa.string())).fill_null(len(dense))
        table = np.full((len(dense) + 1, len(self.table)), np.nan)
        table[to_numpy(columns.take(numbered.indices))[places], rows] = to_numpy(values.flatten())
        found |= {name: column for name, column in zip(dense, table, strict=False) if not np.isnan(column).all()}
        return found | {
            name: to_numpy(self.table[name]) for name in self.table.column_names if name.startswith("user ")
        }

    def require_features(self, wanted: Collection[str], whose: str) -> None:
        """Every hypothesis must have just the dense features that are `wanted`."""
        lacking = {name: np.isnan(self.decoder.get(name, np.full(1, np.nan))) for name in wanted}
        surplus = {name: ~np.isnan(values) for name, values in self.decoder.items() if name not in wanted}
        for faults, own, theirs in ((lacking, "lacks", "has"), (surplus, "has", "lacks")):
            for name, rows in faults.items():
                if rows.any():
                    advice = "Give the same --scores as for tuning" if "user " in name else "Use lists of one decoder"
                    problem = f"the hypothesis {own} the feature {name}, which {whose} {theirs}"
                    raise fault_at(self.table, int(rows.argmax()), f"{problem}. {advice}, or tune again.")

    def choices(self, scores: Floats) -> Ints:
        """The rank that the decoder gave each sentence's best. Of equals, the first."""
        return argmaxes(scores.round(DIGITS), self.firsts) - self.firsts[:-1]

    def reordered(self, scores: Floats) -> list[str]:
        """The list's lines, with each sentence's best first."""
        return list(self.table["raw"].take(np.lexsort((-scores.round(DIGITS), self.sentence_of))).to_pylist())
