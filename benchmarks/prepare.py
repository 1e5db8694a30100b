"""From raw text to factored training files: `tenor run` beside Moses' scripts with Pattern."""

import argparse
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.corpora import SAMPLE_PAIRS, write_europarl
from benchmarks.measure import TENOR, measure, print_header, print_row

PIPELINE = """
steps:
  - ingest: {{input: {raw}.en, target-input: {raw}.fr, docs: {raw}.docs, src: en, tgt: fr, out: {work}/corpus}}
  - annotate: {{out: {work}/annotated}}
  - clean: {{out: {work}/clean}}
  - export: {{tgt-factors: [word, sentiment, sentence-sentiment], out: {work}/moses}}
"""


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("prepare")
    group.add_argument("--moses", type=Path, help="A checkout of mosesdecoder.")
    group.add_argument("--pattern", type=Path, help="A Python that has Pattern 3.6.")
    sizes = [100, 10_000, SAMPLE_PAIRS, 10 * SAMPLE_PAIRS]
    group.add_argument("--pairs", type=int, nargs="+", default=sizes, help="The sizes to time.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    has_peer = options.moses and options.pattern
    if not has_peer:
        print("Timing tenor alone. For the ratios, name the peers with --moses and --pattern.", file=sys.stderr)
    raw, work = scratch / "raw", scratch / "work"
    (scratch / "pipeline.yaml").write_text(PIPELINE.format(raw=raw, work=work))
    print_header("Pairs", "tenor run", "Memory", *["Moses' scripts and Pattern", "Ratio"] * bool(has_peer))
    for number, pairs in enumerate([100, *options.pairs]):
        write_europarl(options.data, raw, pairs)
        ours = measure(TENOR, "run", scratch / "pipeline.yaml")
        shutil.rmtree(work)
        if number == 0:  # That run was for numba, which compiles once after installation.
            continue
        cells = [f"{pairs:,}", f"{ours.seconds:.1f} s", f"{ours.gigabytes:.1f} GB"]
        if has_peer:
            theirs = measure("bash", "-c", _peer(options, raw, work)).seconds
            shutil.rmtree(work)
            cells += [f"{theirs:.1f} s", f"{theirs / ours.seconds:.1f}x"]
        print_row(*cells)
    print_header("Call", "Time")
    print_row("`tenor --help`", f"{median(measure(TENOR, '--help').seconds for _ in range(9)):.2f} s")
    _time_pipe(options.data / "wmt-newstest2013/newstest2013.eng")


def _peer(options: argparse.Namespace, raw: Path, work: Path) -> str:
    scripts, pattern, annotate, source, target = (
        shlex.quote(str(path))
        for path in (
            options.moses / "scripts",
            options.pattern,
            Path(__file__).with_name("pattern_factors.py"),
            raw,
            work,
        )
    )
    return f"""set -eo pipefail; mkdir {target}
        side() {{
            perl {scripts}/tokenizer/normalize-punctuation.perl -l $1 < {source}.$1 |
            perl {scripts}/tokenizer/tokenizer.perl -q -l $1 | {pattern} {annotate} $1 > {target}/factored.$1
        }}
        side en & english=$!; side fr; wait $english
        perl {scripts}/training/clean-corpus-n.perl {target}/factored en fr {target}/clean 1 80"""


def _time_pipe(text: Path) -> None:
    waits = []
    with subprocess.Popen([TENOR, "pipe", "--lang", "en"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        for line in text.read_bytes().split(b"\n")[:500]:
            started = time.perf_counter()
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            process.stdout.readline()
            waits.append(time.perf_counter() - started)
    print_row("`tenor pipe`, start and first line", f"{waits[0]:.2f} s")
    print_row("`tenor pipe`, each later line (median)", f"{median(waits[1:]) * 1000:.1f} ms")
