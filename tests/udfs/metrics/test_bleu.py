import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU
from scipy.optimize import approx_fprime

from tenor.udfs.arrays import offsets_of
from tenor.udfs.metrics.bleu import bleu, smooth_log_bleu, statistics

TEXTS = st.lists(st.sampled_from("ab"), max_size=9).map(" ".join)


@given(st.lists(st.lists(TEXTS, min_size=2, max_size=4), min_size=1, max_size=4))
def test_statistics_and_bleu_are_those_of_sacrebleu(lists):
    pairs = [(each, own[0]) for own in lists for each in own[1:]]
    firsts = offsets_of(np.array([len(own) - 1 for own in lists]))
    ours = statistics(pa.array([each for each, _ in pairs]), firsts, pa.array([own[0] for own in lists]))
    metric = BLEU(tokenize="none", smooth_method="none")
    theirs = [metric.corpus_score([each], [[reference]]) for each, reference in pairs]
    assert ours.tolist() == [[*each.counts, *each.totals, each.ref_len] for each in theirs]
    hypotheses, references = zip(*pairs, strict=True)
    assert bleu(ours.sum(axis=0)) == pytest.approx(metric.corpus_score(hypotheses, [references]).score, abs=1e-3)


@pytest.mark.parametrize("reference", [900, 1000, 1100])
def test_the_gradient_is_that_of_the_smooth_score(reference):
    totals = np.array([600, 300, 200, 100, 1000, 950, 900, 850, reference], float)
    expected = approx_fprime(totals, lambda point: smooth_log_bleu(point)[0], 1e-4)
    assert smooth_log_bleu(totals)[1][:-1] == pytest.approx(expected[:-1], abs=1e-7)
