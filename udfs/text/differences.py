"""Where two sentences agree, and where they differ."""

from collections.abc import Iterator

from rapidfuzz.distance import Indel

Piece = tuple[list[str], list[str]]


def pieces(old: list[str], new: list[str]) -> Iterator[Piece]:
    """Both, cut into runs that are the same and runs that are not, with as many words as possible in the first kind."""
    old_end = new_end = 0
    for old_start, new_start, size in Indel.editops(old, new).as_matching_blocks():
        if (old_end, new_end) != (old_start, new_start):
            yield old[old_end:old_start], new[new_end:new_start]
        old_end, new_end = old_start + size, new_start + size
        if size:
            yield old[old_start:old_end], new[new_start:new_end]


def swaps(old: list[str], new: list[str]) -> list[Piece]:
    return [(before, after) for before, after in pieces(old, new) if before != after]
