"""A corpus → the text files that a translation system trains on."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.recipes import ExportedSide, followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.tasks import TASK_BYTES
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import SENTIMENT_FACTORS, Factor, Layout, Recipe
from tenor.schemas.steps.prepare import Export
from tenor.udfs.arrays import Bytes
from tenor.udfs.formats import factored
from tenor.udfs.sentiment.labels import label_set
from tenor.udfs.text.factors import default_factors, require_factors
from tenor.udfs.text.words import Words


def export(options: Export, build: Build, corpus: Folder, like: Folder | None) -> Outcome:
    recipe, layout = _recipe(options, corpus, like)
    models, traits = (like or corpus).models, corpus.manifest.traits
    sides = [
        ExportedSide(side, held, recipe.sides[side], layout.factors[side], models)
        for side, held in corpus.recipe.sides.items()
        if options.side in (None, side)
    ]
    plain = {"corpus.docs": "doc"} | ({"corpus.align": "links"} if traits.links and not options.side else {})

    def write(part: PartFile) -> tuple[int, dict[str, Blob]]:
        rows = _rows(part, sides, list(plain.values()))
        texts = {name: factored.plain_lines(rows[source]) for name, source in plain.items()}
        for side in sides:
            texts |= factored.side_files(f"corpus.{side.held.lang}", side.values(rows), layout.style)
        return len(rows), {name: build.save([_packed(text, options.gzip)]) for name, text in texts.items()}

    written = build.map_parts(write, corpus.parts)
    pieces = {name + ".gz" * options.gzip: [files[name] for _, files in written] for name in written[0][1]}
    files = dict(zip(pieces, build.map(partial(_join, build), list(pieces.values()), _cost), strict=True))

    if len(sides) == 2 and layout.style in ("moses", "joined"):
        args = factored.train_model_args(layout, *(side.held.lang for side in sides))
        files["train-model.args"] = build.save([args.encode()])
    for side in sides:
        if layout.style == "marian" and len(side.factors) > 1 and not like:
            values = {factor: _all_values(build, corpus, side, factor) for factor in side.factors}
            files[f"vocab.{side.held.lang}.fsv"] = build.save([factored.marian_vocabulary(values).encode()])
    counts = {"rows_in": corpus.rows, "lines": sum(lines for lines, _ in written)}
    return Outcome("export", recipe, files | models, counts, traits)


def _rows(part: PartFile, sides: list[ExportedSide], others: list[str]) -> pa.Table:
    """In comparable documents, just the rows that have the side."""
    rows = part.table([*others, *(name for side in sides for name in side.columns)])
    words = rows[column(sides[0].side)]
    return rows.filter(pc.is_valid(words)) if words.null_count else rows


def _recipe(options: Export, corpus: Folder, like: Folder | None) -> tuple[Recipe, Layout]:
    held = corpus.recipe.sides
    if "tgt" not in held and (options.side == "tgt" or options.tgt_factors):
        raise InputError(f"{corpus} has no target side. Leave out --side tgt and --tgt-factors.")
    if not corpus.manifest.traits.paired and not options.side:
        raise InputError(f"{corpus} holds comparable documents, whose lines do not pair up. Export one --side.")
    recipe = (like or corpus).recipe
    named = {"src": options.src_factors, "tgt": options.tgt_factors}
    factors = {side: named[side] or default_factors(each, side == "src") for side, each in recipe.sides.items()}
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


def _all_values(build: Build, corpus: Folder, side: ExportedSide, factor: Factor) -> list[str]:
    if side.wanted.sentiment and factor in SENTIMENT_FACTORS:  # A test set can have a label that this set lacks.
        return label_set(side.wanted.sentiment.levels)

    def counts(part: PartFile) -> pa.Table:
        return Words.split(side.values(_rows(part, [side], []))[factor]).counts()

    return list(build.count_words(counts, corpus.parts)["word"].to_pylist())


def _packed(text: Bytes, gzip: bool) -> bytes | pa.Buffer:
    """gzip members concatenate, so each part is compressed by its own task."""
    return igzip.compress(text.data, mtime=0) if gzip else pa.py_buffer(text)


def _join(build: Build, pieces: list[Blob]) -> Blob:
    return pieces[0] if len(pieces) == 1 else build.save(block for piece in pieces for block in piece.blocks())


def _cost(pieces: list[Blob]) -> int:
    """Copying is far quicker than other work on as many bytes."""
    return min(sum(piece.stored.size for piece in pieces) // 32, TASK_BYTES)
