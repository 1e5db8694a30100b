"""The pipeline file: variables, and a list of commands with their options."""

import re
from collections.abc import Iterator, Mapping
from string import Template
from typing import Any, NamedTuple

import yaml

from tenor.schemas.errors import InputError, unknown
from tenor.schemas.steps import COMMANDS
from tenor.schemas.steps.base import Options, StepOptions

LARGEST_FILE = 1 << 20
DEEPEST = 8


class Entry(NamedTuple):
    line: int
    options: Options


def parse_pipeline(data: bytes, name: str, settings: Mapping[str, str]) -> list[Entry]:
    """All entries, validated. `settings` override variables, or options as STEP.OPTION."""
    try:
        return list(_entries(_mapping(_compose(data), "steps"), settings))
    except _Problem as problem:
        raise InputError.at(name, problem.line, str(problem)) from None


class _Problem(Exception):
    def __init__(self, where: Any, message: str) -> None:
        super().__init__(message)
        self.line = where.start_mark.line + 1 if where else 1


def _compose(data: bytes) -> yaml.Node | None:
    """Nodes keep their lines, and all values stay text: `src: no` is Norwegian, not false."""
    if len(data) > LARGEST_FILE:
        raise _Problem(None, f"the file has over {LARGEST_FILE:,} bytes, so it is no pipeline. Check the path.")
    try:
        depth = 0
        for event in yaml.parse(data, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST:
                raise _Problem(event, f"the file nests deeper than {DEEPEST} levels. See `tenor init`.")
        node: yaml.Node | None = yaml.compose(data, yaml.BaseLoader)
        return node
    except yaml.YAMLError as error:
        problem = _Problem(None, f"this is not valid YAML: {getattr(error, 'problem', None) or error}. Mend it.")
        problem.line += getattr(getattr(error, "problem_mark", None), "line", 0)
        raise problem from None


def _mapping(node: yaml.Node | None, example: str) -> dict[str, yaml.Node]:
    if isinstance(node, yaml.ScalarNode) and not node.value:
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise _Problem(node, f"expected keys and values, such as `{example}:`. `tenor init` prints examples.")
    found: dict[str, yaml.Node] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in found:
            raise _Problem(key, "this key stands twice, or is no plain name. Keep one.")
        found[key.value] = value
    return found


def _entries(top: dict[str, yaml.Node], settings: Mapping[str, str]) -> Iterator[Entry]:
    for key in top.keys() - {"vars", "steps"}:
        raise _Problem(top[key], unknown("section", key, ("vars", "steps")))
    steps = top.get("steps")
    if not isinstance(steps, yaml.SequenceNode) or not steps.value:
        raise _Problem(steps, "`steps:` must list commands, each as `- ingest:`. `tenor init` prints examples.")
    variables: dict[str, str | None] = {}
    for key, node in _mapping(top["vars"], "work").items() if "vars" in top else ():
        variables[key] = settings[key] if key in settings else _text(node, variables)
    calls = [_call(node) for node in steps.value]
    for key in settings:
        step, _, option = key.rpartition(".")
        known = [command.replace(" ", "-") for command, _ in calls] if step else list(variables)
        if (step or option) not in known:
            raise InputError(f"--set {key}: {unknown('step' if step else 'variable', step or option, known)}")
    previous: dict[str, str] = {}
    outs: dict[str, int] = {}
    for node, (command, given) in zip(steps.value, calls, strict=True):
        values = {key.replace("-", "_"): _value(each, variables) for key, each in given.items()}
        prefix = command.replace(" ", "-") + "."
        values |= {
            key.removeprefix(prefix).replace("-", "_"): settings[key] for key in settings if key.startswith(prefix)
        }
        definition = COMMANDS[command]
        inherited = {name: previous[name] for name in definition.positional if name in previous}
        try:
            options = definition.parse(inherited | {key: value for key, value in values.items() if value is not None})
        except InputError as error:
            raise _Problem(node, str(error)) from None
        line = node.start_mark.line + 1
        if isinstance(options, StepOptions):
            if outs.setdefault(options.out.rstrip("/"), line) != line:
                raise _Problem(
                    node,
                    f"the step on line {outs[options.out.rstrip('/')]} writes {options.out} too. Name another out.",
                )
            previous |= {"folder": options.out} | options.passes_on()
        yield Entry(line, options)


def _call(node: yaml.Node) -> tuple[str, dict[str, yaml.Node]]:
    if isinstance(node, yaml.ScalarNode):
        name, options = node.value, {}
    elif len(entry := _mapping(node, "- ingest")) == 1:
        ((name, inner),) = entry.items()
        options = _mapping(inner, "out")
    else:
        raise _Problem(node, "an entry names one command. Indent its options further than its name.")
    command = re.sub(r"[-_ ]+", " ", name.lower())
    if command not in COMMANDS:
        raise _Problem(node, unknown("command", name, COMMANDS))
    return command, options


def _value(node: yaml.Node, variables: Mapping[str, str | None]) -> object:
    if isinstance(node, yaml.SequenceNode):
        return [_text(each, variables) for each in node.value]
    if isinstance(node, yaml.MappingNode):
        return {key: _text(each, variables) for key, each in _mapping(node, "key").items()}
    return _text(node, variables)


def _text(node: yaml.Node, variables: Mapping[str, str | None]) -> str | None:
    """A value with its variables filled in; None where it is left blank."""
    if not isinstance(node, yaml.ScalarNode):
        raise _Problem(node, "expected a single value here.")
    if not node.style and node.value in ("", "~", "null"):
        return None
    template = Template(node.value)
    for name in template.get_identifiers():
        if name not in variables:
            raise _Problem(node, f"{unknown('variable', name, variables)} Write a plain $ as $$.")
        if variables[name] is None:
            raise _Problem(node, f"${name} has no value. Give it one under `vars:`, or with --set {name}=VALUE.")
    if len(text := template.safe_substitute(variables)) > 1 << 16:
        raise _Problem(node, "this value grows past 65,536 characters. Check its variables.")
    return text
