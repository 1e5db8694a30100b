"""Translations and their corpus → scores. No Spark."""

import json
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.raw_files import RawFile, find_files
from tenor.jobs.runtime.recipes import annotator
from tenor.jobs.runtime.storage import Location
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError, redacted
from tenor.schemas.manifest import MANIFEST
from tenor.schemas.recipe import Side, SideRecipe, Style
from tenor.schemas.steps.reranking import Evaluate
from tenor.udfs.arrays import Floats
from tenor.udfs.corpus.documents import doc_starts
from tenor.udfs.formats.factored import joined_pieces, surface_words
from tenor.udfs.formats.lines import read_lines, sound_lines
from tenor.udfs.formats.nbest import is_untokenised
from tenor.udfs.metrics import comparison
from tenor.udfs.metrics.report import report
from tenor.udfs.metrics.scores import score_systems
from tenor.udfs.text.factors import with_sentiment
from tenor.udfs.text.tokeniser import tokens_for
from tenor.udfs.text.words import Words

MOST_ROWS = 200_000


def evaluate(options: Evaluate) -> str:
    corpus = Folder.open(Location.parse(options.corpus), ("corpus",))
    if corpus.rows > MOST_ROWS:
        raise InputError(f"{corpus} has over {MOST_ROWS:,} rows, and evaluate holds them all. Score a test set.")
    if not corpus.manifest.traits.paired or not (options.ref or "tgt" in corpus.recipe.sides):
        raise InputError(f"{corpus} has no translation for each line. Ingest it with one, or give --ref.")
    rows, target = corpus.table(), corpus.recipe.sides.get("tgt", SideRecipe(lang="und"))
    systems = [_lines(path, corpus) for path in options.hyp]
    references = [_lines(path, corpus) for path in options.ref] or [rows["tgt_text"].to_pylist()]
    tokenize: str = options.tokenize or ("zh" if target.lang.startswith("zh") else "13a")
    if not options.tokenize and _are_tokens(options, systems):
        systems, tokenize = list(map(_words, systems, map(_style, options.hyp), strict=True)), "none"
        references = (
            [as_tokens(lines, target) for lines in references] if options.ref else [rows["tgt_word"].to_pylist()]
        )

    starts = doc_starts(rows["doc"]) if corpus.manifest.traits.real_docs else None
    scores, signatures = score_systems(systems, references, starts, tokenize, options.lowercase)
    results: list[dict[str, Any]] = [
        {"system": redacted(name)} | each._asdict() for name, each in zip(options.hyp, scores, strict=True)
    ]
    notes = []
    if options.sentiment:
        *kept, ceiling = _sentiment_kept(corpus, [*systems, references[0]], is_tokens=tokenize == "none")
        results = [each | {"sentiment_kept": share} for each, share in zip(results, kept, strict=True)]
        notes.append(f"The reference keeps the source's sentiment in {ceiling:.2f}% of the sentences that have one.")
    for result, lines in zip(results[1:], systems[1:], strict=True):
        pair = systems[0], lines
        found = comparison.differences(pair, references, np.zeros(1, int) if starts is None else starts, target.lang)
        result["words_as_in_reference"] = comparison.tally(each.in_reference for each in found)
        if options.sheet:
            _write_new(options.sheet, comparison.sheet(found, rows["src_text"].to_pylist(), references[0], pair))
        if options.judged:
            file = _one_file(options.judged)
            with file.stream() as stream:
                result["words_judged_right"] = comparison.tally(
                    comparison.read_sheet(stream, str(file.location), found)
                )
    is_lower = [all(line == line.lower() for line in lines) for lines in (systems[0], references[0])]
    if is_lower == [True, False] and not options.lowercase:
        notes.append("The translation is in lower case, and the reference is not. --lowercase ignores case.")
    everything: dict[str, Any] = {"systems": results, "signatures": signatures, "notes": notes}
    return json.dumps(everything, indent=1, default=float) + "\n" if options.json_ else report(**everything)


def _sentiment_kept(corpus: Folder, systems: list[list[str]], is_tokens: bool) -> list[float]:
    """For each system, the percentage of positive and negative sources whose translation has that sign."""
    sides = {side: with_sentiment(each) for side, each in corpus.recipe.sides.items()}
    if len(sides) < 2 or not all(each.sentiment for each in sides.values()):
        raise InputError(
            f"--sentiment needs both sides of {corpus}, each with a lexicon. `tenor annotate` takes yours."
        )

    def signs(side: Side, tokens: pa.Array) -> Floats:
        return np.sign(annotator(sides[side], corpus.models).labeller.polarities(Words.split(tokens)))

    wanted, texts = signs("src", corpus.table([column("src")])[0]), map(pa.array, systems)
    found = (signs("tgt", each if is_tokens else tokens_for(sides["tgt"], each)) for each in texts)
    return [100 * int(np.sum(wanted * each > 0)) / max(int(np.count_nonzero(wanted)), 1) for each in found]


def _result(path: str) -> Folder | None:
    location = Location.parse(path)
    return Folder.open(location, ("translations",)) if location.is_folder() and (location / MANIFEST).exists() else None


def _style(path: str) -> Style:
    return folder.recipe.style if (folder := _result(path)) else "moses"


def _one_file(path: str) -> RawFile:
    files = find_files(path)
    if len(files) > 1:
        raise InputError(f"{path} is {len(files)} files. Name one.")
    return files[0]


def _lines(path: str, corpus: Folder) -> list[str]:
    file = _one_file(f"{path}/best.txt" if _result(path) else path)
    with file.stream() as stream:
        lines = [text for _, text, _ in islice(sound_lines(read_lines(stream), str(file.location)), MOST_ROWS + 1)]
    while len(lines) > corpus.rows and not lines[-1].strip():
        lines.pop()
    if len(lines) != corpus.rows:
        count = f"over {MOST_ROWS:,}" if len(lines) > MOST_ROWS else f"{len(lines):,}"
        raise InputError(
            f"{file.location} has {count} lines, and {corpus} has {corpus.rows:,} rows. Give a line for each."
        )
    return lines


def _are_tokens(options: Evaluate, systems: list[list[str]]) -> bool:
    kinds = {
        is_untokenised(joined_pieces(pa.array(lines)).to_pylist()): name
        for name, lines in zip(options.hyp, systems, strict=True)
    }
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[False]} is tokenised and {kinds[True]} is not, so their scores would not compare. "
            "Give both in one form, or choose with --tokenize."
        )
    return False in kinds


def _words(lines: list[str], style: Style = "moses") -> list[str]:
    return [" ".join(surface_words(line, style)) for line in joined_pieces(pa.array(lines)).to_pylist()]


def as_tokens(lines: list[str], side: SideRecipe, style: Style = "moses") -> list[str]:
    return list(tokens_for(side, pa.array(lines)).to_pylist()) if is_untokenised(lines) else _words(lines, style)


def _write_new(path: str, content: bytes) -> None:
    location = Location.parse(path)
    if location.exists():
        raise InputError(f"{location} exists, and may hold someone's work. Name a new file for --sheet.")
    with location.replacing() as file:
        file.write(content)
