"""A shard's share of training. A round is a pure function, so a retry and a resumed run both just repeat it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.arrays import Ints
from tenor.udfs.sparse import Sparse, joined
from tenor.udfs.topics import gibbs
from tenor.udfs.topics.bags import Bags
from tenor.udfs.topics.gibbs import Priors
from tenor.udfs.topics.word_lists import changes, word_topics

HELD_OUT_SHARE = 0.01
# In a short run, this share of a passage's tokens starts in one topic. Topics then form sooner, but end a little worse.
LEANING, SHORT_RUN = 0.25, 80
# A shard does not see the others' changes during a round. That matters most at first, so rounds start short.
ROUND_GROWTH, LONGEST_ROUND = 16, 25
# The model is the mean of the last few samples, which predicts better than any one of them.
SAMPLES, SAMPLE_GAP = 4, 3
# At first β adds this share of the tokens, so that rare words move freely. It has its own value after COOLING of a run.
FIRST_SMOOTHING, COOLING = 0.08, 0.7


class Shard(NamedTuple):
    """Some passages. Its bags number their words by their place in its own vocabulary."""

    vocabulary: Ints
    bags: Bags
    held_out: Bags

    @classmethod
    def of(cls, bags: Bags, frequencies: Ints, random: np.random.Generator) -> Self:
        """`frequencies` are the whole corpus'. No token of a very rare word is held out, or it might lose all."""
        held_out = random.binomial(bags.repeats, HELD_OUT_SHARE * (frequencies[bags.words] >= 5))
        is_present = np.bincount(bags.words) > 0
        bags = bags._replace(words=(np.cumsum(is_present, dtype=np.int32) - 1)[bags.words])
        return cls(np.flatnonzero(is_present), bags.with_repeats(bags.repeats - held_out), bags.with_repeats(held_out))

    @classmethod
    def from_arrays(cls, arrays: Sequence[Ints]) -> Self:
        return cls(arrays[0], Bags(*arrays[1:4]), Bags(*arrays[4:]))

    def arrays(self) -> list[Ints]:
        return [self.vocabulary, *self.bags, *self.held_out]


class Round(NamedTuple):
    assigned: Ints  # Each token's topic.
    change: Sparse  # To n[w, z].
    log_likelihood: float  # Of the held-out tokens, before the round.


def samples(sweeps: int) -> int:
    """How many of the last rounds are averaged. In a short run, the counts are still on their way."""
    return SAMPLES if sweeps >= 4 * SAMPLES * SAMPLE_GAP else 1


def round_lengths(sweeps: int) -> list[int]:
    lengths, last = [], [SAMPLE_GAP] * (samples(sweeps) - 1)
    done = 0
    while left := sweeps - sum(last) - done:
        lengths.append(min(1 + done // ROUND_GROWTH, LONGEST_ROUND, left))
        done += lengths[-1]
    return lengths + last


def warmed(priors: Priors, tokens: int, progress: float) -> Priors:
    """The priors to sample with, when the share `progress` of the sweeps is done."""
    first = max(FIRST_SMOOTHING * tokens / (priors.vocabulary_sizes.sum() * priors.topics), priors.beta)
    return priors._replace(beta=float(priors.beta * (first / priors.beta) ** max(1 - progress / COOLING, 0)))


def start(shard: Shard, priors: Priors, sweeps: int, random: np.random.Generator) -> Round:
    words = np.repeat(shard.vocabulary[shard.bags.words], shard.bags.repeats)
    lengths = np.diff(shard.bags.token_offsets[:: len(priors.vocabulary_sizes)])
    leaning = np.repeat(random.integers(priors.topics, size=len(lengths), dtype=np.uint16), lengths)
    anywhere = random.integers(priors.topics, size=len(words), dtype=np.uint16)
    assigned = np.where(random.random(len(words), np.float32) < LEANING * (sweeps < SHORT_RUN), leaning, anywhere)
    return Round(assigned, Sparse.tally(words, assigned), 0.0)


def advance(
    shard: Shard, assigned: Ints, model: Iterable[Sparse], priors: Priors, sweeps: int, random: np.random.Generator
) -> Round:
    """`model` is n[w, z] over all shards, in blocks of words. Just this shard's words are kept."""
    totals, kept = np.zeros((len(priors.vocabulary_sizes), priors.topics), np.int64), []
    edges = np.cumsum([0, *priors.vocabulary_sizes])
    for block in model:
        for language, total in enumerate(totals):
            cells = block.between(edges[language], edges[language + 1])
            total += np.bincount(cells.columns, cells.values, priors.topics).astype(np.int64)
        kept.append(block.of_rows(shard.vocabulary))
    before = joined(kept)
    tokens = np.bincount(shard.bags.words, shard.bags.repeats, len(shard.vocabulary)).astype(np.int64)
    lists = word_topics(before, shard.vocabulary, tokens, priors.topics)
    assigned = assigned.copy()
    fit = gibbs.log_likelihood(shard.held_out, shard.bags, assigned, lists, totals, priors)
    if not sweeps:
        return Round(assigned, Sparse.empty(), fit)
    gibbs.sample(shard.bags, assigned, lists, totals, priors, sweeps, random.integers(2**64, dtype=np.uint64))
    return Round(assigned, changes(before, shard.vocabulary, lists, priors.topics), fit)
