"""Chinese words, from the optional rjieba."""

import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.errors import InputError
from tenor.udfs.formats.languages import base_language
from tenor.udfs.text.words import Words


def can_segment(lang: str) -> bool:
    return base_language(lang) == "zh"


def segment(sentences: pa.Array) -> pa.Array:
    """Cut each token that has a Han character."""
    try:
        import rjieba
    except ImportError:
        raise InputError("Cutting Chinese into words needs rjieba. Install tenor with its extra: '.[zh]'.") from None
    words = Words.split(sentences)
    has_han = pc.match_substring_regex(words.vocabulary, r"\p{Han}")
    cut = pa.array([" ".join(rjieba.cut(word)) for word in words.vocabulary.filter(has_han).to_pylist()], pa.string())
    return words.relabel(pc.replace_with_mask(words.vocabulary, has_han, cut)).join()


def unsegment(phrases: pa.Array) -> pa.Array:
    """Each phrase that is all in scripts with no spaces, as one token."""
    unspaced = pc.match_substring_regex(phrases, r"^[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー· ]+$")
    return pc.if_else(unspaced, pc.replace_substring(phrases, " ", ""), phrases)
