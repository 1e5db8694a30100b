"""The step runner: check, skip or build, publish."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.metadata import version
from typing import Any, cast

from tenor.jobs.runtime import publish
from tenor.jobs.runtime.checkpoints import CHECKPOINT, Checkpoint
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.raw_files import RawFile, find_files
from tenor.jobs.runtime.session import spark_settings, spark_version, start_if_submitted
from tenor.jobs.runtime.storage import Blob, Location
from tenor.schemas.errors import InputError
from tenor.schemas.manifest import MANIFEST, Manifest, Provenance
from tenor.schemas.steps.base import Guarded, Options, Reads, StepOptions
from tenor.schemas.steps.tools import Run
lazy from tenor.jobs.runtime.build import Build, Outcome
lazy from tenor.jobs.runtime.thresholds import require_within

log = logging.getLogger("tenor")

LIBRARIES = ("numba", "numpy", "pyarrow", "sacremoses", "textblob", "textblob-fr")

Opened = Folder | list[Folder] | list[RawFile] | None


def execute(options: Options) -> Any:
    """Run any command. A step returns its output folder."""
    if not isinstance(options, Run):  # That goes by its steps' settings.
        start_if_submitted([options])
    return run_step(options) if isinstance(options, StepOptions) else _function(options)(options)


def run_step(options: StepOptions) -> Folder:
    out = Location.parse(options.out)
    inputs = _open_inputs(options, out)
    provenance = _provenance(options, inputs)
    with publish.claim(out):
        if publish.interrupted(out):
            publish.finish_publishing(out)
        if reason := _reason_to_run(out, provenance, options.force):
            log.info("%s: writing %s (%s)", options.command, out, reason)
            _build(options, inputs, provenance, out)
        else:
            publish.discard_build(out)  # A dead run's.
        folder = Folder.open(out).named(options.out)
    if not reason:
        log.info("%s: %s is up to date", options.command, out)
        return folder
    for note in folder.manifest.notes:
        log.warning("%s: %s", options.command, note)
    counts = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in folder.counts.items())
    fields = {"step": options.command, "out": str(out), "seconds": folder.manifest.seconds, "counts": folder.counts}
    log.info("%s: done in %.1f s: %s", options.command, folder.manifest.seconds, counts, extra={"fields": fields})
    return folder


def reason_to_run(options: StepOptions) -> str | None:
    """Why the step would run now, or None where it is up to date. Writes nothing."""
    out = Location.parse(options.out)
    return _reason_to_run(out, _provenance(options, _open_inputs(options, out)), options.force)


def open_input(paths: str | tuple[str, ...] | None, reads: Reads) -> Opened:
    if paths is None:
        return None
    if isinstance(paths, tuple):
        return [cast(Folder, open_input(path, reads)) for path in paths]
    if not reads.kinds:
        return find_files(paths)
    folder = Folder.open(Location.parse(paths), reads.kinds)
    if name := folder.damaged():
        raise InputError(f"{folder.location / name} is missing or damaged. Run the step that made it again.")
    return folder


def _build(options: StepOptions, inputs: dict[str, Opened], provenance: Provenance, out: Location) -> None:
    started = time.monotonic()
    build = Build(spark_settings(options), out / publish.BUILD, provenance, out if _is_reusable(out, options) else None)
    if options.force or not Checkpoint.load(build.scratch, provenance):
        publish.discard_build(out)
    build.scratch.make_folder()
    try:
        try:
            outcome = _function(options)(options, build, **inputs)
        except Exception as error:
            if not isinstance(error, OSError):  # Storage that is away says nothing of the inputs.
                _require_unchanged(options, provenance, out)
            raise
        _require_unchanged(options, provenance, out)
        if isinstance(options, Guarded):
            require_within(options, build, outcome, Folder.open(out) if (out / MANIFEST).exists() else None)
        publish.publish(out, _with_manifests(outcome, build, provenance, time.monotonic() - started))
    except InputError:
        (build.scratch / CHECKPOINT).delete()  # The next run would only meet the same fault.
        raise
    finally:
        if not publish.interrupted(out) and not (build.scratch / CHECKPOINT).exists():
            publish.discard_build(out)


def _require_unchanged(options: StepOptions, provenance: Provenance, out: Location) -> None:
    now = _provenance(options, _open_inputs(options, out))
    for name in provenance.inputs:
        if now.inputs[name] != provenance.inputs[name]:
            raise InputError(
                f"{provenance.options[name]} changed while {options.command} read it, "
                "so nothing was published. Run again once it is complete."
            )


def _is_reusable(out: Location, options: StepOptions) -> bool:
    if options.force or not (out / MANIFEST).exists():
        return False
    last = Folder.open(out)
    return _libraries().items() <= last.manifest.libraries.items() and not last.damaged()


def _libraries() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def _function(options: Options) -> Callable[..., Any]:
    module, name = options.function.split(":")
    return cast(Callable[..., Any], getattr(import_module(f"tenor.jobs.{module}"), name))


def _open_inputs(options: StepOptions, out: Location) -> dict[str, Opened]:
    inputs = {name: open_input(getattr(options, name), reads) for name, reads in options.inputs().items()}
    for opened in inputs.values():
        for each in _each(opened):
            if out.holds(each.location) or each.location.holds(out):
                raise InputError(
                    f"--out {out} overlaps the input {each.location}, and a step never changes its input. "
                    "Name a separate folder."
                )
    for name, reads in options.inputs().items():
        path = getattr(options, name)
        if path and not reads.kinds and Location.parse(path).holds(out):
            raise InputError(
                f"--out {out} lies inside the input {path}, so the next run would read it. Name a separate folder."
            )
    publish.check_replaceable(out)
    return inputs


def _each(opened: Opened) -> Iterator[Folder | RawFile]:
    yield from [opened] if isinstance(opened, Folder) else opened or []


def _provenance(options: StepOptions, inputs: dict[str, Opened]) -> Provenance:
    values = options.model_dump(mode="json", exclude=set(Guarded.model_fields))
    for name in inputs:
        paths = values[name]
        values[name] = [_absolute(path) for path in paths] if isinstance(paths, list) else paths and _absolute(paths)
    fingerprints = {name: fingerprint(opened) for name, opened in inputs.items() if opened}
    return Provenance(step=options.command, options=values, inputs=fingerprints)


def _absolute(path: str) -> str:
    return str(Location.parse(path))


def fingerprint(opened: Opened) -> str:
    """Size and time for raw files; for tenor's own folders their content, whenever it was written."""
    return hashlib.sha256(json.dumps(list(map(_facts, _each(opened))), sort_keys=True).encode()).hexdigest()


