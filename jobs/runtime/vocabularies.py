"""A corpus' words in lower case, which is how models look them up."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.schemas.corpus import column
from tenor.udfs.text.words import count_sides


def count_lower_words(
    build: Build, corpus: Folder, read: Callable[[PartFile, list[str]], pa.Table] = PartFile.table
) -> list[pa.Table]:
    """For each side, `word` and `count`, most frequent first."""
    names = [column(side) for side in corpus.recipe.sides]
    counts = build.count_words(lambda part: count_sides(read(part, names)), corpus.parts, PartFile.weight)
    sides = (pa.table({"word": counts["word"], "count": counts[name]}) for name in names)
    order = [("count", "descending"), ("word", "ascending")]
    return [side.filter(pc.greater(side["count"], 0)).sort_by(order) for side in sides]
