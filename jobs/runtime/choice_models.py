"""The output of `lexchoice train`."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.recipes import followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.schemas.errors import InputError
from tenor.udfs.arrays import to_numpy, whole
from tenor.udfs.lexchoice.bags import Chooser, Threshold
from tenor.udfs.lexchoice.examples import Lists
from tenor.udfs.text.phrase_set import PhraseSet

THRESHOLD, JOINT_TOKENS, JOINT_MODEL = "_lexchoice/threshold.parquet", "_sfst/tokens.parquet", "_sfst/lm.arpa.gz"
_NAMES = [f"_lexchoice/{name}" for name in ("features.parquet", "labels.parquet", "weights.arrow", "copies.parquet")]


@dataclass(frozen=True)
class ChoiceModel:
    features: Blob
    labels: Blob
    weights: Blob
    copies: Blob

    @classmethod
    def of(cls, folder: Folder, corpus: Folder) -> Self:
        """`folder`'s classifiers, for use on `corpus`."""
        for side in corpus.recipe.sides:
            followed_side(corpus, folder, side)
        if not (model := cls.among(folder.blobs)):
            raise InputError(f"{folder} is an SFST, which gives no scores. Train it with --method maxent.")
        return model

    @classmethod
    def among(cls, files: dict[str, Blob]) -> Self | None:
        return cls(*(files[name] for name in _NAMES)) if _NAMES[0] in files else None

    @property
    def files(self) -> dict[str, Blob]:
        return dict(zip(_NAMES, vars(self).values(), strict=True))


@lru_cache(1)
def chooser_of(model: ChoiceModel) -> Chooser:
    starts, items, weights = model.weights.mapped()
    labels, features = model.labels.table(), PhraseSet(whole(model.features.table()["words"]))
    biases = to_numpy(labels["bias"]).astype(np.float32)
    return Chooser(features, Lists(starts, items), weights, whole(labels["word"]), biases, model.copies.table())


def threshold_of(blob: Blob) -> Threshold:
    return Threshold(**blob.table().to_pylist()[0])
