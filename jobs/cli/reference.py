"""The reference page, from the commands' definitions: python -m tenor.jobs.cli.reference > docs/reference.md"""

from collections.abc import Iterator

from pydantic.fields import FieldInfo

from tenor.jobs.cli.parser import describe, documented_fields, metavar
from tenor.schemas.steps import COMMANDS
from tenor.schemas.steps.base import Options, StepOptions, flag

_INTRODUCTION = """# Reference

This page is made from the commands' definitions. An option such as `--max-length` is `max-length:` in a
[pipeline file](pipelines.md) and `max_length=` in [Python](python.md).

Every step takes these, and `run` takes the last four:
"""


def reference() -> str:
    lines = [_INTRODUCTION, *_table(StepOptions, documented_fields(StepOptions))]
    for name, definition in COMMANDS.items():
        fields = [item for item in documented_fields(definition) if item[0] not in StepOptions.model_fields]
        lines += ["", f"## {name}", "", str(definition.__doc__), "", *_table(definition, fields)]
    return "\n".join(lines) + "\n"


def _table(definition: type[Options], fields: list[tuple[str, FieldInfo]]) -> Iterator[str]:
    yield from ("| Option | Meaning |", "| --- | --- |")
    for name, field in fields:
        call = definition.shown(name) if field.default is not True else f"{flag(name)}, --no-{flag(name)[2:]}"
        call = f"{call} {metavar(field)}".strip().replace("|", "\\|")
        yield f"| `{call}` | {describe(field)}{' Required.' * field.is_required()} |"


if __name__ == "__main__":
    print(reference(), end="")
