"""A stored ranker. It carries copies of its models, since nightly runs replace theirs."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.alignment_models import AlignmentModel
from tenor.jobs.runtime.choice_models import ChoiceModel, chooser_of
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.recipes import annotator, followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.topic_models import table_name, word_topic_table
from tenor.schemas.recipe import Recipe, Side
from tenor.udfs.arrays import whole
from tenor.udfs.rerank.context_model import STEPS, ContextModel, shapes
from tenor.udfs.rerank.features import Models
from tenor.udfs.rerank.lexicon import Lexicon
from tenor.udfs.rerank.network import HIDDEN, Network
from tenor.udfs.rerank.ranker import Ranker
from tenor.udfs.sparse import Sparse

WEIGHTS, WORDINGS = "_weights.parquet", "_wordings.parquet"
NOISE = "_networks/noise.arrow"


def network_name(direction: str) -> str:
    return f"_networks/{direction}.arrow"


def words_name(side: Side) -> str:
    return f"_networks/words.{side}.parquet"


def topics_name(lang: str) -> str:
    return f"_topics/{table_name(lang)}"


@dataclass(frozen=True)
class RankerFiles:
    recipe: Recipe
    files: dict[str, Blob]

    @classmethod
    def of(cls, ranker: Folder, corpus: Folder) -> Self:
        for side in corpus.recipe.sides:
            followed_side(corpus, ranker, side)
        return cls(ranker.recipe, ranker.blobs)

    def models(self) -> Models:
        sides, priors = self.recipe.sides.values(), self.recipe.topics
        topics = sentiment = None
        if priors:
            src, tgt = (word_topic_table(self.files[topics_name(side.lang)], priors) for side in sides)
            topics = src, tgt
        if all(side.sentiment for side in sides):
            ours, theirs = (annotator(side, self.files).labeller for side in sides)
            sentiment = ours, theirs
        lexicon = lexicon_of(aligner) if (aligner := AlignmentModel.among(self.files)) else None
        names = NOISE, *map(words_name, self.recipe.sides), *map(network_name, STEPS)
        context = _context_model(*(self.files[name] for name in names)) if NOISE in self.files else None
        chooser = chooser_of(choice) if (choice := ChoiceModel.among(self.files)) else None
        return Models(topics, sentiment, lexicon, context, chooser)

    def ranker(self) -> Ranker:
        weights = self.weights().to_pydict()
        return Ranker(dict(zip(weights["feature"][:-1], weights["weight"], strict=False)), self.files[WORDINGS].table())

    def weights(self) -> pa.Table:
        """`feature`, `group`, `weight` and `gain`. The last row stands for all wordings."""
        return self.files[WEIGHTS].table()


@lru_cache(1)
def lexicon_of(aligner: AlignmentModel) -> Lexicon:
    return Lexicon.of(aligner.tables("tgt_given_src", "src_given_tgt"))


@lru_cache(1)
def _context_model(noise: Blob, src: Blob, tgt: Blob, *directions: Blob) -> ContextModel:
    vocabularies, networks = [whole(each.table()["word"]) for each in (src, tgt)], []
    for blob, step in zip(directions, STEPS.values(), strict=True):
        inputs, outputs = (each.reshape(-1, HIDDEN).astype(np.float32) for each in blob.arrays())
        networks.append(Network(inputs, outputs, *shapes(vocabularies), step))
    return ContextModel(vocabularies, networks, Sparse(*noise.arrays()))
