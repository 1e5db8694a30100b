"""One side of some aligned sentences, token by token."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc

from tenor.udfs.arrays import Bools, Ints, kernel, to_numpy
from tenor.udfs.text.closed_words import stop_words
from tenor.udfs.text.words import Words

_LETTERS = r"^\pL[\pL\pM'.-]*$|^'\pL+$"


class Reach(NamedTuple):
    """For each token, the first and the last token that it is linked to. With no link, last < first."""

    first: Ints
    last: Ints


class Spans(NamedTuple):
    starts: Ints
    ends: Ints

    def where(self, kept: Bools | Ints) -> "Spans":
        return Spans(self.starts[kept], self.ends[kept])


@dataclass(frozen=True)
class LinkedSide:
    words: Words  # In lower case.
    reach: Reach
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
        return cls(words, _reach(own, other, len(words.ids)), *flags)

    def counterparts(self, spans: Spans, other: "LinkedSide") -> Spans:
        """What each span is linked to. It is empty unless the two have links at their ends, and to nothing else."""
        return _counterparts(spans, self.reach, other.reach)


def all_in(flags: Bools, spans: Spans) -> Bools:
    """Whether a span has tokens, and each has the flag."""
    return (count_in(~flags, spans) == 0) & (spans.starts < spans.ends)


def count_in(flags: Bools, spans: Spans) -> Ints:
    before = np.append(0, np.cumsum(flags, dtype=np.int32))
    return np.asarray(before[spans.ends] - before[spans.starts])


@kernel
def _reach(own: Ints, other: Ints, tokens: int) -> Reach:
    reach = Reach(np.full(tokens, np.iinfo(np.int32).max, np.int32), np.full(tokens, -1, np.int32))
    for link, token in enumerate(own):
        reach.first[token], reach.last[token] = (
            min(reach.first[token], other[link]),
            max(reach.last[token], other[link]),
        )
    return reach


@kernel
def _counterparts(spans: Spans, own: Reach, other: Reach) -> Spans:
    result = Spans(np.zeros_like(spans.starts), np.zeros_like(spans.starts))
    for span in range(len(spans.starts)):
        start, end = spans.starts[span], spans.ends[span]
        if own.last[start] >= 0 and own.last[end - 1] >= 0:
            first, last = own.first[start:end].min(), own.last[start:end].max()
            if other.first[first : last + 1].min() >= start and other.last[first : last + 1].max() < end:
                result.starts[span], result.ends[span] = first, last + 1
    return result
