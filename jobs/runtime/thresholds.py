"""What a result must meet to be published, where nobody looks at it before it is used."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.storage import Blob
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.steps.base import Guarded, flag
from tenor.udfs.arrays import summed, to_numpy
from tenor.udfs.text.words import count_sides


def require_within(options: Guarded, build: Build, outcome: Outcome, last: Folder | None) -> None:
    """`last` is the result that this one would replace."""
    counts, last = outcome.counts, last if last and last.manifest.kind == "corpus" else None
    found = {"max_rejected": (counts["rejected"] / counts["rows_in"], "of the rows were rejected")}
    if last:
        found["max_drop"] = 1 - counts["rows_out"] / last.rows, f"of the last result's {last.rows:,} rows would go"
    if last and options.max_unknown is not None and last.recipe.langs == outcome.recipe.langs and not last.damaged():
        found["max_unknown"] = (
            _unknown_share(build, outcome, last),
            "of the tokens are words that the last result lacks",
        )
    for name, (share, what) in found.items():
        if (most := getattr(options, name)) is not None and share > most:
            raise InputError(
                f"{options.command}: {share:.2%} {what}, and {flag(name)} is {most:g}, so nothing was published. "
                "Check the input, or raise the threshold."
            )


def _unknown_share(build: Build, outcome: Outcome, last: Folder) -> float:
    names = [column(side) for side in outcome.recipe.sides]

    def count(item: tuple[Blob, bool]) -> pa.Table:
        words = count_sides(item[0].table(names))
        own = to_numpy(words["count"])
        return pa.table({"word": words["word"], "old": own * (not item[1]), "new": own * item[1]})

    def tally(rows: pa.Table) -> pa.Table:
        words = summed(rows, ["word"])
        new = to_numpy(words["new"])
        return pa.table({"all": [new.sum()], "unknown": [np.sum(new, where=to_numpy(words["old"]) == 0)]})

    items = [(part.blob, False) for part in last.parts] + [(outcome.files[part.name], True) for part in outcome.parts]
    totals = build.reduce(count, items, "word", tally, lambda item: item[0].stored.size)
    return float(pc.sum(totals["unknown"]).as_py() / max(pc.sum(totals["all"]).as_py(), 1))
