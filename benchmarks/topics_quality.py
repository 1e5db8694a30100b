"""Topics: what shards cost in perplexity, and whether joint and separate models find news documents' translations."""

import argparse
from pathlib import Path

import numpy as np

import tenor
from benchmarks import topics
from benchmarks.measure import TENOR, measure, print_header, print_row


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("topics-quality")
    group.add_argument("--shards", type=int, nargs="+", default=[1, 16], help="The numbers of shards to compare.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    corpus, _, unseen = topics.prepare(options, scratch)
    news, raw = scratch / "news", options.data / "wmt-newstest2013"
    tenor.ingest(raw / "newstest2013-src.en.sgm", raw / "newstest2013.fra", src="en", tgt="fr", out=news)
    aligned = tenor.align(corpus, out=scratch / "aligned")
    systems: dict[str, tuple[int, tuple[object, ...]]] = {
        f"--shards {n}": (400, ("--shards", n)) for n in options.shards
    }
    systems |= {"": (15, ()), "--separate": (15, ("--separate", "--lexicon", aligned))}
    print_header("K", "Options", "Perplexity", "Documents nearest to their own translation")
    for name, (count, more) in systems.items():
        tables = topics.train(corpus, scratch, count, options.sweeps if count > 15 else 50, *more).tables
        measure(TENOR, "topics", "infer", news, "--topics", scratch / "model", "--out", scratch / "mixtures")
        mixtures = np.array(tenor.load(scratch / "mixtures").table()["topics"].to_pylist())
        en, fr = mixtures[0::2, None], mixtures[None, 1::2]
        jensen_shannon = (en * np.log(2 * en / (en + fr)) + fr * np.log(2 * fr / (en + fr))).sum(axis=2)
        found = np.sum(jensen_shannon.argmin(axis=1) == np.arange(len(en)))
        figure = "" if "--separate" in more else f"{topics.perplexity(tables, unseen):,.0f}"  # Its words differ.
        print_row(count, name, figure, f"{found} of {len(en)}")
