"""One model from two that were trained apart (Gong et al., sections 2.2 and 2.4)."""

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Bools, Floats, Ints, offsets_of, ranges, to_numpy
from tenor.udfs.formats.links import Links
from tenor.udfs.sparse import Sparse
from tenor.udfs.text.words import Words
from tenor.udfs.topics.model import Rows, WordTopicTable

TOP_WORDS = 200
LEAST_SHARE = 0.1  # Two words translate each other where this share of the source word's links join them.
LEAST_MATCH = 0.2  # The share of a topic's top words that must find their translations in a topic, for a match.
NEAR_BEST = 0.9  # Topics with this share of the best one's translations are matches too.


def link_counts(rows: pa.Table, vocabularies: list[pa.Array]) -> pa.Table:
    """`src`, `tgt` and `count` for the words of the vocabularies, by their numbers."""
    sides = [Words.split(side).lower() for side in rows.columns[:2]]
    ends = zip(sides, vocabularies, Links.parse(rows["links"]).tokens(*sides), strict=True)
    src, tgt = (words.find(vocabulary)[words.ids[tokens]] for words, vocabulary, tokens in ends)
    known = (src >= 0) & (tgt >= 0)
    cells = Sparse.tally(src[known], tgt[known])
    return pa.table({"src": cells.rows, "tgt": cells.columns, "count": cells.values})


def matched(src: WordTopicTable, tgt: WordTopicTable, links: pa.Table) -> tuple[WordTopicTable, int]:
    """The target language's table for the source's topics, and how many of those found a match.

    `links` is as from `link_counts`. A topic with no match is carried over, word by word.
    """
    words, others, counts = (to_numpy(links[name]) for name in ("src", "tgt", "count"))
    shares = counts / np.bincount(words, counts)[words]
    starts = offsets_of(np.bincount(words, minlength=len(src.words)))
    order = np.lexsort((others, words))
    lexicon = Rows(starts, others[order], shares[order])  # Its "topics" are target words.

    tgt_counts, src_counts = tgt.dense(tgt.counts), src.dense(src.counts)
    is_top = np.zeros(tgt_counts.shape, bool)
    for topic in range(tgt.priors.topics):
        is_top[_top(tgt_counts[:, topic]), topic] = True
    peaks = (tgt_counts.max(axis=0) + tgt.priors.beta) / tgt.normalisers
    matches = [_match(_top(column), lexicon, is_top, peaks) for column in src_counts.T]
    columns = [
        _carried(column, lexicon, len(tgt.words)) if match is None else tgt_counts[:, match]
        for column, match in zip(src_counts.T, matches, strict=True)
    ]
    table = np.column_stack(columns)
    rows, topics = np.nonzero(table)
    present, rows = np.unique(rows, return_inverse=True)  # A word whose topics all went unmatched is left out.
    counted = Rows(offsets_of(np.bincount(rows)), topics.astype(np.uint16), table[present[rows], topics])
    return WordTopicTable(tgt.words.take(present), counted, src.priors), len(matches) - matches.count(None)


def _top(counts: Floats) -> Ints:
    best = np.argsort(-counts, kind="stable")[:TOP_WORDS]
    return best[counts[best] > 0]


def _match(top: Ints, lexicon: Rows, is_top: Bools, peaks: Floats) -> int | None:
    """Of several matches, the topic with the likeliest top word."""
    cells, owners = ranges(lexicon.starts[top], lexicon.starts[top + 1])
    is_sure = lexicon.values[cells] >= LEAST_SHARE
    found = np.zeros((len(top), is_top.shape[1]), bool)
    np.logical_or.at(found, owners[is_sure], is_top[lexicon.topics[cells[is_sure]]])
    translated = found.sum(axis=0)
    if translated.max() < max(LEAST_MATCH * len(top), 1):
        return None
    return int(np.argmax(peaks * (translated >= NEAR_BEST * translated.max())))


def _carried(counts: Floats, lexicon: Rows, words: int) -> Floats:
    """Σ_w n[w, z] · p(t|w), without the thin tail."""
    carried = np.bincount(lexicon.topics, np.repeat(counts, np.diff(lexicon.starts)) * lexicon.values, words)
    return np.asarray(carried * (carried >= 0.05), np.float32)
