"""Minimum-risk training (Smith and Eisner 2006): MERT's objective, corpus BLEU, made smooth by a softmax."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from tenor.udfs.arrays import Floats, Ints, kernel
from tenor.udfs.metrics.bleu import bleu, smooth_log_bleu
from tenor.udfs.rerank.examples import Examples

FOLDS = 5
STEPS = 30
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


def learn(examples: Examples) -> Weights:
    sentences, count = len(examples.firsts) - 1, examples.dense.shape[1]
    spreads = np.sqrt(np.einsum("hf,hf->f", examples.dense, examples.dense) / len(examples.dense))
    scales = np.append(1 / np.where(spreads > 0, spreads, np.inf), np.ones(examples.wording.shape[1]))
    penalties = np.append(np.full(count, DENSE_PENALTY), np.full(len(scales) - count, WORDING_PENALTY))
    start = np.zeros(len(scales))
    start[examples.names.index("total")] = 1

    def weights_of(point: Floats) -> Weights:
        return Weights(*np.split((point * scales).astype(np.float32), [count]))

    def loss(point: Floats) -> tuple[float, Floats]:
        chances = _softmax(weights_of(point).scores(examples), examples.firsts)
        gain, slopes = smooth_log_bleu((chances @ examples.statistics).astype(float))
        pulls = _pulls(chances, examples.statistics @ (slopes * sentences).astype(np.float32), examples.firsts)
        gradient = np.append(pulls @ examples.dense, pulls @ examples.wording) * scales
        return penalties @ (point - start) ** 2 / 2 - sentences * gain, penalties * (point - start) - gradient

    return weights_of(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxfun": STEPS, "maxiter": STEPS}).x)


def validate(examples: Examples, seed: int) -> Validation:
    """Passages are dealt into folds at random. A set with fewer than FOLDS is cut into runs of sentences."""
    _, passages = np.unique(examples.passages, return_inverse=True)
    if passages.max() + 1 < FOLDS:
        passages = np.arange(len(passages)) * FOLDS // len(passages)
    folds = np.random.default_rng(seed).permutation(passages.max() + 1)[passages] % FOLDS
    totals = np.zeros((examples.dense.shape[1] + 2, examples.statistics.shape[1]))
    for fold in np.unique(folds):
        weights, held = learn(examples.where(folds != fold)), examples.where(folds == fold)
        scores = weights.scores(held)
        shares = [0.0, *(held.dense * weights.dense).T, held.wording @ weights.wording]
        totals += [held.statistics[_best(scores - share, held.firsts)].sum(axis=0) for share in shares]
    decoder = bleu(examples.statistics[examples.firsts[:-1]].sum(axis=0, dtype=float))
    return Validation(decoder, bleu(totals[0]), np.array([bleu(each) for each in totals[1:]]))


@kernel
def _softmax(scores: Floats, firsts: Ints) -> Floats:
    chances = np.empty_like(scores)
    for sentence in range(len(firsts) - 1):
        own = scores[firsts[sentence] : firsts[sentence + 1]]
        weights = np.exp(np.maximum(own - own.max(), np.float32(-30)))
        chances[firsts[sentence] : firsts[sentence + 1]] = weights / weights.sum()
    return chances


@kernel
def _pulls(chances: Floats, gains: Floats, firsts: Ints) -> Floats:
    """How the expected gain changes with each hypothesis' score."""
    pulls = chances * gains
    for sentence in range(len(firsts) - 1):
        own = slice(firsts[sentence], firsts[sentence + 1])
        pulls[own] -= chances[own] * pulls[own].sum()
    return pulls


@kernel
def _best(scores: Floats, firsts: Ints) -> Ints:
    return np.array(
        [firsts[each] + scores[firsts[each] : firsts[each + 1]].argmax() for each in range(len(firsts) - 1)]
    )
