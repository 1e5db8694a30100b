"""From words to the two sentiment factors (Habibi et al. 2017, section 3.2)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.recipe import Factor, Levels, Negation
from tenor.udfs.arrays import Floats, Ints, offsets_of, owners_of, to_numpy
from tenor.udfs.package_data import conf_lines
from tenor.udfs.sentiment import chunks
from tenor.udfs.sentiment.lexicon import Lexicon
from tenor.udfs.text.words import Words

LABELS = ("VNEG", "NEG", "NEU", "POS", "VPOS", "NUL")

_ADVERB_ENDINGS = {"en": "ly", "fr": "ment"}
_BE_AND_HAVE = [
    "be",
    "am",
    "is",
    "are",
    "was",
    "were",
    "been",
    "being",
    "have",
    "has",
    "had",
    "having",
    "'re",
    "'ve",
]


def label_set(levels: Levels) -> list[str]:
    return [label for label in LABELS if levels == 5 or not label.startswith("V")]


class SentimentLabeller:
    def __init__(self, lexicon: Lexicon, lang: str, levels: Levels = 3, negation: Negation = "full") -> None:
        self.levels = levels
        emoticons = (line.split() for line in conf_lines("emoticons.tsv"))
        special = {face: (chunks.EMOTICON, float(score), 1.0) for score, *faces in emoticons for face in faces}
        special["!"] = (chunks.EXCLAMATION, 0.0, 1.0)
        for form, entry in lexicon.entries.items():
            takes_negation = chunks.TAKES_NEGATION * form.endswith(_ADVERB_ENDINGS.get(lang, ()))
            traits = chunks.KNOWN | entry.is_adverb * (chunks.ADVERB | takes_negation)
            special[form] = (traits, entry.polarity, entry.intensity)
        negations = dict.fromkeys(lexicon.negations, chunks.NEGATION)
        is_full = negation == "full" and lang == "en"
        if is_full:
            negations |= dict.fromkeys(["'t", "n't"], chunks.NEGATION | chunks.CONTRACTION)
            negations["cannot"] = chunks.NEGATION
        for form, bits in negations.items():
            traits, polarity, intensity = special.get(form, (0, 0.0, 1.0))
            special[form] = (traits | bits, polarity, intensity)
        self._forms = pa.array(list(special))
        self._values = np.array([*special.values(), (0, 0.0, 1.0)])  # The last row is for any other word.
        self._idioms = [(form.split(), row) for row, form in enumerate(special) if " " in form]
        self._transparent = pa.array(_BE_AND_HAVE if is_full else [], pa.string())

    def scores(self, words: Words) -> chunks.Scores:
        words = words.lower()
        return chunks.score_chunks(words.ids, words.offsets, self._terms(words))

    def polarities(self, words: Words) -> Floats:
        """For each sentence the sum of its chunks' scores, within -1 to 1."""
        return np.asarray(np.clip(_totals(self.scores(words)).round(9), -1, 1))

    def __call__(self, words: Words) -> dict[Factor, pa.Array]:
        """`sentiment` is the label of a word's chunk; `sentence-sentiment`, that of all its sentence's chunks."""
        scores = self.scores(words)
        totals = np.repeat(_totals(scores), np.diff(scores.offsets))

        def spread(polarity: Floats) -> pa.Array:
            labels = np.append(self._label(polarity), LABELS.index("NUL")).astype(np.int32)
            return words.relabel(pa.array(LABELS), labels[scores.chunk_of]).join()

        return {"sentiment": spread(scores.polarity), "sentence-sentiment": spread(totals)}

    def _label(self, polarity: Floats) -> Ints:
        polarity = polarity.round(9)
        strength = 1 + (np.abs(polarity) >= 0.5) * (self.levels == 5)
        return np.asarray(LABELS.index("NEU") + np.sign(polarity) * strength, np.int32)

    def _terms(self, words: Words) -> chunks.Terms:
        vocabulary = words.vocabulary
        idioms = self._possible_idioms(vocabulary)
        values = self._values[np.concatenate([words.find(self._forms), [row for _, row in idioms]]).astype(int)]
        traits = values[:, 0].astype(np.int32)
        is_long = to_numpy(pc.utf8_length(pc.utf8_trim(vocabulary, "'"))) > 1
        traits[: len(vocabulary)] |= chunks.ENDS_NEGATION * (is_long & (words.find(self._transparent) < 0))
        traits[: len(vocabulary)] |= chunks.ENDS_ADVERB * (to_numpy(pc.utf8_length(vocabulary)) > 2)
        first_words = np.array([spelling[0] for spelling, _ in idioms], np.int64)
        lengths = np.array([len(spelling) for spelling, _ in idioms], np.int64)
        return chunks.Terms(
            traits,
            values[:, 1].copy(),
            values[:, 2].copy(),
            idioms_from=len(vocabulary) + offsets_of(np.bincount(first_words, minlength=len(vocabulary))),
            spelling_from=offsets_of(np.concatenate([np.zeros(len(vocabulary), np.int64), lengths])),
            spelling=np.array([*spelling for spelling, _ in idioms], np.int32),
        )

    def _possible_idioms(self, vocabulary: pa.Array) -> list[tuple[list[int], int]]:
        """Those whose words are all in `vocabulary`, by first word and then longest first."""
        forms = pa.array([*idiom for idiom, _ in self._idioms], pa.string())
        ids = iter(pc.index_in(forms, value_set=vocabulary).to_pylist())
        spelt = [([next(ids) for _ in idiom], row) for idiom, row in self._idioms]
        return sorted((each for each in spelt if None not in each[0]), key=lambda each: (each[0][0], -len(each[0])))


def _totals(scores: chunks.Scores) -> Floats:
    return np.bincount(owners_of(scores.offsets), scores.polarity, len(scores.offsets) - 1).astype(float)
