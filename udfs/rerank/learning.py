"""Minimum-risk training (Smith and Eisner 2006): MERT's objective, corpus BLEU, made smooth by a softmax."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from tenor.udfs.arrays import Floats, Ints, argmaxes, float_kernel
from tenor.udfs.metrics.bleu import bleu, smooth_log_bleu
from tenor.udfs.rerank.examples import Examples

FOLDS, AT_ONCE = 5, 2  # Each fold that is being learnt holds a copy of the examples.
STEPS = 30
NEGLIGIBLE = 10.0  # A hypothesis whose score is this far below the best has no chance.
# Penalties on the squared weights, of standardised features and of wordings, against log BLEU times the sentences.
DENSE_PENALTY, WORDING_PENALTY = 0.2, 0.35


class Weights(NamedTuple):
    dense: Floats
    wording: Floats

    def scores(self, examples: Examples) -> Floats:
        return np.asarray(examples.dense @ self.dense + examples.wording @ self.wording)


class Validation(NamedTuple):
    """BLEU, with each sentence chosen by a ranker that never saw its document."""

    decoder: float
    ranker: float
    without: Floats  # With the weight of each feature in turn set to 0, and last those of the wordings.


def learn(examples: Examples, stiffness: Floats | float = 0.0) -> Weights:
    """`stiffness` is a further penalty on the square of each dense weight, in its feature's own unit."""
    sentences, count = len(examples.firsts) - 1, examples.dense.shape[1]
    spreads = np.sqrt(np.einsum("hf,hf->f", examples.dense, examples.dense) / len(examples.dense))
    scales = np.append(1 / np.where(spreads > 0, spreads, np.inf), np.ones(examples.wording.shape[1]))
    penalties = np.full(len(scales), WORDING_PENALTY)
    penalties[:count] = DENSE_PENALTY + stiffness * scales[:count] ** 2
    start = np.zeros(len(scales))
    start[examples.names.index("total")] = 1
    wording = examples.wording
    table = _Table(examples.dense, wording.indptr, wording.indices.astype(np.uint32), wording.data, examples.firsts)

    def weights_of(point: Floats) -> Weights:
        return Weights(*np.split((point * scales).astype(np.float32), [count]))

    def loss(point: Floats) -> tuple[float, Floats]:
        chances, expected = _expect(table, weights_of(point), examples.statistics)
        gain, slopes = smooth_log_bleu(expected)
        gradient = _gradient(table, chances, examples.statistics, (slopes * sentences).astype(np.float32), len(scales))
        return penalties @ (point - start) ** 2 / 2 - sentences * gain, penalties * (point - start) - gradient * scales

    return weights_of(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxfun": STEPS, "maxiter": STEPS}).x)


def validate(examples: Examples, seed: int) -> Validation:
    """Passages are dealt into folds at random. A set with fewer than FOLDS is cut into runs of sentences."""
    _, passages = np.unique(examples.passages, return_inverse=True)
    if passages.max() + 1 < FOLDS:
        passages = np.arange(len(passages)) * FOLDS // len(passages)
    folds = np.random.default_rng(seed).permutation(passages.max() + 1)[passages] % FOLDS

    def held_out(fold: int) -> Floats:
        weights, held = learn(examples.where(folds != fold)), examples.where(folds == fold)
        scores = weights.scores(held)
        shares = [0.0, *(held.dense * weights.dense).T, held.wording @ weights.wording]
        return np.array([held.statistics[argmaxes(scores - share, held.firsts)].sum(axis=0) for share in shares], float)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        totals = np.array(list(pool.map(held_out, np.unique(folds)))).sum(axis=0)
    decoder = bleu(examples.statistics[examples.firsts[:-1]].sum(axis=0, dtype=float))
    return Validation(decoder, bleu(totals[0]), np.array([bleu(each) for each in totals[1:]]))


class _Table(NamedTuple):
    """The features as kernels see them. Hypothesis h has the wordings from `starts[h]` to `starts[h + 1] - 1`."""

    dense: Floats
    starts: Ints
    wordings: Ints
    counts: Floats
    firsts: Ints


@float_kernel
def _expect(table: _Table, weights: Weights, statistics: Floats) -> tuple[Floats, Floats]:
    """Each hypothesis' chance among its sentence's, and the corpus' expected statistics."""
    chances, expected = np.empty(len(statistics), np.float32), np.zeros(statistics.shape[1])
    for row in range(len(chances)):
        score = np.float32(0)
        for feature in range(len(weights.dense)):
            score += table.dense[row, feature] * weights.dense[feature]
        for cell in range(np.uint64(table.starts[row]), np.uint64(table.starts[row + 1])):
            score += table.counts[cell] * weights.wording[table.wordings[cell]]
        chances[row] = score
    for sentence in range(len(table.firsts) - 1):
        own = chances[table.firsts[sentence] : table.firsts[sentence + 1]]
        top = own.max()
        for place in range(len(own)):
            own[place] = np.exp(own[place] - top) if own[place] > top - NEGLIGIBLE else 0
        own /= own.sum()
    for likely in np.flatnonzero(chances):
        for column in range(len(expected)):
            expected[column] += chances[likely] * statistics[likely, column]
    return chances, expected


@float_kernel
def _gradient(table: _Table, chances: Floats, statistics: Floats, slopes: Floats, size: int) -> Floats:
    """Of the expected gain, by the dense weights and then the wordings'. A statistic gains at the rate of its slope."""
    gradient, gains = np.zeros(size, np.float32), np.zeros(len(chances), np.float32)
    of_wordings = gradient[table.dense.shape[1] :]
    for sentence in range(len(table.firsts) - 1):
        first, mean = table.firsts[sentence], np.float32(0)
        rows = first + np.flatnonzero(chances[first : table.firsts[sentence + 1]])
        for row in rows:
            for column in range(len(slopes)):
                gains[row] += statistics[row, column] * slopes[column]
            mean += chances[row] * gains[row]
        for row in rows:
            pull = chances[row] * (gains[row] - mean)
            for feature in range(table.dense.shape[1]):
                gradient[feature] += pull * table.dense[row, feature]
            for cell in range(np.uint64(table.starts[row]), np.uint64(table.starts[row + 1])):
                of_wordings[table.wordings[cell]] += pull * table.counts[cell]
    return gradient
