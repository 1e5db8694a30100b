"""Text is unescaped once, on the way in, and escaped once, on the way out."""

import html
import re
import unicodedata
from collections.abc import Mapping
from html.entities import html5

MOSES_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}

_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_SPACE = re.compile(r"[^\S \xa0]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff]")


def unescape(text: str, escapes: Mapping[str, str] = MOSES_ESCAPES) -> str:
    """Undo `escapes` in one pass, so that `&amp;lt;` becomes `&lt;`."""
    if "&" not in text:
        return text
    characters = {escaped: character for character, escaped in escapes.items()}
    return _ENTITY.sub(lambda entity: characters.get(entity[0], entity[0]), text)


def tidy(text: str) -> str:
    """Raw text as the tokeniser should see it. Moses would cut a word at an accent that is a character of its own."""
    return unicodedata.normalize("NFC", printable(_unescape_html(text)))


def _unescape_html(text: str) -> str:
    """Undo Moses' escapes and any other HTML entity. A bare `&`, as in `R&D` or `a&copy=1`, stays."""
    return _ENTITY.sub(
        lambda entity: html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[0][1:], entity[0]),
        text,
    )


def printable(text: str) -> str:
    """Without control characters, and with a space for whatever some program takes as a line break.

    The no-break space stays, since Moses' punctuation rules look for it.
    """
    return text if text.isprintable() else _CONTROL.sub("", _SPACE.sub(" ", text))
