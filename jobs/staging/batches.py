"""Runs of whole files that are ingested on their own, so that files which come later change none of their parts."""

from collections import defaultdict

from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.staging.sources import Source

BATCH_BYTES = 8 << 20  # On disk. A batch ends with the file that takes it past this.


def batches_of(sources: list[Source]) -> list[list[Source]]:
    """There is just one unless the sides have their files in pairs. An archive's members stay together."""
    sides = defaultdict(list)
    for source in sources:
        for side in source.request.langs:
            sides[side].append(source)
    if len(set(map(len, sides.values()))) != 1:
        return [sources]
    batches: list[list[Source]] = []
    seen, size = set[RawFile](), BATCH_BYTES
    for together in zip(*sides.values(), strict=True):
        files = {source.file for source in together}
        if size >= BATCH_BYTES and not files & seen:
            batches.append([])
            size = 0
        batches[-1] += {id(source): source for source in together}.values()
        size += sum(file.size for file in files - seen)
        seen |= files
    return batches
