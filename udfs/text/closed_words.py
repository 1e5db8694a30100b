"""Function words, for the languages that tenor has lists for."""

from functools import cache

from tenor.udfs.formats.languages import base_language
from tenor.udfs.package_data import conf_lines

LISTED = ("en", "es", "fr")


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
