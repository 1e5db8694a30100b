"""Python functions, from the commands' definitions."""

import inspect
from collections.abc import Callable
from typing import Any

from tenor.schemas.errors import InputError
from tenor.schemas.steps.base import Options
lazy from tenor.jobs.runtime.runner import execute


def python_call(definition: type[Options]) -> Callable[..., Any]:
    """A function that takes a command's arguments by position and its options by keyword."""
    fields, positional = definition.model_fields, definition.positional

    def call(*arguments: object, **options: object) -> Any:
        if len(arguments) > len(positional) == 1 and fields[positional[0]].annotation is not str:
            arguments = (arguments,)
        if len(arguments) > len(positional):
            raise InputError(f"{definition.command} takes just {', '.join(positional)} by position. Name the rest.")
        return execute(definition.parse(dict(zip(positional, arguments, strict=False)) | options))

    parameter = inspect.Parameter
    parameters = [
        parameter(
            name,
            parameter.POSITIONAL_OR_KEYWORD if name in positional else parameter.KEYWORD_ONLY,
            default=parameter.empty if fields[name].is_required() else fields[name].default,
        )
        for name in dict.fromkeys([*positional, *fields])
    ]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__name__ = call.__qualname__ = definition.command.rpartition(" ")[2]
    call.__doc__ = "\n".join(
        [f"{definition.__doc__}\n", *(f"{each.name}: {fields[each.name].description}" for each in parameters)]
    )
    return call
