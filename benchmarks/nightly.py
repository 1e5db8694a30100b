"""A night's run: the main job on a large corpus, and again after a day's files have added 1%."""

import argparse
from itertools import islice
from pathlib import Path

import tenor
from benchmarks.corpora import SAMPLE_PAIRS, write_europarl
from benchmarks.measure import TENOR, measure, print_header, print_row

STEPS = ("corpus", "annotated", "clean", "moses")
PIPELINE = """
steps:
  - ingest: {{input: {raw}/text, docs: {raw}/names, src: en, tgt: fr, out: {work}/corpus}}
  - annotate: {{out: {work}/annotated}}
  - clean: {{out: {work}/clean}}
  - export: {{out: {work}/moses}}
"""


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("nightly")
    group.add_argument("--nightly-pairs", type=int, default=10 * SAMPLE_PAIRS, help="The size before the day.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    raw, work, pairs = scratch / "raw", scratch / "work", options.nightly_pairs
    write_europarl(options.data, scratch / "all", pairs + pairs // 100)
    (scratch / "pipeline.yaml").write_text(PIPELINE.format(raw=raw, work=work))
    print_header("Run", "Pairs", "ingest", "annotate", "clean", "export", "Whole command")
    for day, (name, start, end) in enumerate([("First", 0, pairs), ("Next", pairs, None)]):
        for kind, folder in (("en", "text"), ("fr", "text"), ("docs", "names")):
            (raw / folder).mkdir(parents=True, exist_ok=True)
            with (scratch / f"all.{kind}").open("rb") as lines, (raw / folder / f"{day}.{kind}").open("wb") as file:
                file.writelines(islice(lines, start, end))
        seconds = measure(TENOR, "run", scratch / "pipeline.yaml").seconds
        times = [*(tenor.load(work / step).manifest.seconds for step in STEPS), seconds]
        print_row(name, f"{tenor.load(work / 'corpus').rows:,}", *(f"{each:.1f} s" for each in times))
