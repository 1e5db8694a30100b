"""The steps of a pipeline file, in order."""

from collections.abc import Iterator
from contextlib import contextmanager

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.publish import check_replaceable
from tenor.jobs.runtime.runner import execute, open_input, reason_to_run
from tenor.jobs.runtime.session import start_if_submitted
from tenor.jobs.runtime.storage import Location
from tenor.schemas.errors import InputError
from tenor.schemas.pipeline import LARGEST_FILE, parse_pipeline
from tenor.schemas.steps.base import Options, Reads, SparkOptions, StepOptions
from tenor.schemas.steps.tools import Run

Call = tuple[str, Options]  # Where an entry stands, and what it says.


def run(options: Run) -> list[Folder] | str:
    """The steps' output folders; for a dry run, the plan."""
    calls = list(_calls(options, ()))
    start_if_submitted(each for _, each in calls)
    _check_inputs(calls)
    if options.dry_run:
        return "".join(_plan(calls))
    folders = []
    for place, each in calls:
        with _naming(place):
            result = execute(each)
        if isinstance(result, Folder):
            folders.append(result)
        elif result:
            print(result, end="", flush=True)
    return folders


def _calls(options: Run, callers: tuple[Location, ...]) -> Iterator[Call]:
    """The entries, with those of any pipeline that one runs in its place."""
    location = Location.parse(options.pipeline)
    if not location.exists() or location.is_folder():
        raise InputError(f"{location} is no file. `tenor init` prints a pipeline to start from.")
    if location in callers:
        raise InputError(f"{location} runs itself. Remove that entry.")
    with location.open() as file:
        entries = parse_pipeline(file.read(LARGEST_FILE + 1), str(location), options.set)
    for line, each in entries:
        if isinstance(each, SparkOptions):
            each = each.replace(
                master=options.master or each.master,
                conf=each.conf | options.conf,
                force=options.force or each.force,
            )
        if isinstance(each, Run):
            yield from _calls(each, (*callers, location))
        else:
            yield f"{location.name}, line {line}", each


def _inputs(options: StepOptions) -> Iterator[tuple[str, Reads]]:
    for name, reads in options.inputs().items():
        paths = getattr(options, name) or ()
        yield from ((path, reads) for path in ([paths] if isinstance(paths, str) else paths))


def _comes_from(path: str, outs: list[Location]) -> bool:
    return any(out.holds(Location.parse(path)) for out in outs)


def _check_inputs(calls: list[Call]) -> None:
    """A path that is misspelt in the last step should not show only after the first has run for hours."""
    outs: list[Location] = []
    for place, each in calls:
        if isinstance(each, StepOptions):
            with _naming(place):
                for path, reads in _inputs(each):
                    if not _comes_from(path, outs):
                        open_input(path, reads)
                check_replaceable(Location.parse(each.out))
            outs.append(Location.parse(each.out))
        elif output := getattr(each, "output", None):
            outs.append(Location.parse(output))


def _plan(calls: list[Call]) -> Iterator[str]:
    pending: list[Location] = []
    for place, each in calls:
        if not isinstance(each, StepOptions):
            yield f"run   {each.command}\n"
            continue
        with _naming(place):
            waits = any(_comes_from(path, pending) for path, _ in _inputs(each))
            reason = "an input is to be written" if waits else reason_to_run(each)
        if reason:
            pending.append(Location.parse(each.out))
        verdict = "run" if reason else "skip"
        yield f"{verdict:6}{each.command:18}{Location.parse(each.out)}  ({reason or 'up to date'})\n"


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{error} (In the step at {place}.)") from None
