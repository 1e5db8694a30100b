"""The last stage of `topics train --separate`: the target language's topics, matched to the source's."""

import pyarrow as pa

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.corpus import require_pairs
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.recipes import followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.topic_models import word_topic_table
from tenor.schemas.corpus import WORDS
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import TopicPriors
from tenor.udfs.arrays import summed
from tenor.udfs.topics.matching import link_counts, matched


def require_lexicon(lexicon: Folder, corpus: Folder) -> None:
    if "tgt" not in corpus.recipe.sides:
        raise InputError(f"{corpus} has one language, so there is nothing to match. Leave out --separate.")
    require_pairs(lexicon, "--separate", links=True)
    for side in corpus.recipe.sides:
        followed_side(corpus, lexicon, side)


def match_topics(build: Build, tables: list[Blob], priors: TopicPriors, lexicon: Folder) -> tuple[Blob, int, int]:
    """The new table, with its numbers of matched topics and of words."""

    def count(part: PartFile) -> pa.Table:
        return link_counts(part.table([*WORDS, "links"]), [word_topic_table(each, priors).words for each in tables])

    def match(links: Blob) -> tuple[Blob, int, int]:
        src, tgt = (word_topic_table(each, priors) for each in tables)
        table, found = matched(src, tgt, links.table())
        return build.save_table(table.table()), found, len(table.words)

    links = build.reduce(count, lexicon.parts, "src", lambda rows: summed(rows, ["src", "tgt"]), PartFile.weight)
    if not len(links):
        raise InputError(f"{lexicon} links no two content words of the topics. Name a larger corpus as --lexicon.")
    return build.map(match, [build.save_table(links)])[0]
