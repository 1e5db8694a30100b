"""The words that topics are made of: lower-cased content words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Ints, owners_of
from tenor.udfs.corpus.documents import doc_numbers, passage_starts
from tenor.udfs.text.closed_words import stop_words
from tenor.udfs.text.words import Words
from tenor.udfs.topics.bags import Bags

# Starts with a letter, and is no lone Latin one: co2 and e-mail, but not 1990, x or 's.
_WORDLIKE = r"^(\pL[\pL\pM\pN_'.-]+|[^\PL\p{Latin}])$"


def content_words(counts: pa.Table, lang: str, min_count: int, most: int) -> pa.Table:
    """The rows of `word` and `count`, most frequent first, that make the vocabulary."""
    counts = counts.filter(pc.match_substring_regex(counts["word"], _WORDLIKE))
    counts = counts.filter(pc.invert(pc.is_in(counts["word"], stop_words(lang, counts["word"]))))
    return counts.filter(pc.greater_equal(counts["count"], min_count))[:most]


def known_words(sentences: pa.Array, vocabulary: pa.Array) -> tuple[Ints, Ints]:
    """The row and the number of each token that is in `vocabulary`."""
    words = Words.split(sentences)
    numbers = words.relabel(pc.utf8_lower(words.vocabulary)).find(vocabulary)[words.ids]
    rows = owners_of(words.offsets, np.int32)
    return rows[numbers >= 0], numbers[numbers >= 0]


def passage_bags(docs: pa.Array, sides: list[pa.Array], vocabularies: list[pa.Array], apart: bool = False) -> Bags:
    """A bag for each passage and language. The second language's words are numbered after the first's.

    With `apart`, each side is a passage of its own, whose other bag is empty. The languages then share nothing.
    """
    starts, copies = passage_starts(docs), len(sides) if apart else 1
    passage_of, bags, numbers, first_word = doc_numbers(starts, len(docs)), [], [], 0
    for language, (sentences, vocabulary) in enumerate(zip(sides, vocabularies, strict=True)):
        rows, words = known_words(sentences, vocabulary)
        bags.append((passage_of[rows] * copies + language * apart) * len(sides) + language)
        numbers.append(words + first_word)
        first_word += len(vocabulary)
    return Bags.tally(np.concatenate(bags), np.concatenate(numbers), len(starts) * copies * len(sides))
