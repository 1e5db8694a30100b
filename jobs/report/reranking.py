"""What the report says of a reranking: some changes as word differences, and the gain in each document."""

import json
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.runner import fingerprint
from tenor.jobs.tools.evaluate import MOST_ROWS, as_tokens
from tenor.schemas.corpus import column
from tenor.udfs.corpus.documents import doc_starts
from tenor.udfs.metrics.bleu import bleu, statistics
from tenor.udfs.text.differences import pieces
from tenor.udfs.text.escaping import unescape

MOST_CHANGES, MOST_DOCUMENTS = 50, 200
CHANGES = "changes/part-00000.jsonl"


def describe(result: Folder, folders: list[Folder]) -> dict[str, Any]:
    """Gains need the corpus that was decoded, with its target side, among `folders`."""
    wanted, is_small = result.manifest.provenance.inputs["corpus"], result.counts["rows_in"] <= MOST_ROWS
    with result.raw(CHANGES).stream() as stream:
        changes = list(map(json.loads, stream.readlines(-1 if is_small else 1 << 20)))
    corpus = next((each for each in folders if fingerprint(each) == wanted and "tgt" in each.recipe.sides), None)
    return {
        "changes": [each | {"pieces": _pieces(each["before"], each["after"])} for each in changes[:MOST_CHANGES]],
        "gains": _gains(result, corpus, changes) if corpus and is_small else [],
    }


def _pieces(before: str, after: str) -> list[tuple[str, str]]:
    return [(" ".join(old), " ".join(new)) for old, new in pieces(unescape(before).split(), unescape(after).split())]


def _gains(result: Folder, corpus: Folder, changes: list[dict[str, Any]]) -> list[tuple[str, int, float, float]]:
    """For the whole and for each document: its name, its sentences, and BLEU before and after."""
    after = result.blob("best.txt").read().decode().split("\n")[:-1]
    undone = {each["line"]: each["before"] for each in changes}
    rows, before = corpus.table(["doc", column("tgt")]), [undone.get(line, text) for line, text in enumerate(after)]
    references, firsts = pc.utf8_lower(rows[column("tgt")].combine_chunks()), np.arange(len(rows) + 1)
    tokens = (as_tokens(lines, corpus.recipe.sides["tgt"], result.recipe.style) for lines in (before, after))
    counted = [statistics(pc.utf8_lower(pa.array(lines)), firsts, references) for lines in tokens]
    starts = doc_starts(rows["doc"]).tolist()
    spans = [("All", 0, len(rows)), *((rows["doc"][a].as_py(), a, b) for a, b in pairwise([*starts, len(rows)]))]
    return [
        (name, end - start, bleu(counted[0][start:end].sum(0, float)), bleu(counted[1][start:end].sum(0, float)))
        for name, start, end in spans[: MOST_DOCUMENTS + 1]
    ]
