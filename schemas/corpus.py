"""The columns of a corpus. `docs/formats.md` describes them for users."""

import pyarrow as pa

from tenor.schemas.recipe import Factor, Side

# Input without document ids is cut into documents of this many lines.
RUN_LINES = 50
# Work on documents goes by passage: a document or, for a longer one, a run of this many rows.
PASSAGE_ROWS = 5000


def column(side: Side, factor: Factor = "word") -> str:
    """The column that holds a factor: one space-joined, unescaped string a sentence."""
    return f"{side}_{factor.replace('-', '_')}"


WORDS = [column("src"), column("tgt")]


def origin(side: Side) -> pa.Schema:
    """The columns that keep a side's raw text and where it came from."""
    fields = {"text": pa.string(), "file": pa.string(), "file_line": pa.int64()}
    return pa.schema({f"{side}_{name}": kind for name, kind in fields.items()})
