"""Tables of mixtures: `doc`, `lang`, `topics` and `known_words`, with `line` for sentences."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Floats, Ints, offsets_of, to_numpy, whole, with_columns
from tenor.udfs.corpus.documents import doc_numbers, doc_starts, passage_starts
from tenor.udfs.topics.inference import infer
from tenor.udfs.topics.model import WordTopicTable


def of_sentences(model: WordTopicTable, lang: str, rows: pa.Table, sentences: pa.Array) -> pa.Table:
    """`rows` has `line` and `doc`. A row whose sentence is null gets no mixture."""
    rows, sentences = rows.select(["line", "doc"]).filter(sentences.is_valid()), sentences.drop_null()
    return _table(rows, lang, *infer(model, sentences, np.arange(len(rows)), len(rows)))


def of_passages(model: WordTopicTable, lang: str, rows: pa.Table, sentences: pa.Array) -> pa.Table:
    starts = passage_starts(rows["doc"])
    passage_of = doc_numbers(starts, len(rows))
    table = _table(rows.select(["doc"]).take(starts), lang, *infer(model, sentences, passage_of, len(starts)))
    return table.filter(np.bincount(passage_of, to_numpy(sentences.is_valid())) > 0)


def by_document(passages: pa.Table) -> pa.Table:
    """The mean of each document's passages, weighted by their known words, for each language."""
    if not len(passages):
        return passages
    groups = pc.binary_join_element_wise(passages["doc"], passages["lang"], "\n")
    numbers = to_numpy(pc.dictionary_encode(whole(groups)).indices)
    passages = passages.take(np.argsort(numbers, kind="stable"))
    starts = offsets_of(np.bincount(numbers))[:-1]
    known = to_numpy(passages["known_words"])
    weights = known + 1e-9  # Passages with no known word count only where all are such.
    mixtures = to_numpy(whole(passages["topics"]).flatten()).reshape(len(passages), -1)
    means = np.add.reduceat(mixtures * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]
    return with_columns(passages.take(starts), topics=_lists(means), known_words=np.add.reduceat(known, starts))


def in_corpus_order(sides: list[pa.Table], docs: pa.Array) -> pa.Table:
    """One table for all sides, in which a sentence's or document's languages stand together."""
    rows = pa.concat_tables(sides)
    is_by_line = "line" in rows.column_names
    place = rows["line"] if is_by_line else pc.index_in(rows["doc"], value_set=whole(docs).take(doc_starts(docs)))
    return rows.take(np.argsort(to_numpy(place), kind="stable"))


def apart(rows: pa.Table, before: str | None, after: str | None) -> tuple[pa.Table, pa.Table, pa.Table]:
    """The rows of the document that comes from `before`, the others, and those of the one that goes on `after`."""
    is_head, is_tail = (to_numpy(pc.equal(rows["doc"], doc or "\n")) for doc in (before, after))
    return rows.filter(is_head), rows.filter(~is_head & ~is_tail), rows.filter(is_tail & ~is_head)


def _table(places: pa.Table, lang: str, mixtures: Floats, known: Ints) -> pa.Table:
    return with_columns(places, lang=pa.repeat(lang, len(places)), topics=_lists(mixtures), known_words=known)


def _lists(mixtures: Floats) -> pa.Array:
    offsets = np.arange(len(mixtures) + 1) * mixtures.shape[1]
    return pa.ListArray.from_arrays(offsets, mixtures.astype(np.float32, copy=False).ravel())
