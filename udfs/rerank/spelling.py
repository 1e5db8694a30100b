"""From hypotheses as a decoder writes them to whole words."""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tenor.schemas.recipe import Recipe, SideRecipe, Style
from tenor.udfs.arrays import Ints, Text, kernel, whole
from tenor.udfs.formats.factored import joined_pieces, separator, surface_words
from tenor.udfs.text.tokeniser import tokens_for
from tenor.udfs.text.words import SPACE, Words


class Spelling(NamedTuple):
    """How a decoder writes its hypotheses."""

    side: SideRecipe
    style: Style
    is_plain: bool

    @classmethod
    def of(cls, recipe: Recipe, is_plain: bool) -> Self:
        return cls(recipe.sides["tgt"], recipe.style, is_plain)

    def words(self, texts: pa.Array | pa.ChunkedArray) -> Words:
        """Whole words in lower case, unescaped, without factors and spans."""
        words = Words.split(self._tokens(texts))
        if not self.is_plain:
            surfaces = [_surface(token, self.style) for token in words.vocabulary.to_pylist()]
            words = words.relabel(pa.array(surfaces, pa.string()))
            words = Words.split(words.join()) if "" in surfaces else words
        return words.lower()

    def lengths(self, texts: pa.Array | pa.ChunkedArray) -> Ints:
        """In words, without looking any up."""
        return _word_counts(Text.of(self._tokens(texts)), SPACE if self.is_plain else ord(separator(self.style)))

    def _tokens(self, texts: pa.Array | pa.ChunkedArray) -> pa.Array:
        joined = joined_pieces(whole(texts))
        return tokens_for(self.side, joined) if self.is_plain else joined


@lru_cache(1 << 18)
def _surface(token: str, style: Style) -> str:
    return "".join(surface_words(token, style))


@kernel
def _word_counts(text: Text, mark: int) -> Ints:
    """A token that starts with `mark`, such as the span |0-1|, is no word."""
    counts = np.zeros(len(text.offsets) - 1, np.int64)
    for row in range(len(counts)):
        line = text.data[text.offsets[row] : text.offsets[row + 1]]
        after, count = line[1:], int(len(line) > 0 and line[0] != SPACE and line[0] != mark)
        for at in range(len(after)):
            count += (line[at] == SPACE) & (after[at] != SPACE) & (after[at] != mark)
        counts[row] = count
    return counts
