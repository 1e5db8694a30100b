"""Lines, as Moses sees them: LF or CRLF ends one."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from tenor.schemas.errors import InputError

LONGEST_LINE = MOST_LISTED = 1_000_000

TOO_LONG = f"the line has over {LONGEST_LINE:,} characters. Split it into sentences"

# A line's number, its text, and what is wrong with it, if anything.
Line = tuple[int, str, str | None]

_UNDECODABLE = "\udc80"
codecs.register_error("tenor", lambda error: (_UNDECODABLE, error.end))


def read_lines(stream: IO[bytes], encoding: str = "utf-8", first: int = 1, cr_ends: bool = False) -> Iterator[Line]:
    """Each line without its end. With `cr_ends`, a lone CR is one too. Too long a line is never held whole."""
    text = io.TextIOWrapper(stream, encoding, errors="tenor", newline=None if cr_ends else "\n")
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 2), ""), first):
        if len(line) > LONGEST_LINE and len(line.rstrip("\r\n")) > LONGEST_LINE:
            yield (
                number,
                line[:80].replace(_UNDECODABLE, "\ufffd"),
                _CR_ONLY if "\r" in line[:-2] else TOO_LONG,
            )
            while line and not line.endswith("\n"):
                line = text.readline(LONGEST_LINE)
        elif _UNDECODABLE in line:
            yield number, line.rstrip("\r\n").replace(_UNDECODABLE, "\ufffd"), _not_in(encoding)
        elif number == 1 and not line.endswith("\n") and "\r" in line.rstrip("\r"):
            yield number, line, _CR_ONLY
        else:
            yield number, line.rstrip("\r\n").removeprefix("\ufeff"), None


def sound_lines(lines: Iterator[Line], name: str) -> Iterator[Line]:
    """The same lines, for a reader that cannot pass over a bad one."""
    for number, text, fault in lines:
        if fault:
            raise InputError.at(name, number, f"{fault}.")
        yield number, text, None


def list_lines(stream: IO[bytes], name: str, advice: str, encoding: str = "utf-8") -> list[Line]:
    """All of a list that people edit, such as a lexicon. `advice` is for one that is too large."""
    lines, size = [], 0
    for line in sound_lines(read_lines(stream, encoding, cr_ends=True), name):
        lines.append(line)
        size += len(line[1])
        if len(lines) > MOST_LISTED or size > 200 * MOST_LISTED:
            raise InputError(f"{name} has over {MOST_LISTED:,} lines, or {200 * MOST_LISTED:,} characters. {advice}.")
    return lines


_CR_ONLY = "lines end in CR alone, which here is white space. Convert them with tr '\\r' '\\n'"


def _not_in(encoding: str) -> str:
    return (
        f"the text is not valid {encoding.upper()}. "
        "Name its encoding, as in --encoding latin-1 or --encoding utf-16, or save it as UTF-8"
    )
