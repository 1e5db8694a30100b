"""A part's share of training. A round is a pure function, so a retry and a resumed run both just repeat it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tenor.udfs.alignment import agreement
from tenor.udfs.alignment.agreement import Expected
from tenor.udfs.alignment.model import Model
from tenor.udfs.alignment.pairs import NULL, Pairs
from tenor.udfs.arrays import Floats, Ints
from tenor.udfs.sparse import Sparse
from tenor.udfs.text.words import Words


class Shard(NamedTuple):
    """Some pairs. They number their words by their place in `src_words` and `tgt_words`, the corpus' numbers."""

    src_words: Ints
    tgt_words: Ints
    pairs: Pairs

    @classmethod
    def of(cls, sentences: Sequence[pa.Array], vocabularies: Sequence[pa.Array]) -> Self:
        numbers, sides = [], []
        for side, vocabulary in zip(sentences, vocabularies, strict=True):
            words = Words.split(side).lower()
            ascending, order, places = np.unique(words.find(vocabulary), return_index=True, return_inverse=True)
            numbers.append(np.append(NULL, ascending + 1))
            sides.append(words.relabel(words.vocabulary.take(order), places[words.ids]))
        return cls(numbers[0], numbers[1], Pairs.of(*sides))

    @classmethod
    def from_arrays(cls, arrays: Sequence[Ints]) -> Self:
        return cls(arrays[0], arrays[1], Pairs(*arrays[2:]))

    def arrays(self) -> list[Ints]:
        return [self.src_words, self.tgt_words, *self.pairs]

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.src_words), len(self.tgt_words)

    def start(self) -> Expected:
        return self._for_corpus(agreement.start(self.pairs, self.sizes))

    def advance(self, table: Iterable[Sparse], jumps: Floats) -> Expected:
        """`table` is the whole corpus', in blocks. Just the pairs of this shard's words are kept."""
        src, tgt = _own_numbers(self.src_words), _own_numbers(self.tgt_words)
        cells = ((src.take(each.rows, mode="clip"), tgt.take(each.columns, mode="clip"), each.values) for each in table)
        return self._for_corpus(agreement.expect(self.pairs, Model.of(cells, self.sizes, jumps)))

    def _for_corpus(self, expected: Expected) -> Expected:
        keys = self.src_words[expected.table.rows] << 32 | self.tgt_words[expected.table.columns]
        return expected._replace(table=Sparse(keys, expected.table.values))


def _own_numbers(words: Ints) -> Ints:
    numbers = np.full(words[-1] + 2, -1, np.int32)
    numbers[words] = np.arange(len(words))
    return numbers
