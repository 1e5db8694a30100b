"""Several corpora → one."""

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import Written, corpus_outcome, first_lines, write_part
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.reuse import write_parts
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.staging.drafts import Draft, unique_doc_names
from tenor.schemas.errors import InputError
from tenor.schemas.steps.prepare import Concat


def concat(options: Concat, build: Build, corpus: list[Folder]) -> Outcome:
    first = corpus[0]
    for other in corpus[1:]:
        _require_alike(first, other)
    drafts = [Draft.of(each.part, each.blob, each.continues) for folder in corpus for each in folder.parts]
    new_names, notes = unique_doc_names(build, drafts)
    columns = first.parts[0].table().column_names

    def write(item: tuple[Draft, int, Blob | None]) -> Written:
        draft, first_line, names = item
        return write_part(build, draft.table(names).select(columns), first_line)

    lines = first_lines(draft.kept for draft in drafts)
    items = [(draft, lines[number], new_names.get(number)) for number, draft in enumerate(drafts)]
    written = write_parts(
        build,
        write,
        items,
        lambda item: item[0].blob.stored.size,
        lambda item: (item[0].blob.stored, item[0].first_doc),
    )
    traits = first.manifest.traits.replace(real_docs=all(each.manifest.traits.real_docs for each in corpus))
    outcome = corpus_outcome(written, first.recipe, traits, first.models)
    outcome.notes = notes
    return outcome


def _require_alike(first: Folder, other: Folder) -> None:
    ours, theirs = (_settings(folder) for folder in (first, other))
    for name in ours | theirs:
        if ours.get(name) != theirs.get(name):
            raise InputError(
                f"{first} and {other} were made differently: {name} is {ours.get(name)} in one and "
                f"{theirs.get(name)} in the other. Ingest them alike, and annotate after joining them or with --like."
            )


def _settings(folder: Folder) -> dict[str, object]:
    sides = folder.recipe.sides
    settings = {f"{side} {name}": value for side in sides for name, value in sides[side].model_dump().items()}
    return (
        settings
        | folder.recipe.model_dump(exclude={"sides"})
        | folder.manifest.traits.model_dump(exclude={"real_docs"})
    )
