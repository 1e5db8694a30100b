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
from tenor.udfs.formats.numbers import cells_of, numbers_of


class UserScores(NamedTuple):
    stream: Stream
    names: list[str]
    first_row: int

    @classmethod
    def of(cls, build: Build, files: list[RawFile], hypotheses: int) -> Self:
        stream = Stream(decode(build, companion(build, files, "scores", "text"))["scores"], "scores")
        top = cells_of(stream.span(0, 1).table()["text"]) if stream.rows else None
        has_header = bool(top and np.isnan(numbers_of(top)[0]).any())
        if not top or stream.rows - has_header != hypotheses:
            raise InputError(
                f"{stream} has {stream.rows - has_header:,} lines of scores, and the list has {hypotheses:,} "
                "hypotheses. Give a line for each, in the list's order."
            )
        names = top.vocabulary.take(top.ids).to_pylist() if has_header else range(1, len(top.ids) + 1)
        if len(set(names)) < len(names):
            raise InputError(f"{stream}, line 1: two columns have one name. Give each its own, with no space in it.")
        return cls(stream, [f"user {name}".lower() for name in names], has_header)

    def columns(self, places: Ints) -> dict[str, Floats]:
        """For the hypotheses at these places in the list."""
        span = self.stream.span(int(places.min()) + self.first_row, int(places.max()) + self.first_row + 1)
        rows = places - places.min()
        values, widths = numbers_of(cells_of(span.table()["text"].take(rows)))
        faulty = widths != len(self.names)
        faulty[np.repeat(np.arange(len(rows)), widths)[np.isnan(values)]] = True
        for row in rows[faulty][:1]:
            raise InputError(f"{span.where(row)}: the line is not {len(self.names)} numbers, as the first is. Mend it.")
        return dict(zip(self.names, values.reshape(len(rows), -1).T.copy(), strict=True))
