"""Topic scores of hypotheses: by keywords and context (Habibi et al., 2.1.2), and by document (Gong et al., 4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tenor.udfs.arrays import Bools, Floats, Ints, float_kernel, inner_loop, kernel, owners_of, ranges, whole
from tenor.udfs.formats.decoder_scores import language_model_scores
from tenor.udfs.intrinsics import log
from tenor.udfs.rerank.lists import Features, Lists, Passages
from tenor.udfs.sparse import Sparse
from tenor.udfs.topics import keywords
from tenor.udfs.topics.inference import infer
from tenor.udfs.topics.model import Rows, WordTopicTable, add_row, dot

KEYWORDS, WINDOW = 5, 5
FLUENCY = 1.0  # ξ: how far the language model's score may lie from the 1-best's.


@dataclass(frozen=True)
class TopicScorer:
    passages: Passages
    src: WordTopicTable
    tgt: WordTopicTable

    def by_keywords(self, lists: Lists) -> Floats:
        return self._published(lists, self._augmented(self._keywords))

    def by_context(self, lists: Lists) -> Floats:
        return self._published(lists, self._augmented(self._window_words))

    def by_document(self, lists: Lists) -> Floats:
        """1 for each sentence's choice. Batches must come in order, since each choice bears on the next."""
        fluency = language_model_scores(lists.table)
        fluency = lists.totals if fluency is None else fluency.astype(float)
        allowed, scores = np.abs(fluency - lists.of_first(fluency)) <= FLUENCY, np.zeros(len(fluency))
        allowed[lists.firsts[:-1]] = True
        scores[allowed] = self._swaps(lists.where(allowed), keep=True)
        return scores

    def features(self, lists: Lists) -> Features:
        """The context stands alone here, since its published weights hardly move a sentence's own topics."""
        sizes = np.bincount(self.passages.passage_of)[self.passages.passage_of[lists.rows]]
        window = _mixtures(
            self._window_words, (self._window_words >= 0).astype(np.float32), self.src.topic_shares, self._topics
        )
        return {
            "keywords": self._similarity(lists, self._augmented(self._keywords)),
            "context": self._similarity(
                lists, (window / np.maximum(window.sum(axis=1, keepdims=True), 1))[self.passages.own]
            ),
            "document": self._swaps(lists, keep=False) * sizes[lists.sentence_of],
            "topical words": lists.sums(np.log(self.lifts(lists))),
        }

    def lifts(self, lists: Lists) -> Floats:
        """For each of the sentences' words, p(w | the source passage's topics) / p(w), or 1 if it is unknown."""
        words, beta = self._known(lists), self.tgt.priors.beta
        factors = (self._passage_mixtures / self.tgt.normalisers).astype(np.float32)
        passages = self.passages.passage_of[lists.rows][lists.types.sentences]
        likelihoods = _dots(factors, passages, self.tgt.counts, words) + beta * factors.sum(axis=1)[passages]
        shares = self.tgt.frequencies[words] / self.tgt.frequencies.sum()
        return np.where(words >= 0, 0.1 + 0.9 * likelihoods / shares, 1.0)

    def _published(self, lists: Lists, mixtures: Floats) -> Floats:
        lengths = self.passages.spelling.lengths(lists.table["text"])
        allowed, scores = lengths == lists.of_first(lengths), np.full(len(lengths), -1.0)
        scores[allowed] = self._similarity(lists.where(allowed), mixtures)
        return scores

    def _similarity(self, lists: Lists, mixtures: Floats) -> Floats:
        """Σ_z p(z|hypothesis) · p(z|source), with the first the mean over the hypothesis' known words."""
        words = self._known(lists)
        products = _dots(mixtures, lists.rows[lists.types.sentences], self.tgt.topic_shares, words)
        return lists.sums(products) / np.maximum(lists.sums(words >= 0), 1)

    def _known(self, lists: Lists) -> Ints:
        return lists.words.find(self.tgt.words)[lists.type_words]

    @property
    def _topics(self) -> int:
        return self.src.priors.topics

    @cached_property
    def _windows(self) -> keywords.Windows:
        docs, sentences = map(whole, self.passages.around.columns[:2])
        return keywords.windows_of(self.src, sentences, docs, WINDOW)

    @cached_property
    def _keywords(self) -> Ints:
        return keywords.choose(
            self._windows, self.src.topic_shares, keywords.candidates(self.src), self._topics, KEYWORDS
        )

    @cached_property
    def _window_words(self) -> Ints:
        """The distinct known words around each sentence, padded with -1."""
        words, offsets, first, end = self._windows
        tokens, rows = ranges(offsets[first], offsets[end])
        is_around = owners_of(offsets)[tokens] != rows
        cells = Sparse.tally(rows[is_around], words[tokens[is_around]])
        counts = np.bincount(cells.rows, minlength=len(first))
        padded = np.full((len(first), counts.max()), -1, np.int32)
        padded[np.arange(padded.shape[1]) < counts[:, None]] = cells.columns
        return padded

    def _augmented(self, context: Ints) -> Floats:
        """Equation 4, for the passages' own sentences. One with no known word gets zeros, and so keeps its 1-best."""
        words, offsets, _, _ = self._windows
        counts = np.diff(offsets)
        own = np.full((len(counts), counts.max()), -1, np.int32)
        own[np.arange(own.shape[1]) < counts[:, None]] = words
        weights = np.hstack([own >= 0, keywords.weights(self.src, self._windows, context)]).astype(np.float32)
        mixtures = _mixtures(np.hstack([own, context]), weights, self.src.topic_shares, self._topics)
        mixtures *= ((counts > 0) / np.maximum(weights.sum(axis=1), 1))[:, None]
        return mixtures[self.passages.own]

    @cached_property
    def _passage_mixtures(self) -> Floats:
        return infer(self.src, self.passages.sources, self.passages.passage_of, len(self.passages.starts))[0]

    @cached_property
    def _chosen(self) -> Floats:
        """Q for each passage, not normalised: the sum of the chosen hypotheses' mean p(w|z). At first, the 1-bests'."""
        best, total = self.passages.best, np.zeros((len(self.passages.starts), self._topics))
        words = best.find(self.tgt.words)[best.ids]
        _add_means(total, self.passages.passage_of, words, best.offsets, self.tgt.counts, self.tgt.priors.beta)
        return total

    def _swaps(self, lists: Lists, keep: bool) -> Floats:
        words = lists.words.find(self.tgt.words)[lists.words.ids]
        has_topics = np.diff(self._windows.offsets)[self.passages.own][lists.rows] > 0
        state = self._passage_mixtures, self._chosen, 1 / self.tgt.normalisers, self.passages.passage_of[lists.rows]
        tokens = words, lists.words.offsets, lists.firsts
        return _swaps(state, tokens, has_topics[lists.sentence_of], self.tgt.counts, self.tgt.priors.beta, keep)


