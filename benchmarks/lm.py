"""Language models: time and held-out perplexity beside lmplz."""

import argparse
import shutil
import sys
from pathlib import Path

import kenlm

import tenor
from benchmarks.corpora import SAMPLE_PAIRS, ingest_set, write_europarl
from benchmarks.measure import TENOR, measure, print_header, print_row, shell


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("lm")
    group.add_argument("--lm-pairs", type=int, nargs="+", default=[10_000, SAMPLE_PAIRS], help="The sizes to time.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    if not options.moses:
        sys.exit("Name Moses, for its lmplz, with --moses.")
    programs, corpus = options.moses.resolve() / "bin", scratch / "corpus"
    unseen = list(tenor.pipe((options.sets / "news2013.fr").read_text().split("\n")[:-1], lang="fr", factors="word"))
    print_header("Pairs", "Pruning", "System", "Time", "Memory", "N-grams", "Perplexity")
    for pairs in (100, *options.lm_pairs):
        write_europarl(options.data, scratch / "raw", pairs)
        tenor.export(ingest_set(scratch / "raw", corpus), out=scratch / "text")
        for prune in ("0", "0,0,1"):
            ours = measure(TENOR, "lm", corpus, "--prune", prune, "--out", scratch / "ours")
            if pairs == 100:  # That run was for numba.
                continue
            theirs = shell(
                f"'{programs}/lmplz' -o 5 -S 4G --prune {prune.replace(',', ' ')} < text/corpus.fr > lmplz.arpa",
                scratch,
            )
            shell("gzip -dc ours/lm.arpa.gz > ours.arpa", scratch)
            for name, ran, path in (("`tenor lm`", ours, "ours.arpa"), ("`lmplz`", theirs, "lmplz.arpa")):
                cells = f"{ran.seconds:.1f} s", f"{ran.gigabytes:.1f} GB", *_quality(scratch / path, unseen)
                print_row(f"{pairs:,}", prune, name, *cells)
        shutil.rmtree(scratch / "ours")


def _quality(arpa: Path, lines: list[str]) -> tuple[str, str]:
    with arpa.open() as file:
        size = sum(int(line.partition("=")[2]) for line in file.readlines(200) if line.startswith("ngram "))
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    model = kenlm.Model(str(arpa), config)
    return f"{size:,}", f"{10 ** (-sum(map(model.score, lines)) / sum(len(line.split()) + 1 for line in lines)):.2f}"
