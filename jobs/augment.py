"""An aligned corpus → the same rows, with key-word pairs in front of some."""

from collections import Counter
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import Written, corpus_outcome, require_pairs, write_part
from tenor.jobs.runtime.folder import Folder, PartFile
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.recipes import annotator
from tenor.jobs.runtime.tasks import pack
from tenor.jobs.runtime.vocabularies import count_lower_words
from tenor.schemas.corpus import WORDS
from tenor.schemas.errors import InputError
from tenor.schemas.steps.alignment import Augment, MinedKind
from tenor.udfs.arrays import to_numpy, whole, with_columns
from tenor.udfs.augment import candidates, ranking, uses
from tenor.udfs.augment.glossary import GLOSSARY, PAIRS, first_of_each, glossary_text, read_glossary, tokenised
from tenor.udfs.augment.rows import with_pairs

MOST_CANDIDATES = 2_000_000


def augment(options: Augment, build: Build, corpus: Folder, glossary: list[RawFile] | None) -> Outcome:
    require_pairs(corpus, "augment", links=True)
    if corpus.manifest.traits.added:
        raise InputError(f"{corpus} has key-word pairs already. Augment the corpus that it was made from.")
    given = _given(options, build, corpus, glossary) if glossary else PAIRS.empty_table()
    # A mined list that comes back has been edited, and mining again would undo that.
    is_mined = bool(set(pc.unique(given["kind"]).to_pylist()) - {GLOSSARY})
    kinds = [kind for kind in get_args(MinedKind) if (kind in options.mine if options.mine else not is_mined)]
    pairs = first_of_each(pa.concat_tables([given, *_mined(build, corpus, kinds)], promote_options="default"))

    listed = build.save_table(pairs.select(candidates.KEYS))
    found = build.reduce(
        lambda part: uses.find_uses(listed.table(), part.table(["line", *WORDS])),
        *(corpus.parts, "pair", uses.first_uses, PartFile.weight),
    ).sort_by([("pair", "ascending"), ("line", "ascending")])
    pairs = with_columns(pairs, score=ranking.scores(pairs, found))
    chosen = ranking.choose(pairs, found, wanted := round(options.rate * corpus.rows))

    saved, lines = build.save_table(chosen), to_numpy(chosen["line"].fill_null(corpus.rows - 1))
    cuts = np.searchsorted(lines, [*(each.part.first_line for each in corpus.parts), corpus.rows]).tolist()
    recipe, models = corpus.recipe, corpus.models

    def write(part: PartFile) -> Written:
        own = saved.table()[cuts[part.number] : cuts[part.number + 1]]
        sides = {side: annotator(each, models) for side, each in recipe.sides.items()}
        rows = with_pairs(part.table(), own, sides, options.unsegment)
        written = write_part(build, rows, part.part.first_line + cuts[part.number])
        written.counts = Counter(f"added_{kind}" for kind in own["kind"].to_pylist())
        return written

    outcome = corpus_outcome(
        build.map_parts(write, corpus.parts), recipe, corpus.manifest.traits.replace(added=True), models
    )
    outcome.counts |= {"rows_in": corpus.rows, "added": len(chosen)}
    outcome.files["_pairs.tsv"] = build.save([glossary_text(pairs.filter(pairs["score"].is_valid()), recipe.langs)])
    if len(chosen) < wanted:
        outcome.notes.append(f"--rate asks for {wanted:,} pairs, and the sure ones make just {len(chosen):,}.")
    if unused := chosen["line"].null_count:
        outcome.notes.append(f"Glossary entries that no sentence uses, added after the last row: {unused:,}.")
    return outcome


def _given(options: Augment, build: Build, corpus: Folder, files: list[RawFile]) -> pa.Table:
    entries = []
    for file in files:
        with file.stream() as stream:
            entries.append(read_glossary(stream, str(file.location), corpus.recipe.langs, options.encoding))
    vocabularies = [whole(counts["word"]) for counts in count_lower_words(build, corpus)]
    return tokenised(pa.concat_tables(entries), corpus.recipe.sides, vocabularies)


def _mined(build: Build, corpus: Folder, kinds: list[MinedKind]) -> list[pa.Table]:
    if not kinds:
        return []
    langs, share = list(corpus.recipe.langs.values()), MOST_CANDIDATES // len(pack(corpus.parts, PartFile.weight))
    found = build.reduce(
        lambda part: candidates.candidates(part.table([*WORDS, "links"]), langs, kinds),
        *(corpus.parts, "src", lambda rows: candidates.most_linked(candidates.recurring(rows), max(share, 1000))),
        PartFile.weight,
    )
    return [candidates.most_linked(found, MOST_CANDIDATES)]
