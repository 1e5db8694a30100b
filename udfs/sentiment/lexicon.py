"""Sentiment lexicons: Pattern's for English and French, and a user's own for any language."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import IO, NamedTuple

from tenor.schemas.errors import InputError
from tenor.udfs.formats.xml import elements
from tenor.udfs.package_data import package_file

_PATTERN_FILES = {"en": ("textblob", "en/en-sentiment.xml"), "fr": ("textblob_fr", "fr-sentiment.xml")}
BUILT_IN = tuple(_PATTERN_FILES)

ADVERB, ADJECTIVE = "RB", "JJ"
NEGATION = "NEGATION"  # In place of a part of speech.


class Sense(NamedTuple):
    form: str
    pos: str
    polarity: float
    intensity: float


class Entry(NamedTuple):
    polarity: float
    intensity: float  # What it multiplies the next word's polarity by, where it is an adverb.
    is_adverb: bool


class Lexicon(NamedTuple):
    entries: dict[str, Entry]  # Idioms have spaces.
    negations: frozenset[str]


_NEGATIONS = {
    "en": frozenset({"no", "not", "n't", "never"}),
    "fr": frozenset({"n'", "ne", "ni", "non", "pas", "rien", "sans", "aucun", "jamais"}),
}

# Polarity and intensity for each part of speech, and under None the pair that scoring uses.
_Scores = dict[str | None, tuple[float, float]]


@cache
def built_in(lang: str) -> Lexicon:
    """Pattern's lexicon, with the forms that Pattern derives when it loads it."""
    path = package_file(*_PATTERN_FILES[lang])
    with path.open("rb") as stream:
        words = _average(read_pattern_xml(stream, str(path)))
    for form, scores in list(words.items()):
        if lang == "en" and ADJECTIVE in scores:
            stem = form[:-1] + "i" if form.endswith("y") else form.removesuffix("le")
            words.setdefault(stem + "ly", {}).update({ADVERB: scores[ADJECTIVE], None: scores[ADJECTIVE]})
        elif lang == "fr" and form[-1] not in "àèéêï":
            words.setdefault(form.translate(str.maketrans("àèéêï", "aeeei")), {}).update(scores)
    return Lexicon(_entries(words), _NEGATIONS[lang])


def from_senses(senses: Iterable[Sense], lang: str) -> Lexicon:
    """A user's lexicon. English and French keep their negations."""
    senses = list(senses)
    negations = {sense.form for sense in senses if sense.pos == NEGATION}
    words = _average(sense for sense in senses if sense.pos != NEGATION)
    return Lexicon(_entries(words), _NEGATIONS.get(lang, frozenset()) | negations)


def read_pattern_xml(stream: IO[bytes], name: str) -> Iterable[Sense]:
    for word in elements(stream, name, ("word",)):
        try:
            polarity, intensity = float(word.get("polarity", 0)), float(word.get("intensity", 1))
        except ValueError as error:
            raise InputError.at(name, word.sourceline, f"{error}. Write a number.") from None
        if word.get("form"):
            yield Sense(word.get("form"), word.get("pos", ""), polarity, intensity)


def _average(senses: Iterable[Sense]) -> dict[str, _Scores]:
    """First over the senses of each part of speech, then over those."""
    grouped: defaultdict[str, defaultdict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for sense in senses:
        grouped[sense.form][sense.pos].append((sense.polarity, sense.intensity))
    words: dict[str, _Scores] = {}
    for form, by_pos in grouped.items():
        words[form] = {pos: _mean(pairs) for pos, pairs in by_pos.items()}
        words[form][None] = _mean(list(words[form].values()))
    return words


def _mean(pairs: list[tuple[float, float]]) -> tuple[float, float]:
    polarities, intensities = zip(*pairs, strict=True)
    return sum(polarities) / len(pairs), sum(intensities) / len(pairs)


def _entries(words: dict[str, _Scores]) -> dict[str, Entry]:
    return {form: Entry(*scores[None], ADVERB in scores) for form, scores in words.items()}
