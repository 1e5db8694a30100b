"""An N-best list, sent to the passages of its corpus. No task holds more than a stretch of either."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.staging import ranges
from tenor.jobs.staging.nbest_chunks import Chunk, ListFile, chunks_of
from tenor.jobs.staging.user_scores import UserScores
from tenor.schemas.errors import InputError
from tenor.schemas.manifest import MANIFEST
from tenor.udfs.arrays import Ints, offsets_of, ordered_by, to_numpy, with_columns
from tenor.udfs.corpus.documents import passage_starts
from tenor.udfs.formats.nbest import ListFormat, fault_at
from tenor.udfs.formats.streams import HEAD_BYTES
from tenor.udfs.rerank.lists import Passages
from tenor.udfs.rerank.spelling import Spelling
from tenor.udfs.rerank.topics import WINDOW

LIST = "list.nbest"  # The output of `moses translate` stands for this file in it.
STRETCH_BYTES = 32 << 20  # Of the list, for each task.


@dataclass(frozen=True)
class Stretch:
    """Whole passages of the corpus, and where their hypotheses are."""

    first_line: int
    starts: Ints  # Of the passages, counted from `first_line`, and the last one's end.
    parts: list[PartFile]
    chunks: list[Chunk]
    scores: UserScores | None
    size: int

    def weight(self) -> int:
        return self.size

    def passages(self, columns: list[str], spelling: Spelling) -> Passages:
        first, rows = max(self.first_line - WINDOW, 0), int(self.starts[-1])
        around = pa.concat_tables(part.table(["doc", *columns]) for part in self.parts)
        around = around.slice(first - self.parts[0].part.first_line, self.first_line - first + rows + WINDOW)
        hypotheses = self._hypotheses()
        firsts = offsets_of(np.bincount(to_numpy(hypotheses["id"]) - self.first_line, minlength=rows))
        own = slice(self.first_line - first, self.first_line - first + rows)
        return Passages(around, own, self.starts[:-1], hypotheses, firsts, spelling)

    def _hypotheses(self) -> pa.Table:
        if not self.chunks:
            return pa.table({"id": np.empty(0, int), "text": pa.array([], pa.string())})
        rows = pa.concat_tables(*chunk.hypotheses() for chunk in self.chunks).unify_dictionaries()
        rows = ordered_by(rows, to_numpy(rows["place"]))
        rows = ordered_by(rows, to_numpy(rows["id"])).combine_chunks()
        ids, places = to_numpy(rows["id"]), to_numpy(rows["place"])
        for row in np.flatnonzero((np.diff(ids) == 0) & (np.diff(places) > 1))[:1] + 1:
            raise fault_at(
                rows,
                row,
                f"sentence {ids[row]} comes again, so the ids restart. They must count through the whole corpus: "
                "decode each part with --start-translation-id, or rerank each alone.",
            )
        return with_columns(rows, **self.scores.columns(places)) if self.scores else rows


def stage(
    build: Build, files: list[RawFile], corpus: Folder, scores: list[RawFile] | None, keep_lines: bool = False
) -> tuple[list[Stretch], ListFormat, int]:
    """Also gives the number of hypotheses."""
    files = [
        file for file in files if file.location.name == LIST and (file.location.parent / MANIFEST).exists()
    ] or files
    heads = [_head(file, HEAD_BYTES if number == 0 else 16) for number, file in enumerate(files)]
    style, rows = ListFormat.of(heads[0]), corpus.rows
    lists = [
        ListFile(file, ranges.is_plain(file, head), style.is_fairseq, keep_lines)
        for file, head in zip(files, heads, strict=True)
    ]
    size = sum(each.size for each in lists)
    stretches = _cut(build, corpus, max(STRETCH_BYTES * rows // max(size, 1), 1))
    chunks, hypotheses = chunks_of(build, lists, np.array([*(first for first, _ in stretches), rows]), str(corpus))
    if not hypotheses:
        raise InputError(f"{files[0].location} has no hypothesis. Give the decoder's N-best list.")
    user, parts = UserScores.of(build, scores, hypotheses) if scores else None, corpus.parts
    made = [
        Stretch(first, starts, _around(parts, first, first + starts[-1]), own, user, size * starts[-1] // rows)
        for (first, starts), own in zip(stretches, chunks, strict=True)
    ]
    return made, style, hypotheses


def _head(file: RawFile, size: int) -> bytes:
    with file.stream() as stream:
        return stream.read(size)


def _cut(build: Build, corpus: Folder, rows: int) -> list[tuple[int, Ints]]:
    """Stretches of about this many rows, each as its first line and its passages' edges."""

    def cut(part: PartFile) -> list[tuple[int, Ints]]:
        starts = passage_starts(part.table(["doc"])["doc"])
        groups = np.split(starts, np.flatnonzero(np.diff(starts // rows)) + 1)
        ends = [*(group[0] for group in groups[1:]), part.part.rows]
        return [
            (part.part.first_line + int(own[0]), np.append(own, end) - own[0])
            for own, end in zip(groups, ends, strict=True)
        ]

    return [*found for found in build.map(cut, corpus.parts, lambda part: part.weight() // 8)]


def _around(parts: list[PartFile], first: int, end: int) -> list[PartFile]:
    return [each for each in parts if first - WINDOW - each.part.rows < each.part.first_line < end + WINDOW]
