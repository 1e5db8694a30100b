"""Parts of a corpus before their rows are numbered and their documents have unique names."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.storage import Blob
from tenor.schemas.manifest import Part
from tenor.udfs.arrays import Ints, to_numpy, with_columns
from tenor.udfs.corpus import documents


@dataclass(frozen=True)
class Draft:
    blob: Blob
    kept: int  # Rows with no fault.
    first_doc: str | None  # None where the first row is known to open a document.
    last_doc: str
    marks_opens: bool = True  # The table has an `opens` column.
    unnamed: int = 0  # Rows for which the input names no document.

    @classmethod
    def of(cls, part: Part, blob: Blob, continues: bool) -> Self:
        return cls(blob, part.rows, part.first_doc if continues else None, part.last_doc, False)

    def doc_starts(self, rows: pa.Table) -> Ints:
        return documents.doc_starts(rows["doc"], to_numpy(rows["opens"]) if self.marks_opens else None)

    def table(self, new_names: Blob | None) -> pa.Table:
        rows = self.blob.table()
        if new_names:
            rows = with_columns(rows, doc=documents.rename(rows["doc"], self.doc_starts(rows), new_names.table()))
        return rows.drop_columns(["opens"] * self.marks_opens)


def save_draft(build: Build, rows: pa.Table, unnamed: int = 0) -> Draft:
    """`rows` has a corpus' raw columns, `opens` and `fault`."""
    first_doc = None if rows["opens"][0].as_py() else rows["doc"][0].as_py()
    return Draft(
        build.save_table(rows, "lz4"), rows["fault"].null_count, first_doc, rows["doc"][-1].as_py(), unnamed=unnamed
    )


def unique_doc_names(build: Build, drafts: list[Draft]) -> tuple[dict[int, Blob], list[str]]:
    """New names for the documents whose name has been used before, by draft, and a note if there are any."""

    def runs(item: tuple[int, Draft, bool]) -> pa.Table:
        number, draft, continues = item
        rows = draft.blob.table(["doc", "opens"][: 1 + draft.marks_opens])
        names = rows["doc"].take(draft.doc_starts(rows))
        run = np.arange(len(names))
        place = {"part": np.full(len(run), number), "run": run, "continues": (run == 0) & continues}
        return pa.table({"stem": documents.stems(names), "doc": names} | place)

    items = [
        (number, draft, number > 0 and drafts[number - 1].last_doc == draft.first_doc)
        for number, draft in enumerate(drafts)
    ]
    renamed = build.shuffle(
        runs,
        items,
        key="stem",
        gather=documents.renamed_runs,
        deliver=lambda _, names: build.save_table(names.sort_by("run")),
        size=lambda item: item[1].blob.stored.size // 64,  # Just the names are read.
    )
    example = next((names.table()["doc"][0] for names in renamed.values()), None)
    note = f"Some document names come back after other documents. Each later one has a number, as in {example}."
    return renamed, [note] * bool(renamed)
