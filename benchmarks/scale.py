"""Each step on the sample and on ten times that, and on corpora of one giant document and of a million tiny ones."""

import argparse
import shutil
from pathlib import Path

from benchmarks.corpora import SAMPLE_PAIRS, write_europarl
from benchmarks.measure import TENOR, measure, print_header, print_row

# The pairs, and how many of them make a document. With None, the documents are Europarl's.
SHAPES = {
    "sample": (SAMPLE_PAIRS, None),
    "tenfold": (10 * SAMPLE_PAIRS, None),
    "million": (1_000_000, None),
    "giant": (1_000_000, 1_000_000),
    "tiny": (1_000_000, 1),
}
# Each step's arguments. Those with @ name its inputs; a step's output is named by its command.
STEPS = {
    "ingest": "@raw.en @raw.fr --docs @raw.docs --src en --tgt fr",
    "concat": "@ingest @ingest",
    "split": "@ingest --docs 1",
    "annotate": "@ingest",
    "clean": "@annotate --dedup",
    "export": "@clean",
    "topics train": "@ingest --sweeps 10",
    "topics infer": "@ingest --topics @topics-train",
    "keywords": "@ingest --topics @topics-train",
    "align": "@ingest",
    "augment": "@align",
    "phrases": "@align",
    "lm": "@ingest",
    "lexchoice train": "@ingest",
    "lexchoice predict": "@ingest --lexchoice @lexchoice-train",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("scale")
    group.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES), help="The corpora to make.")
    group.add_argument(
        "--steps", nargs="+", choices=STEPS, default=list(STEPS), help="In order, with those that they need."
    )


def run(options: argparse.Namespace, scratch: Path) -> None:
    print_header("Corpus", "Step", "Time", "Driver", "Largest task", "Disk", "Result")
    for shape in options.shapes:
        pairs, size = SHAPES[shape]
        (work := scratch / shape).mkdir()
        write_europarl(options.data, work / "raw", pairs)
        if size:
            (work / "raw.docs").write_text("".join(f"doc-{line // size}\n" for line in range(pairs)))
        for step in options.steps:
            if step == "split" and size == pairs:  # One document cannot be split.
                continue
            name, arguments = step.replace(" ", "-"), [each.replace("@", f"{work}/") for each in STEPS[step].split()]
            ran = measure(TENOR, *step.split(), *arguments, "--out", work / name, watched=work)
            stored = sum(file.stat().st_size for file in (work / name).rglob("*")) / 1e9
            sizes = (f"{each:.2f} GB" for each in (ran.driver, ran.largest_task, ran.disk, stored))
            print_row(shape, f"`{step}`", f"{ran.seconds:.0f} s", *sizes)
            if f"@{name}" not in " ".join(STEPS.values()):
                shutil.rmtree(work / name)
        shutil.rmtree(work)
