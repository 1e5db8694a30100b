from collections import Counter
from itertools import product
from math import exp, lgamma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenor.udfs.sparse import Sparse, total
from tenor.udfs.topics import gibbs, shard
from tenor.udfs.topics.bags import Bags
from tenor.udfs.topics.word_lists import word_topics


def posterior(tokens, priors):
    """Each assignment's exact probability, for tokens given as (passage, language, word)."""
    weights = {}
    for topics in product(range(priors.topics), repeat=len(tokens)):
        log = 0.0
        for field, prior, sign in (
            (0, lambda _: priors.alpha, 1),
            (2, lambda _: priors.beta, 1),
            (1, lambda language: priors.vocabulary_sizes[language] * priors.beta, -1),
        ):
            counts = Counter((token[field], topic) for token, topic in zip(tokens, topics, strict=True))
            log += sign * sum(lgamma(count + prior(key)) - lgamma(prior(key)) for (key, _), count in counts.items())
        weights[topics] = exp(log)
    return np.array(list(weights.values())) / sum(weights.values())


@pytest.mark.parametrize(
    ("topics", "tokens"),
    [
        (2, [(0, 0, 0), (0, 0, 0), (0, 0, 1), (0, 1, 2), (1, 0, 1), (1, 1, 2), (1, 1, 3)]),
        (5, [(0, 0, 0), (0, 0, 0), (1, 0, 0)]),  # The word's list must grow and shrink.
    ],
)
def test_the_samplers_frequencies_match_the_exact_posterior(topics, tokens):
    priors = gibbs.Priors(topics, 0.4, 0.3, np.array([2, 3]))
    passages, languages, words = np.array(tokens).T
    bags, vocabulary = Bags.tally(2 * passages + languages, words, 4), np.unique(words)
    assigned, totals = np.zeros(len(tokens), np.uint16), np.zeros((2, topics), np.int64)
    totals[:, 0] = np.bincount(languages, minlength=2)
    lists = word_topics(Sparse.tally(words, assigned), vocabulary, np.bincount(words), topics)
    states, digits = [], topics ** np.arange(len(tokens))[::-1]
    for seed in np.random.default_rng(0).integers(2**64, size=100_000, dtype=np.uint64):
        gibbs.sample(bags, assigned, lists, totals, priors, 3, seed)
        states.append(assigned @ digits)
    expected = posterior(tokens, priors)
    frequencies = np.bincount(states, minlength=len(expected)) / len(states)
    # Independent draws would be about 0.013 apart. A token that counts itself gives over 0.1.
    assert np.abs(frequencies - expected).sum() / 2 < 0.02


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 6)), min_size=1), st.integers(2, 9), st.integers(0, 99))
def test_a_rounds_change_keeps_the_model_equal_to_the_tokens_topics(tokens, topics, seed):
    random, priors = np.random.default_rng(seed), gibbs.Priors(topics, 0.5, 0.5, np.array([7]))
    bags = Bags.tally(*np.array(tokens).T, 6)
    shards = [shard.Shard.of(bags.between(*half), np.zeros(7), random) for half in ((0, 3), (3, 6))]
    rounds = [shard.start(each, priors, 4, random) for each in shards]
    model = total(each.change for each in rounds)
    for _ in range(2):
        blocks = [model.between(0, 3), model.between(3, 7)]
        rounds = [
            shard.advance(each, done.assigned, blocks, priors, 2, random)
            for each, done in zip(shards, rounds, strict=True)
        ]
        model = total([model, *(each.change for each in rounds)])
    expected = Sparse.tally(np.repeat(bags.words, bags.repeats), np.concatenate([each.assigned for each in rounds]))
    assert np.array_equal(model, expected)


def test_held_out_likelihood_is_that_of_the_formula():
    priors, random = gibbs.Priors(3, 0.5, 0.1, np.array([2])), np.random.default_rng(0)
    training = Bags.tally(np.array([0, 0, 0]), np.array([0, 0, 1]), 1)
    one = shard.Shard(np.arange(2), training, held_out=Bags.tally(np.array([0, 0]), np.array([1, 1]), 1))
    assigned = np.array([0, 2, 2], np.uint16)
    fit = shard.advance(one, assigned, [Sparse.tally(np.array([0, 0, 1]), assigned)], priors, 0, random).log_likelihood
    theta, phi = np.array([1.5, 0.5, 2.5]) / 4.5, np.array([0.1 / 1.2, 0.1 / 0.2, 1.1 / 2.2])
    assert fit == pytest.approx(2 * np.log(theta @ phi))


@given(st.integers(1, 3000))
def test_rounds_add_up_to_the_sweeps(sweeps):
    assert sum(shard.round_lengths(sweeps)) == sweeps
