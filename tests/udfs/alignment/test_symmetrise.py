import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samples import words
from tenor.udfs.alignment.agreement import Best
from tenor.udfs.alignment.pairs import Pairs
from tenor.udfs.alignment.symmetrise import symmetrise
from tenor.udfs.formats.links import Links


def links_of(to_tgt, to_src, method):
    pairs = Pairs.of(words(" ".join("a" * len(to_tgt))), words(" ".join("b" * len(to_src))))
    return symmetrise(pairs, Best(np.array(to_tgt, np.int32), np.array(to_src, np.int32)), method).lines()


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("intersection", "0-0 1-1"),
        ("union", "0-0 0-5 1-1 1-2 2-3 4-0 5-6"),
        # 1-2 touches 1-1, and then 2-3 touches that. 5-6 has two free words; 0-5 and 4-0 have just one.
        ("grow-diag-final-and", "0-0 1-1 1-2 2-3 5-6"),
    ],
)
def test_each_method(method, expected):
    assert links_of([0, 1, 3, -1, 0, 6], [0, 1, 1, -1, -1, 0, -1], method).to_pylist() == [expected]


@given(st.lists(st.integers(-1, 4), min_size=6, max_size=6), st.lists(st.integers(-1, 5), min_size=5, max_size=5))
def test_growing_stays_inside_the_union_and_leaves_no_link_of_two_free_words(to_tgt, to_src):
    one = {(i, j) for i, j in enumerate(to_tgt) if j >= 0}
    other = {(i, j) for j, i in enumerate(to_src) if i >= 0}
    src, tgt, _ = Links.parse(links_of(to_tgt, to_src, "grow-diag-final-and"))
    grown = list(zip(src, tgt, strict=True))
    assert grown == sorted(set(grown))
    assert one & other <= set(grown) <= one | other
    assert all(i in src or j in tgt for i, j in one | other)
