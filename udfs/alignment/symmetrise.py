"""One set of links from the two directions' (Koehn et al. 2003)."""

import numpy as np

from tenor.schemas.steps.alignment import Symmetrisation
from tenor.udfs.alignment.agreement import Best
from tenor.udfs.alignment.pairs import LONGEST, Pairs
from tenor.udfs.arrays import Bools, Ints, inner_loop, kernel
from tenor.udfs.formats.links import Links

_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def symmetrise(pairs: Pairs, best: Best, method: Symmetrisation) -> Links:
    return _symmetrise(pairs, best, method == "union", method == "grow-diag-final-and")


@kernel
def _symmetrise(pairs: Pairs, best: Best, unite: bool, grow: bool) -> Links:
    keys, offsets = np.empty(len(best.src) + len(best.tgt), np.int32), np.zeros(len(pairs.src_offsets), np.int64)
    has_link = np.empty((2, LONGEST), np.bool_)
    for pair in range(len(offsets) - 1):
        to_tgt = best.src[pairs.src_offsets[pair] : pairs.src_offsets[pair + 1]]
        to_src = best.tgt[pairs.tgt_offsets[pair] : pairs.tgt_offsets[pair + 1]]
        links, size = keys[offsets[pair] :], 0
        has_link[:] = False
        for i, j in enumerate(to_tgt):
            if j >= 0 and (unite or to_src[j] == i):
                size = _add(links, size, has_link, i, j)
        for j, i in enumerate(to_src):
            if unite and i >= 0 and to_tgt[i] != j:
                size = _add(links, size, has_link, i, j)
        if grow:
            size = _grow_diag_final_and(links, size, has_link, to_tgt, to_src)
        for at in range(1, size):  # They are nearly in order.
            while at and links[at] < links[at - 1]:
                links[at - 1], links[at], at = links[at], links[at - 1], at - 1
        offsets[pair + 1] = offsets[pair] + size
    return Links(keys[: offsets[-1]] // np.int32(LONGEST), keys[: offsets[-1]] % np.int32(LONGEST), offsets)


@inner_loop
def _grow_diag_final_and(links: Ints, size: int, has_link: Bools, to_tgt: Ints, to_src: Ints) -> int:
    """Add each link of either direction that touches a link and has a free word; then each with two free words."""
    at = 0
    while at < size:
        for step_i, step_j in _NEIGHBOURS:
            i, j = links[at] // LONGEST + step_i, links[at] % LONGEST + step_j
            is_inside = 0 <= i < len(to_tgt) and 0 <= j < len(to_src)
            if is_inside and (to_tgt[i] == j or to_src[j] == i) and not (has_link[0, i] and has_link[1, j]):
                size = _add(links, size, has_link, i, j)
        at += 1
    for j, i in enumerate(to_src):
        if i >= 0 and not has_link[0, i] and not has_link[1, j]:
            size = _add(links, size, has_link, i, j)
    for i, j in enumerate(to_tgt):
        if j >= 0 and not has_link[0, i] and not has_link[1, j]:
            size = _add(links, size, has_link, i, j)
    return size


@inner_loop
def _add(links: Ints, size: int, has_link: Bools, i: int, j: int) -> int:
    links[size], has_link[0, i], has_link[1, j] = i * LONGEST + j, True, True
    return size + 1
