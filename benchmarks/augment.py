"""What key-word pairs do to Moses' BLEU. Each system has the same weights and the same language model.

The variant is chosen on dev, at the first size.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import tenor
from benchmarks.corpora import ingest_set, write_europarl
from benchmarks.decoder import translate
from benchmarks.measure import print_header, print_row

# The options of augment, and whether the corpus is aligned again with the pairs in it.
VARIANTS: dict[str, tuple[dict[str, object], bool]] = {
    "Default": ({}, False),
    "Aligned again": ({}, True),
    "`--mine sense,phrase`": ({"mine": "sense,phrase"}, False),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("augment")
    group.add_argument("--lm", type=Path, help="The baseline's language model.")
    group.add_argument("--augment-pairs", type=int, nargs="+", default=[4000, 100_000], help="The sizes to train on.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    if not options.moses or not options.lm:
        sys.exit("Name Moses with --moses, and a language model with --lm.")
    sets = {name: ingest_set(options.sets / name, scratch / name) for name in ("dev", "ted2010", "news2013")}
    tenor.concat(sets["ted2010"], sets["news2013"], out=scratch / "test")
    print_header("Pairs", "Set", "System", "Added", "BLEU", "p")
    variants = list(VARIANTS)
    for pairs in options.augment_pairs:
        write_europarl(options.data, scratch / "raw", pairs)
        corpus = tenor.clean(
            ingest_set(scratch / "raw", scratch / "corpus"), exclude=[*sets.values()], out=scratch / "clean"
        )
        corpora = {"None": tenor.align(corpus, out=scratch / "aligned")}
        added = {"None": 0}
        for number, name in enumerate(variants):
            settings, again = VARIANTS[name]
            augmented = tenor.augment(corpora["None"], **settings, out=scratch / f"augmented-{number}")
            corpora[name] = tenor.align(augmented, out=scratch / "again") if again else augmented
            added[name] = augmented.counts["added"]
        scores = {}
        if len(variants) > 1:
            scores["dev"] = _scores(options, corpora, scratch / "dev")
            variants = [max(variants, key=lambda name: scores["dev"][name]["bleu"])]
        scores["both tests"] = _scores(options, {name: corpora[name] for name in ("None", *variants)}, scratch / "test")
        for test, systems in scores.items():
            for name, each in systems.items():
                chance = f"{each['p_bleu']:.3f}" if each["p_bleu"] else ""
                print_row(f"{pairs:,}", test, name, f"{added[name]:,}", f"{each['bleu']:.2f}", chance)


def _scores(options: argparse.Namespace, corpora: dict[str, Any], test: Path) -> dict[str, dict[str, float]]:
    table, files = test.with_name("table"), []
    for number, corpus in enumerate(corpora.values()):
        tenor.phrases(corpus, src_factors="lower", tgt_factors="lower", for_=test, lm=options.lm, out=table)
        files.append(translate(options.moses, table, test, test.with_name(f"translation-{number}")))
    return dict(
        zip(corpora, json.loads(tenor.evaluate(*files, corpus=test, lowercase=True, json=True))["systems"], strict=True)
    )
