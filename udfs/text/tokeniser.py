"""Tokenising a batch, with an exact cache in front of the library.

A line is cut into pieces at each space that comes before a letter or digit. No rule of Moses looks
back across such a space. Looking forward, the full-stop rule asks just whether a lower-case letter,
a digit or something else follows. So a piece that ends in punctuation is looked up together with
a stand-in for what follows (`etc. a`, `No. 0`, `Mr. A`), and every other piece alone.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa

from tenor.schemas.recipe import SideRecipe
from tenor.udfs.arrays import Bytes, Ints, Text, kernel, whole
from tenor.udfs.text.escaping import printable, tidy, unescape
from tenor.udfs.text.segmenter import segment
from tenor.udfs.text.words import SPACE, Words
lazy from tenor.udfs.text.moses import Moses, end_line

# Pieces that one cache holds before it starts again: about 100 MB.
CACHE_SIZE = 600_000

# A piece is stored with a last byte that says what follows it: a stand-in, or one of these two.
ANYTHING, LINE_END = "_", "$"
_ANYTHING, _LINE_END = ord(ANYTHING), ord(LINE_END)


def tokens_for(side: SideRecipe, lines: pa.Array | pa.ChunkedArray) -> pa.Array:
    tokens = tokeniser(side.lang, side.tokenized)(lines)
    return segment(tokens) if side.segmented else tokens


@cache
def tokeniser(lang: str, tokenized: bool = False) -> Callable[[pa.Array | pa.ChunkedArray], pa.Array]:
    """A function from raw lines to space-joined, unescaped tokens."""
    return _keep_tokens if tokenized else _CachedMoses(lang)


def _keep_tokens(lines: pa.Array | pa.ChunkedArray) -> pa.Array:
    words = Words.split(lines)
    tokens = [" ".join(printable(unescape(word)).split()) for word in words.vocabulary.to_pylist()]
    return words.relabel(pa.array(tokens, pa.string())).join()


class _CachedMoses:
    def __init__(self, lang: str) -> None:
        self._moses = Moses(lang)
        self._known: dict[str, str] = {}

    def __call__(self, lines: pa.Array | pa.ChunkedArray) -> pa.Array:
        lines = whole(lines)
        pieces = Words.encode(*_cut(Text.of(lines), _stand_ins()), lines)
        distinct = pieces.vocabulary.to_pylist()
        if len(self._known) > CACHE_SIZE:
            self._known.clear()
        self._learn([piece for piece in distinct if piece not in self._known])
        return pieces.relabel(pa.array([self._known[piece] for piece in distinct], pa.string())).join()

    def _learn(self, pieces: list[str]) -> None:
        """A call of the library costs far more than a short piece does, so most pieces share one."""
        shared: dict[str, str] = {}
        for piece in pieces:
            text, follows = tidy(piece[:-1]), piece[-1]
            if text.isascii() and text.isalnum():
                self._known[piece] = text
            elif text[:1].isalnum() and (follows != LINE_END or text[-1] in '.?!)":;'):
                shared[piece] = f"{text} {follows if follows.isalnum() else 'A'}"
            elif follows == LINE_END:  # Quotes and commas have other rules at either end of a line.
                self._known[piece] = end_line(self._moses.tokens(text))
            else:
                self._known[piece] = self._moses.tokens(f"{text} {follows.replace(ANYTHING, 'A')}")[:-2]
        if not shared:
            return
        marker, everything = "qxz", "".join(shared.values())
        while marker in everything:
            marker += "xz" * len(marker)
        results = self._moses.tokens(f"{marker} ".join([*shared.values(), ""])).split(marker)
        for piece, tokens in zip(shared, results[:-1], strict=True):
            tokens = tokens[:-1].strip()
            self._known[piece] = end_line(tokens) if piece[-1] == LINE_END else tokens


@cache
def _stand_ins() -> Bytes:
    """For each character of the basic plane: `a`, `0` or `A` where it is a letter or digit, else 0."""
    characters = np.arange(0x10000, dtype=np.uint32).view("U1")
    letters = np.strings.isalpha(characters)
    stand_ins = np.where(letters, np.where(np.strings.islower(characters), ord("a"), ord("A")), 0)
    stand_ins[ord("0") : ord("9") + 1] = ord("0")
    stand_ins[ord("º")] = 0  # A letter that punctuation rules look for.
    return stand_ins.astype(np.uint8)


@kernel
def _stand_in(data: Bytes, at: int, stand_ins: Bytes) -> int:
    """The stand-in for the UTF-8 character that starts at `at`."""
    code = int(data[at])
    if code >= 0xF0:
        return 0
    if code >= 0xE0:
        code = (code & 0x0F) << 12 | (int(data[at + 1]) & 0x3F) << 6 | int(data[at + 2]) & 0x3F
    elif code >= 0xC0:
        code = (code & 0x1F) << 6 | int(data[at + 1]) & 0x3F
    return int(stand_ins[code])


@kernel
def _cut(lines: Text, stand_ins: Bytes) -> tuple[Text, Ints]:
    """All pieces, each with its last byte added, and where each line starts among them."""
    rows = len(lines.offsets) - 1
    most = lines.offsets[-1] - lines.offsets[0] + rows
    data, ends = np.empty(most, np.uint8), np.empty(most // 2 + rows + 1, np.int64)
    offsets = np.zeros(rows + 1, np.int64)
    ends[0] = 0
    size = pieces = 0
    for row in range(rows):
        line = lines.data[lines.offsets[row] : lines.offsets[row + 1]]
        for at in range(len(line)):
            data[size] = line[at]
            size += 1
            if line[at] != SPACE or at == 0 or at == len(line) - 1:
                continue
            follows = _stand_in(line, at + 1, stand_ins)
            if follows:
                ends_in_word = line[at - 1] < 0x80 and stand_ins[line[at - 1]]
                data[size - 1] = _ANYTHING if ends_in_word else follows
                pieces += 1
                ends[pieces] = size
        data[size] = _LINE_END
        size += 1
        pieces += 1
        ends[pieces], offsets[row + 1] = size, pieces
    return Text(data[:size], ends[: pieces + 1]), offsets
