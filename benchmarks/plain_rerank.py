"""The peer: the published methods as a plain NumPy script. It is given the keywords and the documents' mixtures.

Arguments: the method, an N-best list, a corpus with keywords, its mixtures, and the topic model.
"""

import html
import sys
from itertools import groupby

import numpy as np

import tenor
from tenor.udfs.arrays import Floats


def main(method: str, nbest: str, corpus: str, mixtures: str, topics: str) -> None:
    model, rows = tenor.topics.load(topics), tenor.load(corpus).table().to_pylist()
    places = {lang: {word: place for place, word in enumerate(model.vocabulary(lang))} for lang in ("en", "fr")}
    shares, likelihoods = (
        {lang: of(lang) for lang in places} for of in (model.topic_given_word, model.word_given_topic)
    )

    def known(text: str, lang: str) -> list[int]:
        return [places[lang][word] for word in html.unescape(text).lower().split() if word in places[lang]]

    def mean(table: Floats, words: list[int]) -> Floats:
        return np.asarray(table[words].sum(axis=0) / max(len(words), 1))

    fields = (line.split("|||") for line in open(nbest, encoding="utf-8"))  # noqa: SIM115
    lists = ((rows[line], list(own)) for line, own in groupby(fields, lambda each: int(each[0])))
    if method == "document":
        wanted = {row["doc"]: row["topics"] for row in tenor.load(mixtures).table().to_pylist() if row["lang"] == "en"}
        for doc, pairs in groupby(lists, lambda pair: pair[0]["doc"]):
            sentences, mixture = [own for _, own in pairs], np.array(wanted[doc])
            total = sum(mean(likelihoods["fr"], known(own[0][1], "fr")) for own in sentences)
            for own in sentences:
                fluency = np.array([float(each[2].split("LM0=")[1].split()[0]) for each in own])
                texts = [each[1] for each, score in zip(own, fluency, strict=True) if abs(score - fluency[0]) <= 1]
                means = np.array([mean(likelihoods["fr"], known(text, "fr")) for text in texts])
                trials = total - means[0] + means
                best = np.argmax(np.log(trials / trials.sum(axis=1, keepdims=True)) @ mixture)
                total = trials[best]
                print(texts[best].strip())
        return
    for row, own in lists:
        window = [each for each in rows[max(row["line"] - 5, 0) : row["line"] + 6] if each["doc"] == row["doc"]]
        around = [each["src_word"] for each in window if each is not row]
        context = list(
            set(known(" ".join(around if method == "context" else [each["word"] for each in row["keywords"]]), "en"))
        )
        words = known(row["src_word"], "en")
        weights = likelihoods["en"][context] @ mean(shares["en"], words)
        augmented = shares["en"][words].sum(axis=0) + weights @ shares["en"][context]
        texts = [each[1] for each in own if len(each[1].split()) == len(own[0][1].split())]
        print(texts[np.argmax([mean(shares["fr"], known(text, "fr")) @ augmented for text in texts])].strip())


if __name__ == "__main__":
    main(*sys.argv[1:])
