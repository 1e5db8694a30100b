"""Key-word pairs as rows of a corpus."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.corpus import column
from tenor.schemas.recipe import Side
from tenor.udfs.arrays import Ints, offsets_of, to_numpy, whole
from tenor.udfs.formats.links import Links
from tenor.udfs.text import segmenter
from tenor.udfs.text.factors import Annotator
from tenor.udfs.text.words import Words, token_counts


def with_pairs(rows: pa.Table, chosen: pa.Table, sides: Mapping[Side, Annotator], unsegment: bool) -> pa.Table:
    """`rows` with each chosen pair in front of its `line`. One that has no line goes last, in the last document."""
    places = pc.subtract(whole(chosen["line"]), rows["line"][0])
    hosts, before = rows.take(places), to_numpy(places.fill_null(len(rows)))
    added = {"doc": pc.coalesce(hosts["doc"], rows["doc"][-1])}
    ends = []
    for side, annotator in sides.items():
        phrases, starts = whole(chosen[side]), to_numpy(chosen[f"{side}_at"].fill_null(0))
        tokens = segmenter.unsegment(phrases) if unsegment else phrases
        is_tagged = annotator.recipe.pos == "tagger"
        made = annotator(tokens, [each for each in annotator.recipe.factors if not (each == "pos" and is_tagged)])
        if is_tagged:
            made["pos"] = _tags(whole(hosts[column(side, "pos")]), starts, token_counts(tokens))
        added |= {column(side, factor): values for factor, values in made.items()} | {f"{side}_text": tokens}
        added |= {
            f"{side}_{name}": pc.coalesce(chosen[name], hosts[f"{side}_{name}"]) for name in ("file", "file_line")
        }
        ends.append((starts, token_counts(phrases), token_counts(tokens)))
    added |= {"links": _links(Links.parse(hosts["links"]), *ends)}
    added |= {"added_kind": chosen["kind"], "added_score": chosen["score"], "added_for": chosen["line"]}
    both = pa.concat_tables([rows, pa.table(added)], promote_options="default")
    return both.take(np.argsort(np.append(2 * np.arange(len(rows)) + 1, 2 * before), kind="stable"))


def _tags(sentences: pa.Array, starts: Ints, lengths: Ints) -> pa.Array:
    """A tagger's tags are those that the words have in the sentence, or NUL where there is no sentence."""
    words = Words.split(pc.coalesce(sentences, pc.utf8_rtrim(pc.binary_repeat("NUL ", lengths), " ")))
    return words.phrases(words.offsets[:-1] + starts, words.offsets[:-1] + starts + lengths)


def _links(links: Links, *sides: tuple[Ints, Ints, Ints]) -> pa.Array:
    """The sentence's links between the two phrases. Where it has none, each word is linked to each.

    A side is the phrases' starts, their lengths in the sentence, and their lengths in the added row.
    """
    rows, inside, ends = links.rows, np.ones(len(links.src), bool), []
    for positions, (starts, lengths, kept) in zip(links[:2], sides, strict=True):
        inside = inside & (positions >= starts[rows]) & (positions < (starts + lengths)[rows])
        ends.append(np.minimum(positions - starts[rows], kept[rows] - 1))
    rows, src, tgt = np.unique(np.array([rows, *ends])[:, inside], axis=1)
    lines = Links(src, tgt, offsets_of(np.bincount(rows, minlength=len(links.offsets) - 1))).lines()
    lacking = to_numpy(pc.equal(lines, ""))
    sizes = zip(*(kept[lacking] for _, _, kept in sides), strict=True)
    every = [" ".join(f"{i}-{j}" for i, j in product(*map(range, size))) for size in sizes]
    return pc.replace_with_mask(lines, lacking, pa.array(every, pa.string()))
