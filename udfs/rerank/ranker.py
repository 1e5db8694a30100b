"""A linear model over the features, and over the words and word pairs that the dev set showed to be worth choosing."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import places_in, to_numpy, whole
from tenor.udfs.rerank import grams
from tenor.udfs.rerank.lists import Features, Lists

WORDING = "wording"
WORDING_ORDER = 2


class Ranker(NamedTuple):
    weights: dict[str, float]
    wording: pa.Table  # `words` and `weight`.

    def contributions(self, lists: Lists, features: Features) -> Features:
        """Each feature's share of each hypothesis' score, over the 1-best's."""
        shares = {name: weight * features[name] for name, weight in self.weights.items()}
        weights, shares[WORDING] = np.append(to_numpy(self.wording["weight"]), 0), np.zeros(len(lists.table))
        for each, spelt in zip(lists.grams, wordings(lists), strict=False):
            shares[WORDING] += grams.sums(
                each, lists.words.offsets, weights[places_in(spelt, whole(self.wording["words"]))]
            )
        return {name: values - lists.of_first(values) for name, values in shares.items()}


def wordings(lists: Lists) -> list[pa.Array]:
    """The text of the shortest of `lists.grams`."""
    shortest = enumerate(lists.grams[:WORDING_ORDER])
    return [lists.words.phrases(each.ends - before, each.ends + 1) for before, each in shortest]


def gain_lines(weights: pa.Table, expected: float) -> list[str]:
    """For people. A feature's share goes by how much BLEU is lost without it."""
    rows = sorted(weights.to_pylist(), key=lambda row: -row["gain"])
    whole_gain = sum(max(row["gain"], 0) for row in rows) or 1
    return [
        f"expected gain {expected:+.2f} BLEU, by cross-validation",
        f"{'feature':24}{'group':14}{'weight':>10}{'loss without':>14}{'share':>8}",
        *(
            f"{row['feature']:24}{row['group']:14}{row['weight']:>10.3g}{row['gain']:>14.2f}"
            f"{max(row['gain'], 0) / whole_gain:>8.0%}"
            for row in rows
        ),
    ]
