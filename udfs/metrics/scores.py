"""Scores of whole translations, through sacrebleu."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from tenor.udfs.arrays import Ints

RESAMPLES = 1000


class Scores(NamedTuple):
    bleu: float
    length_ratio: float
    chrf: float
    bag_f: float
    document_bleu: float | None  # The mean over the documents.
    p_bleu: float | None  # By paired bootstrap, against the first system.
    p_chrf: float | None


def score_systems(
    systems: Sequence[list[str]], references: list[list[str]], doc_starts: Ints | None, tokenize: str, lowercase: bool
) -> tuple[list[Scores], dict[str, str]]:
    """Also gives sacrebleu's signatures."""
    bleu, chrf = BLEU(lowercase, force=True, tokenize=tokenize), CHRF(lowercase=lowercase)
    named = [(str(number), lines) for number, lines in enumerate(systems)]
    signatures, results = PairedTest(named, {"BLEU": bleu, "chrF": chrf}, references, "bs", RESAMPLES)()
    found = []
    for lines, of_bleu, of_chrf in zip(systems, results["BLEU"], results["chrF2"], strict=True):
        edges = [] if doc_starts is None else list(pairwise([*doc_starts, len(lines)]))
        documents = [bleu.corpus_score(lines[a:b], [each[a:b] for each in references]).score for a, b in edges]
        # sacrebleu finds two copies of one translation to differ, with the least p that it can give.
        p_values = [each.p_value and (1.0 if lines == systems[0] else each.p_value) for each in (of_bleu, of_chrf)]
        found.append(
            Scores(
                of_bleu.score,
                bleu.corpus_score(lines, references).ratio,
                of_chrf.score,
                _bag_f(bleu, lines, references[0]),
                float(np.mean(documents)) if documents else None,
                *p_values,
            )
        )
    return found, {name: str(signature) for name, signature in signatures.items()}


def _bag_f(bleu: Any, lines: list[str], references: list[str]) -> float:
    """The F-measure of each sentence's words, in any order, summed over the set."""
    shared = size = 0
    for pair in zip(lines, references, strict=True):
        ours, theirs = (Counter(bleu.tokenizer(each.lower() if bleu.lowercase else each).split()) for each in pair)
        shared, size = shared + (ours & theirs).total(), size + ours.total() + theirs.total()
    return 200 * shared / max(size, 1)
