"""Topics: time and a task's memory on a corpus ten times the sample's size."""

import argparse
from pathlib import Path

import tenor
from benchmarks.corpora import SAMPLE_PAIRS, write_europarl
from benchmarks.measure import TENOR, measure, print_header, print_row


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("topics-scale")
    group.add_argument("--scale-sweeps", type=int, default=10, help="The first sweeps are the slowest and largest.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    raw, corpus, model = scratch / "raw", scratch / "corpus", scratch / "model"
    print_header("Pairs", "Words (en, fr)", "Command", "Time", "Largest task")
    for repeats, new_words in ((1, False), (10, False), (10, True)):
        write_europarl(options.data, raw, repeats * SAMPLE_PAIRS, new_words)
        sides = (f"{raw}.en", f"{raw}.fr", "--docs", f"{raw}.docs", "--src", "en", "--tgt", "fr")
        measure(TENOR, "ingest", *sides, "--out", corpus)
        # Repeated text keeps its vocabulary. Respelt text fills the largest model that tenor promises to fit.
        size = ("--topics", 1000, "--min-count", 1) if new_words else ("--topics", 400, "--min-count", 5 * repeats)
        commands: dict[str, tuple[object, ...]] = {
            "topics train": (*size, "--sweeps", 2 if new_words else options.scale_sweeps, "--out", model)
        }
        if not new_words:
            commands |= dict.fromkeys(("topics infer", "keywords"), ("--topics", model, "--out", scratch / "used"))
        for command, arguments in commands.items():
            ran = measure(TENOR, *command.split(), corpus, *arguments)
            counts = tenor.load(model).counts
            words, name = f"{counts['words_en']:,}, {counts['words_fr']:,}", f"`{command}`, K = {counts['topics']:,}"
            print_row(f"{repeats * SAMPLE_PAIRS:,}", words, name, f"{ran.seconds:.0f} s", f"{ran.largest_task:.1f} GB")
