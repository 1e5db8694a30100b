"""A corpus as shards of word numbers, with a random topic for each token."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime import sums
from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.checkpoints import Checkpoint
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.vocabularies import count_lower_words
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.steps.topics import TopicsTrain
from tenor.udfs.arrays import Ints, offsets_of, to_numpy, whole
from tenor.udfs.topics import shard, vocabulary
from tenor.udfs.topics.bags import Bags
from tenor.udfs.topics.gibbs import Priors

# By default a shard has between half this many tokens and this many.
SHARD_TOKENS = 5_000_000
FEWEST_TOKENS_A_TOPIC = 10
# A shard takes every so-manyth passage from many parts. Shards of different years would disagree on the topics.
HANDS = 16


def first_state(options: TopicsTrain, build: Build, corpus: Folder) -> Checkpoint:
    columns = [column(side) for side in corpus.recipe.sides]
    tables = _vocabularies(options, build, corpus)
    vocabularies = [build.save_table(table) for table in tables]
    edges = model_edges(tables, options.topics)

    priors = sampler_priors(options, tables)

    def encode(part: PartFile) -> tuple[Blob, Ints, int]:
        rows, words = part.text(["doc", *columns]), [whole(each.table()["word"]) for each in vocabularies]
        bags, hands = vocabulary.passage_bags(rows["doc"], rows.columns[1:], words, options.separate).dealt(
            HANDS, len(columns)
        )
        return build.save_arrays(bags), hands, (len(bags.offsets) - 1) // len(columns)

    def assemble(item: tuple[int, list[tuple[Blob, int, int]]]) -> tuple[Blob, Blob, sums.Blocks, int]:
        index, pieces = item
        bags = Bags.join([Bags(*blob.arrays()).starting_in(first, end, len(columns)) for blob, first, end in pieces])
        random = np.random.default_rng([options.seed, index, 0])
        made = shard.Shard.of(bags, _frequencies([each.table() for each in vocabularies]), random)
        first = shard.start(made, priors, options.sweeps, random)
        saved = build.save_arrays(made.arrays()), build.save_arrays([first.assigned])
        return *saved, sums.save_blocks(build, first.change, edges), int(made.held_out.repeats.sum())

    encoded, hands, passages = zip(*build.map_parts(encode, corpus.parts), strict=True)
    tokens = int(np.sum(hands))
    count = min(options.shards or 2 ** max(math.ceil(math.log2(tokens / SHARD_TOKENS)), 0), sum(passages))
    items = list(enumerate(_pieces(encoded, np.array(hands), count)))
    shards, assigned, changes, held_out = zip(*build.map(assemble, items), strict=True)
    files = {"vocabularies": vocabularies, "shards": list(shards), "assigned": list(assigned)}
    counts = {"passages": sum(passages), "tokens": tokens, "held_out": sum(held_out), "rounds": 0, "sweeps": 0}
    return Checkpoint(files | {"model": sums.add_up(build, changes)}, counts)


def sampler_priors(options: TopicsTrain, vocabularies: list[pa.Table]) -> Priors:
    sizes = np.array([len(each) for each in vocabularies])
    return Priors(options.topics, options.alpha or 50 / options.topics, options.beta, sizes)


def model_edges(vocabularies: list[pa.Table], topics: int) -> list[int]:
    return sums.block_edges(np.minimum(_frequencies(vocabularies), topics))


def _frequencies(vocabularies: list[pa.Table]) -> Ints:
    return np.concatenate([to_numpy(table["count"]) for table in vocabularies])


def _pieces(parts: tuple[Blob, ...], hands: Ints, shards: int) -> Iterator[list[tuple[Blob, int, int]]]:
    """For each shard, ranges of tokens in some parts. `hands` has the tokens in each hand of each part.

    The corpus is laid out as the first hand of every part, then the second, and so on, and cut evenly.
    """
    starts = offsets_of(hands.T.ravel())[:-1].reshape(hands.T.shape).T
    for cuts in pairwise(hands.sum() * np.arange(shards + 1) // shards):
        firsts, ends = (np.clip(cut - starts, 0, hands).sum(axis=1).tolist() for cut in cuts)
        yield [piece for piece in zip(parts, firsts, ends, strict=True) if piece[1] < piece[2]]


def _vocabularies(options: TopicsTrain, build: Build, corpus: Folder) -> list[pa.Table]:
    tables = []
    for own, side in zip(count_lower_words(build, corpus, PartFile.text), corpus.recipe.sides.values(), strict=True):
        tables.append(vocabulary.content_words(own, side.lang, options.min_count, options.max_words))
        if not len(tables[-1]):
            raise InputError(
                f"The vocabulary of {corpus} is empty: no {side.lang} content word occurs {options.min_count} times. "
                "Use more text, or a lower --min-count."
            )
    words, tokens = sum(map(len, tables)), sum(pc.sum(table["count"]).as_py() for table in tables)
    if options.topics > (most := min(words, tokens // FEWEST_TOKENS_A_TOPIC)):
        raise InputError(
            f"{corpus} is too small for {options.topics:,} topics: it has {tokens:,} content words, {words:,} of them "
            f"distinct. Use more text{f', or --topics {most} or fewer' if most > 1 else ''}."
        )
    return tables
