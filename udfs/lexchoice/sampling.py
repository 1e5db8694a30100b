"""The part of the corpus that matters to one classifier.

Nearly all sentences are plainly negative for nearly all words. So a negative one is taken with a chance in
proportion to a rough estimate of its probability, and weighted by the inverse (Fithian and Hastie 2014).
The estimate is its best feature's share of positives. Sentences are in random order, so to sample a
feature's sentences is to take the first few, and a word costs what its own sentences cost.
"""

from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.arrays import Floats, Ints, inner_loop, kernel
from tenor.udfs.intrinsics import prefetch
from tenor.udfs.lexchoice.examples import Examples, Lists

# Negative sentences taken for each one that the estimate expects to be positive: SPREAD / √positives, within limits.
# A rare word's weights are large, so sentences that look harmless more often are not.
SPREAD, LEAST, MOST = 300.0, 5.0, 30.0
ALL = 0.4  # A word that would take this share of the corpus even with no feature is learnt from all of it.
SCOUTING = 2.0  # The same ratio for the smaller sample in which features with a negative weight are looked for.


class Problem(NamedTuple):
    features: Ints  # Those that could get a weight.
    starts: Ints  # For each of them, where its sentences start in `rows`.
    ends: Ints
    rows: Ints
    weights: Floats  # Of the sentences; below 0 for the positive ones.


class Workspace(NamedTuple):
    """All 0 between classifiers, so that none pays for the corpus' size."""

    estimates: Floats  # For each sentence.
    tallies: Floats  # For each feature.
    numbers: Ints  # For each feature.

    @classmethod
    def of(cls, examples: Examples) -> Self:
        sentences, features = len(examples.features.starts) - 1, len(examples.uses.starts) - 1
        return cls(np.zeros(sentences, np.float32), np.zeros(features, np.float32), np.zeros(features, np.uint32))


def sampled(examples: Examples, label: int, penalty: float, space: Workspace) -> Problem:
    uses, count = examples.uses, len(space.estimates)
    positives = examples.positives.items[examples.positives.starts[label] : examples.positives.starts[label + 1]]
    positives, oversampling = positives.astype(np.int64), np.clip(SPREAD / np.sqrt(len(positives)), LEAST, MOST)
    if len(positives) * oversampling > ALL * count:
        weights = np.ones(count)
        weights[positives] = -1
        return Problem(np.arange(len(space.tallies)), uses.starts[:-1], uses.starts[1:], uses.items, weights)

    # A weight can rise only if its feature has more positives than the penalty, and fall only if it expects as many.
    rising, hits = _heavy(examples.features, positives, np.ones(len(positives)), penalty, space.tallies)
    shares = (hits - penalty) / (uses.starts[rising + 1] - uses.starts[rising])
    negatives, estimates = _negatives(uses, positives, rising, shares, space.estimates, oversampling)
    is_scout = negatives < SCOUTING * estimates * count
    expected = np.maximum(estimates[is_scout], 1 / SCOUTING)
    expected *= len(positives) / max(expected.sum(), len(positives))
    features = np.union1d(rising, _heavy(examples.features, negatives[is_scout], expected, penalty, space.tallies)[0])

    space.numbers[features] = np.arange(1, len(features) + 1)
    starts, rows = _transposed(examples.features, np.append(positives, negatives), space.numbers, len(features))
    space.numbers[features] = 0
    weights = np.append(np.full(len(positives), -1.0), 1 / np.minimum(oversampling * estimates, 1))
    return Problem(features, starts[:-1], starts[1:], rows, weights)


def _negatives(
    uses: Lists, positives: Ints, features: Ints, shares: Floats, estimates: Floats, oversampling: float
) -> tuple[Ints, Floats]:
    """The negative sentences that are taken, and their estimates."""
    base, first = len(positives) / len(estimates), int(len(positives) * oversampling)
    estimates[:first], estimates[positives] = base, np.inf
    later = _raise(estimates, uses, features[shares > base], shares[shares > base], oversampling)
    taken = np.append(np.flatnonzero(estimates[:first] < np.inf), later)
    found = estimates[taken].astype(np.float64)
    estimates[taken] = estimates[positives] = 0
    return taken, found


@kernel
def _raise(estimates: Floats, uses: Lists, features: Ints, shares: Floats, oversampling: float) -> Ints:
    """Raise the estimates of each feature's first sentences to its share. Gives the sentences that had none."""
    new, size = np.empty(len(estimates), np.int32), 0
    for place, share in enumerate(shares):
        for sentence in uses.items[uses.starts[features[place]] : uses.starts[features[place] + 1]]:
            if sentence >= share * oversampling * len(estimates):
                break
            if estimates[sentence] == 0:
                new[size] = sentence
                size += 1
            estimates[sentence] = max(estimates[sentence], share)
    return new[:size]


@kernel
def _heavy(features: Lists, sentences: Ints, amounts: Floats, least: float, tallies: Floats) -> tuple[Ints, Floats]:
    """The features whose sentences' amounts sum to more than `least`, and those sums."""
    entries = 0
    for place in range(len(sentences)):
        start, end = _span(features, sentences, place, tallies)
        entries += end - start
        for feature in features.items[start:end]:
            tallies[feature] += amounts[place]
    room = min(entries, len(tallies))
    heavy, sums, size = np.empty(room, np.int64), np.empty(room), 0
    for place in range(len(sentences)):
        start, end = _span(features, sentences, place, tallies)
        for feature in features.items[start:end]:
            if tallies[feature] > least:
                heavy[size], sums[size] = feature, tallies[feature]
                size += 1
            tallies[feature] = 0
    return heavy[:size], sums[:size]


@kernel
def _transposed(features: Lists, sentences: Ints, numbers: Ints, count: int) -> Lists:
    """For each of the features that are numbered from 1 to `count`, its places in `sentences`."""
    entries = 0
    for sentence in sentences:
        entries += features.starts[sentence + 1] - features.starts[sentence]
    kept, ends, size = np.empty(entries, np.uint32), np.zeros(len(sentences) + 1, np.uint64), np.uint64(0)
    for place in range(len(sentences)):
        start, end = _span(features, sentences, place, numbers)
        own, first = features.items[start:end], size
        for at in range(len(own)):
            kept[first + np.uint64(at)] = numbers[own[at]]
        for number in kept[first : first + np.uint64(len(own))]:
            kept[size] = number
            size += np.uint64(number > 0)
        ends[place + 1] = size
    starts = np.zeros(count + 2, np.int64)
    for number in kept[:size]:
        starts[number + np.uint32(1)] += 1
    for number in range(count + 1):
        starts[number + 1] += starts[number]
    rows = np.empty(size, np.uint32)
    for place in range(len(sentences)):
        for number in kept[ends[place] : ends[place + 1]]:
            rows[np.uint64(starts[number])] = place
            starts[number] += 1
    return Lists(starts[:-1], rows)


@inner_loop
def _span(features: Lists, sentences: Ints, place: int, table: Ints | Floats) -> tuple[int, int]:
    """Where a sentence's features lie. This also asks memory for later ones', and for rare cells of `table`."""
    last = len(sentences) - 1
    prefetch(features.starts, sentences[min(place + 12, last)])
    for line in range(6):
        prefetch(features.items, features.starts[sentences[min(place + 5, last)]] + 16 * line)
    start, end = features.starts[sentences[min(place + 1, last)]], features.starts[sentences[min(place + 1, last)] + 1]
    for feature in features.items[(start + end) // 2 : end]:
        prefetch(table, np.int64(feature))
    return features.starts[sentences[place]], features.starts[sentences[place] + 1]
