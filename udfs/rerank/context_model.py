"""The two networks with their vocabularies: from an aligned corpus' text, and as features of hypotheses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.alignment.pairs import LONGEST
from tenor.udfs.arrays import Floats, Ints, hashes, kernel, offsets_of
from tenor.udfs.rerank import grams, network
from tenor.udfs.rerank.lexicon import Grids, Lexicon
from tenor.udfs.rerank.lists import Features, Lists
from tenor.udfs.rerank.network import EDGE, Network, Noise, Sentences
from tenor.udfs.sparse import Sparse
from tenor.udfs.text.words import Words, token_counts

MOST_WORDS = 16_000  # Any other word stands for all that end as it does.
ENDINGS = 500
PASSES = 3
STEPS = {"forwards": 1, "backwards": -1}
BATCH_ROWS = 5000
LEAST_STRENGTH = 1e-4  # Of p(e|f) · p(f|e), at the position after the last word's.


class ContextModel(NamedTuple):
    vocabularies: Sequence[pa.Array]
    networks: Sequence[Network]
    noise: Sparse  # How often each target word comes from each source word.

    def features(self, lists: Lists, grids: Grids) -> Features:
        centres = _centres(grids, lists.types.at, lists.words.offsets)
        text = _sentences(lists.sources, lists.words, centres, lists.sentence_of, self.vocabularies)
        found = {f"network {name}": network.scores(each, text) for name, each in zip(STEPS, self.networks, strict=True)}
        # The networks' outputs are relative to the noise, which is looked up once for each pair of words.
        pairs = grams.distinct_pairs(_source_words(text), text.tgt, text.offsets[lists.firsts])
        chances = _chances(self.noise, _source_words(text)[pairs.ends], text.tgt[pairs.ends])
        return found | {"network baseline": grams.sums(pairs, text.offsets, np.log(chances))}


def training_text(rows: pa.Table, lexicon: Lexicon, vocabularies: Sequence[pa.Array]) -> Sentences:
    """Words get their source words as those of hypotheses will, and not from the corpus' links."""
    lengths = np.array([token_counts(side) for side in rows.columns])
    rows, pieces = rows.filter((lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= LONGEST)), []
    for start in range(0, max(len(rows), 1), BATCH_ROWS):
        src, tgt = (Words.split(side).lower() for side in rows[start : start + BATCH_ROWS].columns)
        centres = _centres(
            lexicon.grids(src, tgt, tgt.ids, tgt.offsets), np.arange(len(tgt.ids), dtype=np.int32), tgt.offsets
        )
        pieces.append(_sentences(src, tgt, centres, np.arange(len(src.offsets) - 1), vocabularies))
    return joined(pieces)


def joined(pieces: Sequence[Sentences]) -> Sentences:
    tgt, offsets, centres, src, src_offsets, _ = zip(*pieces, strict=True)
    edges = [offsets_of(np.concatenate([np.diff(each) for each in own])) for own in (offsets, src_offsets)]
    sources = np.arange(len(edges[0]) - 1)
    return Sentences(np.concatenate(tgt), edges[0], np.concatenate(centres), np.concatenate(src), edges[1], sources)


def noise_of(text: Sentences) -> Sparse:
    ends = np.full(len(text.sources), EDGE)
    return Sparse.tally(np.append(_source_words(text), ends), np.append(text.tgt, ends))


def trained(text: Sentences, vocabularies: Sequence[pa.Array], step: int, seed: int) -> Network:
    random, counts = np.random.default_rng([seed, step + 1]), noise_of(text)
    made = network.untrained(*shapes(vocabularies), step, random)
    starts = offsets_of(np.bincount(counts.rows, counts.values, made.src_words).astype(np.int64))
    order = np.concatenate([random.permutation(len(text.sources)) for _ in range(PASSES)])
    noise = Noise(np.repeat(counts.columns, counts.values).astype(np.uint16), starts)
    network.train(made, text, order, noise, random.integers(2**64, dtype=np.uint64))
    return made


def shapes(vocabularies: Sequence[pa.Array]) -> tuple[Ints, int]:
    """A network's `endings` and `src_words`. Words count from 1 + ENDINGS; those before stand for rare words."""
    own = np.concatenate([np.arange(ENDINGS + 1), _endings(vocabularies[1])])
    return len(own) + own, 1 + ENDINGS + len(vocabularies[0])


def _endings(words: pa.Array) -> Ints:
    letters = pc.replace_substring_regex(pc.utf8_slice_codeunits(words, -2), r"\d", "0")
    return np.asarray(1 + hashes(letters) * np.uint64(0x9E3779B1) // np.uint64(1 << 20) % np.uint64(ENDINGS), np.int64)


def _sentences(src: Words, tgt: Words, centres: Ints, sources: Ints, vocabularies: Sequence[pa.Array]) -> Sentences:
    numbers = []
    for words, vocabulary in zip((src, tgt), vocabularies, strict=True):
        places = words.find(vocabulary)
        numbers.append(
            np.where(places < 0, _endings(words.vocabulary), places + 1 + ENDINGS).astype(np.int32)[words.ids]
        )
    return Sentences(numbers[1], tgt.offsets, centres, numbers[0], src.offsets, sources)


def _source_words(text: Sentences) -> Ints:
    starts = np.where(np.diff(text.src_offsets) > 0, text.src_offsets[:-1], -1)[text.sources]
    return np.asarray(np.append(text.src, np.int32(EDGE))[np.repeat(starts, np.diff(text.offsets)) + text.centres])


def _chances(noise: Sparse, src: Ints, tgt: Ints) -> Floats:
    keys, size = src.astype(np.int64) << 32 | tgt, MOST_WORDS + ENDINGS + 1
    places = np.minimum(np.searchsorted(noise.keys, keys), len(noise.keys) - 1)
    given = noise.values[places] * (noise.keys[places] == keys) / (np.bincount(noise.rows, noise.values, size)[src] + 1)
    return np.asarray((given + (np.bincount(noise.columns, noise.values, size)[tgt] + 1) / noise.values.sum()) / 2)


@kernel
def _centres(grids: Grids, types: Ints, offsets: Ints) -> Ints:
    """Each word in turn takes the source word that it fits best, near the last one's; failing that, the next's."""
    centres, longest = np.empty(len(types), np.int32), np.diff(grids.rows).max() if len(types) else 0
    nearness = (1 / (1 + 0.4 * np.abs(np.arange(-longest, longest + 1))) ** 3).astype(np.float32)
    strengths = grids.e_given_f * grids.f_given_e
    for row in range(len(offsets) - 1):
        last = -1
        for token in range(offsets[row], offsets[row + 1]):
            own, near = (
                strengths[grids.rows[types[token]] : grids.rows[types[token] + 1]],
                nearness[longest - last - 1 :],
            )
            best, centres[token] = np.float32(LEAST_STRENGTH), -1
            for i in range(len(own)):
                if own[i] * near[i] > best:
                    best, centres[token] = own[i] * near[i], i
            last = centres[token] if centres[token] >= 0 else last
        for token in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            last = centres[token] = centres[token] if centres[token] >= 0 else max(last, 0)
    return centres
