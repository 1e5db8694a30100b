"""The one error that a user can mend."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Self


def redacted(text: str) -> str:
    """Without the credentials and queries that its URIs may carry."""
    return re.sub(r"://(?:[^/\s]*:\S*@)?(\S*?)(?:\?\w+=\S*?)?(?=[.,:')]*(?:\s|$))", r"://\1", text)


class InputError(Exception):
    """A wrong call or bad input. Its message names the cause and the way out; the exit status is 2."""

    def __init__(self, message: str) -> None:
        super().__init__(redacted(message))

    @classmethod
    def at(cls, file: object, line: int, problem: str) -> Self:
        return cls(f"{file}, line {line}: {problem}")


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Say that `name` is none of `choices`, and which of them was probably meant."""
    choices = list(choices)
    close = get_close_matches(name.lower(), choices, n=1)
    advice = f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(choices) or '(none)'}."
    return f"There is no {what} '{name}'. {advice}"
