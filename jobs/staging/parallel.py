"""Pairing the sides of a parallel corpus row by row, and making sure that they are in step."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build
from tenor.jobs.staging.drafts import Draft, save_draft
from tenor.jobs.staging.spans import Span, Stream, cut
from tenor.schemas.corpus import origin
from tenor.schemas.errors import InputError
from tenor.schemas.steps.prepare import Ingest
from tenor.udfs.arrays import to_numpy, whole
from tenor.udfs.corpus.documents import named_docs
from tenor.udfs.corpus.drift import find_drift
from tenor.udfs.corpus.mistakes import first_tokenised_line, swapped_stretches
from tenor.udfs.formats.links import link_faults
from tenor.udfs.text.tokeniser import tokeniser
from tenor.udfs.text.words import token_counts

_NO_CHECK = "If the input is right as it is, pass --no-check"


class Fault(NamedTuple):
    row: int
    side: str
    problem: str
    rows: int = 0  # How many rows --skip-bad leaves out for it. With 0 it stops the step regardless.


def pair_up(build: Build, batches: list[dict[str, Stream]], options: Ingest) -> dict[int, Draft]:
    """The drafts, by their first rows."""
    mismatch = next(filter(None, map(_length_mismatch, batches)), None)
    items = [
        (start, {side: stream.span(start, end) for side, stream in streams.items()})
        for streams in batches
        for start, end in pairwise(cut(sorted(streams.values(), key=lambda stream: stream.side != "docs")))
        if start < end
    ]
    rows = batches[-1]["src"].first + batches[-1]["src"].rows
    skip_bad = options.skip_bad and not mismatch

    def pair(item: tuple[int, dict[str, Span]]) -> Draft | str:
        """A fault is returned, not raised, so that the user hears of the first in the corpus."""
        start, spans = item
        sides = {side: span.table() for side, span in spans.items()}
        faults = sorted(_faults(sides, spans, options, rows))
        for fault in faults:
            if not (skip_bad and fault.rows):
                way_out = "; --skip-bad leaves such rows out" * bool(fault.rows and not mismatch)
                return f"{spans[fault.side].where(fault.row)}: {fault.problem}{way_out}."
        unnamed = min(each["doc"].null_count for each in sides.values())
        return "" if mismatch else save_draft(build, _paired(sides, faults, start, options), unnamed)

    results = build.map(pair, items)
    if problems := [each for each in (mismatch, *results) if each and isinstance(each, str)]:
        raise InputError(" ".join(problems[: 2 if mismatch else 1]))
    return {start: result for (start, _), result in zip(items, results, strict=True) if isinstance(result, Draft)}


def _length_mismatch(streams: dict[str, Stream]) -> str | None:
    """File by file where the sides have as many files, since two faults can cancel in the totals."""
    src = streams["src"]
    for stream in streams.values():
        files = zip(src.files, stream.files, strict=True) if len(src.files) == len(stream.files) else ()
        for ours, theirs in (*files, (src, stream)):
            if ours.rows != theirs.rows:
                return (
                    f"{ours} has {ours.rows:,} lines of text and {theirs} has {theirs.rows:,}, so line "
                    f"{min(ours.rows, theirs.rows) + 1} of the longer has no partner. Mend the one that lost or "
                    "gained lines, blank ones included; if only the documents pair up, use --comparable."
                )
    return None


def _faults(sides: dict[str, pa.Table], spans: dict[str, Span], options: Ingest, corpus_rows: int) -> Iterator[Fault]:
    texts = {side: whole(rows["text"]) for side, rows in sides.items()}
    if "links" in sides:
        yield from _link_faults(texts, options)
    for side in options.languages if options.check and not options.tokenized else ():
        if (row := first_tokenised_line(texts[side])) is not None:
            yield Fault(row, side, f"the text is tokenised and escaped already. Pass --tokenized. {_NO_CHECK}")
    if not options.tgt or not options.check:
        return
    for column in ("doc", "place"):
        if (row := pc.index(pc.not_equal(sides["src"][column], sides["tgt"][column]), True).as_py()) >= 0:
            ours, theirs = (sides[side][column][row] for side in ("src", "tgt"))
            problem = f"this is in {ours}, but its partner ({spans['tgt'].where(row)}) is in {theirs}"
            yield Fault(row, "src", f"{problem}. Mend the files; if only the documents pair up, use --comparable")
            return
    if options.input == options.target_input and texts["src"] == texts["tgt"]:
        yield Fault(0, "src", f"both sides have the same text. Give each language its own input. {_NO_CHECK}")
    for rows in swapped_stretches(texts["src"], texts["tgt"], options.src, options.tgt):
        problem = f"the sides seem swapped: from about here the {options.src} side is {options.tgt}"
        yield Fault(rows.start, "src", f"{problem}. Swap the inputs, or --src and --tgt. {_NO_CHECK}")
    lengths = [to_numpy(pc.utf8_length(pc.utf8_trim_whitespace(texts[side]))) for side in ("src", "tgt")]
    for start, end, lag in find_drift(lengths[0], lengths[1], corpus_rows):
        how = "no nearby line of the other side matches in length"
        if lag:
            how = f"the {options.tgt} side runs {abs(lag)} line{'s' * (abs(lag) > 1)} {'late' if lag > 0 else 'early'}"
        problem = f"the sides fall out of step about here ({spans['tgt'].where(start)}): for the next {end - start:,}"
        advice = f"Restore the missing line or join the broken one. {_NO_CHECK}"
        yield Fault(start, "src", f"{problem} rows or more, {how}. {advice}", end - start)


def _link_faults(texts: dict[str, pa.Array], options: Ingest) -> Iterator[Fault]:
    lengths = {}
    for side, lang in options.languages.items():
        lengths[side] = token_counts(tokeniser(lang, True)(texts[side]))
        as_aligned = to_numpy(pc.count_substring_regex(texts[side], r"[^ \t]+"))
        for row in np.flatnonzero(lengths[side] != as_aligned).tolist():
            problem = "a token holds an odd space or is a control character, so its links would shift. Remove it"
            yield Fault(row, side, problem, 1)
    links = tokeniser(options.src, True)(texts["links"])
    for row, problem in link_faults(links, lengths["src"], lengths["tgt"]).items():
        yield Fault(row, "links", problem, 1)


def _paired(sides: dict[str, pa.Table], faults: list[Fault], start: int, options: Ingest) -> pa.Table:
    found = np.full(len(sides["src"]), None, object)
    for fault in faults:
        # Where a stretch is out of step is known only to within a few lines.
        margin = 5 * (fault.rows > 1)
        reason = "out of step" if fault.rows > 1 else fault.problem
        found[max(fault.row - margin, 0) : fault.row + fault.rows + margin] = reason
    with_docs = [sides["docs"]] if "docs" in sides else [sides[side] for side in options.languages]
    docs = pc.coalesce(*(rows["doc"] for rows in with_docs))
    columns = {
        "doc": named_docs(docs, start),
        "opens": np.any([to_numpy(rows["opens"]) for rows in with_docs], axis=0) & to_numpy(docs.is_valid()),
        "fault": pc.coalesce(*(rows["fault"] for rows in sides.values()), pa.array(found, pa.string())),
    }
    for side in options.languages:
        columns |= dict(zip(origin(side).names, sides[side].select(["text", "file", "line"]).columns, strict=True))
    return pa.table(columns | ({"links": sides["links"]["text"]} if "links" in sides else {}))