@kernel
def _mixtures(words: Ints, weights: Floats, shares: Rows, topics: int) -> Floats:
    result = np.zeros((len(words), topics), np.float32)
    for row in range(len(words)):
        for place, word in enumerate(words[row]):
            if word >= 0:
                add_row(result[row], shares, word, weights[row, place])
    return result


@kernel
def _dots(dense: Floats, rows: Ints, table: Rows, words: Ints) -> Floats:
    result = np.zeros(len(words))
    for place, word in enumerate(words):
        if word >= 0:
            result[place] = dot(dense[rows[place]], table, word)
    return result


@kernel
def _add_means(totals: Floats, rows: Ints, words: Ints, offsets: Ints, counts: Rows, beta: float) -> None:
    for sentence, row in enumerate(rows):
        _add_mean(totals[row], words[offsets[sentence] : offsets[sentence + 1]], counts, beta, 1.0)


@inner_loop
def _add_mean(total: Floats, words: Ints, counts: Rows, beta: float, sign: float) -> None:
    """Add the mean of n[w, z] + β over the known words."""
    known = 0
    for word in words:
        known += word >= 0
    for word in words:
        if word >= 0:
            add_row(total, counts, word, sign / known)
    for topic in range(len(total) if known else 0):
        total[topic] += sign * beta


@kernel
def _swaps(
    state: tuple[Floats, Floats, Floats, Ints],
    tokens: tuple[Ints, Ints, Ints],
    allowed: Bools,
    counts: Rows,
    beta: float,
    keep: bool,
) -> Floats:
    """For each allowed hypothesis, how much KL(H‖Q) falls if it replaces the 1-best. With `keep`, the best one does."""
    (mixtures, chosen, inverse, passages), (words, offsets, firsts) = state, tokens
    gains, others, trial = np.zeros(len(allowed)), np.empty(len(inverse)), np.empty(len(inverse))
    for sentence, passage in enumerate(passages):
        first, best, before = firsts[sentence], firsts[sentence], 0.0
        others[:] = chosen[passage]
        _add_mean(others, words[offsets[first] : offsets[first + 1]], counts, beta, -1.0)
        for row in range(first, firsts[sentence + 1]):
            if allowed[row]:
                trial[:] = others
                _add_mean(trial, words[offsets[row] : offsets[row + 1]], counts, beta, 1.0)
                fit = _fit(mixtures[passage], trial, inverse, beta)
                before = fit if row == first else before
                gains[row] = fit - before
                best = row if gains[row] > gains[best] + 1e-11 else best
        if keep:
            gains[first : firsts[sentence + 1]], gains[best] = 0.0, 1.0
            _add_mean(others, words[offsets[best] : offsets[best + 1]], counts, beta, 1.0)
            chosen[passage] = others
    return gains


@float_kernel
def _fit(mixture: Floats, counts: Floats, inverse: Floats, beta: float) -> float:
    """Σ H[z] · log Q[z]. With no known word in the passage, Q is the smoothing alone."""
    total = fit = weight = 0.0
    for topic in range(len(counts)):
        share = max(counts[topic], beta / 2) * inverse[topic]
        total, fit, weight = total + share, fit + mixture[topic] * log(share), weight + mixture[topic]
    return float(fit - weight * np.log(total))
