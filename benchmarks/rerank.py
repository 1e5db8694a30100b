"""Reranking: what it gains on a baseline's lists, and its speed on ten million hypotheses."""

import argparse
import json
import os
import sys
from itertools import accumulate, groupby
from pathlib import Path

import tenor
from benchmarks.corpora import ingest_set
from benchmarks.measure import TENOR, measure, print_header, print_row, shell

TESTS = ("ted2010", "news2013")
METHODS = ("keywords", "context", "document")
DECODED_A_SECOND = 23


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rerank")
    group.add_argument("--lists", type=Path, help="A folder with dev.nbest, ted2010.nbest and news2013.nbest.")
    group.add_argument("--sets", type=Path, default=Path("../shared/reference/sets"), help="Their .en, .fr and .docs.")
    group.add_argument("--keep", type=Path, help="A folder in which the models are kept from run to run.")
    group.add_argument("--hypotheses", type=int, default=10_000_000, help="The size to time.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    if not options.lists:
        sys.exit("Name the folder of the baseline's N-best lists with --lists.")
    work = options.keep or scratch
    models = trained_models(options, work)
    topics = models["topics"]
    systems: dict[str, dict[str, object]] = {f"`{name}`": {"method": name, "topics": topics} for name in METHODS}
    for groups in ("decoder", "topics", "sentiment", None):
        given = models | {"features": groups}
        ranker = tenor.tune(options.lists / "dev.nbest", corpus=work / "dev", **given, out=work / f"ranker-{groups}")
        systems[f"Tuned: {groups or 'all'} ({ranker.manifest.figures['expected_gain']:+.2f} expected)"] = {
            "ranker": ranker
        }
    print_gains(options, work, scratch, systems)
    _speed(options, work, scratch)
    if options.moses:
        _tuning(options, work, scratch)


def trained_models(options: argparse.Namespace, work: Path) -> dict[str, object]:
    """This also ingests the three sets."""
    for name in ("dev", *TESTS):
        ingest_set(options.sets / name, work / name)
    europarl = tenor.ingest(options.data / "europarl-en-fr", src="en", tgt="fr", out=work / "europarl")
    topics = tenor.topics.train(europarl, sweeps=100, out=work / "topics")
    return {"topics": topics, "lexicon": tenor.align(europarl, out=work / "aligned")}


def write_first(options: argparse.Namespace, name: str, scratch: Path) -> Path:
    """The decoder's own choices."""
    fields = (line.split("|||") for line in (options.lists / f"{name}.nbest").open())
    (scratch / "first").write_text("".join(next(own)[1] + "\n" for _, own in groupby(fields, lambda each: each[0])))
    return scratch / "first"


def print_gains(options: argparse.Namespace, work: Path, scratch: Path, systems: dict[str, dict[str, object]]) -> None:
    columns = []
    for name in TESTS:
        nbest, corpus = options.lists / f"{name}.nbest", work / name
        results = [
            tenor.rerank(nbest, corpus=corpus, **own, out=scratch / f"{n}") for n, own in enumerate(systems.values())
        ]
        first, *others = json.loads(
            tenor.evaluate(write_first(options, name, scratch), *results, corpus=corpus, lowercase=True, json=True)
        )["systems"]
        columns.append(
            [
                f"{first['bleu']:.2f}",
                *(f"{each['bleu'] - first['bleu']:+.2f} (p = {each['p_bleu']:.3f})" for each in others),
            ]
        )
    print_header("System", *TESTS)
    for row in zip(["Moses' 1-best", *systems], *columns, strict=True):
        print_row(*row)


def _speed(options: argparse.Namespace, work: Path, scratch: Path) -> None:
    """The plain script is timed on a tenth of the hypotheses, and its time multiplied by ten."""
    _repeat(options, scratch, options.hypotheses // 10)
    topics, corpus, nbest = work / "topics", scratch / "corpus", scratch / "nbest"
    given = (
        tenor.keywords(corpus, topics=topics, out=scratch / "keywords"),
        tenor.topics.infer(corpus, topics=topics, out=scratch / "mixtures"),
    )
    plain = {
        name: measure(sys.executable, "-m", "benchmarks.plain_rerank", name, nbest, *given, topics) for name in METHODS
    }
    small = tenor.load(corpus).rows
    _repeat(options, scratch, options.hypotheses)
    rows = tenor.load(corpus).rows
    print_header("Method", "Time", "Memory", "Peer", "Ratio")
    for name in (*METHODS, "all features"):
        how = ("--method", name, "--topics", topics) if name in METHODS else ("--ranker", work / "ranker-None")
        ours = measure(TENOR, "rerank", nbest, "--corpus", corpus, *how, "--out", scratch / "best")
        theirs = plain[name].seconds * rows / small if name in METHODS else rows / DECODED_A_SECOND
        print_row(
            name,
            f"{ours.seconds:.0f} s",
            f"{ours.gigabytes:.1f} GB",
            f"{theirs:.0f} s",
            f"{theirs / ours.seconds:.1f}x",
        )


def _repeat(options: argparse.Namespace, scratch: Path, hypotheses: int) -> None:
    """The test sets, again and again under new names, as the files `nbest` and `corpus`."""
    texts: dict[str, list[str]] = {"en": [], "fr": [], "docs": []}
    with (scratch / "nbest").open("wb") as nbest:
        while hypotheses > 0:
            for name in TESTS:
                first = len(texts["en"])
                for line in (options.lists / f"{name}.nbest").open("rb"):
                    number, rest = line.split(b" ", 1)
                    hypotheses -= bool(nbest.write(b"%d %s" % (first + int(number), rest)))
                for kind, lines in texts.items():
                    own = (options.sets / f"{name}.{kind}").read_text().split("\n")[:-1]
                    lines += [f"{first}-{each}" for each in own] if kind == "docs" else own
    for kind, lines in texts.items():
        (scratch / f"raw.{kind}").write_text("\n".join(lines) + "\n")
    ingest_set(scratch / "raw", scratch / "corpus")
    os.sync()  # Else the disk would still be taking the list while the first method is timed.


def _tuning(options: argparse.Namespace, work: Path, scratch: Path) -> None:
    tenor.export(work / "dev", tgt_factors="lower", out=scratch / "dev")
    programs, nbest = options.moses.resolve() / "bin", options.lists.resolve() / "dev.nbest"
    with nbest.open() as file:
        features = file.readline().split("|||")[2].replace("= ", "=").split()
    named: list[str] = list(accumulate(features, lambda last, each: each if "=" in each else last))
    labels = [each.partition("=")[0] for each in named]
    (scratch / "weights").write_text("".join(f"{label}= 0.1\n" for label in labels))
    theirs = shell(
        f"'{programs}/extractor' --sctype BLEU -r dev/corpus.fr -n '{nbest}' --scfile scores --ffile features\n"
        f"'{programs}/kbmira' --dense-init weights --ffile features --scfile scores -o tuned",
        scratch,
    ).seconds
    print_header("Features", "Learning, with cross-validation", "`extractor` and `kbmira`, on the decoder's", "Ratio")
    for groups in ("decoder", None):
        ours = tenor.load(work / f"ranker-{groups}").manifest.figures["learning_seconds"]
        print_row(groups or "all", f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}x")
