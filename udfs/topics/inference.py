"""The topic mixture of new text, from one language alone.

With p(w|z) fixed, the expected counts that a Gibbs sampler would average are found by iteration:

    n[z] ← Σ_w repeats[w] · (n[z] + α) · p(w|z) / Σ_y (n[y] + α) · p(w|y)        θ[z] = (n[z] + α) / (N + K·α)

So the result has no sampling noise and needs no seed. Text with no known word gets the prior, 1/K.
"""

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Floats, Ints, float_kernel
from tenor.udfs.topics.bags import Bags
from tenor.udfs.topics.model import Rows, WordTopicTable, add_row
from tenor.udfs.topics.vocabulary import known_words

MOST_ITERATIONS = 100
TOLERANCE = 2e-3  # Iteration ends when θ moves by less than this, summed over the topics.


def infer(model: WordTopicTable, sentences: pa.Array, text_of: Ints, texts: int) -> tuple[Floats, Ints]:
    """θ for each text, and its number of known words. Sentence i belongs to text `text_of[i]`."""
    rows, words = known_words(sentences, model.words)
    bags = Bags.tally(text_of[rows], words, texts)
    return mixtures(model, bags), np.diff(bags.token_offsets)


def mixtures(model: WordTopicTable, bags: Bags) -> Floats:
    return _mixtures(bags, model.counts, 1 / model.normalisers, model.priors.alpha, model.priors.beta)


@float_kernel
def _mixtures(bags: Bags, counts: Rows, inverse: Floats, alpha: float, beta: float) -> Floats:
    """`inverse` is 1 / (n[z] + V·β), and `counts` is n[w, z].

    A bag's rows of n[w, z] + β are spread out once, so an iteration costs the same however many topics its words
    have. They have more in a model of a larger corpus.
    """
    topics = len(inverse)
    result = np.full((len(bags.offsets) - 1, topics), 1 / topics, np.float32)
    factors, pull = np.empty(topics, np.float32), np.empty(topics, np.float32)
    for bag, mixture in enumerate(result):
        first, end = bags.offsets[bag], bags.offsets[bag + 1]
        rows, repeats = np.full((end - first, topics), beta, np.float32), bags.repeats[first:end]
        for place, word in enumerate(bags.words[first:end]):
            add_row(rows[place], counts, word, 1.0)
        total = repeats.sum() + topics * alpha
        for _ in range(MOST_ITERATIONS):
            for topic in range(topics):
                factors[topic], pull[topic] = mixture[topic] * inverse[topic], 0.0
            for place in range(len(rows)):
                likelihood = np.float32(0)
                for topic in range(topics):
                    likelihood += factors[topic] * rows[place, topic]
                share = np.float32(repeats[place]) / likelihood
                for topic in range(topics):
                    pull[topic] += share * rows[place, topic]
            moved = 0.0
            for topic in range(topics):
                updated = (factors[topic] * pull[topic] + alpha) / total
                moved += abs(updated - mixture[topic])
                mixture[topic] = updated
            if moved < TOLERANCE:
                break
    return result
