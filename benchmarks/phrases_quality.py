"""Phrase tables: what each filter takes off the table, and off the tuned baseline's BLEU."""

import argparse
import json
import sys
from pathlib import Path

import tenor
from benchmarks.decoder import translate
from benchmarks.measure import print_header, print_row

SETTINGS: dict[str, dict[str, object]] = {
    "none": {},
    "open-words": {"filter": "open-words"},
    "borders": {"filter": "open-words+borders"},
    "significance": {"prune": "significance"},
    "keep-short-2": {"prune": "significance", "keep_short": 2},
    "keep-short-3": {"prune": "significance", "keep_short": 3},
    "top-10": {"prune": "significance", "keep_short": 3, "top": 10},
}


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("phrases-quality")
    group.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS), help="The first is the mark.")
    group.add_argument("--on", nargs="+", default=["dev"], help="The sets to translate, as one.")
    group.add_argument("--sizes", action="store_true", help="Build each whole table too, for its size.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    if not (options.aligned and options.moses and options.lm):
        sys.exit("Name the baseline's corpus, Moses and a language model with --aligned, --moses and --lm.")
    for lang in ("en", "fr"):
        lines = [line for name in options.on for line in (options.sets / f"{name}.{lang}").read_text().split("\n")[:-1]]
        (scratch / f"set.{lang}").write_text("\n".join([*tenor.pipe(lines, lang=lang, factors="lower"), ""]))
    corpus = Path(
        tenor.ingest(scratch / "set.en", scratch / "set.fr", src="en", tgt="fr", tokenized=True, out=scratch / "set")
    )
    print_header("Options", "Rows", "Time", f"BLEU on {' and '.join(options.on)}", "p")
    for name in options.settings:
        table, size = scratch / "table", ["", ""]
        if options.sizes:
            whole = tenor.phrases(options.aligned, **SETTINGS[name], out=table)
            size = [f"{whole.counts['phrase_pairs']:,}", f"{whole.manifest.seconds:.0f} s"]
        tenor.phrases(options.aligned, **SETTINGS[name], for_=corpus, lm=options.lm, out=table)
        files = scratch / options.settings[0], translate(options.moses, table, corpus, scratch / name)
        scores = json.loads(tenor.evaluate(*files, corpus=corpus, json=True))["systems"][1]
        print_row(name, *size, f"{scores['bleu']:.2f}", f"{scores['p_bleu']:.3f}")
