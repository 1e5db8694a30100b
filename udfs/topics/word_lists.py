"""n[w, z] as the sampler needs it: for each word a short list of its topics."""

from typing import NamedTuple

import numpy as np

from tenor.udfs.arrays import Ints, inner_loop, kernel
from tenor.udfs.intrinsics import prefetch
from tenor.udfs.sparse import Sparse
from tenor.udfs.topics.bags import Bags

# Lists are padded to this many entries, which are searched at once.
LANES = 4


class WordTopics(NamedTuple):
    """Word w has `counts[i]` tokens in `topics[i]`, for `lengths[w]` values of i from `starts[w]`.

    An entry never moves, so a token can remember its place. One whose count is 0 is free for another topic.
    """

    starts: Ints
    lengths: Ints
    topics: Ints
    counts: Ints


@kernel
def word_topics(cells: Sparse, vocabulary: Ints, tokens: Ints, topics: int) -> WordTopics:
    """The lists of the words in `vocabulary`, with room for each of a word's `tokens` to take a new topic."""
    firsts = np.searchsorted(cells.keys, vocabulary << 32)
    ends = np.append(firsts[1:], len(cells.keys))
    room = (np.minimum(ends - firsts + tokens, topics) + LANES - 1) // LANES * LANES
    starts = np.cumsum(room) - room
    lists = WordTopics(starts, ends - firsts, np.zeros(room.sum(), np.uint16), np.zeros(room.sum(), np.int32))
    for word in range(len(vocabulary)):
        # The larger counts go first, so that a search along the list ends soon.
        mean = cells.values[firsts[word] : ends[word]].sum() // max(lists.lengths[word], 1)
        front, back = starts[word], starts[word] + lists.lengths[word] - 1
        for cell in range(firsts[word], ends[word]):
            is_large = cells.values[cell] > mean
            place = front if is_large else back
            lists.topics[place], lists.counts[place] = cells.keys[cell] & 0xFFFF, cells.values[cell]
            front, back = front + is_large, back - (not is_large)
    return lists


@kernel
def changes(before: Sparse, vocabulary: Ints, lists: WordTopics, topics: int) -> Sparse:
    """What must be added to `before` to get the counts in `lists`."""
    keys = np.empty(len(before.keys) + lists.lengths.sum() + 1, np.int64)
    values, change = np.empty_like(keys), np.zeros(topics, np.int64)
    cell = size = 0
    for word in range(len(vocabulary)):
        while cell < len(before.keys) and before.keys[cell] >> 32 == vocabulary[word]:
            change[before.keys[cell] & 0xFFFF] -= before.values[cell]
            cell += 1
        for place in range(lists.starts[word], lists.starts[word] + lists.lengths[word]):
            change[lists.topics[place]] += lists.counts[place]
        for topic in range(topics):
            if change[topic]:
                keys[size], values[size], change[topic] = vocabulary[word] << 32 | topic, change[topic], 0
                size += 1
    return Sparse(keys[:size], values[:size])


@inner_loop
def weigh(lists: WordTopics, start: int, length: int, factors: Ints, weights: Ints) -> int:
    """Set `weights` to a list's counts times their topics' factors, and give their sum."""
    mass = 0
    for first in range(0, length, LANES):
        for lane in range(LANES):
            at = np.uint64(start + first + lane)
            weights[np.uint64(first + lane)] = factors[lists.topics[at]] * lists.counts[at]
            mass += weights[np.uint64(first + lane)]
    return mass


@inner_loop
def search(weights: Ints, draw: int) -> int:
    """The first place at which the weights add up to more than `draw`. There must be one."""
    first = 0
    while True:
        mass = passed = 0
        for lane in range(LANES):
            mass += weights[np.uint64(first + lane)]
            passed += draw >= mass
        if draw < mass:
            return first + passed
        first, draw = first + LANES, draw - mass


@inner_loop
def place_for(lists: WordTopics, word: int, topic: int) -> int:
    """The place of `topic` in a word's list. If it has none, it gets a free one."""
    start, length = lists.starts[word], lists.lengths[word]
    free = length
    for place in range(length - 1, -1, -1):
        if lists.topics[start + place] == topic:
            return place
        if lists.counts[start + place] == 0:
            free = place
    lists.topics[start + free], lists.lengths[word] = topic, max(length, free + 1)
    return int(free)


@kernel
def places_of(bags: Bags, assigned: Ints, lists: WordTopics, topics: int) -> Ints:
    """For each token, the place of its topic in its word's list."""
    places, place_of, token = np.empty(len(assigned), np.uint16), np.empty(topics, np.uint16), 0
    for entry, word in enumerate(bags.words):
        prefetch(lists.topics, lists.starts[bags.words[min(entry + 8, len(bags.words) - 1)]])
        start = np.uint64(lists.starts[word])
        for place in range(np.uint64(lists.lengths[word])):
            place_of[lists.topics[start + place]] = place
        for at in range(np.uint64(token), np.uint64(token + bags.repeats[entry])):
            places[at] = place_of[assigned[at]]
        token += bags.repeats[entry]
    return places
