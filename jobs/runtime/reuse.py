"""When an input has only grown, a row-by-row step keeps what it made of the beginning.

Each item of work has a key, which covers the step's settings, the item, and all items before it. So the items that
are kept are always the first ones, and their rows keep their numbers.
"""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.corpus import Written
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.schemas.manifest import Made

log = logging.getLogger("tenor")


@dataclass(frozen=True)
class Reuse:
    keys: list[str]
    done: int  # How many items need no work.
    made: list[Made]  # What became of those, in `last`.
    last: Folder | None

    @classmethod
    def of(cls, build: Build, items: Iterable[object], growing: Collection[str] = ("corpus",)) -> Self:
        """The repr of each of `items` must say all about it. They stand for the options in `growing`."""
        options, inputs = (
            sorted((name, value) for name, value in each.items() if name not in growing)
            for each in (build.provenance.options, build.provenance.inputs)
        )
        settings = repr((build.provenance.step, build.provenance.tenor, options, inputs))
        keys = list(accumulate(items, _chained, initial=settings))[1:]
        last = Folder.open(build.reusable) if build.reusable else None
        wanted = set(keys[:-1])  # With the last item always done again, no step meets an empty job.
        made = [each for each in last.manifest.made if each.key in wanted] if last else []
        if made:
            log.info("%s: keeping the first %d parts as they are", build.provenance.step, len(made))
        return cls(keys, keys.index(made[-1].key) + 1 if made else 0, made, last)

    @property
    def parts(self) -> list[PartFile]:
        """Those of the last result that stay."""
        return self.last.parts[: sum(bool(each.part) for each in self.made)] if self.last else []

    @property
    def kept(self) -> list[Written]:
        """For a step that writes a corpus."""
        if not self.last:
            return []
        parts, blobs = {part.name: part for part in self.last.manifest.parts}, self.last.blobs
        return [
            Written(
                parts.get(each.part),
                blobs.get(each.part),
                blobs.get(each.rejects),
                each.rejected,
                Counter(each.counts),
                each.key,
            )
            for each in self.made
        ]

    def followed_by(self, written: list[Written]) -> list[Written]:
        """`written` has one for each item that was not done."""
        return self.kept + [replace(each, key=key) for each, key in zip(written, self.keys[self.done :], strict=True)]


def write_parts[Item](
    build: Build,
    write: Callable[[Item], Written],
    items: Sequence[Item],
    size: Callable[[Item], int],
    facts: Callable[[Item], object],
) -> list[Written]:
    """`write` of each item, but for the first ones whose `facts` are those of the last run."""
    reuse = Reuse.of(build, map(facts, items))
    return reuse.followed_by(build.map(write, items[reuse.done :], size))


def _chained(before: str, item: object) -> str:
    return hashlib.sha256(f"{before}{item!r}".encode(errors="surrogatepass")).hexdigest()[:32]
