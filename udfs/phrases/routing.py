"""Which task gets which phrase pairs: first by target phrase, then by ranges of source phrases."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Ints, Text, hashes, inner_loop, kernel, places_in, summed, to_numpy, whole

BUCKET_ROWS = 1_000_000


class Routes(NamedTuple):
    # Target phrases so frequent that their pairs are spread over all buckets, and their counts are summed afterwards.
    heavy: pa.Array
    firsts: pa.Array  # The first source phrase of each range but the first.

    @classmethod
    def of(cls, sample: pa.Table) -> Self:
        """From some pairs' `f` and `e`, each of which stands for `weight` pairs."""
        targets = summed(sample.select(["e", "weight"]), ["e"])
        heavy = targets.filter(pc.greater(targets["weight"], BUCKET_ROWS / 20))["e"]
        sample = sample.sort_by("f")
        before = np.cumsum(to_numpy(sample["weight"]))
        places = np.searchsorted(
            before, np.linspace(0, before.max(initial=0), int(before.max(initial=0)) // BUCKET_ROWS + 2)
        )
        return cls(whole(heavy), whole(sample["f"].take(places[1:-1])))

    @property
    def buckets(self) -> int:
        return len(self.firsts) + 1

    def by_target(self, rows: pa.Table) -> Ints:
        keys, is_heavy = hashes(rows["e"]), places_in(rows["e"], self.heavy) >= 0
        keys[is_heavy] += hashes(rows["f"].filter(is_heavy))
        return np.asarray(keys % np.uint64(self.buckets), np.int32)

    def by_source(self, rows: pa.Table) -> Ints:
        return _bisect(Text.of(self.firsts), Text.of(rows["f"]))


@kernel
def _bisect(firsts: Text, keys: Text) -> Ints:
    places = np.empty(len(keys.offsets) - 1, np.int32)
    for key in range(len(places)):
        low, high = 0, len(firsts.offsets) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if _is_before(keys, key, firsts, middle) else (middle + 1, high)
        places[key] = low
    return places


@inner_loop
def _is_before(ours: Text, own: int, theirs: Text, other: int) -> bool:
    """No phrase with its separator begins another."""
    start, other_start = ours.offsets[own], theirs.offsets[other]
    for at in range(min(ours.offsets[own + 1] - start, theirs.offsets[other + 1] - other_start)):
        if ours.data[start + at] != theirs.data[other_start + at]:
            return bool(ours.data[start + at] < theirs.data[other_start + at])
    return False
