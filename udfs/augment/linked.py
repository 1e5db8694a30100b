"""One side of some aligned sentences, token by token."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc

from tenor.udfs.alignment.graph import Neighbours, Spans
from tenor.udfs.arrays import Bools, Ints, hashes, kernel, offsets_of, to_numpy
from tenor.udfs.text.closed_words import stop_words
from tenor.udfs.text.words import Words

_LETTERS = r"^\pL[\pL\pM'.-]*$|^'\pL+$"


@dataclass(frozen=True)
class LinkedSide:
    words: Words  # In lower case.
    links: Neighbours
    is_word: Bools  # No number and no punctuation.
    is_content: Bools
    is_capital: Bools
    is_caseless: Bools

    @classmethod
    def of(cls, cased: Words, lang: str, own: Ints, other: Ints) -> Self:
        """Link k joins this side's token `own[k]` to the other side's token `other[k]`."""
        words = cased.lower()
        is_word = to_numpy(pc.match_substring_regex(words.vocabulary, _LETTERS))
        counts = words.counts().filter(is_word).sort_by([("count", "descending"), ("word", "ascending")])
        is_content = is_word & (words.find(stop_words(lang, counts["word"])) < 0)
        initials = (pc.match_substring_regex(cased.vocabulary, each) for each in (r"^\p{Lu}", r"^\p{Lo}"))
        flags = is_word[words.ids], is_content[words.ids], *(to_numpy(each)[cased.ids] for each in initials)
        return cls(words, Neighbours.of(own, other, len(words.ids)), *flags)

    def counterparts(self, spans: Spans, other: LinkedSide) -> Spans:
        """What each span is linked to. It is empty unless the two have links at their ends, and to nothing else."""
        return _counterparts(spans, self.links, other.links)

    def is_covered(self, spans: Spans) -> Bools:
        """Whether all content words in and right beside a span have links. One with none may belong to the pair."""
        is_loose = self.is_content & (self.links.last < 0)
        return np.asarray(
            Spans(np.maximum(spans.starts - 1, 0), np.minimum(spans.ends + 1, len(is_loose))).count_of(is_loose) == 0
        )

    def neighbours(self, spans: Spans) -> tuple[Ints, Ints]:
        """A hash of the last content word before each span, and of the first one after it."""
        content = np.pad(hashes(self.words.vocabulary).astype(np.int32)[self.words.ids[self.is_content]], 1)
        before = offsets_of(self.is_content)
        return content[before[spans.starts]], content[before[spans.ends] + 1]


@kernel
def _counterparts(spans: Spans, own: Neighbours, other: Neighbours) -> Spans:
    result = Spans(np.zeros_like(spans.starts), np.zeros_like(spans.starts))
    for span in range(len(spans.starts)):
        start, end = spans.starts[span], spans.ends[span]
        if own.last[start] >= 0 and own.last[end - 1] >= 0:
            first, last = own.first[start:end].min(), own.last[start:end].max()
            if other.first[first : last + 1].min() >= start and other.last[first : last + 1].max() < end:
                result.starts[span], result.ends[span] = first, last + 1
    return result
