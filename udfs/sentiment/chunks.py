"""Pattern's scoring: a chunk is a known word, with the adverbs that scale it and a negation that turns it."""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Floats, Ints, kernel

# What a word is to the scorer, as bits.
KNOWN = 1  # In the lexicon.
ADVERB = 2  # Scales the known word that follows.
TAKES_NEGATION = 4  # An adverb that a following negation turns: "really not".
NEGATION = 8
CONTRACTION = 16  # A negation that leaves a lone adverb as it is: "aren 't really".
ENDS_NEGATION = 32  # Too long a word for a negation to reach across.
ENDS_ADVERB = 64
EXCLAMATION = 128
EMOTICON = 256


class Terms(NamedTuple):
    """A batch's words, then the idioms that they can form. All arrays are indexed by term."""

    traits: Ints
    polarity: Floats
    intensity: Floats
    idioms_from: Ints  # The idioms that start with word w are terms idioms_from[w] to idioms_from[w + 1] - 1.
    spelling_from: Ints  # Idiom t is the words spelling[spelling_from[t]:spelling_from[t + 1]].
    spelling: Ints


class Scores(NamedTuple):
    chunk_of: Ints  # For each token, its chunk, or -1.
    polarity: Floats  # For each chunk.
    offsets: Ints  # The chunks of sentence i are offsets[i] to offsets[i + 1] - 1.


@kernel
def score_chunks(words: Ints, offsets: Ints, terms: Terms) -> Scores:
    """An adverb of intensity i makes the next polarity p into i·p, or p/i after a negation, within ±1.

    An exclamation mark makes it 1.25·p. A negated chunk ends as -0.5·p.
    """
    chunk_of = np.full(len(words), -1, np.int32)
    polarity, turned = np.empty(len(words)), np.zeros(len(words), np.bool_)
    chunk_offsets = np.zeros(len(offsets), np.int64)
    chunk = -1
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        adverb, intensity = 0, 1.0  # The traits of an adverb that waits for its word, and its scale.
        negation = spared = -1  # Where a negation waits; where one stands whose lone adverb may yet grow.
        while at < end:
            term, length = words[at], 1
            if terms.idioms_from[term] < terms.idioms_from[term + 1]:
                term, length = _longest_idiom(words[at:end], terms)
            traits = terms.traits[term]
            if traits & KNOWN:
                if adverb:
                    polarity[chunk] = _clip(terms.polarity[term] * intensity)
                    if spared >= 0:
                        chunk_of[spared], turned[chunk] = chunk, True
                else:
                    chunk += 1
                    polarity[chunk] = terms.polarity[term]
                chunk_of[at : at + length] = chunk
                intensity, spared = terms.intensity[term], -1
                if negation >= 0:
                    intensity = 1 / (intensity or 1)
                    if terms.traits[words[negation]] & CONTRACTION and traits & ADVERB and not adverb:
                        spared = negation
                    else:
                        chunk_of[negation], turned[chunk] = chunk, True
                adverb = traits if traits & ADVERB else 0
                negation = at if traits & NEGATION else -1
            else:
                if traits & NEGATION:
                    negation = at
                elif traits & ENDS_NEGATION:
                    negation = -1
                if negation >= 0 and adverb & TAKES_NEGATION:
                    chunk_of[negation], turned[chunk] = chunk, True
                    negation = -1
                elif traits & ENDS_ADVERB:
                    adverb = 0
                if traits & EXCLAMATION and chunk >= chunk_offsets[row]:
                    polarity[chunk] = _clip(polarity[chunk] * 1.25)
                if traits & EMOTICON:
                    chunk += 1
                    chunk_of[at], polarity[chunk] = chunk, terms.polarity[term]
                    intensity, spared = 1.0, -1
            at += length
        chunk_offsets[row + 1] = chunk + 1
    return Scores(chunk_of, polarity[: chunk + 1] * np.where(turned[: chunk + 1], -0.5, 1.0), chunk_offsets)


@kernel
def _longest_idiom(rest: Ints, terms: Terms) -> tuple[int, int]:
    """The term that `rest` starts with, and its number of words. A word's idioms come longest first."""
    for term in range(terms.idioms_from[rest[0]], terms.idioms_from[rest[0] + 1]):
        idiom = terms.spelling[terms.spelling_from[term] : terms.spelling_from[term + 1]]
        if np.array_equal(rest[: len(idiom)], idiom):
            return term, len(idiom)
    return rest[0], 1


@kernel
def _clip(polarity: float) -> float:
    return max(-1.0, min(polarity, 1.0))
