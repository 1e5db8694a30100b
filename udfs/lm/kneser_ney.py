"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as lmplz estimates it.

    p(w | c) = (a(cw) - D(a(cw))) / Σ a(c·) + γ(c) · p(w | c without its first word)

where a is the adjusted count, and γ(c) the share that discounts and pruning have set free.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Bools, Floats, Ints
from tenor.udfs.lm.ngrams import BEGIN, NOTHING, Level, distinct_rows

FALLBACK = (0.0, 0.5, 1.0, 1.5)  # For counts of 0, 1, 2 and more, where the counts of counts give no discounts.


class Estimates(NamedTuple):
    grams: Ints
    probabilities: Floats
    contexts: Ints
    backoffs: Floats  # γ for each of `contexts`.


def counts_of_counts(adjusted: Ints) -> Ints:
    """How many n-grams have an adjusted count of 1, 2, 3 and 4."""
    return np.bincount(np.minimum(adjusted, 5), minlength=6)[1:5]


def survey(levels: list[Level]) -> Ints:
    return np.array([counts_of_counts(level.adjusted[level.grams[:, 0] != NOTHING]) for level in levels])


def discounts_of(counted: Ints) -> Floats | None:
    """None where they cannot be estimated, as for a factor with a few values."""
    if not counted[:3].all():
        return None
    counts = np.arange(1, 4)
    found = counts - (counts + 1) * counted[0] / (counted[0] + 2 * counted[1]) * counted[1:] / counted[:3]
    return np.append(0, found) if np.all(found > 0) else None


def unigram_probabilities(adjusted: Ints, discounts: Floats) -> Floats:
    """What is set free goes evenly to all words that can be predicted, the unknown one among them."""
    kept = (adjusted - discounts[np.minimum(adjusted, 3)]) / adjusted.sum()
    probabilities = kept + (1 - kept.sum()) / (len(adjusted) - 1)
    probabilities[BEGIN] = 1
    return np.asarray(probabilities)


def estimates(levels: list[Level], unigrams: Floats, discounts: Floats, prune: Sequence[int]) -> Iterator[Estimates]:
    """For each level. An n-gram whose count is at most its level's value in `prune` is left out."""
    lower = unigrams
    for level, own, threshold in zip(levels, discounts, prune, strict=True):
        contexts, firsts = distinct_rows(level.grams[:, :-1])
        is_kept: Bools = (level.counts > threshold) & (level.grams[:, 0] != NOTHING)
        kept = (level.adjusted - own[np.minimum(level.adjusted, 3)]) * is_kept
        totals = np.bincount(contexts, level.adjusted)
        backoffs = 1 - np.bincount(contexts, kept) / totals
        lower = kept / totals[contexts] + backoffs[contexts] * lower[level.suffixes]
        is_used = np.bincount(contexts, is_kept) > 0
        yield Estimates(level.grams[is_kept], lower[is_kept], level.grams[firsts[is_used], :-1], backoffs[is_used])


def backoffs_for(grams: Ints, contexts: Ints, backoffs: Floats) -> Floats:
    """For each of `grams` its γ as a context, or 1. Each of `contexts` is among them."""
    found = np.ones(len(grams))
    found[distinct_rows(np.concatenate([grams, contexts]))[0][len(grams) :]] = backoffs
    return found
