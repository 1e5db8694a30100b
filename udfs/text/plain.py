"""From a decoder's output back to text for people."""

import re
from functools import cache
from typing import Any

import pyarrow as pa
lazy from sacremoses import MosesDetokenizer

from tenor.schemas.recipe import Factor, Style
from tenor.udfs.formats.factored import surface_words
from tenor.udfs.formats.languages import base_language
from tenor.udfs.text.casing import capitalise
from tenor.udfs.text.factors import Annotator
from tenor.udfs.text.words import Words

# The library is slow over each token, and none of its rules applies between two such words. So a run passes as one.
_PLAIN_WORDS, _GLUE = re.compile(r"(?<!\S)[a-zà-ö]++(?: [a-zà-ö]++(?!\S))++"), "\0"


def plain_text(lines: list[str], side: Annotator, surface: Factor, style: Style) -> list[str]:
    """Factors off, unescaped, recased and detokenised. `surface` is the factor that the decoder wrote first."""
    sentences = [surface_words(line, style) for line in lines]
    if surface == "lower" and side.recipe.truecase:
        words = Words.split(pa.array(map(" ".join, sentences), pa.string()))
        sentences = [line.split() for line in side.truecaser.recase(words).to_pylist()]
    detokeniser = _detokeniser(base_language(side.recipe.lang))
    glued = (_PLAIN_WORDS.sub(lambda run: run[0].replace(" ", _GLUE), " ".join(capitalise(each))) for each in sentences)
    return [detokeniser.detokenize([line], unescape=False).replace(_GLUE, " ") for line in glued]


@cache
def _detokeniser(lang: str) -> Any:
    # Its rule for Czech decimals indexes the wrong tokens, and the one for a dash raises an error.
    return MosesDetokenizer("" if lang == "cs" else lang)
