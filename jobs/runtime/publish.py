"""Putting a result in place, so that a whole one can always be recovered.

A run builds in `OUT/_build/`. It then writes a plan there, which commits it: from that moment on,
whichever run finds the plan carries it out. The old manifest goes first and the new one comes last,
with all old files gone before any new one arrives. A file that both results share stays where it is.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import compress

from tenor.jobs.runtime.folder import read_manifest
from tenor.jobs.runtime.locks import LOCK, lock, require_held
from tenor.jobs.runtime.storage import Blob, Location, side_by_side
from tenor.schemas.errors import InputError
from tenor.schemas.manifest import MANIFEST
from tenor.schemas.recipe import Record

BUILD = "_build"
PLAN = "plan.json"


class Plan(Record):
    old: list[str]  # Names in the output folder.
    new: dict[str, str]  # For each new name, the scratch file that becomes it, relative to the output folder.


def check_replaceable(out: Location) -> None:
    """Refuse an output folder that holds anything, unless tenor wrote it."""
    if out.exists() and not out.is_folder():
        raise InputError(f"--out {out} is a file. Name a new or empty folder.")
    if (out / MANIFEST).exists() or interrupted(out):
        return
    if any(info.base_name != BUILD and not info.base_name.startswith(LOCK) for info in out.list()):
        raise InputError(f"--out {out} holds files that tenor did not write. Name a new or empty folder.")


@contextmanager
def claim(out: Location) -> Iterator[None]:
    """Hold `out` for one run. If the run made the folder and publishes nothing, the folder goes again."""
    made = not out.exists()
    try:
        out.make_folder()
    except OSError as error:
        raise InputError(f"Cannot make --out {out}: {error}. Name a folder that you can write to.") from None
    try:
        with lock(out):
            yield
    finally:
        if made and not out.list():
            out.delete()


def publish(out: Location, files: dict[str, Blob]) -> None:
    """Replace the result in `out` by `files`. What a user has put beside it stays."""
    old = [MANIFEST, *read_manifest(out).files] if (out / MANIFEST).exists() else []
    for name in _present({name: out / name for name in files.keys() - set(old)}):
        raise InputError(f"{out / name} is in the way, and tenor did not write it. Move it elsewhere.")
    staying = {name for name, blob in files.items() if blob.location == out / name}
    new = {name: blob.location.path.removeprefix(f"{out.path}/") for name, blob in files.items() if name not in staying}
    require_held(out)
    with (out / BUILD / PLAN).replacing() as file:
        file.write(Plan(old=[name for name in old if name not in staying], new=new).model_dump_json().encode())
    finish_publishing(out)


def interrupted(out: Location) -> bool:
    return (out / BUILD / PLAN).exists()


def finish_publishing(out: Location) -> None:
    """Carry out the plan in `out`. It can be stopped anywhere and called again."""
    plan = Plan.model_validate_json((out / BUILD / PLAN).read())
    waiting = _present({name: out / source for name, source in plan.new.items()})
    for names in reversed(_manifests_last([name for name in plan.old if name in waiting or name not in plan.new])):
        side_by_side(Location.delete, (out / name for name in names))
    for folder in sorted({(out / name).parent for name in plan.old} - {out}, key=str, reverse=True):
        if not folder.list():
            folder.delete()
    for folder in {(out / name).parent for name in waiting}:
        folder.make_folder()
    for names in _manifests_last(waiting):
        side_by_side(lambda name: waiting[name].move(out / name), names)
    (out / BUILD / PLAN).delete()
    discard_build(out)


def discard_build(out: Location) -> None:
    require_held(out)
    # Tasks of a failed job can still be writing; whatever they leave, the next run clears.
    for _ in range(3):
        with suppress(OSError):
            (out / BUILD).delete()


def _present(files: dict[str, Location]) -> dict[str, Location]:
    return dict(compress(files.items(), side_by_side(Location.exists, files.values())))


def _manifests_last(names: Collection[str]) -> list[list[str]]:
    """Data files, then the manifests of subfolders, then the top one."""
    return [[name for name in names if name.endswith(MANIFEST) + (name == MANIFEST) == turn] for turn in range(3)]
