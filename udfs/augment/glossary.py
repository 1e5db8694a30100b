"""Lists of pairs as tables in text: a user's glossary, and the mined list, which reads back as one."""

import re
from collections.abc import Iterator, Mapping
from typing import IO, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.errors import InputError, unknown
from tenor.schemas.recipe import Side, SideRecipe
from tenor.schemas.steps.alignment import MinedKind
from tenor.udfs.arrays import Bools, numbered, with_columns
from tenor.udfs.formats.delimited import Record, find_dialect, read_records
from tenor.udfs.formats.languages import base_language, known_languages
from tenor.udfs.formats.lines import list_lines
from tenor.udfs.formats.rows import Request
from tenor.udfs.formats.tables import choose_columns
from tenor.udfs.text.tokeniser import tokens_for
from tenor.udfs.text.words import Words, token_counts

GLOSSARY = "glossary"  # The kind of an entry that names none.
LONGEST_ENTRY = 80
PAIRS = pa.schema(
    dict.fromkeys(("kind", "src", "tgt", "file"), pa.string())
    | {"file_line": pa.int64(), "score": pa.float64(), "linked": pa.int64()}
)


def read_glossary(stream: IO[bytes], name: str, langs: Mapping[Side, str], encoding: str) -> pa.Table:
    """The entries as they were typed."""
    entries = pa.Table.from_pylist(
        list(_entries(stream, name, Request(name, dict(langs.items()), {}), encoding)), PAIRS
    )
    if not len(entries):
        raise InputError(f"{name} has no entries. Give a phrase and its translation on each line.")
    return entries


def tokenised(entries: pa.Table, sides: Mapping[Side, SideRecipe], vocabularies: list[pa.Array]) -> pa.Table:
    """Each entry once, in lower-cased tokens. A word of the corpus stays as it is, so tokens survive a second time."""
    for (side, recipe), vocabulary in zip(sides.items(), vocabularies, strict=True):
        words = Words.split(pc.replace_substring_regex(entries[side], r"[\pZ\s]+", " "))
        tokens = pc.if_else(
            words.relabel(pc.utf8_lower(words.vocabulary)).find(vocabulary) >= 0, words.vocabulary, None
        )
        cut = pc.utf8_lower(words.relabel(pc.coalesce(tokens, tokens_for(recipe, words.vocabulary))).join())
        for row in entries.filter((token_counts(cut) == 0) | (token_counts(cut) > LONGEST_ENTRY))[:1].to_pylist():
            raise InputError.at(
                row["file"], row["file_line"], f"each side of an entry needs 1 to {LONGEST_ENTRY} words."
            )
        entries = with_columns(entries, **{side: cut})
    known = [[np.mean(_known(entries[side], each)) for each in vocabularies] for side in sides]
    if min(known[0][1] - known[0][0], known[1][0] - known[1][1]) > 0.25:
        langs = [recipe.lang for recipe in sides.values()]
        raise InputError(
            f"{entries['file'][0]} seems to have {langs[1]} where {langs[0]} is expected. "
            f"Name its columns in a header, as {langs[1]} and {langs[0]}."
        )
    return first_of_each(entries)


def first_of_each(pairs: pa.Table) -> pa.Table:
    return pairs.take(numbered(pc.binary_join_element_wise(pairs["src"], pairs["tgt"], "\t"))[1])


def glossary_text(pairs: pa.Table, langs: Mapping[Side, str]) -> bytes:
    """TSV with a byte-order mark, which Excel needs. A space in front keeps a cell from being read as a formula."""
    pairs = pairs.sort_by([("kind", "ascending"), ("score", "descending"), ("src", "ascending"), ("tgt", "ascending")])
    sides = [pc.replace_substring_regex(pairs[side], r"""^([=+@"'-])""", r" \1") for side in langs]
    lines = pc.binary_join_element_wise(*sides, pairs["kind"], pairs["score"].cast(pa.string()), "\t")
    return "\n".join(["\t".join([*langs.values(), "kind", "score"]), *lines.to_pylist(), ""]).encode("utf-8-sig")


def _known(phrases: pa.ChunkedArray, vocabulary: pa.Array) -> Bools:
    words = Words.split(phrases)
    return np.asarray(words.find(vocabulary)[words.ids] >= 0)


def _entries(stream: IO[bytes], name: str, request: Request, encoding: str) -> Iterator[dict[str, object]]:
    lines = list_lines(stream, name, "Ingest it as a corpus, and concat the two", encoding)
    dialect = find_dialect(lines[:50], name, lambda cells: choose_columns(cells, request).keys() >= {"src", "tgt"})
    if not dialect.header:
        _refuse_other_header(next(read_records(lines, dialect, name), (0, [], None)), request)
    header = [cell.strip().lower() for cell in dialect.header or ("src", "tgt")]
    places = choose_columns(header, request) | {
        role: header.index(role) for role in ("kind", "score") if role in header
    }
    for number, cells, _ in read_records(lines, dialect, name):
        values = {role: "".join(cells[place : place + 1]).strip() for role, place in places.items() if role != "doc"}
        try:
            if any(map(str.strip, cells[len(header) :])):
                raise ValueError(
                    f"the row has over {len(header)} columns. Name the columns in a header, as "
                    f"{' and '.join(request.langs.values())}, and quote a cell that holds the separator"
                )
            if any(values.values()):
                yield _entry(**values) | {"file": name, "file_line": number}
        except ValueError as error:
            raise InputError.at(name, number, f"{error}.") from None


def _refuse_other_header(first: Record, request: Request) -> None:
    """One that names just one of the two languages would pass for an entry."""
    number, cells, _ = first
    names = [base_language(cell) for cell in cells if cell.strip()]
    is_header = len(set(names)) > 1 and set(names) <= {*known_languages().values(), "kind", "score"}
    if is_header and len(lacking := set(map(base_language, request.langs.values())) - set(names)) == 1:
        raise InputError.at(
            request.name, number, f"the header has no column {lacking.pop()}. Give a glossary of the corpus' languages."
        )


def _entry(src: str, tgt: str, kind: str = "", score: str = "") -> dict[str, object]:
    if not src or not tgt:
        raise ValueError("an entry needs a phrase and its translation. Fill in the other, or delete the row")
    if (kind := kind.lower() or GLOSSARY) not in (kinds := (*get_args(MinedKind), GLOSSARY)):
        raise ValueError(unknown("kind", kind, kinds).rstrip("."))
    if not re.fullmatch(r"(\d*[.,]?\d+([eE][-+]?\d\d?)?)?", score):
        raise ValueError(f"the score '{score}' is no number")
    return {"kind": kind, "src": src, "tgt": tgt, "score": float(score.replace(",", ".") or 1)}
