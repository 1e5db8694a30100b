"""A corpus → rest/ and held-out/, by whole documents."""

import numpy as np

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import Written, corpus_outcome, first_lines, write_part
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.schemas.errors import InputError
from tenor.schemas.steps.prepare import Split
from tenor.udfs.arrays import Bools
from tenor.udfs.corpus.documents import doc_numbers, doc_starts


def split(options: Split, build: Build, corpus: Folder) -> Outcome:
    documents, parts = corpus.counts["documents"], corpus.parts
    if options.docs >= documents:
        raise InputError(f"{corpus} has {documents:,} documents, so --docs {options.docs} leaves none. Ask for fewer.")
    chosen = np.random.default_rng(options.seed).choice(documents, options.docs, replace=False)
    docs_before = np.array(first_lines(each.part.docs - each.continues for each in parts))

    def is_held_out(part: PartFile) -> Bools:
        numbers = doc_numbers(doc_starts(part.table(["doc"])["doc"]), part.part.rows)
        return np.isin(numbers + docs_before[part.number] - part.continues, chosen)

    held_before = np.array(first_lines(build.map_parts(lambda part: int(is_held_out(part).sum()), parts)))

    def write(part: PartFile) -> tuple[Written, Written]:
        rows, held, before = part.table(), is_held_out(part), int(held_before[part.number])
        return write_part(build, rows.filter(~held), part.part.first_line - before), write_part(
            build, rows.filter(held), before
        )

    rest, held_out = (
        corpus_outcome(list(written), corpus.recipe, corpus.manifest.traits, corpus.models)
        for written in zip(*build.map_parts(write, parts), strict=True)
    )
    counts = {
        "rows_in": corpus.rows,
        "rest": rest.counts["rows_out"],
        "held_out": held_out.counts["rows_out"],
    }
    return Outcome("split", corpus.recipe, {}, counts, children={"rest": rest, "held-out": held_out})