def _facts(each: Folder | RawFile) -> object:
    if isinstance(each, RawFile):
        return each.name, each.size, each.modified
    facts = each.manifest.model_dump(include={"recipe", "traits", "files"})
    # A phrase table's moses.ini only names its language models, and what is decoded with it depends on them.
    return (facts, each.manifest.provenance.inputs) if each.manifest.kind == "phrase table" else facts


def _reason_to_run(out: Location, wanted: Provenance, force: bool) -> str | None:
    if not (out / MANIFEST).exists():
        return "no result yet"
    folder = Folder.open(out)
    held = folder.manifest.provenance
    changed = [name for name in wanted.options if wanted.options[name] != held.options.get(name)]
    changed += [name for name in wanted.inputs if wanted.inputs[name] != held.inputs.get(name)]
    if held.step != wanted.step:
        return f"it holds the output of {held.step}"
    if changed:
        return f"{', '.join(dict.fromkeys(changed))} changed"
    if held.tenor != wanted.tenor:
        return f"tenor {held.tenor} wrote it"
    if name := folder.damaged():
        return f"{name} is missing or damaged"
    return "--force" if force else None


def _with_manifests(outcome: Outcome, build: Build, provenance: Provenance, seconds: float) -> dict[str, Blob]:
    files = build.adopt(outcome.files)
    for folder, child in outcome.children.items():
        inner = _with_manifests(child, build, provenance, seconds)
        files |= {f"{folder}/{name}": blob for name, blob in inner.items()}
    manifest = Manifest(
        kind=outcome.kind,
        provenance=provenance,
        recipe=outcome.recipe,
        counts=outcome.counts,
        figures=outcome.figures,
        notes=outcome.notes,
        seconds=round(seconds, 2),
        libraries=_libraries() | spark_version(),
        traits=outcome.traits,
        parts=outcome.parts,
        made=outcome.made,
        files={name: blob.stored for name, blob in files.items()},
    )
    return files | {MANIFEST: build.save([manifest.model_dump_json(indent=1).encode()])}
