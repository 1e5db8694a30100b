"""What a file's name says: its place in order, its format, its language."""

import re
from collections.abc import Iterable

from tenor.udfs.formats.languages import base_language

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst|zstd)$", re.IGNORECASE)
_CLUTTER = re.compile(
    r"""(^|/)(
        (\.[^/]+ | __MACOSX | _temporary | _rejects | _recipe)/
      | \._ | ~\$
      | (\.DS_Store | thumbs\.db | \.git\w+ | \..*\.(crc|sw[op]))$
      | (_SUCCESS | (_common)?_metadata | _manifest\.json | (readme|licen[cs]e)(\.md|\.txt)?)$
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts part-2 before part-10."""
    return [(text, int(number or -1)) for text, number in re.findall(r"(\D*)(\d*)", name)] + [(name, 0)]


def is_clutter(name: str) -> bool:
    """Whether a file in a folder or archive is one that tools leave beside data."""
    return bool(_CLUTTER.search(name))


def extension(name: str) -> str:
    """The last suffix before any for compression, in lower case."""
    base = _COMPRESSED.sub("", name.rpartition("/")[2])
    return base.rpartition(".")[2].lower() if "." in base else ""


def language_in_name(name: str, langs: Iterable[str]) -> tuple[str | None, str]:
    """Which of `langs` a file is named for, and the name that it shares with its translation.

    The last mention counts, as in `corpus.en`, `en/day.txt` or `train_en.txt`. A pair such as `en-fr` is none.
    """
    pieces = re.split(r"([./])", _COMPRESSED.sub("", name))
    for place in reversed(range(0, len(pieces), 2)):
        for lang in langs:
            if (rest := _without_language(pieces[place], lang)) is not None:
                shared = "".join([*pieces[:place], rest, *pieces[place + 1 :]])
                return lang, re.sub(r"[-.](src|ref)(?=\.)", "", shared)
    return None, name


def _without_language(piece: str, lang: str) -> str | None:
    if piece.lower() == lang:
        return ""
    parts = re.fullmatch(r"(?:(.{3,}?)[-_])??([A-Za-z]+)(?:[-_](?:[A-Z]{2}|[A-Z][a-z]{3}))?", piece)
    if parts and base_language(parts[2]) == lang and not re.search(r"[-_][a-z]{2}$", parts[1] or ""):
        return parts[1] or ""
    return None
