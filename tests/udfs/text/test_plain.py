from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesDetokenizer

from tenor.schemas.recipe import SideRecipe
from tenor.udfs.text.casing import capitalise
from tenor.udfs.text.factors import Annotator
from tenor.udfs.text.plain import plain_text

TOKENS = ["a", "été", "cats", "ssa", "l'", "'s", "'", '"', "(", ")", "$", ".", ":", "?", "中", "中a", "@-@", "B", "3"]


@given(st.lists(st.sampled_from(TOKENS)), st.sampled_from(["en", "fr", "fi", "zh"]))
def test_the_result_is_the_librarys_token_by_token(tokens, lang):
    expected = MosesDetokenizer(lang).detokenize(list(capitalise(tokens)))
    assert plain_text([" ".join(tokens)], Annotator(SideRecipe(lang=lang), {}), "word", "moses") == [expected]
