"""A corpus and a topic model → the same rows with keywords."""

from collections import Counter

import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.context import InContext, in_context, keywords_of
from tenor.jobs.runtime.corpus import Written, corpus_outcome, write_part
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.reuse import write_parts
from tenor.jobs.runtime.topic_models import TopicModel
from tenor.schemas.recipe import KeywordRecipe
from tenor.schemas.steps.topics import Keywords
from tenor.udfs.arrays import with_columns


def keywords(options: Keywords, build: Build, corpus: Folder, topics: Folder) -> Outcome:
    model = TopicModel(topics)
    table = model.blob_for(corpus, "src")
    # The corpus carries a copy of the model, so that --like still finds it after the next night's training.
    name = f"_recipe/{table.stored.sha256[:16]}.model"
    recipe = KeywordRecipe(model=name, priors=model.priors, count=options.count, window=options.window)

    def write(item: InContext) -> Written:
        found = keywords_of(item, recipe, table)
        written = write_part(build, with_columns(item.part.table(), keywords=found), item.part.part.first_line)
        written.counts = Counter(no_keyword=pc.equal(pc.list_value_length(found), 0).true_count)
        return written

    written = write_parts(build, write, in_context(corpus.parts), InContext.weight, InContext.digests)
    models = corpus.models | {name: table}
    return corpus_outcome(written, corpus.recipe.replace(keywords=recipe), corpus.manifest.traits, models)
