"""An aligned corpus → Moses' tables, and a moses.ini that loads them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import require_pairs
from tenor.jobs.runtime.decoder import COVERED, INI
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.language_models import language_model
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.recipes import ExportedSide, followed_side, require_tags
from tenor.jobs.runtime.storage import Blob, Location
from tenor.jobs.runtime.vocabularies import count_lower_words
from tenor.jobs.staging.phrase_pairs import Extractor
from tenor.jobs.staging.phrase_tables import build_table
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Factor, Layout
from tenor.schemas.steps.phrases import Phrases
from tenor.udfs.arrays import hashes, whole
from tenor.udfs.formats.factored import check_layout
from tenor.udfs.formats.moses_ini import BACKOFF, PHRASES, REORDERINGS, Table, moses_ini
from tenor.udfs.phrases import filters
from tenor.udfs.text.factors import default_factors, require_factors
from tenor.udfs.text.words import Words

Files = list[RawFile] | None


def phrases(
    options: Phrases,
    build: Build,
    corpus: Folder,
    marker_file: Files,
    for_: list[Folder],
    lm: Files,
    pos_lm: Files,
    sentiment_lm: Files,
) -> Outcome:
    require_pairs(corpus, "phrases", links=True)
    layout = _layout(options, corpus)
    models = _language_models(layout.factors["tgt"], lm, {"pos": pos_lm, "sentiment": sentiment_lm})
    markers = _markers(options, build, corpus, marker_file)
    f, e = (
        ExportedSide(side, recipe, recipe, layout.factors[side], corpus.models, layout.style)
        for side, recipe in corpus.recipe.sides.items()
    )
    for test_set in for_:
        followed_side(test_set, corpus, "src")
        require_tags(test_set, corpus, "src", f.factors)

    # By Moses' numbers of factors. A known word with factors not seen in training needs the table of words alone.
    full = (1, 1) if layout.style == "joined" else (len(f.factors), len(e.factors))
    names = {(1, full[1]): BACKOFF, full: PHRASES}
    files, counts = corpus.models, {"rows_in": corpus.rows}
    for view in dict.fromkeys([full, *names, (1, 1)]):
        sides = (f, e) if view == full else (_with_first(f, view[0]), _with_first(e, view[1]))
        wanted = _wanted(options, build, for_, sides[0]) if for_ else None
        borders = options.filter == "open-words+borders"
        extractor = Extractor(*sides, options.max_phrase_length, markers, borders, wanted)
        printed = ["phrases"] * (view in names) + ["reordering"] * (view == (1, 1))
        made, own = build_table(options, build, corpus.parts, extractor, printed)
        if not own["phrase_pairs"] and view[0] == 1:
            raise InputError(f"{corpus} gives no phrase pair. Check its links, --filter, --prune and --for.")
        if name := names.get(view):
            mark = "-backoff" * (name == BACKOFF)
            files |= {name: made["phrases"]} | {f"lex{mark}.{way}": made[way] for way in ("f2e", "e2f")}
            counts |= {count + mark.replace("-", "_"): value for count, value in own.items()}
        files |= {REORDERINGS: made["reordering"]} if "reordering" in made else {}

    if for_:
        covered = np.concatenate([hashes(each.table([column("src")])[0]) for each in for_])
        files[COVERED] = build.save_table(pa.table({"hash": covered}))
    out = Location.parse(options.out)
    tables = [Table(str(out / name), *view) for view, name in reversed(names.items())]
    files[INI] = build.save([moses_ini(tables, str(out / REORDERINGS), models).encode()])
    notes = ["moses.ini has no language model. --lm names one."] * (not lm)
    notes += ["Moses cannot load a path with a space in it."] * (" " in "".join([str(out), *models.values()]))
    return Outcome("phrase table", corpus.recipe.replace(layout=layout), files, counts, notes=notes)


def _with_first(side: ExportedSide, factors: int) -> ExportedSide:
    return replace(side, factors=side.factors[:factors])


def _layout(options: Phrases, corpus: Folder) -> Layout:
    named = {"src": options.src_factors, "tgt": options.tgt_factors}
    sides = corpus.recipe.sides
    layout = Layout(
        style=options.style,
        factors={side: named[side] or default_factors(sides[side], side == "src") for side in sides},
    )
    check_layout(layout)
    for side, recipe in sides.items():
        require_factors(recipe, layout.factors[side], corpus)
    return layout


def _language_models(factors: tuple[Factor, ...], lm: Files, others: dict[Factor, Files]) -> dict[int, str]:
    """Paths, by the number of their target factor."""
    paths = {0: str(language_model(lm, factors[0]).location)} if lm else {}
    for factor, files in others.items():
        if files and factor not in factors[1:]:
            raise InputError(f"--{factor}-lm needs {factor} among --tgt-factors, as in word,{factor}.")
        if files:
            paths[factors.index(factor)] = str(language_model(files, factor).location)
    return paths


def _markers(options: Phrases, build: Build, corpus: Folder, files: Files) -> list[pa.Array] | None:
    if not options.filter:
        return None
    if files:
        words: list[str] = []
        for file in files:
            with file.stream() as stream:
                words += filters.read_markers(stream, str(file.location))
        if not words:
            raise InputError(f"{options.marker_file} has no words. List the closed words of both languages.")
        return [pa.array(words, pa.string())] * 2
    if options.markers and options.markers.startswith("top-"):
        return [whole(counts["word"][: int(options.markers[4:])]) for counts in count_lower_words(build, corpus)]
    return [
        pa.array(filters.listed_markers(lang, options.markers == "closed+vaux"))
        for lang in corpus.recipe.langs.values()
    ]


def _wanted(options: Phrases, build: Build, test_sets: list[Folder], side: ExportedSide) -> Blob:
    """Every source phrase of the test sets."""
    sides = [(each, replace(side, held=each.recipe.sides["src"])) for each in test_sets]
    lines = pa.concat_arrays([own.tokens(each.table(own.columns)).join() for each, own in sides])
    return build.save_table(pa.table({"f": filters.ngrams(Words.split(lines), options.max_phrase_length)}))
