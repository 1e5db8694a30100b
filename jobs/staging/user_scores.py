"""A user's own scores for the hypotheses of a list: a line each, under an optional header."""

from typing import NamedTuple, Self

import numpy as np

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.staging.decode import decode
from tenor.jobs.staging.sources import companion
from tenor.jobs.staging.spans import Stream
from tenor.schemas.errors import InputError
from tenor.udfs.arrays import Floats, Ints
from tenor.udfs.formats.delimited import HEADER_DEPTH
from tenor.udfs.formats.numbers import cells_of, heading_of, numbers_of


class UserScores(NamedTuple):
    stream: Stream
    names: list[str]
    first_row: int

    @classmethod
    def of(cls, build: Build, files: list[RawFile], hypotheses: int) -> Self:
        stream = Stream(decode(build, companion(build, files, "scores", "scores"))["scores"], "scores")
        top = stream.span(0, min(HEADER_DEPTH, stream.rows)).table()["text"].to_pylist() if stream.rows else []
        names, first_row = heading_of(top, str(stream))
        if stream.rows - first_row != hypotheses:
            raise InputError(
                f"{stream} has {stream.rows - first_row:,} lines of scores, and the list has {hypotheses:,} "
                "hypotheses. Give a line for each, in the list's order."
            )
        return cls(stream, [f"user {name}" for name in names], first_row)

    def columns(self, places: Ints) -> dict[str, Floats]:
        """For the hypotheses at these places in the list."""
        span = self.stream.span(int(places.min()) + self.first_row, int(places.max()) + self.first_row + 1)
        rows = places - places.min()
        values, widths = numbers_of(cells := cells_of(span.table()["text"].take(rows)))
        faulty = widths != len(self.names)
        faulty[cells.sentence_of[np.isnan(values)]] = True
        for row in rows[faulty][:1]:
            raise InputError(f"{span.where(row)}: the line is not {len(self.names)} numbers, one a column. Mend it.")
        return dict(zip(self.names, values.reshape(len(rows), -1).T.copy(), strict=True))
