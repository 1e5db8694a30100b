"""Phrase tables: time, memory and disk beside train-model.perl, and whether the two write the same lines."""

import argparse
import os
import shutil
import sys
from itertools import islice, zip_longest
from pathlib import Path

from isal import igzip

import tenor
from benchmarks.measure import TENOR, Measured, measure, print_header, print_row, shell

TABLES = ("phrase-table.gz", "reordering-table.wbe-msd-bidirectional-fe.gz")


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("phrases")
    group.add_argument("--aligned", type=Path, help="A lower-cased en-fr corpus with links: the baseline's.")
    group.add_argument("--moses-pairs", type=int, help="The size at which Moses is run. Default: the whole corpus.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    if not options.aligned:
        sys.exit("Name a corpus with links with --aligned.")
    text, rows = Path(tenor.export(options.aligned, out=scratch / "text")), tenor.load(options.aligned).rows
    print_header("Pairs", "System", "Rows", "Time", "Memory", "Disk", "Ratio", "Lines that differ")
    compared = options.moses_pairs or rows
    for pairs in sorted({100, rows // 10, compared, rows}):
        for name in ("en", "fr", "align"):
            with (text / f"corpus.{name}").open("rb") as file:
                (scratch / f"head.{name}").write_bytes(b"".join(islice(file, pairs)))
        sides = scratch / "head.en", scratch / "head.fr", "--src", "en", "--tgt", "fr", "--tokenized"
        measure(TENOR, "ingest", *sides, "--alignments", scratch / "head.align", "--out", scratch / "corpus")
        ours = measure(TENOR, "phrases", scratch / "corpus", "--out", scratch / "ours", watched=scratch)
        if pairs == 100:  # That run was for numba.
            continue
        print_row(
            f"{pairs:,}",
            "`tenor phrases`",
            f"{tenor.load(scratch / 'ours').counts['phrase_pairs']:,}",
            *_cells(ours),
            "",
            "",
        )
        if options.moses and pairs == compared:
            theirs = _train_model(options.moses.resolve(), scratch)
            differing = sum(_differing(scratch / "ours" / name, scratch / "model" / name) for name in TABLES)
            print_row(
                f"{pairs:,}", "Moses", "", *_cells(theirs), f"{theirs.seconds / ours.seconds:.1f}x", f"{differing:,}"
            )
        shutil.rmtree(scratch / "ours")


def _cells(ran: Measured) -> tuple[str, ...]:
    return f"{ran.seconds:.0f} s", f"{ran.gigabytes:.1f} GB", f"{ran.disk:.1f} GB"


def _train_model(moses: Path, scratch: Path) -> Measured:
    return shell(
        f"""mkdir model; cp head.align model/aligned.grow-diag-final-and
        '{moses}/scripts/training/train-model.perl' -root-dir . -corpus head -f en -e fr -first-step 4 -last-step 7 \\
            -alignment grow-diag-final-and -reordering msd-bidirectional-fe \\
            -parallel -cores {os.cpu_count()} -sort-buffer-size 4G""",
        scratch,
    )


def _differing(ours: Path, theirs: Path) -> int:
    with igzip.open(ours) as one, igzip.open(theirs) as other:
        return sum(line != its for line, its in zip_longest(one, other))
