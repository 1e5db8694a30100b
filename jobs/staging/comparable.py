"""Bringing together the two sides of comparable documents, whose sentences do not pair up."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build
from tenor.jobs.staging.drafts import Draft, save_draft
from tenor.jobs.staging.spans import PART_BYTES, Span, Stream
from tenor.schemas.corpus import origin
from tenor.schemas.errors import InputError
from tenor.udfs.arrays import to_numpy, with_columns
from tenor.udfs.corpus.documents import interleave, named_docs


def match_documents(build: Build, src: Stream, tgt: Stream) -> list[Draft]:
    """Each sentence is a row with one side. Blank lines are no sentences."""
    items = [
        (stream is tgt, start + src.rows * (stream is tgt), stream.span(start, end), size_after - size)
        for stream in (src, tgt)
        for (start, size), (end, size_after) in pairwise(zip(stream.edges.tolist(), stream.sizes.tolist(), strict=True))
    ]
    rows_a_part = max(int(PART_BYTES * src.rows / (src.sizes[-1] + tgt.sizes[-1])), 1)

    def sentences(item: tuple[bool, int, Span, int]) -> pa.Table:
        is_target, position, span, _ = item
        rows = span.table()
        is_sentence = pc.not_equal(pc.utf8_trim_whitespace(rows["text"]), "")
        if (row := pc.index(pc.and_(is_sentence, rows["doc"].is_null()), True).as_py()) >= 0:
            raise InputError(
                f"{span.where(row)}: --comparable pairs documents by their ids, and this line has none. "
                "Use a format with documents, such as a table with a doc column."
            )
        return with_columns(
            rows.drop_columns("place"),
            doc=named_docs(rows["doc"], 0),
            is_target=np.full(len(rows), is_target),
            position=position + np.arange(len(rows)),
        ).filter(is_sentence)

    def place(rows: pa.Table) -> pa.Table:
        _refuse_ambiguous_ids(rows)
        rows = interleave(rows)
        return with_columns(rows, part=to_numpy(rows["anchor"]) // rows_a_part)

    def save(_: int, rows: pa.Table) -> Draft:
        rows = rows.sort_by([(name, "ascending") for name in ("anchor", "share", "position")])
        columns = {"doc": rows["doc"], "opens": np.zeros(len(rows), bool), "fault": rows["fault"]}
        for side, is_side in (("src", pc.invert(rows["is_target"])), ("tgt", rows["is_target"])):
            values = (pc.if_else(is_side, rows[name], None) for name in ("text", "file", "line"))
            columns |= dict(zip(origin(side).names, values, strict=True))  # type: ignore[arg-type]
        return save_draft(build, pa.table(columns))

    return list(build.shuffle(sentences, items, "doc", place, save, size=lambda item: item[3] // 2).values())


def _refuse_ambiguous_ids(rows: pa.Table) -> None:
    files = rows.filter(rows["opens"]).group_by(["doc", "is_target"]).aggregate([("file", "min_max")])
    for doc, names in zip(files["doc"], files["file_min_max"].to_pylist(), strict=True):
        if names["min"] != names["max"]:
            raise InputError(
                f"{names['min']} and {names['max']} both have a document {doc}, so --comparable cannot tell "
                "which is meant. Ingest such files apart, and join the corpora with `tenor concat`."
            )
