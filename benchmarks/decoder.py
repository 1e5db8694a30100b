"""Translating with the real Moses, and the weights of the tuned baseline."""

from pathlib import Path

import tenor
from benchmarks.measure import shell

WEIGHTS = """UnknownWordPenalty0= 1
"""


def translate(moses: Path, table: Path, corpus: Path, out: Path) -> Path:
    """`out` gets a line of tokens for each row of `corpus`."""
    source = tenor.export(corpus, like=table, side="src", out=f"{out}.source")
    settings = (table / "moses.ini").read_text().partition("[weight]")[0]
    Path(f"{out}.ini").write_text(f"{settings}[weight]\n{WEIGHTS}")
    search = "-search-algorithm 1 -cube-pruning-pop-limit 400 -threads all -v 0"
    shell(f"'{moses.resolve()}/bin/moses' -f '{out}.ini' {search} < '{source}/corpus.en' > '{out}'", out.parent)
    return out
