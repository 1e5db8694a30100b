"""The topic mixture of new text, from one language alone.

With p(w|z) fixed, the expected counts that a Gibbs sampler would average are found by iteration:

    n[z] ← Σ_w repeats[w] · (n[z] + α) · p(w|z) / Σ_y (n[y] + α) · p(w|y)        θ[z] = (n[z] + α) / (N + K·α)

So the result has no sampling noise and needs no seed. Text with no known word gets the prior, 1/K.
"""

import numpy as np
import pyarrow as pa

from tenor.udfs.arrays import Floats, Ints, kernel
from tenor.udfs.topics.bags import Bags
from tenor.udfs.topics.model import Rows, WordTopicTable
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


@kernel
def _mixtures(bags: Bags, counts: Rows, inverse: Floats, alpha: float, beta: float) -> Floats:
    """`inverse` is 1 / (n[z] + V·β), and `counts` is n[w, z]."""
    topics = len(inverse)
    result = np.empty((len(bags.offsets) - 1, topics), np.float32)
    mixture, factors, pull = np.empty(topics), np.empty(topics), np.empty(topics)
    for bag in range(len(result)):
        total = bags.repeats[bags.offsets[bag] : bags.offsets[bag + 1]].sum() + topics * alpha
        mixture[:] = 1 / topics
        for _ in range(MOST_ITERATIONS):
            for topic in range(topics):
                factors[topic], pull[topic] = mixture[topic] * inverse[topic], 0.0
            unseen, pull_of_all = beta * factors.sum(), 0.0
            for entry in range(bags.offsets[bag], bags.offsets[bag + 1]):
                first, end = (
                    np.uint64(counts.starts[bags.words[entry]]),
                    np.uint64(counts.starts[bags.words[entry] + 1]),
                )
                likelihood = unseen
                for cell in range(first, end):
                    likelihood += factors[counts.topics[cell]] * counts.values[cell]
                share = bags.repeats[entry] / likelihood
                pull_of_all += share * beta
                for cell in range(first, end):
                    pull[counts.topics[cell]] += share * counts.values[cell]
            moved = 0.0
            for topic in range(topics):
                updated = (factors[topic] * (pull[topic] + pull_of_all) + alpha) / total
                moved += abs(updated - mixture[topic])
                mixture[topic] = updated
            if moved < TOLERANCE:
                break
        result[bag] = mixture
    return result
