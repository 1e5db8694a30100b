"""The phrase pairs that are consistent with the links (Och and Ney 2004), with their orientations."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tenor.udfs.alignment.graph import Neighbours, Spans
from tenor.udfs.arrays import Bools, Ints, inner_loop, kernel
from tenor.udfs.formats.links import Links
from tenor.udfs.text.words import Words

MONOTONE, SWAP, DISCONTINUOUS = range(3)


class Instances(NamedTuple):
    f: Spans
    e: Spans
    previous: Ints  # The orientation towards the phrase before, by words.
    following: Ints

    def where(self, kept: Bools) -> Instances:
        return Instances(self.f.where(kept), self.e.where(kept), self.previous[kept], self.following[kept])


@dataclass(frozen=True)
class Aligned:
    """Sentence pairs, with their tokens as Moses reads them."""

    f: Words
    e: Words
    of_f: Neighbours
    of_e: Neighbours

    @classmethod
    def of(cls, f: Words, e: Words, links: pa.ChunkedArray) -> Self:
        ends = Links.parse(links).tokens(f, e)
        return cls(f, e, Neighbours.of(*ends, len(f.ids)), Neighbours.of(*ends[::-1], len(e.ids)))

    def instances(self, longest: int) -> Instances:
        arguments = self.f.offsets, self.e.offsets, self.of_f, self.of_e, longest
        found = np.empty((6, _extract(*arguments, np.empty((6, 0), np.int32))), np.int32)
        _extract(*arguments, found)
        return Instances(Spans(found[0], found[1]), Spans(found[2], found[3]), found[4], found[5])


@kernel
def _extract(f_offsets: Ints, e_offsets: Ints, of_f: Neighbours, of_e: Neighbours, longest: int, found: Ints) -> int:
    """Gives their number. Where `found` has room, sets its columns to the fields of `Instances`."""
    size = 0
    for pair in range(len(f_offsets) - 1):
        f_first, f_end, e_first, e_end = f_offsets[pair], f_offsets[pair + 1], e_offsets[pair], e_offsets[pair + 1]
        for start in range(e_first, e_end):
            low, high = f_end, -1
            for end in range(start + 1, min(start + longest, e_end) + 1):
                low, high = min(low, of_e.first[end - 1]), max(high, of_e.last[end - 1])
                if high - low >= longest:
                    break
                if high < 0 or not _stays_inside(of_f, low, high + 1, start, end):
                    continue
                # The source phrase may take in the words with no link on either side of it.
                for left in range(low, max(high - longest, f_first - 1), -1):
                    if left < low and of_f.last[left] >= 0:
                        break
                    for right in range(high + 1, min(left + longest, f_end) + 1):
                        if right > high + 1 and of_f.last[right - 1] >= 0:
                            break
                        if size < found.shape[1]:
                            found[0, size], found[1, size], found[2, size], found[3, size] = left, right, start, end
                            found[4, size] = _orientation(of_e, start - 1, e_first - 1, left - 1, right, f_first - 1)
                            found[5, size] = _orientation(of_e, end, e_end, right, left - 1, f_end)
                        size += 1
    return size


@inner_loop
def _stays_inside(of_f: Neighbours, low: int, high: int, start: int, end: int) -> bool:
    for token in range(low, high):  # noqa: SIM110 (numba has no generators)
        if of_f.first[token] < start or of_f.last[token] >= end:
            return False
    return True


@inner_loop
def _orientation(of_e: Neighbours, beside: int, e_edge: int, straight: int, crossed: int, f_edge: int) -> int:
    """By whether the target word `beside` a phrase is linked to the source word on the same side, or on the other.

    The sentences' edges count as linked to each other.
    """
    if beside == e_edge:
        return MONOTONE if straight == f_edge else DISCONTINUOUS
    is_straight = is_crossed = False
    for other in of_e.others[of_e.starts[beside] : of_e.starts[beside + 1]]:
        is_straight, is_crossed = is_straight or other == straight, is_crossed or other == crossed
    return DISCONTINUOUS if is_straight == is_crossed else MONOTONE if is_straight else SWAP
