"""A small neural model of each target word, given the words beside it and the source words around its own.

This is the joint model of Devlin et al. (2014) with one hidden layer, which is the sum of a row for each word in each
place. Target words also have rows for their endings, where agreement shows. A network reads the target in one
direction. It learns to tell the true word from noise (Zhang et al. 2015): words from anywhere in the corpus, and other
translations of the same source word. So its output is log p(word | context) - log p(word | noise).
"""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Floats, Ints, float_kernel, inner_loop
from tenor.udfs.intrinsics import prefetch

HIDDEN = 192
HISTORY, REACH = 4, 5  # Target words before the word, and source words on either side of its own.
ROWS = 2 * HISTORY + 2 * REACH + 1
NOISE = 8
RATE = 0.02
EDGE = 0  # The word that lies beyond either end of a sentence.
_CACHE_BITS = 14


class Sentences(NamedTuple):
    """Sentence n has the target tokens from `offsets[n]`, and the source tokens from `src_offsets[sources[n]]`."""

    tgt: Ints
    offsets: Ints
    centres: Ints  # For each target token, the position in the source that it comes from.
    src: Ints
    src_offsets: Ints
    sources: Ints


class Network(NamedTuple):
    inputs: Floats  # [row, HIDDEN]: for each place in turn, a row for each word or ending.
    outputs: Floats  # A row for each target word, and then for each ending.
    endings: Ints  # For each target word, its ending's place among those rows.
    src_words: int
    step: int  # 1 to read forwards, and -1 backwards.


def untrained(endings: Ints, src_words: int, step: int, random: np.random.Generator) -> Network:
    targets = int(endings.max()) + 1
    inputs = random.standard_normal((HISTORY * targets + (2 * REACH + 1) * src_words, HIDDEN), np.float32)
    outputs = random.standard_normal((targets, HIDDEN), np.float32)
    return Network(inputs * np.float32(0.05), outputs * np.float32(0.05), endings, src_words, step)


class Noise(NamedTuple):
    """The corpus' target words, with each sentence's end, sorted by the source words that they come from."""

    words: Ints
    starts: Ints


@float_kernel
def train(network: Network, text: Sentences, order: Ints, noise: Noise, seed: np.uint64) -> None:
    """One step of gradient descent for each token of the sentences in `order`, at a rate that falls to 0."""
    rows, drawn = np.empty(ROWS, np.int64), np.empty(NOISE + 1, np.int64)
    hidden, blame = np.empty(HIDDEN, np.float32), np.empty(HIDDEN, np.float32)
    for done, sentence in enumerate(order):
        rate = np.float32(RATE * (1 - done / len(order)))
        for place in range(text.offsets[sentence + 1] - text.offsets[sentence] + 1):
            drawn[0], centre = _context(network, text, sentence, place, rows)
            for each in range(1, NOISE + 1):
                seed = seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                first, end = (noise.starts[centre], noise.starts[centre + 1]) if each % 2 else (0, len(noise.words))
                drawn[each] = noise.words[
                    first + np.int64((seed >> np.uint64(32)) * np.uint64(end - first) >> np.uint64(32))
                ]
            _activate(network, rows, hidden)
            blame[:] = 0
            for each in range(NOISE + 1):
                word, ending = network.outputs[drawn[each]], network.outputs[network.endings[drawn[each]]]
                chance = 1 / (1 + NOISE * np.exp(-_output(network, hidden, drawn[each])))
                push = rate * np.float32((each == 0) - chance)
                for unit in range(HIDDEN):
                    blame[unit] += push * (word[unit] + ending[unit])
                for unit in range(HIDDEN):
                    word[unit] += push * hidden[unit]
                for unit in range(HIDDEN):
                    ending[unit] += np.float32(0.25) * push * hidden[unit]
            for unit in range(HIDDEN):
                blame[unit] *= hidden[unit] > 0
            for row in rows:
                weights = network.inputs[row]
                for unit in range(HIDDEN):
                    weights[unit] += blame[unit]


@float_kernel
def scores(network: Network, text: Sentences) -> Floats:
    """For each sentence, the sum of the outputs for its words and its end. A context that comes again is looked up."""
    result, rows, hidden = np.zeros(len(text.sources)), np.empty(ROWS, np.int64), np.empty(HIDDEN, np.float32)
    keys, known = np.zeros(1 << _CACHE_BITS, np.uint64), np.empty(1 << _CACHE_BITS, np.float32)
    for sentence in range(len(result)):
        for place in range(text.offsets[sentence + 1] - text.offsets[sentence] + 1):
            word, _ = _context(network, text, sentence, place, rows)
            key = np.uint64(word + 1)
            for row in range(ROWS):
                key = (key << np.uint64(23) | key >> np.uint64(41)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(
                    rows[row]
                )
            slot = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _CACHE_BITS)
            if keys[slot] != key:
                _activate(network, rows, hidden)
                keys[slot], known[slot] = key, _output(network, hidden, word)
            result[sentence] += known[slot]
    return result


@inner_loop
def _context(network: Network, text: Sentences, sentence: int, place: int, rows: Ints) -> tuple[int, int]:
    """Set the input rows for the `place`th word in reading order. Gives that word, and its source word."""
    first, end, step = text.offsets[sentence], text.offsets[sentence + 1], network.step
    src_first, src_end = text.src_offsets[text.sources[sentence]], text.src_offsets[text.sources[sentence] + 1]
    token, targets = first + place if step > 0 else end - 1 - place, len(network.outputs)
    for back in range(HISTORY):
        word = text.tgt[np.uint64(token - step * (back + 1))] if back < place else EDGE
        rows[2 * back], rows[2 * back + 1] = back * targets + word, back * targets + network.endings[np.uint64(word)]
    is_word = place < end - first
    centre = src_first + text.centres[token] if is_word else src_end if step > 0 else src_first - 1
    for slot in range(2 * REACH + 1):
        at = centre + slot - REACH
        word = text.src[np.uint64(at)] if src_first <= at < src_end else EDGE
        rows[2 * HISTORY + slot] = HISTORY * targets + slot * network.src_words + word
    return text.tgt[token] if is_word else EDGE, text.src[centre] if src_first <= centre < src_end else EDGE


@inner_loop
def _activate(network: Network, rows: Ints, hidden: Floats) -> None:
    for row in rows:
        for unit in range(0, HIDDEN, 16):
            prefetch(network.inputs, row * HIDDEN + unit)
    hidden[:] = 0
    for row in rows:
        weights = network.inputs[row]
        for unit in range(HIDDEN):
            hidden[unit] += weights[unit]
    for unit in range(HIDDEN):
        hidden[unit] = max(hidden[unit], np.float32(0))


@float_kernel
def _output(network: Network, hidden: Floats, word: int) -> float:
    own, ending, total = network.outputs[word], network.outputs[network.endings[word]], np.float32(0)
    for unit in range(HIDDEN):
        total += hidden[unit] * (own[unit] + ending[unit])
    return float(total)
