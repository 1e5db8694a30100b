"""Finding many phrases in many sentences, exactly: a trie, walked one level at a time for all tokens at once."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Ints, places_in, to_numpy
from tenor.udfs.text.words import Words


class Matches(NamedTuple):
    phrases: Ints
    starts: Ints  # Among all tokens.
    ends: Ints


class PhraseSet:
    def __init__(self, phrases: pa.Array) -> None:
        """`phrases` are distinct, and their tokens are space-joined."""
        words = Words.split(phrases)
        self._vocabulary = words.vocabulary
        self._levels: list[tuple[pa.Array, Ints]] = []  # Each node's parent and word; the phrase that ends there.
        lengths = np.diff(words.offsets)
        going = np.flatnonzero(lengths)
        nodes = np.zeros(len(going), np.int64)
        while len(going):
            encoded = pc.dictionary_encode(pa.array(nodes << 32 | words.ids[words.offsets[going] + len(self._levels)]))
            nodes, ending = to_numpy(encoded.indices).astype(np.int64), np.full(len(encoded.dictionary), -1)
            ends = lengths[going] == len(self._levels) + 1
            ending[nodes[ends]] = going[ends]
            self._levels.append((encoded.dictionary, ending))
            going, nodes = going[~ends], nodes[~ends]

    def find(self, words: Words) -> Matches:
        """Every occurrence, the shorter phrases first, and those of one length in the order of the text."""
        ids = words.find(self._vocabulary)[words.ids]
        limits = np.repeat(words.offsets[1:], np.diff(words.offsets))
        starts = np.flatnonzero(ids >= 0)
        nodes, found = np.zeros(len(starts), np.int64), [Matches(starts[:0], starts[:0], starts[:0])]
        for depth, (keys, ending) in enumerate(self._levels):
            nodes = places_in(nodes << 32 | ids[starts + depth], keys).astype(np.int64)
            starts, nodes = starts[nodes >= 0], nodes[nodes >= 0]
            whole = np.flatnonzero(ending[nodes] >= 0)
            found.append(Matches(ending[nodes[whole]], starts[whole], starts[whole] + depth + 1))
            goes_on = starts + depth + 1 < limits[starts]
            starts, nodes = starts[goes_on], nodes[goes_on]
        return Matches(*map(np.concatenate, zip(*found, strict=True)))
