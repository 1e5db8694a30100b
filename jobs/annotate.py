"""A corpus → the same rows with more factors."""

from functools import partial

import pyarrow as pa

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import Written, corpus_outcome, write_part
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.recipes import annotator, followed_side
from tenor.jobs.runtime.reuse import write_parts
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.staging.decode import decode
from tenor.jobs.staging.sources import companion
from tenor.jobs.staging.spans import Span, Stream
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import FACTORS, SENTIMENT_FACTORS, Factor, Sentiment, Side, SideRecipe
from tenor.schemas.steps.prepare import Annotate
from tenor.udfs.arrays import with_columns
from tenor.udfs.sentiment.user_lexicon import read_lexicon
from tenor.udfs.text.casing import count_forms
from tenor.udfs.text.factors import built_in_means
from tenor.udfs.text.given_tags import TagMismatch, given_tags
from tenor.udfs.text.tokeniser import tokeniser
from tenor.udfs.text.words import Words

Files = list[RawFile] | None


def annotate(
    options: Annotate,
    build: Build,
    corpus: Folder,
    like: Folder | None,
    src_lexicon: Files,
    tgt_lexicon: Files,
    src_tags: Files,
    tgt_tags: Files,
) -> Outcome:
    lexicons: dict[Side, Files] = {"src": src_lexicon, "tgt": tgt_lexicon}
    tag_files: dict[Side, Files] = {"src": src_tags, "tgt": tgt_tags}
    if "tgt" not in corpus.recipe.sides and (tgt_lexicon or tgt_tags):
        raise InputError(f"{corpus} has no target side. Leave out --tgt-lexicon and --tgt-tags.")
    models = corpus.models | (like.models if like else {})
    sides: dict[Side, SideRecipe] = {}
    wanted: dict[Side, list[Factor]] = {}
    for side, ours in corpus.recipe.sides.items():
        if like:
            sides[side] = _following(corpus, like, side, bool(tag_files[side]))
            made = sides[side]
        else:
            settings = _settings(options, build, corpus, side, lexicons[side], bool(tag_files[side]), models)
            sides[side], made = ours.replace(**settings), SideRecipe(lang=ours.lang).replace(**settings)
        wanted[side] = [factor for factor in made.factors if factor != "word"]
    notes = [] if like else _unmade(options, sides, wanted)
    tags = {side: _staged_tags(build, corpus, files) for side, files in tag_files.items() if files}

    def write(item: tuple[PartFile, dict[Side, Span]]) -> Written:
        part, spans = item
        rows = part.table()
        for side, recipe in sides.items():
            tokens = rows[column(side)]
            made = annotator(recipe, models)(
                tokens, [each for each in wanted[side] if each != "pos" or side not in spans]
            )
            if side in spans:
                made["pos"] = _tags_for(tokens, spans[side], recipe)
            stale = {column(side, factor) for factor in FACTORS if factor not in recipe.factors}
            rows = rows.select([name for name in rows.column_names if name not in stale])
            rows = with_columns(rows, **{column(side, factor): values for factor, values in made.items()})
        return write_part(build, rows, part.part.first_line)

    items = [
        (
            each,
            {
                side: stream.span(each.part.first_line, each.part.first_line + each.part.rows)
                for side, stream in tags.items()
            },
        )
        for each in corpus.parts
    ]
    written = write_parts(build, write, items, lambda item: item[0].weight(), lambda item: (item[0].digest(), sides))
    outcome = corpus_outcome(written, corpus.recipe.replace(sides=sides), corpus.manifest.traits, models)
    outcome.notes = notes
    return outcome


def _named(options: Annotate) -> list[Factor]:
    """A tagger's output or a lexicon asks for its factor too."""
    factors = list(options.factors or ())
    if options.src_tags or options.tgt_tags:
        factors.append("pos")
    if options.src_lexicon or options.tgt_lexicon or not factors:
        factors.append("sentiment")
    return factors


def _settings(
    options: Annotate,
    build: Build,
    corpus: Folder,
    side: Side,
    lexicon: Files,
    has_tags: bool,
    models: dict[str, Blob],
) -> dict[str, object]:
    """The recipe's new settings for one side. The models that they name are added to `models`."""
    recipe, factors = corpus.recipe.sides[side], _named(options)

    def keep(table: pa.Table) -> str:
        name, blob = build.save_model(table)
        models[name] = blob
        return name

    senses = keep(pa.concat_tables(_read_lexicon(file, recipe) for file in lexicon)) if lexicon else None
    sentiment = Sentiment(levels=options.levels or 3, negation=options.negation or "full", lexicon=senses)
    settings = built_in_means(recipe, factors, sentiment)
    if "truecase" in factors:
        settings["truecase"] = keep(
            build.count_words(partial(_count_forms, column(side)), corpus.parts, PartFile.weight)
        )
    return settings | ({"pos": "tagger"} if has_tags else {})


def _count_forms(name: str, part: PartFile) -> pa.Table:
    return count_forms(Words.split(part.text([name])[name]))


def _read_lexicon(file: RawFile, side: SideRecipe) -> pa.Table:
    with file.stream() as stream:
        return read_lexicon(stream, str(file.location), side)


def _following(corpus: Folder, like: Folder, side: Side, has_tags: bool) -> SideRecipe:
    recipe = followed_side(corpus, like, side)
    if has_tags and recipe.pos != "tagger":
        raise InputError(f"{like} has no {recipe.lang} tags from a tagger. Leave out --{side}-tags.")
    if recipe.pos == "tagger" and not has_tags:
        raise InputError(f"{like} has {recipe.lang} tags from your tagger. Tag this text too, and pass --{side}-tags.")
    return recipe


def _unmade(options: Annotate, sides: dict[Side, SideRecipe], wanted: dict[Side, list[Factor]]) -> list[str]:
    """A note for each side that lacks the means for a factor. If all do, that is an error."""
    notes = []
    for factor in dict.fromkeys(_named(options)):
        option = "lexicon" if factor in SENTIMENT_FACTORS else "tags"
        lacking = [
            f"There is no built-in {factor} for {recipe.lang}; --{side}-{option} brings your own."
            for side, recipe in sides.items()
            if factor != "word" and factor not in wanted[side]
        ]
        if len(lacking) == len(sides):
            raise InputError(" ".join(lacking))
        notes += lacking
    return notes


def _staged_tags(build: Build, corpus: Folder, files: list[RawFile]) -> Stream:
    stream = Stream(decode(build, companion(build, files, "tags", "tags"))["tags"], "tags")
    if stream.rows != corpus.rows:
        raise InputError(
            f"{stream} has {stream.rows:,} sentences and {corpus} has {corpus.rows:,} rows. Tag this corpus' own "
            "export, a sentence for each line. A token-a-line file cannot hold an empty sentence: clean first."
        )
    return stream


def _tags_for(tokens: pa.Array, span: Span, recipe: SideRecipe) -> pa.Array:
    try:
        return given_tags(Words.split(tokens), Words.split(tokeniser(recipe.lang, True)(span.table()["text"])))
    except TagMismatch as mismatch:
        raise InputError(
            f"{span.where(mismatch.row)}: {mismatch}. Tag this corpus' own export, and keep the tagger from tokenising."
        ) from None
