"""Passages as bags of words."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.arrays import Ints, offsets_of
from tenor.udfs.sparse import Sparse


class Bags(NamedTuple):
    """Bag b has `repeats[i]` times the word `words[i]`, for i from `offsets[b]` to `offsets[b + 1] - 1`.

    In training, passage p has a bag for each of its L languages: bags p·L to p·L + L - 1.
    """

    offsets: Ints
    words: Ints
    repeats: Ints

    @classmethod
    def tally(cls, bag_of: Ints, words: Ints, bags: int) -> Self:
        """From each token's bag and word. A word below 0 is unknown, and left out."""
        known = words >= 0
        cells = Sparse.tally(bag_of[known], words[known])
        return cls(offsets_of(np.bincount(cells.rows, minlength=bags)), cells.columns, cells.values.astype(np.int32))

    @classmethod
    def join(cls, pieces: Sequence[Bags]) -> Self:
        lengths, words, repeats = zip(*((np.diff(each.offsets), *each[1:]) for each in pieces), strict=True)
        return cls(offsets_of(np.concatenate(lengths)), np.concatenate(words), np.concatenate(repeats))

    @property
    def token_offsets(self) -> Ints:
        """Where each bag starts, when each word stands as often as it repeats."""
        return offsets_of(self.repeats)[self.offsets]

    def between(self, start: int, end: int) -> Bags:
        first, last = self.offsets[start], self.offsets[end]
        return Bags(self.offsets[start : end + 1] - first, self.words[first:last], self.repeats[first:last])

    def starting_in(self, first: int, end: int, languages: int) -> Bags:
        """The passages whose first token is one of those from `first` to `end`."""
        passages = np.searchsorted(self.token_offsets[:-1:languages], [first, end])
        return self.between(*passages * languages)

    def dealt(self, hands: int, languages: int) -> tuple[Bags, Ints]:
        """The passages dealt like cards, one hand after another, and each hand's number of tokens."""
        hand_of = np.arange(len(self.offsets) - 1) // languages % hands
        lengths = np.diff(self.offsets)
        entries = np.argsort(np.repeat(hand_of.astype(np.uint8), lengths), kind="stable")
        bags = Bags(offsets_of(lengths[np.argsort(hand_of, kind="stable")]), self.words[entries], self.repeats[entries])
        return bags, np.bincount(hand_of, np.diff(self.token_offsets), hands).astype(np.int64)

    def with_repeats(self, repeats: Ints) -> Bags:
        """The same bags with other counts, and without the words whose count is 0."""
        kept = repeats > 0
        return Bags(offsets_of(kept)[self.offsets], self.words[kept], repeats[kept].astype(np.int32))
