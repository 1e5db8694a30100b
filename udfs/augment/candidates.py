"""What might be a key-word pair: `kind`, `src`, `tgt`, and how often the two are `linked` as wholes."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.schemas.steps.alignment import MinedKind
from tenor.udfs.alignment.graph import Spans
from tenor.udfs.arrays import Bools, places_in, to_numpy, with_columns
from tenor.udfs.augment.linked import LinkedSide
from tenor.udfs.corpus.documents import doc_numbers, doc_starts
from tenor.udfs.formats.links import Links
from tenor.udfs.sparse import Sparse
from tenor.udfs.text.words import Words

LONGEST = 6
FEWEST_LINKS = 3  # For senses and phrases. A name needs one, or two where one of its sides has no capitals to show.
RARER = 0.25  # A translation with under this share of a word's links is one of its rarer ones.
STEM = 4  # Words that share this many first letters are taken for forms of one word.
MOST_CONTENT = 3  # In a phrase.
KEYS = ["kind", "src", "tgt"]
# The range of the hashes of a pair's four neighbours.
_LEAST, _GREATEST = ([f"{end}_{number}" for number in range(4)] for end in ("least", "greatest"))


def candidates(rows: pa.Table, langs: Sequence[str], kinds: Collection[MinedKind]) -> pa.Table:
    """`rows` has both sides' tokens, and their links. For senses, all of a word's translations are counted."""
    cased, links = [Words.split(side) for side in rows.columns[:2]], Links.parse(rows["links"])
    ends = links.tokens(*cased)
    src, tgt = LinkedSide.of(cased[0], langs[0], *ends), LinkedSide.of(cased[1], langs[1], *ends[::-1])
    finders, found = {"sense": _single_words, "name": _names, "phrase": _phrases}, []
    for kind in kinds:
        ours, theirs = finders[kind](src, tgt)
        sides = pa.repeat(kind, len(ours.starts)), src.words.phrases(*ours), tgt.words.phrases(*theirs)
        neighbours = [*src.neighbours(ours), *tgt.neighbours(theirs)]
        columns = [*sides, np.ones(len(ours.starts), np.int64), *neighbours, *neighbours]
        found.append(pa.table(columns, [*KEYS, "linked", *_LEAST, *_GREATEST]))
    return _merged(pa.concat_tables(found))


def recurring(counts: pa.Table) -> pa.Table:
    """From all the counts of some source phrases, those worth looking for in the corpus.

    One that always has the same neighbour is a piece of something longer, or of a sentence that is repeated.
    """
    counts = _merged(counts)
    is_sense = pc.equal(counts["kind"], "sense")
    counts = pa.concat_tables([counts.filter(pc.invert(is_sense)), _rarer_senses(counts.filter(is_sense))])
    varies = [
        to_numpy(pc.not_equal(counts[least], counts[most])) for least, most in zip(_LEAST, _GREATEST, strict=True)
    ]
    recurs = (to_numpy(counts["linked"]) >= FEWEST_LINKS) & np.all(varies, axis=0)
    is_caseless = np.any([to_numpy(pc.match_substring_regex(counts[side], r"\p{Lo}")) for side in KEYS[1:]], axis=0)
    is_name = to_numpy(pc.equal(counts["kind"], "name")) & (to_numpy(counts["linked"]) > is_caseless)
    return counts.filter(recurs | is_name).select([*KEYS, "linked"])


def most_linked(counts: pa.Table, most: int) -> pa.Table:
    """In a fixed order. A pair that is both a name and something else stays a name."""
    counts = counts.sort_by([("src", "ascending"), ("tgt", "ascending"), ("kind", "ascending")])
    counts = counts.take(doc_starts(pc.binary_join_element_wise(counts["src"], counts["tgt"], "\t")))
    return counts.take(np.argsort(-to_numpy(counts["linked"]), kind="stable")[:most])


def _merged(counts: pa.Table) -> pa.Table:
    ways = {"linked": "sum"} | dict.fromkeys(_LEAST, "min") | dict.fromkeys(_GREATEST, "max")
    merged = counts.group_by(KEYS, use_threads=False).aggregate(list(ways.items()))
    return merged.select([*KEYS, *map("_".join, ways.items())]).rename_columns(counts.column_names)


def _rarer_senses(counts: pa.Table) -> pa.Table:
    """The translations whose stem is a rare one for their word, and not the word's own."""
    counts = with_columns(counts, stem=_stems(counts["tgt"])).sort_by([("src", "ascending"), ("stem", "ascending")])
    totals = [
        np.bincount(group, to_numpy(counts["linked"]))[group]
        for key in (counts["src"], pc.binary_join_element_wise(counts["src"], counts["stem"], " "))
        for group in [doc_numbers(doc_starts(key), len(counts))]
    ]
    is_other = to_numpy(pc.not_equal(counts["stem"], _stems(counts["src"])))
    return counts.filter(is_other & (totals[1] < RARER * totals[0])).drop_columns("stem")


