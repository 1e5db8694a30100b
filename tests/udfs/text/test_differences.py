from hypothesis import given
from hypothesis import strategies as st

from tenor.udfs.text.differences import pieces, swaps

SENTENCES = st.lists(st.sampled_from(["le", "la", "banque", "rive"]), max_size=8)


@given(SENTENCES, SENTENCES)
def test_the_pieces_make_up_both_sentences(old, new):
    found = list(pieces(old, new))
    assert [*each for each, _ in found] == old
    assert [*each for _, each in found] == new
    assert all(before == after or not set(before) & set(after) for before, after in found)


def test_neighbouring_changes_are_one_swap():
    old, new = ["sur", "la", "banque", "du", "fleuve"], ["sur", "le", "bord", "du", "grand", "fleuve"]
    assert swaps(old, new) == [(["la", "banque"], ["le", "bord"]), ([], ["grand"])]
