"""A corpus → the pairs that Moses can train on."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import Written, corpus_outcome, first_lines, write_part
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.reuse import Reuse
from tenor.jobs.runtime.storage import Blob
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.steps.prepare import Clean
from tenor.udfs.arrays import to_numpy, whole
from tenor.udfs.corpus import cleaning


def clean(options: Clean, build: Build, corpus: Folder, exclude: list[Folder]) -> Outcome:
    names, parts = [column(side) for side in corpus.recipe.sides], corpus.parts
    test_sentences = _test_sentences(build, corpus, exclude)
    copies = _later_copies(build, parts, names) if options.dedup else {}

    def judge(item: tuple[PartFile, Blob | None]) -> tuple[Blob, int]:
        part, copied = item
        rows = part.table(["line", *names])
        sides = [whole(rows[name]) for name in names]
        faults = cleaning.length_faults(sides, options.min_length, options.max_length, options.ratio)
        if test_sentences:
            shared = [
                cleaning.shares_sentence(rows[name], whole(blob.table()[0])) for name, blob in test_sentences.items()
            ]
            faults["in a test set"] = np.any(shared, axis=0)
        if copied:
            faults["duplicate"] = np.isin(to_numpy(rows["line"]), to_numpy(copied.table()["line"]))
        reasons = cleaning.first_reasons(faults)
        return build.save_table(pa.table({"reason": reasons})), reasons.null_count

    def write(item: tuple[PartFile, Blob, int]) -> Written:
        part, verdicts, first_line = item
        reasons = whole(verdicts.table()["reason"])
        written = write_part(build, part.table(), first_line, reasons)
        written.counts = Counter(f"rejected_{reason}".replace(" ", "_") for reason in reasons.drop_null().to_pylist())
        return written

    reuse = Reuse.of(build, map(PartFile.digest, parts))
    new = parts[reuse.done :]
    judged = build.map(judge, [(part, copies.get(part.number)) for part in new], lambda item: item[0].weight())
    verdicts, kept = zip(*judged, strict=True)
    items = list(zip(new, verdicts, first_lines(kept, reuse.kept), strict=True))
    written = reuse.followed_by(build.map(write, items, lambda item: item[0].weight()))
    outcome = corpus_outcome(written, corpus.recipe, corpus.manifest.traits, corpus.models)
    if not outcome.parts:
        reasons = ", ".join(name[9:].replace("_", " ") for name in outcome.counts if name.startswith("rejected_"))
        raise InputError(f"No pair of {corpus} would be left ({reasons}). Check the limits and --exclude.")
    return outcome


def _test_sentences(build: Build, corpus: Folder, test_sets: list[Folder]) -> dict[str, Blob]:
    """For each of the corpus' columns, the test sets' sentences in its language, whichever side they are on."""
    found: dict[str, list[pa.Array]] = {}
    for test_set in test_sets:
        matches = [
            (side, test_side)
            for side, ours in corpus.recipe.sides.items()
            for test_side, theirs in test_set.recipe.sides.items()
            if ours.lang == theirs.lang
        ]
        if not matches:
            raise InputError(
                f"--exclude {test_set} is {test_set.recipe.languages}, and {corpus} is {corpus.recipe.languages}, "
                "so they can share nothing. Check --src and --tgt of its ingest."
            )
        for side, test_side in matches:
            found.setdefault(column(side), []).extend(test_set.table([column(test_side)])[0].chunks)
    return {
        name: build.save_table(pa.table({name: cleaning.distinct_sentences(pa.chunked_array(chunks))}))
        for name, chunks in found.items()
    }


def _later_copies(build: Build, parts: list[PartFile], names: list[str]) -> dict[int, Blob]:
    """For each part, the lines whose pair has come before. Pairs are compared whole, not by a hash."""

    def pairs(part: PartFile) -> pa.Table:
        rows = part.text(["line", *names])
        rows = rows.filter(pc.or_(rows[names[0]].is_valid(), rows[names[-1]].is_valid()))
        pair = pc.binary_join_element_wise(*(rows[name] for name in names), "\n", null_handling="replace")
        return pa.table({"pair": pair, "line": rows["line"], "part": np.full(len(rows), part.number)})

    return build.shuffle(
        pairs, parts, "pair", cleaning.later_copies, lambda _, rows: build.save_table(rows), PartFile.weight
    )
