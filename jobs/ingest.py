"""Raw files → a tokenised corpus."""

import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import Written, corpus_outcome, first_lines, write_part
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.staging.comparable import match_documents
from tenor.jobs.staging.decode import decode
from tenor.jobs.staging.drafts import Draft, unique_doc_names
from tenor.jobs.staging.parallel import pair_up
from tenor.jobs.staging.sources import companion, corpus_sources
from tenor.jobs.staging.spans import Stream
from tenor.schemas.corpus import RUN_LINES, column
from tenor.schemas.errors import InputError
from tenor.schemas.manifest import Traits
from tenor.schemas.recipe import Recipe, Side, SideRecipe
from tenor.schemas.steps.prepare import Ingest
from tenor.udfs.arrays import whole
from tenor.udfs.text.segmenter import can_segment
from tenor.udfs.text.tokeniser import tokeniser, tokens_for


def ingest(
    options: Ingest,
    build: Build,
    input: list[RawFile],
    target_input: list[RawFile] | None,
    docs: list[RawFile] | None,
    alignments: list[RawFile] | None,
) -> Outcome:
    sides = _sides(options)
    if options.segment and not any(side.segmented for side in sides.values()):
        raise InputError("--segment cuts Chinese into words, and neither --src nor --tgt is zh. Leave it out.")
    sources, passed_over = corpus_sources(build, options, input, target_input)
    if docs:
        sources = [each for each in sources if "docs" not in each.request.langs] + companion(build, docs, "docs", "ids")
    if alignments:
        sources += companion(build, alignments, "links", "text")
    streams = {side: Stream(files, side) for side, files in decode(build, sources).items()}
    _require_text(streams, options)

    if options.comparable:
        drafts = match_documents(build, streams["src"], streams["tgt"])
    else:
        drafts = pair_up(build, streams, options)
    has_docs = any(stream.has_docs for stream in streams.values())
    new_names, notes = unique_doc_names(build, drafts) if has_docs and not options.comparable else ({}, [])

    lines = first_lines(draft.kept for draft in drafts)
    items = [(draft, lines[number], new_names.get(number)) for number, draft in enumerate(drafts)]
    written = build.map(lambda item: _tokenise(build, options, *item), items, lambda item: item[0].blob.stored.size)

    real_docs = options.comparable or any(stream.all_in_docs for stream in streams.values())
    traits = Traits(paired=not options.comparable, real_docs=real_docs, links=bool(alignments))
    outcome = corpus_outcome(written, Recipe(sides=sides), traits, {})
    for side, lang in options.languages.items():
        if not outcome.counts.get(f"{side}_sentences"):
            raise InputError(f"{streams[side]} has no usable text in {lang}. Check the file, --src and --tgt.")
    if not real_docs:
        notes.append(f"Where the input names no documents, runs of {RUN_LINES} lines stand in. --docs names them.")
    if passed_over:
        examples = ", ".join(passed_over[:5])
        notes.append(f"Files passed over, as not named for these languages: {len(passed_over)}, such as {examples}.")
    outcome.notes = notes
    return outcome


def _sides(options: Ingest) -> dict[Side, SideRecipe]:
    return {
        side: SideRecipe(lang=lang, tokenized=options.tokenized, segmented=options.segment and can_segment(lang))
        for side, lang in options.languages.items()
    }


def _require_text(streams: dict[str, Stream], options: Ingest) -> None:
    for side, lang in options.languages.items():
        if side not in streams:
            raise InputError(f"{options.input} has no file in {lang}. Check --src and --tgt.")
        if not streams[side].sizes[-1]:
            raise InputError(f"{streams[side]} is empty: it has no text in {lang}. Check the file, --src and --tgt.")


def _tokenise(build: Build, options: Ingest, draft: Draft, first_line: int, new_names: Blob | None) -> Written:
    rows = draft.table(new_names)
    tokens = {side: tokens_for(recipe, rows[f"{side}_text"]) for side, recipe in _sides(options).items()}
    columns = {"line": pa.nulls(len(rows)), "doc": rows["doc"]} | {column(side): each for side, each in tokens.items()}
    columns |= {name: rows[name] for name in rows.column_names if name != "fault"}
    if "links" in columns:
        columns["links"] = tokeniser(options.src, True)(rows["links"])
    written = write_part(build, pa.table(columns), first_line, whole(rows["fault"]))
    for side, each in tokens.items():
        written.counts[f"{side}_sentences"] = pc.and_(pc.not_equal(each, ""), whole(rows["fault"]).is_null()).true_count
    return written
