"""A stored ranker. It carries copies of its models, since nightly runs replace theirs."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import pyarrow as pa

from tenor.jobs.runtime.alignment_models import AlignmentModel
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.recipes import annotator, followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.topic_models import table_name, word_topic_table
from tenor.schemas.recipe import Recipe
from tenor.udfs.rerank.features import Models
from tenor.udfs.rerank.lexicon import Lexicon
from tenor.udfs.rerank.ranker import Ranker

WEIGHTS, WORDINGS = "_weights.parquet", "_wordings.parquet"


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
        aligner = AlignmentModel.among(self.files)
        return Models(topics, aligner and _lexicon(aligner), sentiment)

    def ranker(self) -> Ranker:
        weights = self.weights().to_pydict()
        return Ranker(dict(zip(weights["feature"][:-1], weights["weight"], strict=False)), self.files[WORDINGS].table())

    def weights(self) -> pa.Table:
        """`feature`, `group`, `weight` and `gain`. The last row stands for all wordings."""
        return self.files[WEIGHTS].table()


@lru_cache(1)
def _lexicon(aligner: AlignmentModel) -> Lexicon:
    return Lexicon.of(aligner.tables("tgt_given_src", "src_given_tgt"))
