"""Parts of speech from a user's tagger, checked against the tokens that they are for."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import to_numpy
from tenor.udfs.text.escaping import unescape
from tenor.udfs.text.words import Words

# How Treebank taggers respell tokens.
_RESPELT = {
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
    "``": '"',
    "''": '"',
}


class TagMismatch(Exception):
    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def given_tags(words: Words, tagged: Words) -> pa.Array:
    """The tags of `tagged`, whose tokens are `word/TAG`, `word_TAG`, `word|TAG` or just `TAG`."""
    lengths, given = np.diff(words.offsets), np.diff(tagged.offsets)
    for row in np.flatnonzero(lengths != given)[:1]:
        raise TagMismatch(int(row), f"there are {given[row]} tags for {lengths[row]} tokens")
    tokens = tagged.vocabulary.to_pylist()
    # Bare tags such as PRO|PER have a separator too, but nearly all of them never do.
    has_words = 2 * sum(bool(re.search(r".[|/_].", token)) for token in tokens) > len(tokens)
    if not has_words:
        return tagged.join()
    mark = max("|/_", key=lambda mark: sum(mark in token[1:-1] for token in tokens))
    pairs = [token.rpartition(mark) for token in tokens]
    spelt = [unescape(word).lower() for word, _, _ in pairs]
    theirs = pa.array([_RESPELT.get(word, word) for word in spelt], pa.string()).take(tagged.ids)
    ours = [word.lower() for word in words.vocabulary.to_pylist()]
    same = pc.equal(theirs, pa.array([_RESPELT.get(word, word) for word in ours], pa.string()).take(words.ids))
    has_tag = np.array([bool(tag) for _, _, tag in pairs])[tagged.ids]
    for at in np.flatnonzero(~(to_numpy(same) & has_tag))[:1]:
        row = int(np.searchsorted(words.offsets, at, side="right")) - 1
        raise TagMismatch(
            row, f"'{tokens[tagged.ids[at]]}' stands for the token '{words.vocabulary[int(words.ids[at])]}'"
        )
    return tagged.relabel(pa.array([tag for _, _, tag in pairs], pa.string())).join()
