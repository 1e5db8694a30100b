"""Function words, for the languages that tenor has lists for."""

from functools import cache

import pyarrow as pa

from tenor.udfs.arrays import whole
from tenor.udfs.formats.languages import base_language
from tenor.udfs.package_data import conf_lines

LISTED = ("en", "es", "fr")
# In a language with no list, the most frequent words stand in for it: this many, or this share if that is fewer.
FREQUENT_WORDS, FREQUENT_SHARE = 150, 0.02


@cache
def closed_words(lang: str) -> dict[str, frozenset[str]]:
    """Lower-cased tokens by word class. Empty for a language with no list."""
    if base_language(lang) not in LISTED:
        return {}
    classes: dict[str, frozenset[str]] = {}
    for line in conf_lines(f"closed-words/{base_language(lang)}.txt"):
        name, _, words = line.partition(":")
        classes[name] = classes.get(name, frozenset()) | frozenset(words.split())
    return classes


@cache
def function_words(lang: str) -> frozenset[str]:
    """The words of all classes."""
    return frozenset().union(*closed_words(lang).values())


def stop_words(lang: str, words: pa.ChunkedArray) -> pa.Array:
    """For any language. `words` are a text's, most frequent first."""
    if listed := function_words(lang):
        return pa.array(listed, pa.string())
    return whole(words[: min(FREQUENT_WORDS, int(FREQUENT_SHARE * len(words)))])
