"""One direction's hidden Markov model (Vogel et al. 1996), with the null states of Och and Ney (2003).

Each word of one sentence, in turn, comes from a position of the other. From position p it jumps to q with a
probability proportional to jumps[q - p]; all jumps beyond REACH share one weight, so a step costs O(I), not O(I²).
Or it comes from no word, and the position stays. Position 0 is the start, and the last jump is to I + 1.
"""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Floats, inner_loop, kernel

REACH = 7
BAND = 2 * REACH + 1  # jumps[REACH + d] is for a jump of d, and jumps[BAND] for each longer one.
LANES = 8  # Rows are padded to a multiple of this, for sums that are quick and the same on every processor.


class Trellis(NamedTuple):
    """Room for one sentence. In rows of `leaving` and in `arriving`, position p is at REACH + p, amid zeros."""

    leaving: Floats  # [j, p]: the forward probability before word j, over the weight of all jumps from p.
    arriving: Floats
    scales: Floats
    inverse: Floats  # For each p, 1 over the weight of all jumps from it.
    state: Floats


@inner_loop
def padded(length: int) -> int:
    """The width of a row for the start and `length` positions."""
    return (length + LANES) // LANES * LANES


@kernel
def trellis(longest: int) -> Trellis:
    width = padded(longest)
    rows = np.zeros((4, width + BAND), np.float32)
    return Trellis(np.zeros(longest * (width + BAND), np.float32), rows[0], rows[1], rows[2], rows[3])


@inner_loop
def posteriors(
    emit: Floats, null: Floats, length: int, jumps: Floats, room: Trellis, result: Floats, jumped: Floats
) -> None:
    """Set result[j, p] to the probability that word j comes from position p, for p from 1 to `length`.

    emit[j, p] is p(word j | the word at p), and 0 at the start and in the padding; both arrays are flat.
    null[j] is the weight of word j coming from no word. Unless `jumped` is empty, expected jumps are added to it.
    """
    width, state, inverse = padded(length), room.state, room.inverse
    stride, far = width + BAND, jumps[BAND]
    _invert_jump_totals(jumps, length, inverse[:width])
    state[:width], state[0] = 0, 1
    room.leaving[: len(null) * stride] = 0
    for j in range(len(null)):
        leaving, row, emitted = room.leaving[j * stride :], result[j * width :], emit[j * width :]
        for p in range(width):
            leaving[REACH + p] = state[p] * inverse[p]
        anywhere = far * _sum(leaving[REACH:], width)
        for p in range(width):
            reached = anywhere
            for step in range(BAND):
                reached += (jumps[BAND - 1 - step] - far) * leaving[p + step]
            row[p] = emitted[p] * reached
        scale, stay = np.float32(1) / (_sum(row, width) + null[j]), null[j]
        room.scales[j] = scale
        for p in range(width):
            state[p] = (row[p] + stay * state[p]) * scale

    ending, arriving = np.float32(0), room.arriving
    for p in range(length + 1):
        weight = inverse[p] * (jumps[REACH + length + 1 - p] if length + 1 - p <= REACH else far)
        ending, state[p] = ending + state[p] * weight, weight
    for p in range(width):
        state[p] /= ending
    arriving[:stride] = 0
    for j in range(len(null) - 1, -1, -1):
        row, emitted, scale, stay = result[j * width :], emit[j * width :], room.scales[j], null[j]
        for p in range(width):
            state[p] *= scale
            row[p] *= state[p]
            arriving[REACH + p] = emitted[p] * state[p]
        if len(jumped):
            _count_jumps(room.leaving[j * stride :], arriving, float(_sum(row, width)), length, jumps, jumped)
        anywhere = far * _sum(arriving[REACH:], width)
        for p in range(width):
            reached = anywhere
            for step in range(BAND):
                reached += (jumps[step] - far) * arriving[p + step]
            state[p] = inverse[p] * reached + stay * state[p]


@inner_loop
def _invert_jump_totals(jumps: Floats, length: int, inverse: Floats) -> None:
    inverse[:] = 0
    for p in range(length + 1):
        total = jumps[BAND] * np.float32(length + 1)
        for q in range(max(p - REACH, 1), min(p + REACH, length + 1) + 1):
            total += jumps[REACH + q - p] - jumps[BAND]
        inverse[p] = 1 / total


@inner_loop
def _count_jumps(leaving: Floats, arriving: Floats, linked: float, length: int, jumps: Floats, jumped: Floats) -> None:
    """A far jump is shared among the positions that it could have gone to."""
    for step in range(BAND):
        expected = 0.0
        for p in range(length + 1):
            expected += leaving[REACH + p] * arriving[p + step]
        jumped[step] += expected * jumps[step]
        linked -= expected * jumps[step]
    jumped[BAND] += max(linked, 0.0) / max(length - REACH, 1)


@inner_loop
def _sum(row: Floats, width: int) -> np.float32:
    even = odd = np.float32(0)
    for block in range(width // LANES):
        p = np.uint64(block * LANES)
        even += (row[p] + row[p + np.uint64(1)]) + (row[p + np.uint64(2)] + row[p + np.uint64(3)])
        odd += (row[p + np.uint64(4)] + row[p + np.uint64(5)]) + (row[p + np.uint64(6)] + row[p + np.uint64(7)])
    return even + odd
