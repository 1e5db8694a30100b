"""Keywords and inference, against plain versions of their formulas."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenor.schemas.recipe import TopicPriors
from tenor.udfs.arrays import offsets_of
from tenor.udfs.topics.inference import infer
from tenor.udfs.topics.keywords import candidates, context_keywords
from tenor.udfs.topics.model import Rows, WordTopicTable


def model_of(counts):
    counts = np.array(counts, np.float32)
    rows = Rows(offsets_of((counts > 0).sum(axis=1)), counts.nonzero()[1].astype(np.uint16), counts[counts > 0])
    words = pa.array([f"w{number}" for number in range(len(counts))])
    return WordTopicTable(words, rows, TopicPriors(topics=counts.shape[1], alpha=0.3, beta=0.01))


def chosen(counts, window, count):
    found = context_keywords(model_of(counts), pa.array(["", window]), pa.array(["d", "d"]), count, 5)
    return [each["word"] for each in found[0].as_py()]


def reward(interest, shares, words):
    return ((interest * shares[list(words)].sum(axis=0)) ** 0.75).sum()


def test_the_worked_example():
    # a, b' and c are w0, w1 and w2, and this window's mean is (0.6, 0.4).
    counts, window = np.array([[100, 0], [90, 10], [0, 100]]), " ".join(["w0"] * 3 + ["w1"] * 10 + ["w2"] * 7)
    sets = {(0,): 0.6817, (1,): 0.7194, (2,): 0.5030, (0, 1): 1.1927, (0, 2): 1.1847, (1, 2): 1.1702}
    assert {each: reward(np.array([0.6, 0.4]), counts / 100, each) for each in sets} == pytest.approx(sets, abs=5e-5)
    assert chosen(counts, window, 1) == ["w1"]
    assert chosen(counts, window, 2) == ["w1", "w0"]


def test_the_best_pair_covers_both_topics_though_the_best_two_words_do_not():
    counts, window = [[100, 0], [100, 0], [0, 100]], "w0 w0 w0 w1 w1 w1 w2 w2 w2 w2 w2"
    assert chosen(counts, window, 1) == ["w0"]
    assert chosen(counts, window, 2) == ["w0", "w2"]


def test_very_rare_words_and_those_spread_over_all_topics_are_no_keywords():
    everywhere, rare, topical = np.full(100, 50), np.eye(100)[0] * 2, np.eye(100)[0] * 50
    assert chosen([everywhere, rare, topical], "w0 w0 w0 w1 w2", 3) == ["w2"]


def random_case(seed):
    random = np.random.default_rng(seed)
    counts = (random.random((14, 6)) * (random.random((14, 6)) < 0.5) + 0.1 * np.eye(6)[np.arange(14) % 6]) * 500
    sentences = [random.integers(16, size=random.integers(6)).tolist() for _ in range(12)]  # 14 and 15 are unknown.
    text = pa.array([" ".join(f"W{word}" for word in words) for words in sentences])
    counts = counts.astype(np.float32).astype(float)
    return counts, [[word for word in words if word < 14] for words in sentences], text


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 4))
def test_keywords_and_weights_are_those_of_a_plain_beam_search(seed, count, window):
    counts, sentences, text = random_case(seed)
    docs, model = ["a"] * 7 + ["b"] * 5, model_of(counts)
    shares, phi = counts / counts.sum(axis=1, keepdims=True), (counts + 0.01) / (counts + 0.01).sum(axis=0)
    for line, found in enumerate(context_keywords(model, text, pa.array(docs), count, window).to_pylist()):
        around = [w for n in range(12) if 0 < abs(n - line) <= window and docs[n] == docs[line] for w in sentences[n]]
        eligible, beam = {word for word in around if candidates(model)[word]}, [frozenset()]
        interest = shares[around].sum(axis=0) / max(len(around), 1)
        for _ in range(min(count, len(eligible))):
            grown = {words | {word} for words in beam for word in eligible - words}
            beam = sorted(grown, key=lambda words: -reward(interest, shares, words))[:2]
        ours = [int(each["word"][1:]) for each in found]
        assert len(set(ours) & eligible) == len(ours) == len(beam[0])
        assert reward(interest, shares, ours) == pytest.approx(reward(interest, shares, beam[0]))  # Sets can tie.
        mixture = shares[sentences[line]].mean(axis=0) if sentences[line] else np.full(6, 1 / 6)
        assert [each["weight"] for each in found] == pytest.approx(phi[ours] @ mixture, rel=1e-5)


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_inference_reaches_the_fixed_point_of_its_formula(seed):
    counts, sentences, text = random_case(seed)
    phi = (counts + 0.01) / (counts + 0.01).sum(axis=0)
    found, known = infer(model_of(counts), text, np.arange(12), 12)
    assert known.tolist() == [len(words) for words in sentences]
    for words, mixture in zip(sentences, found, strict=True):
        expected = np.full(6, 1 / 6)
        for _ in range(500):
            joint = phi[words] * expected
            expected = ((joint / joint.sum(axis=1, keepdims=True)).sum(axis=0) + 0.3) / (len(words) + 1.8)
        assert mixture == pytest.approx(expected, abs=0.02)
        assert mixture.sum() == pytest.approx(1)
