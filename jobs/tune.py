"""A dev set's N-best list → a ranker."""

import logging
import time

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.alignment_models import AlignmentModel
from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.choice_models import ChoiceModel
from tenor.jobs.runtime.corpus import require_decodable, require_references
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.rankers import WEIGHTS, WORDINGS, RankerFiles, topics_name
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.recipes import followed_side
from tenor.jobs.runtime.topic_models import TopicModel
from tenor.jobs.staging.nbest import Stretch, stage
from tenor.jobs.staging.networks import train_networks
from tenor.schemas.corpus import WORDS
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Recipe
from tenor.schemas.steps.reranking import Tune
from tenor.udfs.arrays import whole
from tenor.udfs.rerank import learning
from tenor.udfs.rerank.examples import Examples
from tenor.udfs.rerank.features import Describer
from tenor.udfs.rerank.ranker import WORDING, gain_lines
from tenor.udfs.rerank.spelling import Spelling
from tenor.udfs.text.factors import with_sentiment

log = logging.getLogger("tenor")

MOST_HYPOTHESES = 5_000_000
FEWEST_SENTENCES = 10


def tune(
    options: Tune,
    build: Build,
    nbest: list[RawFile],
    corpus: Folder,
    scores: list[RawFile] | None,
    like: Folder | None,
    topics: Folder | None,
    lexicon: Folder | None,
    lexchoice: Folder | None,
) -> Outcome:
    require_decodable(corpus)
    require_references(corpus)
    stored = _models(corpus, like, topics, lexicon)
    if lexchoice and "lexchoice" in options.groups:
        stored.files.update(ChoiceModel.of(lexchoice, corpus).files)
    stretches, style, hypotheses = stage(build, nbest, corpus, scores)
    if hypotheses > MOST_HYPOTHESES:
        raise InputError(f"{options.nbest} has over {MOST_HYPOTHESES:,} hypotheses. Tune on a few thousand sentences.")
    if lexicon and "networks" in options.groups:
        stored.files.update(train_networks(build, lexicon, AlignmentModel.of(lexicon, corpus), options.seed))
    spelling, stretches = Spelling.of(stored.recipe, style.is_plain), [each for each in stretches if each.chunks]
    first = next(stretches[0].passages(WORDS, spelling).batches()).decoder
    wanted = [name for name, values in first.items() if not np.isnan(values[0])]

    def describe(stretch: Stretch) -> list[Examples]:
        passages, found = stretch.passages(WORDS, spelling), []
        describer, references = (
            Describer(passages, stored.models(), options.groups),
            whole(passages.around[WORDS[1]])[passages.own],
        )
        for lists in passages.batches():
            lists.require_features(wanted, "the first line")
            found.append(Examples.of(lists, describer(lists), references, stretch.first_line))
        return found

    pieces = [*found for found in build.map(describe, stretches, Stretch.weight)]
    started, examples = time.monotonic(), Examples.join(pieces, WORDING in options.groups)
    if (sentences := len(examples.passages)) < FEWEST_SENTENCES:
        raise InputError(f"{options.nbest} has just {sentences} sentences. Tune on a thousand or more.")
    checked, weights = learning.validate(examples, options.seed), learning.learn(examples)
    gains = checked.ranker > checked.decoder
    table = pa.table(
        {
            "feature": [*examples.names, WORDING],
            "group": [*examples.groups, WORDING],
            "weight": np.append(weights.dense, 1.0) * gains,
            "gain": (checked.ranker - checked.without) * gains,
        }
    )
    wordings = pa.table({"words": examples.spelt, "weight": weights.wording.astype(float) * gains})
    figures = {"bleu_of_decoder": checked.decoder, "expected_gain": max(checked.ranker - checked.decoder, 0)}
    for line in gain_lines(table, figures["expected_gain"]):
        log.info("tune: %s", line)
    files = stored.files | {WEIGHTS: build.save_table(table), WORDINGS: build.save_table(wordings)}
    counts = {"rows_in": corpus.rows, "hypotheses": hypotheses, "no_hypothesis": corpus.rows - sentences}
    notes = ["Cross-validation finds no gain, so this ranker keeps the decoder's choices."] * (not gains)
    figures["learning_seconds"] = time.monotonic() - started
    return Outcome("ranker", stored.recipe, files, counts | {"wordings": len(wordings)}, figures=figures, notes=notes)


def _models(corpus: Folder, like: Folder | None, topics: Folder | None, lexicon: Folder | None) -> RankerFiles:
    sides = {side: followed_side(corpus, like, side) if like else each for side, each in corpus.recipe.sides.items()}
    sides = {side: with_sentiment(each) for side, each in sides.items()}
    model = topics and TopicModel(topics)
    recipe = Recipe(sides=sides, layout=like.recipe.layout if like else None, topics=model.priors if model else None)
    files = {name: (like or corpus).blob(name) for name in recipe.models}
    files |= {topics_name(each.lang): model.blob_for(corpus, side) for side, each in sides.items() if model}
    return RankerFiles(recipe, files | (AlignmentModel.of(lexicon, corpus).files if lexicon else {}))
