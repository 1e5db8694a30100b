from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenor.udfs.alignment import hmm


def by_enumeration(emit, null, jumps):
    """Every path, with 0 for a word that comes from no word. Gives the posteriors, and the expected near jumps."""
    words, length = emit.shape

    def jump(p, q):
        def weight(to):
            return jumps[hmm.REACH + to - p] if abs(to - p) <= hmm.REACH else jumps[hmm.BAND]

        return weight(q) / sum(map(weight, range(1, length + 2)))

    result, jumped = np.zeros((words, length + 1)), np.zeros(hmm.BAND)
    for path in product(range(length + 1), repeat=words):
        at, weight, steps = 0, 1.0, []
        for j, q in enumerate(path):
            weight *= jump(at, q) * emit[j, q - 1] if q else null[j]
            steps += [q - at] * (q > 0 and abs(q - at) <= hmm.REACH)
            at = q or at
        result[range(words), path] += weight * jump(at, length + 1)
        np.add.at(jumped, np.array(steps, int) + hmm.REACH, weight * jump(at, length + 1))
    return result[:, 1:] / result[0].sum(), jumped / result[0].sum()


@settings(max_examples=25)
@given(st.integers(1, 3), st.integers(1, 18), st.integers(0, 1000))
def test_posteriors_and_jumps_are_those_of_all_paths(words, length, seed):
    draw = np.random.default_rng(seed)
    emit, null = draw.random((words, length)) ** 4, draw.random(words) / 50
    jumps = np.append(draw.random(hmm.BAND) + 0.1, 0.1).astype(np.float32)
    padded = np.zeros((words, hmm.padded(length)), np.float32)
    padded[:, 1 : length + 1] = emit
    result, jumped = np.empty_like(padded), np.zeros(hmm.BAND + 1)
    hmm.posteriors(padded.ravel(), null.astype(np.float32), length, jumps, hmm.trellis(20), result.ravel(), jumped)
    expected, expected_jumps = by_enumeration(emit, null, jumps)
    assert result[:, 1 : length + 1] == pytest.approx(expected, abs=1e-5)
    assert jumped[: hmm.BAND] == pytest.approx(expected_jumps, abs=1e-5)
