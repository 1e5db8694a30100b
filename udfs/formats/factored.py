"""Factored text, as Moses, Marian and Sockeye read it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Factor, Layout, Style
from tenor.udfs.arrays import Bytes, Text, kernel, whole
from tenor.udfs.text.escaping import MOSES_ESCAPES, unescape
from tenor.udfs.text.words import SPACE, Words

MOSES_MOST_FACTORS = 4
LINE_FEED = ord("\n")

_MARKUP = {character: MOSES_ESCAPES[character] for character in "&|<>"}
ESCAPES: dict[Style, Mapping[str, str]] = {
    "moses": MOSES_ESCAPES,
    "joined": MOSES_ESCAPES | {"_": "&#95;"},
    "marian": _MARKUP | {"|": "&ppe;", "#": "&htg;", ":": "&cl;", "_": "&usc;", "\\": "&esc;"},
    "sockeye": _MARKUP,
}

# Marian tells a factor's group by its prefix, so no prefix may begin another.
MARIAN_GROUPS: dict[Factor, str] = {
    "word": "wd",
    "lower": "lc",
    "truecase": "tc",
    "pos": "pos",
    "sentiment": "ws",
    "sentence-sentiment": "ss",
}


def separator(style: Style) -> str:
    return "_" if style == "joined" else "|"


def check_layout(layout: Layout) -> None:
    for side, factors in layout.factors.items():
        if layout.style == "moses" and len(factors) > MOSES_MOST_FACTORS:
            raise InputError(
                f"Moses takes {MOSES_MOST_FACTORS} factors a token, and {len(factors)} were named for {side}. "
                "Name fewer, or use --style joined."
            )


def side_files(name: str, columns: Mapping[Factor, pa.Array], style: Style) -> dict[str, Bytes]:
    """One side's files. Sockeye takes a file for each factor."""
    if style != "sockeye":
        return {name: factored_lines(columns, style)}
    return {
        f"{name}.{factor}" if number else name: factored_lines({factor: values}, style)
        for number, (factor, values) in enumerate(columns.items())
    }


def factored_lines(columns: Mapping[Factor, pa.Array], style: Style) -> Bytes:
    """A line for each row, in UTF-8, with each token's factors escaped and joined."""
    marks = [separator(style) + (MARIAN_GROUPS[factor] if style == "marian" else "") for factor in columns]
    return woven_lines(list(columns.values()), ["", *marks[1:]], ESCAPES[style])


def moses_words(columns: Mapping[Factor, pa.Array], style: Style = "moses") -> Words:
    """The tokens as Moses reads them."""
    text = factored_lines(columns, style)
    ends = np.append(0, np.flatnonzero(text == LINE_FEED) + 1)
    return Words.split(pc.utf8_rtrim(Text(text, ends).strings(), "\n"))


def plain_lines(column: pa.Array) -> Bytes:
    return woven_lines([column], [""], {})


def woven_lines(columns: list[pa.Array], marks: list[str], escapes: Mapping[str, str]) -> Bytes:
    for_each_byte = pa.array([escapes.get(chr(byte), "") for byte in range(256)])
    spelling = _Spelling(Text.of(pa.array(marks)), Text.of(for_each_byte))
    return _weave(Text.of(pa.concat_arrays([whole(column) for column in columns])), spelling)


def joined_pieces(lines: pa.Array) -> pa.Array:
    """Whole words, from the pieces of BPE (`hou@@ se`) or SentencePiece (`▁hou se`)."""
    text = Text.of(lines)
    everything = text.data[text.offsets[0] : text.offsets[-1]].tobytes()
    # One byte is found far sooner than several.
    if b"@" in everything and b"@@" in everything:
        lines = pc.replace_substring_regex(lines, "@@( |$)", "")
    if b"\x96" in everything and "▁".encode() in everything:
        joined = pc.utf8_ltrim(pc.replace_substring(pc.replace_substring(lines, " ", ""), "▁", " "), " ")
        lines = pc.if_else(pc.match_substring(lines, "▁"), joined, lines)
    return lines


