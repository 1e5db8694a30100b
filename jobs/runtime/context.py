"""A part with the rows around it, for windows that reach across parts and never across documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from tenor.jobs.runtime.folder import PartFile
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.topic_models import word_topic_table
from tenor.schemas.corpus import PASSAGE_ROWS, column
from tenor.schemas.recipe import KeywordRecipe
from tenor.udfs.arrays import whole
from tenor.udfs.topics.keywords import context_keywords


@dataclass(frozen=True)
class InContext:
    part: PartFile
    before: list[PartFile]  # The parts that its first document began in, as far as a passage reaches.
    after: list[PartFile]

    def weight(self) -> int:
        return self.part.weight()

    def digests(self) -> list[str]:
        return [each.digest() for each in (*self.before, self.part, *self.after)]


def in_context(parts: list[PartFile]) -> list[InContext]:
    def sharing(doc: str, others: Iterable[int], edge: str) -> Iterator[PartFile]:
        rows = 0
        for other in map(parts.__getitem__, others):
            if rows >= PASSAGE_ROWS or getattr(other.part, edge) != doc:
                return
            rows += other.part.rows
            yield other

    return [
        InContext(
            each,
            list(sharing(each.part.first_doc, reversed(range(number)), "last_doc"))[::-1],
            list(sharing(each.part.last_doc, range(number + 1, len(parts)), "first_doc")),
        )
        for number, each in enumerate(parts)
    ]


def keywords_of(item: InContext, recipe: KeywordRecipe, model: Blob) -> pa.Array:
    columns = ["doc", column("src")]
    own = item.part.text(columns)
    before, after = (
        pa.concat_tables([own[:0], *(part.text(columns) for part in parts)]).drop_null()
        for parts in (item.before, item.after)
    )
    before, after = before[-recipe.window :], after[: recipe.window]
    docs, sentences = map(whole, pa.concat_tables([before, own, after]).columns)
    found = context_keywords(word_topic_table(model, recipe.priors), sentences, docs, recipe.count, recipe.window)
    return found.slice(len(before), len(own))
