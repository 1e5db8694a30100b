"""Word alignment: time and error rate beside fast_align and eflomal, on Europarl with the gold pairs added."""

import argparse
from pathlib import Path

import tenor
from benchmarks.corpora import SAMPLE_PAIRS, write_europarl
from benchmarks.measure import TENOR, measure, print_header, print_row, shell


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("align")
    group.add_argument("--fast-align", type=Path, help="The folder with fast_align and atools.")
    group.add_argument("--eflomal", type=Path, help="The eflomal-align program. Needs --fast-align, for atools.")
    group.add_argument("--align-pairs", type=int, nargs="+", default=[10_000, SAMPLE_PAIRS], help="The sizes to time.")


def run(options: argparse.Namespace, scratch: Path) -> None:
    gold = (options.data / "gold-alignments/enfr.gold").read_text().splitlines()
    print_header("Pairs", "System", "Time", "Memory", "Ratio", "AER")
    for number, pairs in enumerate([100, *options.align_pairs]):
        corpus = _corpus(options.data, scratch, pairs)
        ours = measure(TENOR, "align", corpus, "--out", scratch / "aligned")
        if number == 0:  # That run was for numba.
            continue
        links = tenor.load(scratch / "aligned").table(["links"])["links"][-len(gold) :].to_pylist()
        results = {"`tenor align`": (ours, error_rate(links, gold))}
        for name, script in _peers(options).items():
            theirs = shell(script, scratch)
            results[name] = theirs, error_rate((scratch / "links").read_text().splitlines()[-len(gold) :], gold)
        for name, (ran, rate) in results.items():
            cells = f"{ran.seconds:.0f} s", f"{ran.gigabytes:.1f} GB", f"{ran.seconds / ours.seconds:.1f}x"
            print_row(f"{pairs:,}", name, *cells, f"{rate:.1%}")
        augmented = measure(TENOR, "augment", scratch / "aligned", "--out", scratch / "augmented")
        print_row(
            f"{pairs:,}", "`tenor augment`", f"{augmented.seconds:.0f} s", f"{augmented.gigabytes:.1f} GB", "", ""
        )


def error_rate(found: list[str], gold: list[str]) -> float:
    """Och and Ney's AER. Gold links count from 1, and are sure (`i-j`) or possible (`ipj`)."""
    hits = size = 0
    for ours, theirs in zip(found, gold, strict=True):
        links = {"-".join(str(int(end) + 1) for end in link.split("-")) for link in ours.split()}
        sure, possible = {link for link in theirs.split() if "-" in link}, set(theirs.replace("p", "-").split())
        hits, size = hits + len(links & sure) + len(links & possible), size + len(links) + len(sure)
    return 1 - hits / size


def _corpus(data: Path, scratch: Path, pairs: int) -> Path:
    """The same lower-cased tokens for all: a corpus, and the file `pairs`."""
    raw = scratch / "raw"
    write_europarl(data, raw, pairs)
    measure(TENOR, "ingest", f"{raw}.en", f"{raw}.fr", "--src", "en", "--tgt", "fr", "--out", scratch / "tokens")
    rows = tenor.load(scratch / "tokens").table(["src_word", "tgt_word"]).to_pydict().values()
    lines = [f"{en} ||| {fr}".lower() for en, fr in zip(*rows, strict=True) if en and fr]
    lines += (data / "gold-alignments/enfr.src-tgt").read_text().lower().splitlines()
    (scratch / "pairs").write_text("\n".join(lines) + "\n")
    for side, lang in enumerate(("en", "fr")):
        raw.with_suffix(f".{lang}").write_text("".join(f"{line.split(' ||| ')[side]}\n" for line in lines))
    sides = f"{raw}.en", f"{raw}.fr", "--src", "en", "--tgt", "fr"
    measure(TENOR, "ingest", *sides, "--tokenized", "--out", scratch / "corpus")
    return scratch / "corpus"


def _peers(options: argparse.Namespace) -> dict[str, str]:
    if not options.fast_align:
        return {}
    fast_align = f"'{options.fast_align}/fast_align' -i pairs -d -o -v"
    join = f"'{options.fast_align}/atools' -i forward -j reverse -c grow-diag-final-and > links"
    peers = {"fast_align": f"{fast_align} > forward & {fast_align} -r > reverse; wait $!; {join}"}
    if options.eflomal:
        peers["eflomal"] = f"'{options.eflomal}' -i pairs -f forward -r reverse --overwrite; {join}"
    return peers
