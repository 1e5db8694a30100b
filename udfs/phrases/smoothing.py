"""Phrase probabilities (Foster et al. 2006), in single precision and with the bounds that Moses has."""

from typing import NamedTuple

import numpy as np

from tenor.schemas.steps.phrases import SmoothingMethod
from tenor.udfs.arrays import Floats, Ints

COUNTED = 10  # Counts of counts go up to this.


class Smoothing(NamedTuple):
    method: SmoothingMethod | None
    counts_of_counts: Ints  # At 0, the number of distinct pairs.

    def probability(self, *counts: Floats | Ints) -> Floats:
        """From a pair's count, the given phrase's count and number of partners, and the other's number of partners."""
        count, given, partners, others = (each.astype(np.float32) for each in counts)
        if self.method == "good-turing":
            count *= self._good_turing()[np.minimum(count, COUNTED).astype(int)]
        elif self.method == "kneser-ney":
            discount = self._kneser_ney()[np.minimum(count, 3).astype(int) - 1]
            spare = discount * partners / given
            count = count - discount + given * spare * (others / np.float32(self.counts_of_counts[0]))
        return np.asarray(count / given)

    def _good_turing(self) -> Floats:
        """The factor for each count. Moses leaves those from 9 up as they are."""
        counts, seen = np.arange(1, COUNTED - 1, dtype=np.float32), self.counts_of_counts + 0.1
        factors = np.minimum((counts + 1) / counts * (seen[2:-1] / seen[1:-2]), 1)
        return np.maximum.accumulate(np.concatenate([[0.01], factors, [1, 1]])).astype(np.float32)

    def _kneser_ney(self) -> Floats:
        """The discounts for counts of 1, 2 and more. Where a tiny corpus gives none, or one below 0, it is 0."""
        seen, counts = self.counts_of_counts.astype(np.float32), np.arange(1, 4, dtype=np.float32)
        with np.errstate(divide="ignore", invalid="ignore"):
            discounts = counts - (counts + 1) * (seen[1] / (seen[1] + 2 * seen[2])) * seen[2:5] / seen[1:4]
        return np.asarray(np.clip(np.nan_to_num(discounts), 0, [0.9, 1.9, 2.9]), np.float32)
