"""Which files of a folder or archive hold which language. Only their names are looked at."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tenor.schemas.errors import InputError
from tenor.udfs.formats.names import extension, language_in_name, natural_order
from tenor.udfs.formats.readers import BY_EXTENSION

_ONLY = "Choose files with --only GLOB"


class Choice(NamedTuple):
    name: str
    sides: tuple[str, ...]  # "src", "tgt", or "docs" for a file of document ids.


def choose_side(names: Sequence[str], side: str, langs: Mapping[str, str]) -> list[Choice]:
    """The files of an input that is to give one side: those named for its language, else those for none."""
    found = {name: language_in_name(name, langs.values())[0] for name in names}
    own = [name for name in names if found[name] == langs[side]] or [name for name in names if not found[name]]
    if not own:
        raise InputError(
            f"{names[0]} is named as {found[names[0]]}, but was given as the {langs[side]} side. "
            "If the sides are swapped, swap the inputs, or --src and --tgt; if not, rename the file."
        )
    _refuse_test_sets(own)
    return [Choice(name, (side,)) for name in own]


def choose_both(names: Sequence[str], langs: Mapping[str, str], comparable: bool) -> list[Choice]:
    """The files of an input that is to give both sides: pairs named alike, and files with both."""
    sides = {lang: side for side, lang in langs.items()}
    pairs: defaultdict[str, dict[str, str]] = defaultdict(dict)
    unnamed = []
    for name in names:
        lang, shared = language_in_name(name, sides)
        if lang is None or len(names) == 1 or language_in_name(shared.rpartition("/")[2], sides)[0] not in (None, lang):
            unnamed.append(name)
        elif (twin := pairs[shared].setdefault(sides[lang], name)) != name:
            raise InputError(f"{twin} and {name} both claim to be the same {lang} text. {_ONLY}.")
    _refuse_test_sets([*pair.values() for pair in pairs.values()])
    alone = [name for pair in pairs.values() for name in pair.values() if len(pair) == 1]
    if alone and not comparable:
        if len(alone) == len(pairs) and all(_can_hold_both(name) for name in alone):
            unnamed, pairs = unnamed + alone, defaultdict(dict)  # A folder called fr, full of en-fr tables.
        else:
            raise InputError(
                f"{alone[0]} has no file of the other language beside it ({len(alone)} such in all). "
                f"{_ONLY}, give the sides as two inputs, or use --comparable for Europarl's source release."
            )
    # Beside pairs of text files, as in OPUS' archives, an .xml file is their stand-off alignment.
    tables = [name for name in unnamed if _can_hold_both(name) and not (pairs and extension(name) == "xml")]
    groups = {name: [Choice(name, tuple(langs))] for name in (tables if pairs or tables else unnamed)}
    ids = {re.sub(r"(ids|docs)(\.\w+)?$", "", name): name for name in unnamed if extension(name) in ("ids", "docs")}
    with_ids = not groups and not comparable and pairs.keys() <= ids.keys()
    for shared, pair in pairs.items():
        groups[shared] = [Choice(name, (side,)) for side, name in pair.items()]
        groups[shared] += [Choice(ids[shared], ("docs",))] if with_ids else []
    return [choice for shared in sorted(groups, key=natural_order) for choice in groups[shared]]


def _can_hold_both(name: str) -> bool:
    return BY_EXTENSION.get(extension(name), "sgml") != "sgml" and extension(name) != "json"


def _refuse_test_sets(names: Sequence[str]) -> None:
    """WIT3 ships its test sets in one archive with its training text."""
    training = [name for name in names if "train.tags." in name]
    tests = [name for name in names if re.search(r"\.(dev|tst)\d{4}\.", name)]
    if training and tests:
        raise InputError(
            f"{training[0]} is training text and {tests[0]} a test set, and one corpus should not hold both. "
            f"{_ONLY}, as in --only 'train.tags.*'."
        )
