import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from samples import words
from tenor.udfs.text.phrase_set import PhraseSet

TEXTS = st.lists(st.sampled_from("abc"), max_size=5).map(" ".join)


@given(st.lists(TEXTS, unique=True), st.lists(TEXTS.map(lambda text: text.replace("c c", "d")), max_size=6))
def test_every_occurrence_is_found_and_none_across_sentences(phrases, sentences):
    expected, first = [], 0
    for tokens in map(str.split, sentences):
        spans = [(start, end) for end in range(len(tokens) + 1) for start in range(end)]
        texts = [(" ".join(tokens[start:end]), first + start, first + end) for start, end in spans]
        expected += [(phrases.index(text), *span) for text, *span in texts if text in phrases]
        first += len(tokens)
    assert sorted(zip(*PhraseSet(pa.array(phrases, pa.string())).find(words(*sentences)), strict=True)) == sorted(
        expected
    )
