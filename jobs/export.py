"""A corpus → the text files that a translation system trains on."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.recipes import annotator, followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.tasks import TASK_BYTES
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import SENTIMENT_FACTORS, Factor, Layout, Recipe, Side, SideRecipe
from tenor.schemas.steps.prepare import Export
from tenor.udfs.arrays import Bytes, whole
from tenor.udfs.formats import factored
from tenor.udfs.sentiment.labels import label_set
from tenor.udfs.text.factors import default_factors, require_factors
from tenor.udfs.text.words import Words


def export(options: Export, build: Build, corpus: Folder, like: Folder | None) -> Outcome:
    recipe, layout = _recipe(options, corpus, like)
    models, held, traits = (like or corpus).models, corpus.recipe.sides, corpus.manifest.traits
    sides = [side for side in held if options.side in (None, side)]

    def factors_of(rows: pa.Table, side: Side) -> dict[Factor, pa.Array]:
        """The corpus' own factors where they follow the recipe, and the others made now."""
        wanted = layout.factors[side]
        stale = [
            each
            for each in wanted
            if not held[side].setting(each) or held[side].setting(each) != recipe.sides[side].setting(each)
        ]
        made = annotator(recipe.sides[side], models)(rows[column(side)], stale)
        return {each: made[each] if each in made else whole(rows[column(side, each)]) for each in wanted}

    def read(part: PartFile) -> pa.Table:
        needed = {
            column(side, each)
            for side in sides
            for each in ("word", *layout.factors[side])
            if held[side].setting(each)
        }
        rows = part.table(["doc", *needed, *["links"] * traits.links])
        return rows if traits.paired else rows.filter(pc.is_valid(rows[column(sides[0])]))

    def write(part: PartFile) -> tuple[int, dict[str, Blob]]:
        rows = read(part)
        texts = {"corpus.docs": factored.plain_lines(rows["doc"])}
        if traits.links and not options.side:
            texts["corpus.align"] = factored.plain_lines(rows["links"])
        for side in sides:
            texts |= factored.side_files(f"corpus.{held[side].lang}", factors_of(rows, side), layout.style)
        return len(rows), {name: build.save([_packed(text, options.gzip)]) for name, text in texts.items()}

    written = build.map_parts(write, corpus.parts)
    pieces = {name + ".gz" * options.gzip: [files[name] for _, files in written] for name in written[0][1]}
    files = dict(zip(pieces, build.map(partial(_join, build), list(pieces.values()), _cost), strict=True))

    if len(sides) == 2 and layout.style in ("moses", "joined"):
        args = factored.train_model_args(layout, held["src"].lang, held["tgt"].lang)
        files["train-model.args"] = build.save([args.encode()])
    for side in sides if layout.style == "marian" and not like else ():
        if len(layout.factors[side]) > 1:
            values = {}
            for factor in layout.factors[side]:
                values[factor] = (
                    _labels(recipe.sides[side], factor)
                    or build.count_words(
                        lambda part, side=side, factor=factor: Words.split(
                            factors_of(read(part), side)[factor]
                        ).counts(),  # type: ignore[misc]
                        corpus.parts,
                    )["word"].to_pylist()
                )
            files[f"vocab.{held[side].lang}.fsv"] = build.save([factored.marian_vocabulary(values).encode()])
    counts = {"rows_in": corpus.rows, "lines": sum(lines for lines, _ in written)}
    return Outcome("export", recipe, files | models, counts, traits)


def _recipe(options: Export, corpus: Folder, like: Folder | None) -> tuple[Recipe, Layout]:
    held = corpus.recipe.sides
    if "tgt" not in held and (options.side == "tgt" or options.tgt_factors):
        raise InputError(f"{corpus} has no target side. Leave out --side tgt and --tgt-factors.")
    if not corpus.manifest.traits.paired and not options.side:
        raise InputError(
            f"{corpus} holds comparable documents, whose lines do not pair up. Export one --side."
        )
    recipe = (like or corpus).recipe
    named = {"src": options.src_factors, "tgt": options.tgt_factors}
    factors = {
        side: named[side] or default_factors(each, side == "src") for side, each in recipe.sides.items()
    }
    layout = recipe.layout or Layout(style=options.style or "moses", factors=factors)
    factored.check_layout(layout)
    for side in held if not options.side else [options.side]:
        settings = followed_side(corpus, like, side) if like else held[side]
        require_factors(settings, layout.factors[side], like or corpus)
        if "pos" in layout.factors[side] and settings.pos == "tagger" != held[side].pos:
            raise InputError(
                f"{like} has {settings.lang} tags from your tagger, and {corpus} has none. "
                f"Add them with `tenor annotate --like {like} --{side}-tags FILE`."
            )
    return recipe.replace(layout=layout), layout


def _labels(side: SideRecipe, factor: Factor) -> list[str]:
    """All of a sentiment factor's values, since a test set can have one that the training set lacks."""
    return label_set(side.sentiment.levels) if side.sentiment and factor in SENTIMENT_FACTORS else []


def _packed(text: Bytes, gzip: bool) -> bytes | pa.Buffer:
    """gzip members concatenate, so each part is compressed by its own task."""
    return igzip.compress(text.data, mtime=0) if gzip else pa.py_buffer(text)


def _join(build: Build, pieces: list[Blob]) -> Blob:
    return (
        pieces[0] if len(pieces) == 1 else build.save(block for piece in pieces for block in piece.blocks())
    )


def _cost(pieces: list[Blob]) -> int:
    """Copying is far quicker than other work on as many bytes."""
    return min(sum(piece.stored.size for piece in pieces) // 32, TASK_BYTES)
