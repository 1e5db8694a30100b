"""A corpus → a topic model. In each round all shards sample against the same counts, and their changes are summed."""

import logging
import math
from functools import partial

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime import sums
from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.checkpoints import Checkpoint
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.topic_models import table_name
from tenor.jobs.staging.topic_matches import match_topics, require_lexicon
from tenor.jobs.staging.topic_shards import first_state, model_edges, sampler_priors
from tenor.schemas.recipe import Recipe, TopicPriors
from tenor.schemas.steps.topics import TopicsTrain
from tenor.udfs.arrays import offsets_of, whole
from tenor.udfs.topics import shard
from tenor.udfs.topics.model import WordTopicTable

log = logging.getLogger("tenor")


def train(options: TopicsTrain, build: Build, corpus: Folder, lexicon: Folder | None) -> Outcome:
    if options.separate:
        require_lexicon(lexicon or corpus, corpus)
    if state := Checkpoint.load(build.scratch, build.provenance):
        log.info("topics train: resuming after sweep %d", state.counts["sweeps"])
    else:
        state = first_state(options, build, corpus)
    vocabularies = [blob.table() for blob in state.files["vocabularies"]]
    priors = sampler_priors(options, vocabularies)
    edges = model_edges(vocabularies, options.topics)
    lengths, samples = shard.round_lengths(options.sweeps), shard.samples(options.sweeps)
    tokens = state.counts["tokens"]

    def advance(
        number: int, sweeps: int, model: sums.Blocks, item: tuple[int, Blob, Blob]
    ) -> tuple[Blob, sums.Blocks, float]:
        index, bags, assigned = item
        random = np.random.default_rng([options.seed, index, number + 1])
        done = shard.advance(
            shard.Shard.from_arrays(bags.arrays()),
            assigned.arrays()[0],
            sums.read_blocks(model),
            shard.warmed(priors, tokens, sum(lengths[:number]) / options.sweeps),
            sweeps,
            random,
        )
        return build.save_arrays([done.assigned]), sums.save_blocks(build, done.change, edges), done.log_likelihood

    # The last round draws nothing: it measures the result.
    for number, sweeps in enumerate([*lengths, 0]):
        if number < state.counts["rounds"]:
            continue
        files, counts = state.files, state.counts
        items = [(index, *blobs) for index, blobs in enumerate(zip(files["shards"], files["assigned"], strict=True))]
        assigned, changes, fits = zip(*build.map(partial(advance, number, sweeps, files["model"]), items), strict=True)
        figures = {"held_out_perplexity": math.exp(-sum(fits) / counts["held_out"])} if counts["held_out"] else {}
        shown = "".join(f", held-out perplexity {figure:,.1f}" for figure in figures.values())
        log.info("topics train: sweep %d of %d%s", counts["sweeps"], options.sweeps, shown)
        if sweeps:
            model = sums.add_up(build, [files["model"], *changes])
            if number >= len(lengths) - samples:
                files = files | {"summed": sums.add_up(build, [model, files["summed"]]) if "summed" in files else model}
            counts = counts | {"rounds": number + 1, "sweeps": counts["sweeps"] + sweeps}
            state = Checkpoint(files | {"assigned": list(assigned), "model": model}, counts)
            state.save(build.scratch, build.provenance)

    settings = TopicPriors(topics=priors.topics, alpha=priors.alpha, beta=priors.beta)
    langs, size = list(corpus.recipe.langs.values()), sums.work(state.files["summed"])
    tables = build.map(partial(_language_table, build, state, settings, samples), range(len(langs)), lambda _: size)
    counts = {"rows_in": corpus.rows, "topics": options.topics, "shards": len(state.files["shards"])}
    counts |= {name: state.counts[name] for name in ("passages", "tokens", "held_out")}
    counts |= {f"words_{lang}": len(words) for lang, words in zip(langs, vocabularies, strict=True)}
    if options.separate:
        tables[1], counts["matched_topics"], counts[f"words_{langs[1]}"] = match_topics(
            build, tables, settings, lexicon or corpus
        )
    recipe = Recipe(sides=corpus.recipe.tokenisation, topics=settings)
    return Outcome(
        "topic model", recipe, dict(zip(map(table_name, langs), tables, strict=True)), counts, figures=figures
    )


def _language_table(build: Build, state: Checkpoint, settings: TopicPriors, samples: int, language: int) -> Blob:
    vocabularies: list[pa.Table] = [blob.table() for blob in state.files["vocabularies"]]
    first, end = offsets_of(np.array([len(each) for each in vocabularies]))[language : language + 2].tolist()
    cells = (block.between(first, end) for block in sums.read_blocks(state.files["summed"]))
    words = whole(vocabularies[language]["word"])
    return build.save_table(WordTopicTable.from_cells(words, cells, first, settings, samples).table())
