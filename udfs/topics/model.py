"""One language's half of a topic model."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tenor.schemas.recipe import TopicPriors
from tenor.udfs.arrays import Floats, Ints, inner_loop, offsets_of, owners_of, to_numpy, whole
from tenor.udfs.sparse import Sparse


class Rows(NamedTuple):
    """A sparse table by word: word w has `values[i]` for `topics[i]`, for i from `starts[w]` to `starts[w + 1] - 1`."""

    starts: Ints
    topics: Ints
    values: Floats


@inner_loop
def dot(dense: Floats, rows: Rows, word: int) -> float:
    result = 0.0
    for cell in range(np.uint64(rows.starts[word]), np.uint64(rows.starts[word + 1])):
        result += dense[rows.topics[cell]] * rows.values[cell]
    return result


@inner_loop
def add_row(dense: Floats, rows: Rows, word: int, times: float) -> None:
    for cell in range(np.uint64(rows.starts[word]), np.uint64(rows.starts[word + 1])):
        dense[rows.topics[cell]] += times * rows.values[cell]


@dataclass(frozen=True)
class WordTopicTable:
    words: pa.Array  # Most frequent first.
    counts: Rows  # n[w, z]
    priors: TopicPriors

    @classmethod
    def from_cells(
        cls, words: pa.Array, blocks: Iterable[Sparse], first_row: int, priors: TopicPriors, samples: int = 1
    ) -> Self:
        """From counts that are summed over `samples` samples."""
        lengths, topics, counts = np.zeros(len(words), np.int64), [], []
        for cells in blocks:
            lengths += np.bincount(cells.rows - first_row, minlength=len(words))
            topics.append(cells.columns.astype(np.uint16))
            counts.append((cells.values / samples).astype(np.float32))
        return cls(words, Rows(offsets_of(lengths), np.concatenate(topics), np.concatenate(counts)), priors)

    @classmethod
    def from_table(cls, table: pa.Table, priors: TopicPriors) -> Self:
        topics, counts = whole(table["topics"]), whole(table["counts"])
        starts = to_numpy(topics.offsets).astype(np.int64)
        return cls(whole(table["word"]), Rows(starts, np.array(topics.values), np.array(counts.values)), priors)

    def table(self) -> pa.Table:
        starts, topics, counts = self.counts
        lists = {"topics": topics, "counts": counts}
        return pa.table(
            {"word": self.words} | {name: pa.ListArray.from_arrays(starts, each) for name, each in lists.items()}
        )

    @cached_property
    def word_of_cell(self) -> Ints:
        return owners_of(self.counts.starts, np.int32)

    @cached_property
    def normalisers(self) -> Floats:
        """n[z] + V·β, so that p(w|z) = (n[w, z] + β) / normalisers[z]."""
        totals = np.bincount(self.counts.topics, self.counts.values, self.priors.topics)
        return np.asarray(totals + len(self.words) * self.priors.beta)

    @cached_property
    def frequencies(self) -> Floats:
        """n[w]"""
        return np.bincount(self.word_of_cell, self.counts.values, len(self.words)).astype(float)

    @cached_property
    def topic_shares(self) -> Rows:
        """p(z|w) = n[w, z] / n[w]"""
        return self.counts._replace(values=self.counts.values / self.frequencies[self.word_of_cell])

    @cached_property
    def spreads(self) -> Floats:
        """The perplexity of p(z|w): about how many topics each word has."""
        shares = self.topic_shares.values
        return np.exp(np.bincount(self.word_of_cell, -shares * np.log(shares), len(self.words)))

    def dense(self, rows: Rows) -> Floats:
        """As an array of words by topics."""
        result = np.zeros((len(self.words), self.priors.topics), np.float32)
        result[self.word_of_cell, rows.topics] = rows.values
        return result

    def top_words(self, count: int) -> list[list[str]]:
        """For each topic, its likeliest words."""
        order = np.lexsort((-self.counts.values, self.counts.topics))
        edges = offsets_of(np.bincount(self.counts.topics, minlength=self.priors.topics))
        best = (order[start:end][:count] for start, end in pairwise(edges))
        return [self.words.take(self.word_of_cell[cells]).to_pylist() for cells in best]
