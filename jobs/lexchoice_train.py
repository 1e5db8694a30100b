"""A corpus → a model of which words a translation has, and a trigram model to order them with."""

from collections.abc import Callable

import pyarrow as pa

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.choice_models import JOINT_MODEL, JOINT_TOKENS
from tenor.jobs.runtime.corpus import require_pairs
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.language_models import ARPA
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.staging.classifiers import train_classifiers
from tenor.jobs.staging.ngram_tables import estimate
from tenor.schemas.corpus import WORDS
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Layout, Recipe
from tenor.schemas.steps.lexchoice import LexchoiceTrain
from tenor.udfs.formats.factored import moses_words
from tenor.udfs.formats.links import Links
from tenor.udfs.lexchoice.sfst import joint_tokens
from tenor.udfs.text.words import Words


def train(options: LexchoiceTrain, build: Build, corpus: Folder) -> Outcome:
    require_pairs(corpus, "lexchoice train", links=options.method == "sfst")

    def trigrams(words_of: Callable[[PartFile], Words]) -> tuple[Blob, pa.Table]:
        counts = build.count_words(lambda part: words_of(part).counts(), corpus.parts, PartFile.weight)
        if len(counts) < 2:
            raise InputError(f"{corpus} has too few words to learn. Use a larger corpus.")
        return estimate(build, corpus.parts, words_of, counts, (0, 0)).arpa, counts

    if options.method == "maxent":
        files, counts = train_classifiers(options, build, corpus)
    else:
        model, tokens = trigrams(_joint_tokens)
        files, counts = {JOINT_MODEL: model, JOINT_TOKENS: build.save_table(tokens)}, {"joint_tokens": len(tokens)}
    files[ARPA] = trigrams(lambda part: _lower(part.text(WORDS[1:]).drop_null()[0]))[0]
    recipe = Recipe(sides=corpus.recipe.tokenisation, layout=Layout(style="moses", factors={"tgt": ("lower",)}))
    notes = [f"The classifiers learnt from a sample of the pairs. --max-pairs is {options.max_pairs:,}."]
    is_sample = options.method == "maxent" and corpus.rows > options.max_pairs
    return Outcome("lexical choice", recipe, files, {"rows_in": corpus.rows} | counts, notes=notes * is_sample)


def _joint_tokens(part: PartFile) -> Words:
    rows = part.text([*WORDS, "links"]).drop_null()
    sources, targets = (_lower(rows[name]) for name in WORDS)
    return joint_tokens(sources, targets, *Links.parse(rows["links"]).tokens(sources, targets))


def _lower(sentences: pa.ChunkedArray) -> Words:
    return moses_words({"word": Words.split(sentences).lower().join()})
