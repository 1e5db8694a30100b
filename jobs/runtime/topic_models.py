"""A stored topic model, for steps and for Python users."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.recipes import require_same_tokens
from tenor.jobs.runtime.storage import Blob
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Side, SideRecipe, TopicPriors
from tenor.udfs.arrays import Floats
from tenor.udfs.text.tokeniser import tokens_for
from tenor.udfs.topics.inference import infer
from tenor.udfs.topics.model import WordTopicTable


def table_name(lang: str) -> str:
    return f"words.{lang}.parquet"


@lru_cache(2)
def word_topic_table(blob: Blob, priors: TopicPriors) -> WordTopicTable:
    """A worker loads each language once."""
    return WordTopicTable.from_table(blob.table(), priors)


@dataclass(frozen=True)
class TopicModel:
    """A word's row is its place in `vocabulary(lang)`, and topics are columns."""

    folder: Folder

    @property
    def priors(self) -> TopicPriors:
        assert self.folder.recipe.topics
        return self.folder.recipe.topics

    @property
    def languages(self) -> list[str]:
        return list(self.folder.recipe.langs.values())

    def vocabulary(self, lang: str) -> list[str]:
        """Most frequent first."""
        return list(self.table(lang).words.to_pylist())

    def counts(self, lang: str) -> Floats:
        """n[w, z]: how many of a word's tokens have a topic."""
        table = self.table(lang)
        return table.dense(table.counts)

    def word_given_topic(self, lang: str) -> Floats:
        """p(w|z). Each column sums to 1."""
        return np.asarray((self.counts(lang) + self.priors.beta) / self.table(lang).normalisers, np.float32)

    def topic_given_word(self, lang: str) -> Floats:
        """p(z|w). Each row sums to 1."""
        table = self.table(lang)
        return table.dense(table.topic_shares)

    def top_words(self, lang: str, count: int = 10) -> list[list[str]]:
        """For each topic, its likeliest words."""
        return self.table(lang).top_words(count)

    def infer(self, text: str, lang: str) -> Floats:
        """The topic mixture of one text, with a sentence a line. Needs no Spark."""
        tokens = tokens_for(self._side(lang), pa.array(text.split("\n")))
        return np.asarray(infer(self.table(lang), tokens, np.zeros(len(tokens), np.int64), 1)[0][0])

    def blob_for(self, corpus: Folder, side: Side) -> Blob:
        """The table for a side of `corpus`, which must be in one of the model's languages, tokenised alike."""
        recipe = corpus.recipe.sides[side]
        require_same_tokens(corpus, recipe, self.folder, self._side(recipe.lang))
        return self.folder.blob(table_name(recipe.lang))

    def _side(self, lang: str) -> SideRecipe:
        for side in self.folder.recipe.sides.values():
            if side.lang == lang:
                return side
        raise InputError(
            f"{self.folder} has topics for {' and '.join(self.languages)}, and none for {lang}. "
            "Train a model on that language, or check --src and --tgt of the ingest."
        )

    def table(self, lang: str) -> WordTopicTable:
        """One language's counts in sparse form, for models too large for the dense arrays above."""
        return word_topic_table(self.folder.blob(table_name(self._side(lang).lang)), self.priors)
