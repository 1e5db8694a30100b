"""A corpus and a topic model → a mixture for each document or sentence, in each language."""

from itertools import groupby, pairwise
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.topic_models import TopicModel, word_topic_table
from tenor.schemas.corpus import column
from tenor.schemas.recipe import Recipe
from tenor.schemas.steps.topics import TopicsInfer
from tenor.udfs.arrays import whole
from tenor.udfs.corpus.documents import passage_starts
from tenor.udfs.topics import mixtures

# A part's mixtures are made and saved in files of about this many numbers for each language.
FILE_NUMBERS = 16_000_000


class _Saved(NamedTuple):
    blob: Blob
    rows: int
    unknown: int


def infer(options: TopicsInfer, build: Build, corpus: Folder, topics: Folder) -> Outcome:
    model, by_sentence = TopicModel(topics), options.per == "sentence"
    priors = model.priors
    sides = {column(side): (each.lang, model.blob_for(corpus, side)) for side, each in corpus.recipe.sides.items()}

    def save(rows: pa.Table) -> _Saved:
        return _Saved(build.save_table(rows, "lz4"), len(rows), whole(pc.equal(rows["known_words"], 0)).true_count)

    def infer_rows(rows: pa.Table) -> pa.Table:
        of_side = mixtures.of_sentences if by_sentence else mixtures.of_passages
        found = [
            of_side(word_topic_table(blob, priors), lang, rows, whole(rows[name]))
            for name, (lang, blob) in sides.items()
        ]
        return mixtures.in_corpus_order(found, rows["doc"])

    def infer_part(item: tuple[PartFile, bool]) -> list[_Saved | pa.Table]:
        """In order: files, and the unsaved passages of documents that reach beyond a file."""
        part, goes_on = item
        rows, results = part.text(["line", "doc", *sides]), []
        starts = range(len(rows)) if by_sentence else passage_starts(rows["doc"]).tolist()
        edges = [*starts[:: max(FILE_NUMBERS // priors.topics, 1)], len(rows)]
        docs = [
            part.part.first_doc if part.continues else None,
            *rows["doc"].to_pylist(),
            part.part.last_doc if goes_on else None,
        ]
        for start, end in pairwise(edges):
            found = infer_rows(rows[start:end])
            if by_sentence:
                results.append(save(found))
                continue
            head, body, tail = mixtures.apart(found, before=docs[start], after=docs[end + 1])
            results += [head, *([save(mixtures.by_document(body))] if len(body) else []), tail]
        return results

    parts = corpus.parts
    items = list(zip(parts, [part.continues for part in parts[1:]] + [False], strict=True))
    results = [
        each for found in build.map(infer_part, items, lambda item: item[0].weight()) for each in found if len(each)
    ]
    saved: list[_Saved] = []
    for is_saved, run in groupby(results, key=lambda each: isinstance(each, _Saved)):
        pieces = list(run)
        saved += pieces if is_saved else [save(mixtures.by_document(pa.concat_tables(pieces)))]

    files = {f"part-{number:05}.parquet": each.blob for number, each in enumerate(saved)}
    rows_out, unknown = sum(each.rows for each in saved), sum(each.unknown for each in saved)
    counts = {"rows_in": corpus.rows, "rows_out": rows_out, "no_known_word": unknown}
    recipe = Recipe(sides=corpus.recipe.tokenisation, topics=priors)
    return Outcome("topic mixtures", recipe, files, counts, corpus.manifest.traits)
