"""BLEU's additive statistics for whole N-best lists, and its formula."""

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Floats, Ints
from tenor.udfs.rerank import grams
from tenor.udfs.text.words import Words

ORDER = 4
# Columns: the matches of each order, the n-grams of each order, and the reference's length.
MATCHES, GRAMS, LENGTH, REFERENCE = slice(ORDER), slice(ORDER, 2 * ORDER), ORDER, 2 * ORDER


def statistics(hypotheses: pa.Array, firsts: Ints, references: pa.Array) -> Floats:
    """Sentence s has the hypotheses from `firsts[s]` to `firsts[s + 1] - 1`, and one reference."""
    order = np.insert(np.arange(len(hypotheses)), firsts[:-1], len(hypotheses) + np.arange(len(references)))
    words, is_reference = Words.split(pa.concat_arrays([hypotheses, references]).take(order)), order >= len(hypotheses)
    edges, lengths = firsts + np.arange(len(firsts)), np.diff(words.offsets)
    result, found = np.empty((len(order), 2 * ORDER + 1), np.float32), None
    for before in range(ORDER):
        found = grams.grams_of(words.ids, words.offsets, edges, found)
        result[:, before] = grams.clipped(found, words.offsets, grams.counts(found, words.offsets, 1.0 * is_reference))
        result[:, ORDER + before] = np.maximum(lengths - before, 0)
    result[:, REFERENCE] = np.repeat(lengths[is_reference], np.diff(edges))
    return result[~is_reference]


def bleu(totals: Floats) -> float:
    if not totals[MATCHES].all():
        return 0.0
    return float(
        100 * np.exp(np.log(totals[MATCHES] / totals[GRAMS]).mean() + min(1 - totals[REFERENCE] / totals[LENGTH], 0))
    )


def smooth_log_bleu(totals: Floats) -> tuple[float, Floats]:
    """log BLEU with the corner of its brevity penalty rounded, and its gradient."""
    totals, gradient, rounding = totals + 0.1, np.zeros(len(totals)), 200
    shortfall = totals[REFERENCE] / totals[LENGTH] - 1
    gradient[MATCHES], gradient[GRAMS] = 1 / ORDER / totals[MATCHES], -1 / ORDER / totals[GRAMS]
    gradient[LENGTH] += (1 + np.tanh(rounding * shortfall / 2)) / 2 * totals[REFERENCE] / totals[LENGTH] ** 2
    return np.log(totals[MATCHES] / totals[GRAMS]).mean() - np.logaddexp(0, rounding * shortfall) / rounding, gradient
