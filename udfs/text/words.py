"""Sentences as integers, so that string work is done once for each distinct word."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Ints, Text, kernel, offsets_of, owners_of, places_in, ranges, to_numpy, whole

SPACE = ord(" ")


@dataclass(frozen=True)
class Words:
    """Sentence i is `vocabulary[ids[offsets[i]:offsets[i + 1]]]`. The vocabulary may repeat a word."""

    vocabulary: pa.Array
    ids: Ints
    offsets: Ints
    sentences: pa.Array  # What was split. Whatever is joined again is null where this is.

    @classmethod
    def split(cls, sentences: pa.Array | pa.ChunkedArray) -> Self:
        """From space-joined tokens."""
        sentences = whole(sentences)
        tokens, offsets = _split(Text.of(sentences))
        return cls.encode(tokens, offsets, sentences)

    @classmethod
    def encode(cls, tokens: Text, offsets: Ints, sentences: pa.Array) -> Self:
        encoded = pc.dictionary_encode(tokens.strings())
        return cls(encoded.dictionary, np.array(encoded.indices), offsets, sentences)

    @property
    def sentence_of(self) -> Ints:
        """For each token."""
        return owners_of(self.offsets)

    def relabel(self, vocabulary: pa.Array, ids: Ints | None = None) -> Self:
        """The same sentences with other values for their tokens."""
        return replace(self, vocabulary=vocabulary, ids=self.ids if ids is None else ids.astype(np.int32))

    def lower(self) -> Self:
        """In lower case, with each word once in the vocabulary."""
        encoded = pc.dictionary_encode(pc.utf8_lower(self.vocabulary))
        return self.relabel(encoded.dictionary, to_numpy(encoded.indices)[self.ids])

    def find(self, words: pa.Array) -> Ints:
        """For each word of the vocabulary, its place in `words`, or -1."""
        return places_in(self.vocabulary, words)

    def counts(self) -> pa.Table:
        """`word` and `count`, for each word of the vocabulary that occurs."""
        counts = np.bincount(self.ids, minlength=len(self.vocabulary))
        return pa.table({"word": self.vocabulary, "count": counts}).filter(counts > 0)

    def phrases(self, starts: Ints, ends: Ints) -> pa.Array:
        """Runs of tokens, as space-joined strings."""
        return _join(Text.of(self.vocabulary), self.ids[ranges(starts, ends)[0]], offsets_of(ends - starts)).strings()

    def join(self) -> pa.Array:
        """As space-joined strings. An empty word leaves no trace."""
        return _join(Text.of(self.vocabulary), self.ids, self.offsets).strings(nulls_of=self.sentences)


def count_sides(sides: pa.Table) -> pa.Table:
    """Lower-cased `word`, its count in each column of `sides`, and `count` for all."""
    counted = {name: Words.split(sides[name]).counts() for name in sides.column_names}
    return pa.concat_tables(
        pa.table(
            {"word": pc.utf8_lower(own["word"]), "count": own["count"]}
            | {other: to_numpy(own["count"]) * (other == name) for other in counted}
        )
        for name, own in counted.items()
    )


def token_counts(sentences: pa.Array | pa.ChunkedArray) -> Ints:
    return _token_counts(Text.of(sentences))


@kernel
def _token_counts(text: Text) -> Ints:
    counts = np.zeros(len(text.offsets) - 1, np.int64)
    for row in range(len(counts)):
        sentence = text.data[text.offsets[row] : text.offsets[row + 1]]
        spaces = 0
        for at in range(len(sentence)):
            spaces += sentence[at] == SPACE
        counts[row] = spaces + (len(sentence) > 0)
    return counts


@kernel
def _split(text: Text) -> tuple[Text, Ints]:
    """All tokens, and where each sentence starts among them."""
    offsets = np.zeros(len(text.offsets), np.int64)
    offsets[1:] = np.cumsum(_token_counts(text))
    data = np.empty(text.offsets[-1] - text.offsets[0] + 1, np.uint8)
    ends = np.zeros(offsets[-1] + 2, np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        token = offsets[row] + 1
        ends[token] = size
        # No branch on the byte: word lengths are too irregular for the processor to predict.
        for byte in text.data[text.offsets[row] : text.offsets[row + 1]]:
            data[size] = byte
            size += byte != SPACE
            token += byte == SPACE
            ends[token] = size
    return Text(data[:size], ends[:-1]), offsets


@kernel
def _join(vocabulary: Text, ids: Ints, offsets: Ints) -> Text:
    starts = vocabulary.offsets
    size = 0
    for word in ids:
        size += starts[word + 1] - starts[word] + 1
    data, ends = np.empty(size, np.uint8), np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        for word in ids[offsets[row] : offsets[row + 1]]:
            for at in range(starts[word], starts[word + 1]):
                data[size] = vocabulary.data[at]
                size += 1
            data[size] = SPACE
            size += starts[word + 1] > starts[word]
        size -= size > ends[row]
        ends[row + 1] = size
    return Text(data[:size], ends)
