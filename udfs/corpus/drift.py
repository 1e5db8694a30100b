"""Finding stretches where the two sides are out of step, from the lengths of their lines.

A line's score under a lag is the log of how much likelier the target's length is as a translation of
that source line than as any line. A stretch is out of step where some other lag scores far above
both the straight pairing and chance, or where the straight pairing scores far below chance. Among
unrelated lines the first sum reaches t with a probability under e^-t, so the bar rises with the corpus.
"""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Floats, Ints

LAGS = [lag for step in range(1, 9) for lag in (step, -step)]
PADDING = 10  # Characters added to each length, since very short lines vary more.
SPREAD = 0.1  # The Laplace scale of the difference between the log lengths of a pair.
LOOSE = 0.1  # The share of true pairs whose lengths say nothing.
MOST_EVIDENCE = 2.5  # From one line.
SURE = 6.0  # A false alarm has at most e^-6 as its chance in a whole corpus of unrelated lines.
UNRELATED_MARGIN, UNRELATED_BAR = 0.6, 80.0


class Drift(NamedTuple):
    start: int
    end: int
    lag: int | None  # Source row i goes with target row i + lag. None where no nearby row fits.


def find_drift(src_lengths: Ints, tgt_lengths: Ints, corpus_rows: int) -> list[Drift]:
    """The stretches that are out of step, in order. Lengths are in characters; empty lines say nothing."""
    if not src_lengths.any() or not tgt_lengths.any():
        return []
    model = _Lengths(src_lengths, tgt_lengths)
    straight = model.scores(0)
    bar = SURE + np.log(len(LAGS) * corpus_rows)
    evidence: dict[int | None, Floats] = {lag: (model.scores(lag) - np.maximum(straight, 0)) / bar for lag in LAGS}
    evidence[None] = (-straight - UNRELATED_MARGIN) / UNRELATED_BAR
    found: list[Drift] = []
    for lag in sorted(evidence, key=lambda lag: -_best_stretch(evidence[lag])[0]):
        for drift in found:
            evidence[lag][drift.start : drift.end] = -1
        while (best := _best_stretch(evidence[lag]))[0] > 1:
            found.append(Drift(best[1], best[2], lag))
            evidence[lag][best[1] : best[2]] = -1
    return sorted(found, key=lambda drift: drift.start)


class _Lengths:
    def __init__(self, src: Ints, tgt: Ints) -> None:
        means = [side[side > 0].mean() for side in (src, tgt)]
        # On one scale, since a Chinese character says as much as three letters.
        self.src, self.tgt = (
            np.where(side > 0, np.log(side * (max(means) / mean) + PADDING), np.nan).astype(np.float32)
            for side, mean in zip((src, tgt), means, strict=True)
        )
        spread = max(float(np.nanstd(self.tgt)), 1.5 * SPREAD)
        self.chance = -0.5 * ((self.tgt - np.nanmean(self.tgt)) / spread) ** 2 - np.log(spread * 2.5066)

    def scores(self, lag: int) -> Floats:
        rows = len(self.src)
        ours, theirs = slice(max(-lag, 0), max(rows - lag, 0)), slice(max(lag, 0), max(rows + lag, 0))
        translated = -np.abs(self.src[ours] - self.tgt[theirs]) / SPREAD - np.float32(np.log(2 * SPREAD))
        ratio = np.exp(np.minimum(translated - self.chance[theirs], MOST_EVIDENCE))
        scores = np.zeros(rows, np.float32)
        scores[ours] = np.nan_to_num(np.log(LOOSE + (1 - LOOSE) * ratio))
        return scores


def _best_stretch(scores: Floats) -> tuple[float, int, int]:
    """The highest sum of consecutive scores, with its start and end."""
    sums = np.concatenate([[0], np.cumsum(scores, dtype=np.float64)])
    end = int(np.argmax(sums - np.minimum.accumulate(sums)))
    start = end - int(np.argmin(sums[end::-1]))
    return float(sums[end] - sums[start]), start, end