def _stems(words: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_slice_codeunits(pc.replace_substring_regex(pc.utf8_normalize(words, "NFD"), r"\pM", ""), 0, STEM)


def _single_words(src: LinkedSide, tgt: LinkedSide) -> tuple[Spans, Spans]:
    starts = np.flatnonzero(src.is_content & ~src.is_capital & (src.links.first == src.links.last))
    ours = Spans(starts, starts + 1)
    theirs = src.counterparts(ours, tgt)
    kept = theirs.all(tgt.is_content) & src.is_covered(ours) & tgt.is_covered(theirs)
    return ours.where(kept), theirs.where(kept)


def _names(src: LinkedSide, tgt: LinkedSide) -> tuple[Spans, Spans]:
    """Runs of capitalised words inside a sentence, whose translation has a capital too, or a script with none."""
    if src.is_caseless.sum() > src.is_capital.sum() and tgt.is_caseless.sum() < tgt.is_capital.sum():
        return _names(tgt, src)[::-1]
    runs = _runs(src.is_capital & src.is_content & ~_first_tokens(src.words))
    opens = _first_tokens(src.words) & src.is_capital & src.is_content  # It may or may not belong to the name.
    after_word = src.is_word[runs.starts - 1] | tgt.is_caseless.any()  # What follows a quote or a colon is no name.
    ours = runs.where(~opens[runs.starts - 1] & after_word & (runs.ends - runs.starts <= LONGEST))
    theirs = src.counterparts(ours, tgt)
    kept = np.flatnonzero(theirs.all(tgt.is_word) & (theirs.ends - theirs.starts <= LONGEST))
    starts, ends = theirs.where(kept)
    is_cut = np.append(tgt.is_capital & tgt.is_content & ~_first_tokens(tgt.words), False)
    is_whole = tgt.is_content[starts] & tgt.is_content[ends - 1] & ~is_cut[starts - 1] & ~is_cut[ends]
    kept = kept[is_whole & (tgt.is_capital[starts] | tgt.is_caseless[starts])]
    return ours.where(kept), theirs.where(kept)


def _phrases(src: LinkedSide, tgt: LinkedSide) -> tuple[Spans, Spans]:
    """From content word to content word, with one of them not translated as it usually is."""
    is_plain = src.is_content & ~src.is_capital
    firsts, is_unusual = np.flatnonzero(is_plain), is_plain & _is_unusual(src, tgt)
    starts = np.repeat(firsts, LONGEST - 1)
    ours = Spans(starts, starts + np.tile(np.arange(2, LONGEST + 1), len(firsts)))
    ours = ours.where(ours.ends <= len(is_plain))
    ours = ours.where(is_plain[ours.ends - 1] & (ours.count_of(is_unusual) > 0) & ours.all(src.is_word))
    ours = ours.where((ours.count_of(src.is_content) <= MOST_CONTENT) & src.is_covered(ours))
    ours = ours.where(Spans(ours.starts + 1, ours.ends).count_of(_first_tokens(src.words)) == 0)
    theirs = src.counterparts(ours, tgt)
    kept = np.flatnonzero(theirs.all(tgt.is_word) & (theirs.ends - theirs.starts <= LONGEST) & tgt.is_covered(theirs))
    kept = kept[tgt.is_content[theirs.starts[kept]] & tgt.is_content[theirs.ends[kept] - 1]]
    return ours.where(kept), theirs.where(kept)


def _is_unusual(src: LinkedSide, tgt: LinkedSide) -> Bools:
    """The tokens whose link goes to a stem that their word seldom has."""
    stems = to_numpy(pc.dictionary_encode(_stems(tgt.words.vocabulary)).indices)
    linked = np.flatnonzero(src.links.last >= 0)
    words, others = src.words.ids[linked], stems[tgt.words.ids[src.links.last[linked]]]
    table = Sparse.tally(words, others)
    counts = table.values[places_in(words.astype(np.int64) << 32 | others, pa.array(table.keys))]
    is_unusual = np.zeros(len(src.words.ids), bool)
    is_unusual[linked] = counts < RARER * np.bincount(words)[words]
    return is_unusual


def _first_tokens(words: Words) -> Bools:
    is_first = np.zeros(len(words.ids) + 1, bool)
    is_first[words.offsets] = True
    return is_first[:-1]


def _runs(flags: Bools) -> Spans:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return Spans(edges[::2], edges[1::2])
