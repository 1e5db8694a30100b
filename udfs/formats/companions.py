"""Files that go line by line with a corpus: document ids, word links, a tagger's output."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Ints
from tenor.udfs.formats.lines import Line
from tenor.udfs.formats.names import extension
from tenor.udfs.formats.rows import Request, Row
from tenor.udfs.text.words import Words

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


def read_ids(lines: Iterator[Line], request: Request) -> Iterator[Row]:
    """The whole line names the document; in OPUS' .ids files, the first of its columns does."""
    is_opus = extension(request.name) == "ids"
    for number, text, fault in lines:
        name = (text.partition("\t")[0] if is_opus or text.count("\t") >= 3 else text).strip()
        yield Row(number, (name,), fault, name or None)


def read_columns_of_tags(lines: Iterator[Line], request: Request) -> Iterator[Row]:
    """CoNLL or `word<TAB>tag`, a token a line, as a row of `word|tag` for each sentence."""
    tokens: list[str] = []
    first, fault = 0, None
    for number, text, line_fault in lines:
        cells = text.split("\t")
        is_conll = len(cells) >= 8
        if len(cells) > 1 and (cells[0].isdecimal() or not is_conll):
            word, tag = (cells[1], cells[3] if cells[3] != "_" else cells[4]) if is_conll else cells[:2]
            first, fault = first or number, fault or line_fault
            tokens.append(f"{word}|{tag.strip().replace('|', '/')}")
        elif tokens and not text.strip():
            yield Row(first, (" ".join(tokens),), fault)
            tokens, first, fault = [], 0, None
    if tokens:
        yield Row(first, (" ".join(tokens),), fault)


def link_faults(links: pa.Array, src_lengths: Ints, tgt_lengths: Ints) -> dict[int, str]:
    """What is wrong with the rows whose links are malformed or point outside their sentences."""
    words = Words.split(links)
    matches = [_LINK.fullmatch(link) for link in words.vocabulary.to_pylist()]
    pairs = np.array([(int(m[1]), int(m[2])) if m else (2**40, 0) for m in matches], np.int64).reshape(-1, 2)
    rows = np.repeat(np.arange(len(links)), np.diff(words.offsets))
    outside = (pairs[words.ids, 0] >= src_lengths[rows]) | (pairs[words.ids, 1] >= tgt_lengths[rows])
    return {
        int(row): f"the link {words.vocabulary[int(link)]} does not fit a pair of {src_lengths[row]} and "
        f"{tgt_lengths[row]} tokens. Links are i-j, source first, counted from 0"
        for row, link in zip(rows[outside][::-1], words.ids[outside][::-1], strict=True)
    }
