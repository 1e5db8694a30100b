"""Hypotheses as the tuning of Moses' own weights needs them: their features, and their BLEU statistics."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tenor.udfs.arrays import Floats, Ints, argmaxes, offsets_of, to_numpy
from tenor.udfs.formats.decoder_scores import read_features
from tenor.udfs.formats.moses_ini import Weights
from tenor.udfs.metrics import bleu
from tenor.udfs.rerank import learning
from tenor.udfs.rerank.examples import Examples
from tenor.udfs.rerank.spelling import Spelling


class Pool(NamedTuple):
    labels: list[str]  # Those of Moses' features that can be tuned, in the order of the columns.
    sentences: Ints  # Ascending.
    features: Floats
    statistics: Floats

    @classmethod
    def of(cls, rows: pa.Table, spelling: Spelling, references: pa.Array) -> Self:
        """From a list that Moses wrote."""
        layouts, values = read_features(rows)
        labels = [token[:-1] for token in layouts[0].as_py().split() if token != "#"]
        sentences, counts = np.unique(to_numpy(rows["id"]), return_counts=True)
        words, references = spelling.words(rows["text"]).join(), pc.utf8_lower(references.take(sentences))
        features = to_numpy(values.flatten()).reshape(len(rows), -1)
        return cls(labels, to_numpy(rows["id"]), features, bleu.statistics(words, offsets_of(counts), references))

    @classmethod
    def join(cls, pools: Sequence[Pool]) -> Self:
        """With each hypothesis once, however many rounds found it."""
        sentences, features, statistics = map(np.concatenate, zip(*(each[1:] for each in pools), strict=True))
        marks = features @ np.random.default_rng(0).random(features.shape[1])
        order = np.lexsort((marks, sentences))
        kept = order[(np.diff(marks[order], prepend=np.inf) != 0) | (np.diff(sentences[order], prepend=-1) != 0)]
        return cls(pools[0].labels, sentences[kept], features[kept], statistics[kept])

    def quality(self, weights: Weights) -> tuple[float, float]:
        """The BLEU and the length ratio of the hypotheses that these weights choose."""
        chosen = argmaxes(self.features @ self._vector(weights), self._firsts)
        totals = self.statistics[chosen].sum(axis=0, dtype=float)
        return bleu.bleu(totals), float(totals[bleu.LENGTH] / totals[bleu.REFERENCE])

    def improved(self, weights: Weights, furthest: float) -> Weights:
        """By minimum risk. The weights' sizes sum to 1, and their changes to at most `furthest`.

        A list has only hypotheses near the last weights' choice, so it cannot tell that a long step would have the
        decoder scramble its sentences.
        """
        old, firsts = _scaled(self._vector(weights)), self._firsts
        dense = np.column_stack([self.features @ old, self.features])
        dense -= np.repeat(dense[argmaxes(dense[:, 0].copy(), firsts)], np.diff(firsts), axis=0)
        none, wordings = pa.array([], pa.string()), sparse.csr_array((len(dense), 0), dtype=np.float32)
        examples = Examples(["total"], [], dense, none, wordings, self.statistics, firsts, firsts[:-1])
        for stiffness in 0.1 * 2.0 ** np.arange(20):
            learnt = learning.learn(examples, stiffness * (np.arange(dense.shape[1]) > 0)).dense
            new = _scaled(old + learnt[1:] / max(learnt[0], 1e-6))
            if np.abs(new - old).sum() <= furthest:
                break
        shares = iter(new.tolist())
        return weights | {label: [next(shares) for _ in weights[label]] for label in self.labels}

    @property
    def _firsts(self) -> Ints:
        return np.flatnonzero(np.diff(self.sentences, prepend=-1, append=-1))

    def _vector(self, weights: Weights) -> Floats:
        return np.array([*weights[label] for label in self.labels], np.float32)


def _scaled(vector: Floats) -> Floats:
    return np.asarray(vector / np.abs(vector).sum())
