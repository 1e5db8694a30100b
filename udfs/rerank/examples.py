"""What tuning learns from: each hypothesis' features over its 1-best's, and its BLEU statistics."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tenor.udfs.arrays import Bools, Floats, Ints, numbered, offsets_of, whole
from tenor.udfs.metrics.bleu import statistics
from tenor.udfs.rerank.lists import Features, Lists
from tenor.udfs.rerank.ranker import wordings

FEWEST_DOCUMENTS = 3  # A wording gets a weight if hypotheses differ in it in this many passages.


class Examples(NamedTuple):
    names: list[str]
    groups: list[str]
    dense: Floats  # [hypothesis, feature]
    spelt: pa.Array
    wording: sparse.csr_array  # [hypothesis, one of `spelt`]
    statistics: Floats
    firsts: Ints
    passages: Ints  # For each sentence, the line at which its passage starts.

    @classmethod
    def of(cls, lists: Lists, groups: dict[str, Features], references: pa.Array, first_line: int) -> Self:
        named = [(name, group, values) for group, features in groups.items() for name, values in features.items()]
        dense = np.column_stack([values - lists.of_first(values) for _, _, values in named]).astype(np.float32)
        rows, counts, texts = lists.words.sentence_of, [], wordings(lists)
        for each, spelt in zip(lists.grams, texts, strict=False):
            cells = np.ones(np.count_nonzero(each.at >= 0), np.float32), (rows[each.at >= 0], each.at[each.at >= 0])
            counts.append(sparse.csr_array(cells, (len(dense), len(spelt))))
        wording = sparse.hstack(counts, "csr")
        return cls(
            [name for name, _, _ in named],
            [group for _, group, _ in named],
            dense,
            pa.concat_arrays(texts),
            wording - wording[lists.firsts[lists.sentence_of]],
            statistics(lists.words.join(), lists.firsts, pc.utf8_lower(references.take(lists.rows))),
            lists.firsts,
            first_line + lists.passages.starts[lists.passages.passage_of[lists.rows]],
        )

    @classmethod
    def join(cls, pieces: Sequence[Examples], with_wordings: bool) -> Self:
        """With a column for each wording that comes up often enough."""
        spelt = whole(pa.chunked_array([each.spelt for each in pieces]))
        numbers, places = numbered(spelt)
        firsts = offsets_of(np.concatenate([np.diff(each.firsts) for each in pieces]))
        passages = np.concatenate([each.passages for each in pieces])
        blocks, edges = [each.wording for each in pieces], offsets_of(np.array([len(each.spelt) for each in pieces]))
        columns = np.concatenate([each.indices + edge for each, edge in zip(blocks, edges, strict=False)])
        starts = offsets_of(np.concatenate([np.diff(each.indptr) for each in blocks]))
        passage_of = np.full(len(spelt), -1)  # Each column of a piece is one sentence's.
        passage_of[columns] = np.repeat(passages, np.diff(starts[firsts]))
        pairs = np.unique((numbers << 32 | passage_of)[passage_of >= 0])
        kept = np.flatnonzero(np.bincount(pairs >> 32, minlength=len(places)) * with_wordings >= FEWEST_DOCUMENTS)
        cells = np.concatenate([each.data for each in blocks]), numbers[columns], starts
        wording = sparse.csr_array(cells, (firsts[-1], len(places)))[:, kept]
        dense, counted = (np.concatenate([getattr(each, name) for each in pieces]) for name in ("dense", "statistics"))
        return cls(
            pieces[0].names, pieces[0].groups, dense, spelt.take(places[kept]), wording, counted, firsts, passages
        )

    def where(self, is_kept: Bools) -> Examples:
        """Just some sentences."""
        sizes = np.diff(self.firsts)
        rows = np.flatnonzero(np.repeat(is_kept, sizes))
        return self._replace(
            dense=self.dense[rows],
            wording=self.wording[rows],
            statistics=self.statistics[rows],
            firsts=offsets_of(sizes[is_kept]),
            passages=self.passages[is_kept],
        )
