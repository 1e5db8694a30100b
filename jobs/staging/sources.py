"""Which files, and which members of archives, are to be read for what."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.raw_files import RawFile
from tenor.schemas.errors import InputError
from tenor.schemas.steps.prepare import Ingest
from tenor.udfs.formats.names import extension, is_clutter, natural_order
from tenor.udfs.formats.rows import Request
from tenor.udfs.formats.selection import Choice, choose_both, choose_side
from tenor.udfs.formats.streams import members, naming_damage


@dataclass(frozen=True)
class Source:
    file: RawFile
    member: str | None
    request: Request

    @property
    def name(self) -> str:
        return f"{self.file.name}/{self.member}" if self.member else self.file.name


def list_sources(build: Build, files: list[RawFile]) -> list[Source]:
    """`files`, with each archive replaced by its members. They are not yet asked for anything."""

    def expand(file: RawFile) -> list[Source]:
        with naming_damage(str(file.location)), file.location.open() as stream:
            names = [name for name, _ in members(stream) if not (name and is_clutter(name))]
        if len(set(names)) < len(names):
            raise InputError(f"{file.location} holds two files of one name. Unpack it, and keep one.")
        return [
            Source(file, name, Request(f"{file.location}/{name}" if name else str(file.location), {}, {}))
            for name in sorted(names, key=lambda name: natural_order(name or ""))
        ]

    def cost(file: RawFile) -> int:
        return file.size if re.fullmatch(r"tar|t[gbx]z2?", extension(file.name)) else 1 << 14

    sources = [*found for found in build.map(expand, files, cost)]
    if not sources:
        raise InputError(f"{files[0].location} holds no file. Check the path.")
    return sources


def companion(build: Build, files: list[RawFile], role: str, format: str) -> list[Source]:
    """Files that go line by line with a corpus."""
    return [
        replace(source, request=Request(source.request.name, {role: ""}, {}, format))
        for source in list_sources(build, files)
    ]


def corpus_sources(
    build: Build, options: Ingest, files: list[RawFile], target_files: list[RawFile] | None
) -> tuple[list[Source], list[str]]:
    """What to read, in order, and the names of the files that are passed over."""
    langs: dict[str, str] = dict(options.languages.items())
    columns = dict(zip([*langs, "doc"], options.columns or (), strict=False))
    chosen, passed_over = [], []
    for side, found in (("src", files), ("tgt", target_files)):
        if not found:
            continue
        sources = {source.name: source for source in list_sources(build, found)}
        names = _only(list(sources), options.only)
        if len(langs) == 2 and not target_files:
            choices = choose_both(names, langs, options.comparable)
        else:
            choices = choose_side(names, side, langs)
        for choice in choices:
            chosen.append(_asked(sources[choice.name], choice, langs, columns, options))
        passed_over += sorted(set(names) - {choice.name for choice in choices}, key=natural_order)
    read = {source.name for source in chosen}
    return chosen, [name for name in dict.fromkeys(passed_over) if name not in read]


def _only(names: list[str], pattern: str | None) -> list[str]:
    kept = [name for name in names if not pattern or fnmatchcase(f"/{name}", f"*/{pattern}")]
    if not kept:
        raise InputError(f"--only {pattern} matches none of the files, which are named like {names[0]}.")
    return kept


def _asked(source: Source, choice: Choice, langs: dict[str, str], columns: dict[str, str], options: Ingest) -> Source:
    request = Request(
        source.request.name,
        {side: langs.get(side, "") for side in choice.sides},
        {role: name for role, name in columns.items() if role in (*choice.sides, "doc")},
        "ids" if choice.sides == ("docs",) else options.format,
        options.encoding,
        options.skip_bad,
    )
    return replace(source, request=request)
