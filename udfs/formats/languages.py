"""The many ways in which files name a language."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from tenor.udfs.package_data import conf_lines


@cache
def known_languages() -> dict[str, str]:
    """The two-letter code for each code and name that tenor knows."""
    rows = (line.split() for line in conf_lines("languages.tsv"))
    return {name: row[0] for row in rows for name in row}


@lru_cache(1024)
def base_language(label: str) -> str:
    """`en` for `EN-US`, `eng_Latn` and `English`."""
    name = re.split(r"[-_(]", label.strip().lower())[0].strip()
    return known_languages().get(name, name)


def find_language(lang: str, labels: Sequence[str]) -> int | None:
    """Which of `labels` means `lang`: the one spelt the same, else the first of the same language.

    A label for another region never stands in for a code that names its region.
    """
    spelt = [label.strip().lower().replace("_", "-") for label in labels]
    if (wanted := lang.replace("_", "-")) in spelt:
        return spelt.index(wanted)
    for place, label in enumerate(spelt):
        is_language = re.fullmatch(r"[^\W\d]+(-[a-z]{2}|-[a-z]{4}|-\d{3}| ?\(.*\))*", label)
        if is_language and base_language(label) == base_language(lang) and not ("-" in wanted and "-" in label):
            return place
    return None
