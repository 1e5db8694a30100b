"""Documents: runs of rows with the same name."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.corpus import PASSAGE_ROWS, RUN_LINES
from tenor.udfs.arrays import Bools, Ints, owners_of, to_numpy, whole

# A name that has been used before gets this mark and a number: talk-1~~2.
REPEAT = "~~"


def doc_starts(docs: pa.Array, opens: Bools | None = None) -> Ints:
    """The rows where the name changes, or where `opens` says that a document starts."""
    docs = whole(docs)
    starts = np.ones(len(docs), bool)
    starts[1:] = to_numpy(pc.not_equal(docs[1:], docs[:-1]).fill_null(True))
    return np.flatnonzero(starts if opens is None else starts | opens)


def doc_numbers(starts: Ints, rows: int) -> Ints:
    """For each row, which of the documents that begin at `starts` it is in."""
    return owners_of(np.append(starts, rows))


def passage_starts(docs: pa.Array) -> Ints:
    starts = doc_starts(docs)
    into_doc = np.arange(len(docs)) - starts[doc_numbers(starts, len(docs))]
    return np.flatnonzero(into_doc % PASSAGE_ROWS == 0)


def named_docs(docs: pa.Array, first_row: int) -> pa.Array:
    """Names that fit on one line, with runs of lines standing in for documents where there is none."""
    runs = (first_row + np.arange(len(docs))) // RUN_LINES * RUN_LINES + 1
    encoded = pc.dictionary_encode(whole(docs))
    tidy = pc.replace_substring_regex(encoded.dictionary, r"[\pZ\p{Cc}]+", " ").take(encoded.indices)
    if not tidy.null_count:
        return tidy
    return pc.coalesce(tidy, pc.binary_join_element_wise("lines-", pa.array(runs).cast(pa.string()), ""))


def stems(names: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(names, rf"{REPEAT}\d+$", "")


def renamed_runs(runs: pa.Table) -> pa.Table:
    """`part`, `run` and new `doc` for the runs whose name would not be unique.

    `runs` has `stem`, `doc`, `part`, `run`, and `continues` for a document that began in the part before.
    """
    runs = runs.sort_by([("stem", "ascending"), ("part", "ascending"), ("run", "ascending")]).combine_chunks()
    starts = doc_starts(runs["stem"])
    begun = np.cumsum(~to_numpy(runs["continues"]))
    nth = begun - begun[starts][doc_numbers(starts, len(runs))] + 1
    numbered = pc.binary_join_element_wise(runs["stem"], pa.array(nth).cast(pa.string()), REPEAT)
    names = pc.if_else(nth > 1, numbered, runs["stem"])
    return pa.table({"part": runs["part"], "run": runs["run"], "doc": names}).filter(pc.not_equal(names, runs["doc"]))


def rename(docs: pa.Array, starts: Ints, renamed: pa.Table) -> pa.Array:
    """`docs` with the new names that `renamed_runs` gave."""
    new = renamed["doc"].take(pc.index_in(np.arange(len(starts)), value_set=whole(renamed["run"])))
    return whole(pc.coalesce(new, docs.take(starts))).take(doc_numbers(starts, len(docs)))


def interleave(rows: pa.Table) -> pa.Table:
    """Add `anchor` and `share`, which order comparable documents.

    `rows` has `doc`, `is_target` and `position`, and all rows of each document. Documents keep the
    source's order. Inside one, the sides are spread evenly, so that any passage has both languages.
    """
    rows = rows.sort_by([("doc", "ascending"), ("position", "ascending")]).combine_chunks()
    is_target, starts = to_numpy(rows["is_target"]), doc_starts(rows["doc"])
    sides = doc_starts(rows["doc"], np.diff(is_target, prepend=False))
    side_of = doc_numbers(sides, len(rows))
    share = (np.arange(len(rows)) - sides[side_of]) / np.diff(sides, append=len(rows))[side_of]
    anchor = to_numpy(rows["position"])[starts][doc_numbers(starts, len(rows))]
    return rows.append_column("anchor", pa.array(anchor)).append_column("share", pa.array(share))
