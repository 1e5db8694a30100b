"""Raw files → a tokenised corpus."""

from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import Written, corpus_outcome, first_lines, write_part
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.reuse import Reuse
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.staging.batches import batches_of
from tenor.jobs.staging.comparable import match_documents
from tenor.jobs.staging.decode import decode
from tenor.jobs.staging.drafts import Draft, unique_doc_names
from tenor.jobs.staging.parallel import pair_up
from tenor.jobs.staging.sources import Source, companion, corpus_sources
from tenor.jobs.staging.spans import Stream
from tenor.schemas.corpus import RUN_LINES, column
from tenor.schemas.errors import InputError
from tenor.schemas.manifest import Traits
from tenor.schemas.recipe import Recipe, Side, SideRecipe
from tenor.schemas.steps.prepare import Ingest
from tenor.udfs.arrays import whole
from tenor.udfs.corpus.documents import stems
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
    for side, lang in options.languages.items():
        if not any(side in source.request.langs for source in sources):
            raise InputError(f"{options.input} has no file in {lang}. Check --src and --tgt.")
    batches = [sources] if options.comparable else batches_of(sources)
    written, notes = _write(build, options, batches)

    real_docs = not any(each.counts["in_no_document"] for each in written)
    traits = Traits(paired=not options.comparable, real_docs=real_docs, links=bool(alignments))
    outcome = corpus_outcome(written, Recipe(sides=sides), traits, {})
    for side, lang in options.languages.items():
        if not outcome.counts.get(f"{side}_sentences"):
            named = options.target_input if side == "tgt" and target_input else options.input
            raise InputError(f"{named} has no usable text in {lang}. Check the file, --src and --tgt.")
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


def _write(build: Build, options: Ingest, batches: list[list[Source]]) -> tuple[list[Written], list[str]]:
    """Also gives notes."""
    facts = ([(source.name, source.file, source.request) for source in batch] for batch in batches)
    reuse = Reuse.of(build, facts, growing=Ingest.inputs())
    kept = reuse.kept
    first_row = sum(each.rejected + (each.part.rows if each.part else 0) for each in kept)
    streams = _streams(build, batches[reuse.done :], first_row)
    if len(batches) == 1:
        _require_text(streams[0], options)
    if options.comparable:
        drafts = dict(enumerate(match_documents(build, streams[0]["src"], streams[0]["tgt"])))
    else:
        drafts = pair_up(build, streams, options)

    old = [Draft.of(each.part, each.blob, each.continues) for each in reuse.parts]
    if old:  # Its last document can go on in the next file, under the name that it had there.
        old[-1] = replace(old[-1], last_doc=stems(pa.array([old[-1].last_doc]))[0].as_py())
    has_docs = not options.comparable and any(stream.has_docs for own in streams for stream in own.values())
    new_names, notes = unique_doc_names(build, [*old, *drafts.values()]) if has_docs else ({}, [])
    if any(number < len(old) for number in new_names):  # A document was rejected whole, so its name cannot be seen.
        return _write(replace(build, reusable=None), options, batches)

    lines = first_lines((draft.kept for draft in drafts.values()), kept)
    items = [(draft, lines[number], new_names.get(len(old) + number)) for number, draft in enumerate(drafts.values())]
    written = build.map(lambda item: _tokenise(build, options, *item), items, lambda item: item[0].blob.stored.size)
    firsts = [own["src"].first for own in streams]
    keys = [reuse.keys[reuse.done + bisect_right(firsts, row) - 1] for row in drafts]
    return kept + [replace(each, key=key) for each, key in zip(written, keys, strict=True)], notes


def _streams(build: Build, batches: list[list[Source]], first_row: int) -> list[dict[str, Stream]]:
    """For each batch."""
    decoded = {side: iter(files) for side, files in decode(build, list(chain(*batches))).items()}
    streams = []
    for batch in batches:
        counts = Counter(*source.request.langs for source in batch)
        streams.append({side: Stream(list(islice(decoded[side], counts[side])), side, first_row) for side in decoded})
        first_row += min(stream.rows for stream in streams[-1].values())
    return streams


def _require_text(streams: dict[str, Stream], options: Ingest) -> None:
    for side, lang in options.languages.items():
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
    written.counts["in_no_document"] = draft.unnamed
    for side, each in tokens.items():
        written.counts[f"{side}_sentences"] = pc.and_(pc.not_equal(each, ""), whole(rows["fault"]).is_null()).true_count
    return written