def surface_words(line: str, style: Style) -> list[str]:
    """The unescaped words of a decoder's line, without their factors."""
    return unescape(re.sub(rf"[{separator(style)}]\S*", "", line), ESCAPES[style]).split()


def train_model_args(layout: Layout, src: str, tgt: str) -> str:
    """The options that make train-model.perl use the factors. Without them, it silently ignores them."""
    counts = [len(layout.factors[side]) if layout.style == "moses" else 1 for side in ("src", "tgt")]
    source, target = (",".join(map(str, range(count))) for count in counts)
    args = [f"--f {src} --e {tgt}"]
    if counts[0] > 1:
        # A known word with factors not seen in training would be copied through, but for the word-only path.
        args += [
            f"--translation-factors {source}-{target}+0-{target}",
            '--decoding-steps t0:t1 --decoding-graph-backoff "0 0"',
        ]
    elif counts[1] > 1:
        args += [f"--translation-factors 0-{target} --decoding-steps t0"]
    if max(counts) > 1:
        args += ["--alignment-factors 0-0 --reordering-factors 0-0"]
    return " ".join(args) + "\n"


def marian_vocabulary(values: Mapping[Factor, Sequence[str]]) -> str:
    """A .fsv file, from the unescaped values of each factor. The first factor's are the lemmas."""
    table = str.maketrans(dict(ESCAPES["marian"]))
    first, *others = values
    lines = ["_lemma"]
    for factor in others:
        group = MARIAN_GROUPS[factor]
        members = [f"{group}{value.translate(table)} : _{group}" for value in values[factor]]
        lines += ["", f"_{group}", *members, f"_has_{group}"]
    traits = "".join(f" _has_{MARIAN_GROUPS[factor]}" for factor in others)
    lines += ["", "</s> : _lemma", "<unk> : _lemma"]
    lines += [f"{lemma.translate(table)} : _lemma{traits}" for lemma in values[first]]
    return "\n".join(lines) + "\n"


class _Spelling(NamedTuple):
    marks: Text  # What goes before each factor.
    escapes: Text  # What stands for each byte; empty where it stands for itself.


@kernel
def _weave(columns: Text, spelling: _Spelling) -> Bytes:
    """`columns` holds all rows of the first factor, then all rows of the second, and so on."""
    marks, escapes, text = spelling.marks, spelling.escapes, columns.data
    factors = len(marks.offsets) - 1
    rows = (len(columns.offsets) - 1) // factors
    growth = np.diff(escapes.offsets)
    size = rows + (columns.offsets[rows] - columns.offsets[0] + rows) * (marks.offsets[-1] + 1) // 2
    for byte in text[columns.offsets[0] : columns.offsets[-1]]:
        size += growth[byte] + 1
    out = np.empty(size, np.uint8)
    size = 0
    for row in range(rows):
        cursors = columns.offsets[row : rows * factors : rows].copy()
        ends = columns.offsets[row + 1 :: rows]
        while cursors[0] < ends[0]:
            for factor in range(factors):
                for at in range(marks.offsets[factor], marks.offsets[factor + 1]):
                    out[size] = marks.data[at]
                    size += 1
                cursor, end = cursors[factor], ends[factor]
                if cursor >= end:
                    raise ValueError("a sentence has fewer values of a factor than it has tokens")
                while cursor < end and text[cursor] != SPACE:
                    byte = text[cursor]
                    out[size] = byte
                    for step in range(growth[byte]):
                        out[size + step] = escapes.data[escapes.offsets[byte] + step]
                    size += max(growth[byte], 1)
                    cursor += 1
                cursors[factor] = cursor + 1
            out[size] = SPACE
            size += cursors[0] < ends[0]
        for factor in range(factors):
            if cursors[factor] < ends[factor]:
                raise ValueError("a sentence has more values of a factor than it has tokens")
        out[size] = LINE_FEED
        size += 1
    return out[:size]
