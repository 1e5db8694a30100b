"""The part of the corpus that matters to one classifier.

Nearly all sentences are plainly negative for nearly all words. So a negative one is taken with a chance in
proportion to a rough estimate of its probability, and weighted by the inverse (Fithian and Hastie 2014).
The estimate is its best feature's share of positives. Sentences are in random order, so to sample a
feature's sentences is to take the first few, and a word costs what its own sentences cost.
"""

from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.arrays import Floats, Ints, inner_loop, kernel, offsets_of
from tenor.udfs.lexchoice.examples import Examples, Lists
from tenor.udfs.prefetch import prefetch

# Negative sentences taken for each one that the estimate expects to be positive: SPREAD / √positives, within limits.
# A rare word's weights are large, so sentences that look harmless more often are not.
SPREAD, LEAST, MOST = 300.0, 5.0, 30.0
ALL = 0.4  # Where the sample would be over this share of the corpus, gathering it costs more than it saves.
AHEAD = 24  # How many entries ahead memory is asked for.


class Problem(NamedTuple):
    features: Ints  # Those that could get a weight, the most telling first.
    starts: Ints  # For each of them, where its sentences start in `rows`.
    ends: Ints
    rows: Ints
    weights: Floats  # Of the sentences; below 0 for the positive ones.


class Workspace(NamedTuple):
    """All 0 between classifiers, so that none pays for the corpus' size."""

    estimates: Floats  # For each sentence.
    tallies: Floats  # For each feature: its sentences taken, and its positive ones or their expected number.
    places: Ints  # For each feature.

    @classmethod
    def of(cls, examples: Examples) -> Self:
        sentences, features = len(examples.features.starts) - 1, len(examples.uses.starts) - 1
        return cls(np.zeros(sentences, np.float32), np.zeros((features, 2), np.float32), np.zeros(features, np.uint32))


def sampled(examples: Examples, label: int, penalty: float, space: Workspace) -> Problem:
    uses, tallies = examples.uses, space.tallies
    positives = examples.positives.items[examples.positives.starts[label] : examples.positives.starts[label + 1]]
    of_positives = _gathered(examples.features, positives)
    seen = _tally(of_positives, np.zeros(len(positives), np.float32), tallies)
    strong = seen[tallies[seen, 0] > penalty]
    shares = (tallies[strong, 0] - penalty) / (uses.starts[strong + 1] - uses.starts[strong])
    oversampling = min(max(SPREAD / np.sqrt(len(positives)), LEAST), MOST)
    negatives, estimates = _negatives(uses, positives, strong, shares, space.estimates, oversampling)
    if len(positives) + len(negatives) > ALL * len(space.estimates):
        tallies[seen] = 0
        weights = np.ones(len(space.estimates))
        weights[positives] = -1
        return Problem(np.arange(len(tallies), dtype=np.uint32), uses.starts[:-1], uses.starts[1:], uses.items, weights)

    strong = strong[np.argsort(-shares * tallies[strong, 0], kind="stable")]
    weights, of_negatives = 1 / np.minimum(oversampling * estimates, 1), _gathered(examples.features, negatives)
    seen = np.append(seen, _tally(of_negatives, (weights * estimates).astype(np.float32), tallies))
    # A feature with too few positives for a positive weight can still get a negative one.
    tallies[strong, 1] = 0
    features = np.append(strong, seen[tallies[seen, 1] > penalty])
    edges = offsets_of(tallies[features, 0].astype(np.int64)) + 1
    tallies[seen] = 0
    rows = np.empty(edges[-1], np.uint32)
    space.places[features] = edges[:-1]
    _transpose(of_positives, 0, space.places, rows)
    _transpose(of_negatives, len(positives), space.places, rows)
    space.places[features] = 0
    return Problem(features, edges[:-1], edges[1:], rows, np.append(np.full(len(positives), -1.0), weights))


def _gathered(lists: Lists, chosen: Ints) -> Lists:
    """With some spare items at the end, to look ahead into."""
    firsts = lists.starts[chosen]
    starts = offsets_of(lists.starts[chosen + 1] - firsts)
    gathered = Lists(starts, np.empty(starts[-1] + AHEAD, np.uint32))
    _copy(lists.items, firsts, gathered)
    return gathered


@inner_loop
def _copy(items: Ints, firsts: Ints, lists: Lists) -> None:
    for place in range(len(firsts)):
        for line in range(6):
            prefetch(items, firsts[min(place + 4, len(firsts) - 1)] + 16 * line)
        source, target = items[firsts[place] :], lists.items[lists.starts[place] : lists.starts[place + 1]]
        for at in range(len(target)):
            target[at] = source[at]


@kernel
def _tally(features: Lists, amounts: Floats, tallies: Floats) -> Ints:
    """Count the sentences' features, and sum their amounts. Gives the features that are new."""
    is_new = np.empty(features.starts[-1], np.bool_)
    for place, amount in enumerate(amounts):
        for at in range(np.uint64(features.starts[place]), np.uint64(features.starts[place + 1])):
            prefetch(tallies, 2 * np.int64(features.items[at + np.uint64(AHEAD)]))
            feature = features.items[at]
            is_new[at] = tallies[feature, 0] == 0
            tallies[feature, 0] += np.float32(1)
            tallies[feature, 1] += amount
    new, size = np.empty(len(is_new) + 1, np.uint32), np.uint64(0)
    for at in range(len(is_new)):
        new[size] = features.items[at]
        size += np.uint64(is_new[at])
    return new[:size]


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


@inner_loop
def _transpose(features: Lists, first: int, places: Ints, rows: Ints) -> None:
    """Write each sentence's number at its features' next `places`. Place 0 takes the unwanted, which saves a branch."""
    for sentence in range(len(features.starts) - 1):
        own = features.items[features.starts[sentence] :]
        size = features.starts[sentence + 1] - features.starts[sentence]
        for at in range(size):
            prefetch(places, np.int64(own[at + AHEAD]))
            place = places[own[at]]
            places[own[at]], own[at] = place + (place > 0), place
        for place in own[:size]:
            rows[place] = first + sentence
