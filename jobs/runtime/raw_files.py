"""Finding the user's files: a file, a folder or a glob."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import IO

from pyarrow import fs

from tenor.jobs.runtime.storage import Location
from tenor.schemas.errors import InputError
from tenor.udfs.formats.names import is_clutter, natural_order
from tenor.udfs.formats.streams import decompressed, naming_damage


@dataclass(frozen=True)
class RawFile:
    location: Location
    name: str  # From the folder that the user named downwards, so the same wherever that lies.
    size: int
    modified: int

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """Decompressed, for a small file that is read in one go."""
        with naming_damage(str(self.location)), self.location.open() as file:
            yield decompressed(file)


def find_files(pattern: str) -> list[RawFile]:
    """The files that `pattern` names, in natural order: part-2 before part-10."""
    top = Location.parse(pattern)
    if top.exists() and not top.is_folder():
        return [_raw_file(top, top.info())]
    segments: list[str] = []
    while not top.exists() and "/" in top.path.strip("/"):
        top, segments = top.parent, [top.name, *segments]
    found = {info.path: info for info in _matches(top, segments)}
    files = [_raw_file(top, info) for path, info in found.items() if not is_clutter(path.removeprefix(top.path))]
    if not files:
        problem = "does not exist, and matches no file" if segments or not top.exists() else "holds no file"
        raise InputError(f"{pattern} {problem}. Check the path.")
    return sorted(files, key=lambda file: natural_order(file.name))


def _matches(location: Location, segments: list[str]) -> Iterator[fs.FileInfo]:
    if not location.is_folder():
        yield from [location.info()] if not segments and location.exists() else []
    elif not segments:
        yield from (info for info in location.list(recursive=True) if info.type != fs.FileType.Directory)
    else:
        segment, *rest = segments
        if segment == "**":
            yield from _matches(location, rest)
        for info in location.list():
            # Brackets can be a character class or part of a name.
            if any(fnmatchcase(info.base_name, form) for form in (segment, segment.replace("[", "[[]"))):
                yield from _matches(location / info.base_name, segments if segment == "**" else rest)


def _raw_file(top: Location, info: fs.FileInfo) -> RawFile:
    location = replace(top, path=info.path)
    if info.type != fs.FileType.File:
        raise InputError(f"{location} is no regular file, and tasks must open it. Save its text to one.")
    name = info.path.removeprefix(top.parent.path).lstrip("/")
    return RawFile(location, name, info.size, info.mtime_ns or 0)
