"""One ARPA file: send n-grams by their last word but one, count, estimate, send the back-off weights on, and print."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from isal import igzip

from tenor.jobs.runtime import spills
from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.folder import PartFile
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.tasks import TASK_BYTES
from tenor.udfs.arrays import Ints, to_numpy, whole
from tenor.udfs.lm import arpa, kneser_ney, ngrams
from tenor.udfs.text.words import Words


class Estimated(NamedTuple):
    arpa: Blob
    sizes: list[int]  # The number of n-grams of each order.
    fallen_back: list[int]  # The orders whose discounts could not be estimated.


def estimate(
    build: Build, parts: list[PartFile], words_of: Callable[[PartFile], Words], counts: pa.Table, prune: Sequence[int]
) -> Estimated:
    """`counts` has each `word` with its `count`, and `prune` a threshold for each order from 2 up."""
    order, marks = len(prune) + 1, np.array([0, sum(part.part.rows for part in parts), 0])
    bucket_of = ngrams.bucket_numbers(np.append(marks, to_numpy(counts["count"])))
    spelt = pa.concat_arrays([pa.array(ngrams.MARKS), whole(counts["word"])])
    vocabulary, size = build.save_table(pa.table({"word": spelt, "bucket": bucket_of}), "lz4"), len(spelt)
    buckets = range(bucket_of[-1] + 1)
    exchange = spills.Exchange(build, len(buckets))

    def send(grams: Ints, routes: Ints, **columns: object) -> Blob:
        rows = pa.table({"gram": ngrams.as_column(grams)} | columns)
        return exchange.send(rows, to_numpy(vocabulary.table(["bucket"])[0])[routes])

    def scatter(part: PartFile) -> Blob:
        grams, own = ngrams.windows(words_of(part), whole(vocabulary.table(["word"])[0]), order)
        return send(grams, grams[:, -2], count=own.astype(np.int32))

    def count(bucket: int) -> tuple[Blob, Ints, Blob]:
        rows = scattered.rows(bucket)
        levels = ngrams.levels(ngrams.as_rows(rows["gram"]), to_numpy(rows["count"]))
        followers = build.save_arrays(np.unique(levels[0].suffixes, return_counts=True))
        return (
            build.save_arrays(each.ravel() for level in levels for each in level),
            kneser_ney.survey(levels),
            followers,
        )

    def interpolate(stored: Blob) -> tuple[Blob, list[Blob]]:
        arrays = iter(stored.arrays())
        levels = [ngrams.Level(next(arrays).reshape(-1, n), *(next(arrays) for _ in range(3))) for n in orders]
        first, *others = found = list(kneser_ney.estimates(levels, unigrams.arrays()[0], discounts[1:], prune))
        own = build.save_arrays(each.ravel() for level in found for each in level[:2])
        sent = [send(each.contexts, each.contexts[:, -2], backoff=each.backoffs) for each in others]
        return own, [build.save_arrays([first.contexts.ravel(), first.backoffs]), *sent]

    def write(bucket: int) -> list[tuple[Blob, int]]:
        arrays, words, pieces = iter(estimated[bucket].arrays()), whole(vocabulary.table(["word"])[0]), []
        for n in orders:
            grams, probabilities, backoffs = next(arrays).reshape(-1, n), next(arrays), None
            if n < order:
                rows = contexts[n].rows(bucket)
                backoffs = kneser_ney.backoffs_for(grams, ngrams.as_rows(rows["gram"]), to_numpy(rows["backoff"]))
            pieces.append((zipped(arpa.entries(words, grams, probabilities, backoffs)), len(grams)))
        return pieces

    def zipped(*texts: bytes | pa.Buffer) -> Blob:
        return build.save(igzip.compress(text, 1, mtime=0) for text in texts)

    orders, share = range(2, order + 1), min(sum(part.weight() for part in parts) // len(buckets), TASK_BYTES)
    scattered = exchange.deliver(build.map_parts(scatter, parts))
    counted, surveys, followers = zip(*build.map(count, buckets, lambda _: share), strict=True)
    scattered.discard()
    adjusted, backoffs = np.zeros(size, np.int64), np.ones(size)
    for words, own in map(Blob.arrays, followers):
        adjusted[words] += own
    found = list(map(kneser_ney.discounts_of, [kneser_ney.counts_of_counts(adjusted), *np.sum(surveys, axis=0)]))
    discounts = np.array([kneser_ney.FALLBACK if each is None else each for each in found])
    unigrams = build.save_arrays([kneser_ney.unigram_probabilities(adjusted, discounts[0])])
    estimated, sent = zip(*build.map(interpolate, counted, lambda _: share), strict=True)
    spills.discard(counted)
    for words, own in (each[0].arrays() for each in sent):
        backoffs[words] = own
    contexts = {n: exchange.deliver([each[n - 1] for each in sent]) for n in orders[:-1]}
    written = list(zip(*build.map(write, buckets, lambda _: share), strict=True))

    sizes = [size, *(sum(rows for _, rows in pieces) for pieces in written)]
    first = arpa.entries(spelt, np.arange(size)[:, None], unigrams.arrays()[0], backoffs)
    blobs = [zipped(arpa.header(sizes), arpa.heading(1), first)]
    for n, pieces in zip(orders, written, strict=True):
        blobs += [zipped(arpa.heading(n)), *(blob for blob, _ in pieces)]
    joined = build.join({"arpa": [*blobs, zipped(arpa.END)]})["arpa"]
    return Estimated(joined, sizes, [n for n, each in enumerate(found, 1) if each is None])
