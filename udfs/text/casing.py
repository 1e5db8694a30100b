"""Truecasing as Moses does it: a sentence's first word takes the form that it usually has elsewhere."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Bools, Ints, kernel, to_numpy
from tenor.udfs.text.words import Words

SENTENCE_ENDS = (".", ":", "?", "!")
# These put the start of a sentence off to the next word.
OPENERS = ("(", "[", "]", '"', "'", "¿", "¡")


def count_forms(words: Words) -> pa.Table:
    """`word` and `count` of the cased words that do not start a sentence."""
    is_cased = to_numpy(pc.match_substring_regex(words.vocabulary, r"[\p{Ll}\p{Lu}\p{Lt}]"))
    telling = is_cased[words.ids] & ~_sentence_starts(words)
    return words.relabel(words.vocabulary, words.ids[telling]).counts()


class Truecaser:
    def __init__(self, counts: pa.Table) -> None:
        """`counts` comes most frequent first, so the first form that is found for a word is its best."""
        self._forms = counts["word"].combine_chunks()
        self._lower = pc.utf8_lower(self._forms)

    def __call__(self, words: Words) -> pa.Array:
        """A form that was seen inside a sentence stays there. Any other becomes the best, if there is one."""
        best = self._best(words.vocabulary)
        changes = _sentence_starts(words) | (words.find(self._forms) < 0)[words.ids]
        return words.relabel(pa.concat_arrays([words.vocabulary, best]), words.ids + changes * len(best)).join()

    def recase(self, words: Words) -> pa.Array:
        """Give each word of lower-cased text its best form."""
        return words.relabel(self._best(words.vocabulary)).join()

    def _best(self, vocabulary: pa.Array) -> pa.Array:
        found = pc.index_in(pc.utf8_lower(vocabulary), value_set=self._lower)
        return pc.coalesce(self._forms.take(found), vocabulary)


def capitalise(words: list[str]) -> Iterator[str]:
    """Undo truecasing. After a colon, a capital is more often wrong than right."""
    at_start = True
    for word in words:
        yield word[:1].upper() + word[1:] if at_start and word.islower() else word
        at_start = word in (".", "?", "!") or (at_start and word in OPENERS)


def _sentence_starts(words: Words) -> Bools:
    ends, openers = (words.find(pa.array(marks)) >= 0 for marks in (SENTENCE_ENDS, OPENERS))
    return _starts(words.ids, words.offsets, ends, openers)


@kernel
def _starts(ids: Ints, offsets: Ints, is_end: Bools, is_opener: Bools) -> Bools:
    starts = np.empty(len(ids), np.bool_)
    for row in range(len(offsets) - 1):
        at_start = True
        for at in range(offsets[row], offsets[row + 1]):
            starts[at] = at_start
            at_start = is_end[ids[at]] or (at_start and is_opener[ids[at]])
    return starts
