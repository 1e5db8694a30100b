"""Links as each token sees them. Tokens are counted through all sentences of a batch."""

from typing import NamedTuple, Self

import numpy as np

from tenor.udfs.arrays import Bools, Ints, offsets_of, owners_of
from tenor.udfs.sparse import Sparse


class Neighbours(NamedTuple):
    """Token t is linked to `others[starts[t]:starts[t + 1]]`, which ascend from `first[t]` to `last[t]`.

    For a token with no link, `first` lies after all tokens and `last` is -1.
    """

    starts: Ints
    others: Ints
    first: Ints
    last: Ints

    @classmethod
    def of(cls, own: Ints, other: Ints, tokens: int) -> Self:
        """Link k joins the token `own[k]` to the other side's token `other[k]`."""
        links = Sparse.tally(own, other)
        starts, others = offsets_of(np.bincount(links.rows, minlength=tokens)), links.columns
        has_link, padded = np.diff(starts) > 0, np.append(others, np.int32(0))
        first = np.where(has_link, padded[starts[:-1]], np.iinfo(np.int32).max)
        return cls(starts, others, first, np.where(has_link, padded[starts[1:] - 1], -1))

    @property
    def owners(self) -> Ints:
        """The token that each of `others` is linked from."""
        return owners_of(self.starts)


class Spans(NamedTuple):
    """Runs of tokens."""

    starts: Ints
    ends: Ints

    def where(self, kept: Bools | Ints) -> Spans:
        return Spans(self.starts[kept], self.ends[kept])

    def count_of(self, flags: Bools | Ints) -> Ints:
        before = offsets_of(flags)
        return np.asarray(before[self.ends] - before[self.starts])

    def all(self, flags: Bools) -> Bools:
        """Whether a span has tokens, and each has the flag."""
        return np.asarray((self.count_of(~flags) == 0) & (self.starts < self.ends))
