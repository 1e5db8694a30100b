"""Lexical choice: its bags and sentences beside the SFST's and the tuned baseline's, and what it adds to the ranker."""

import argparse
import json
import sys
from pathlib import Path

import tenor
from benchmarks.measure import print_header, print_row
from benchmarks.rerank import TESTS, print_gains, trained_models, write_first


def add_options(parser: argparse.ArgumentParser) -> None:
    """It has those of rerank."""


def run(options: argparse.Namespace, scratch: Path) -> None:
    if not options.lists:
        sys.exit("Name the folder of the baseline's N-best lists with --lists.")
    work = options.keep or scratch
    models = trained_models(options, work)
    lexicon, corpus = models["lexicon"], tenor.concat(*(work / name for name in TESTS), out=scratch / "test")
    trained = {
        method: tenor.lexchoice.train(lexicon, method=method, out=work / method) for method in ("maxent", "sfst")
    }
    ways: dict[str, dict[str, object]] = {
        "": {},
        ", `--order`": {"order": True},
        ", `--order --lexicon`": {"order": True, "lexicon": lexicon},
    }
    lines = {"Moses' 1-best": "".join(write_first(options, name, scratch).read_text() for name in TESTS)}
    for method, model in trained.items():
        for way, settings in ways.items():
            made = tenor.lexchoice.predict(corpus, lexchoice=model, **settings, out=scratch / "predicted")
            lines[f"{method}{way} ({made.manifest.seconds:.0f} s)"] = Path(made, "best.txt").read_text()
    print_header("System", *(f"{name}: {score}" for name in TESTS for score in ("F", "BLEU")))
    for system, text in lines.items():
        rest, cells = text.split("\n"), list[str]()
        for name in TESTS:
            rows = tenor.load(work / name).rows
            (scratch / "own").write_text("\n".join([*rest[:rows], ""]))
            scores = json.loads(tenor.evaluate(scratch / "own", corpus=work / name, lowercase=True, json=True))
            rest, cells = rest[rows:], [*cells, *(f"{scores['systems'][0][key]:.2f}" for key in ("bag_f", "bleu"))]
        print_row(system, *cells)

    systems: dict[str, dict[str, object]] = {}
    for groups in ("lexchoice", None):
        given = models | {"lexchoice": trained["maxent"], "features": groups}
        ranker = tenor.tune(options.lists / "dev.nbest", corpus=work / "dev", **given, out=work / f"choosing-{groups}")
        systems[f"Tuned: {groups or 'all'} ({ranker.manifest.figures['expected_gain']:+.2f} expected)"] = {
            "ranker": ranker
        }
    print_gains(options, work, scratch, systems)
