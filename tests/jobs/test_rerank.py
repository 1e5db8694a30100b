import gzip
import json
import random
import shutil

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tenor
from samples import SUBJECTS, planted, read_lines, values, write_lines
from tenor.schemas.recipe import SideRecipe
from tenor.udfs.rerank.spelling import Spelling


def list_lines(lists):
    """From each sentence's (text, language model score) pairs."""
    return [
        f"{line} ||| {text}  ||| LM0= {fluency} Other0= 1 2 a_{rank}= 1 ||| {-rank / 10}"
        for line, own in enumerate(lists)
        for rank, (text, fluency) in enumerate(own)
    ]


def noisy_lists(references, seed=0):
    """Hypotheses in a random order, with some words replaced or left out."""
    draw = random.Random(seed)

    def spoilt(reference):
        other = [f"{draw.choice(SUBJECTS)}{draw.randrange(12)}é" for _ in range(2)]
        return " ".join(
            filter(None, (draw.choices([word, *other, ""], (16, 2, 2, 1))[0] for word in reference.split()))
        )

    return [[(spoilt(each), round(draw.uniform(-3, 0), 2)) for _ in range(8)] for each in references]


def ingest(folder, docs, seed):
    rows = map("\t".join, zip(*planted(docs, seed=seed), strict=True))
    return tenor.ingest(
        write_lines(folder / "a.tsv", ["en\tfr\tdoc", *rows]), src="en", tgt="fr", out=folder / "corpus"
    )


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    corpus = ingest(folder, 60, 0)
    topics = tenor.topics.train(corpus, topics=6, sweeps=30, alpha=0.5, beta=0.5, out=folder / "topics")
    return {"topics": topics, "lexicon": tenor.align(corpus, out=folder / "aligned")}


@pytest.fixture(scope="module")
def ranker(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dev")
    corpus = ingest(folder, 15, 1)
    nbest = write_lines(folder / "nbest", list_lines(noisy_lists(values(corpus, "tgt_word"))))
    copies = {name: shutil.copytree(model, folder / name) for name, model in models.items()}
    tuned = tenor.tune(nbest, corpus=corpus, **copies, out=folder / "ranker")
    for copy in copies.values():
        shutil.rmtree(copy)
    return tuned


@pytest.fixture
def decoded(tmp_path):
    corpus = ingest(tmp_path, 4, 2)
    lists = noisy_lists(values(corpus, "tgt_word"), seed=3)
    return corpus, lists, write_lines(tmp_path / "nbest", list_lines(lists))


@pytest.fixture
def small_stretches(monkeypatch):
    monkeypatch.setattr("tenor.jobs.staging.nbest.STRETCH_BYTES", 3000)
    monkeypatch.setattr("tenor.udfs.formats.nbest.BLOCK_BYTES", 1000)
    monkeypatch.setattr("tenor.udfs.rerank.lists.BATCH_HYPOTHESES", 20)


def rows_of(model, lang, table, text):
    """The rows of a table for the known words of a text."""
    vocabulary = model.vocabulary(lang)
    return table(lang).astype(float)[[vocabulary.index(word) for word in text.lower().split() if word in vocabulary]]


@pytest.mark.parametrize("method", ["keywords", "context"])
def test_keywords_and_context_follow_the_paper(models, decoded, out, small_stretches, method):
    (corpus, lists, nbest), model = decoded, tenor.topics.load(models["topics"])
    sources, expected = values(corpus, "src_word"), []
    keywords = values(tenor.keywords(corpus, topics=models["topics"], out=out()), "keywords")
    for line, own in enumerate(lists):
        window = [sources[n] for n in range(line // 10 * 10, line // 10 * 10 + 10) if 0 < abs(n - line) <= 5]
        words = [each["word"] for each in keywords[line]] if method == "keywords" else set(" ".join(window).split())
        shares = rows_of(model, "en", model.topic_given_word, sources[line])
        weights = rows_of(model, "en", model.word_given_topic, " ".join(words)) @ shares.mean(axis=0)
        augmented = shares.sum(axis=0) + weights @ rows_of(model, "en", model.topic_given_word, " ".join(words))
        texts = [text for text, _ in own if len(text.split()) == len(own[0][0].split())]
        scores = [rows_of(model, "fr", model.topic_given_word, text).mean(axis=0) @ augmented for text in texts]
        expected.append(texts[np.argmax(np.round(scores, 7))])
    result = tenor.rerank(nbest, corpus=corpus, method=method, topics=models["topics"], out=out())
    assert read_lines(result, "best.txt") == expected
    assert result.counts["changed"] > 10


def test_the_document_method_follows_the_paper(models, decoded, out, small_stretches):
    (corpus, lists, nbest), model = decoded, tenor.topics.load(models["topics"])
    chosen = [own[0][0] for own in lists]
    for line, own in enumerate(lists):
        doc = range(line // 10 * 10, line // 10 * 10 + 10)
        wanted = model.infer("\n".join(values(corpus, "src_text")[doc.start : doc.stop]), "en")
        texts, divergences = [text for text, fluency in own if abs(fluency - own[0][1]) <= 1], []
        for chosen[line] in texts:
            found = sum(rows_of(model, "fr", model.word_given_topic, chosen[n]).mean(axis=0) for n in doc)
            divergences.append(np.sum(wanted * np.log(wanted / (found / found.sum()))))
        chosen[line] = texts[np.argmin(np.round(divergences, 9))]
    result = tenor.rerank(nbest, corpus=corpus, method="document", topics=models["topics"], out=out())
    assert read_lines(result, "best.txt") == chosen
    assert result.counts["changed"] > 10


def test_a_tuned_ranker_gains_on_other_text_and_says_why(ranker, decoded, out, tmp_path):
    corpus, lists, nbest = decoded
    result = tenor.rerank(nbest, corpus=corpus, ranker=ranker, write_list=True, out=out())
    first = write_lines(tmp_path / "first", [own[0][0] for own in lists])
    before, after = json.loads(tenor.evaluate(first, result, corpus=corpus, json=True))["systems"]
    assert after["bleu"] > before["bleu"] + 20
    assert after["p_bleu"] < 0.01
    assert ranker.manifest.figures["expected_gain"] > 20
    assert "expected gain +" in tenor.show(ranker)
    best, changes = read_lines(result, "best.txt"), map(json.loads, read_lines(result, "changes/part-00000.jsonl"))
    expected = [(line, own[0][0], best[line], True) for line, own in enumerate(lists) if own[0][0] != best[line]]
    assert [(each["line"], each["before"], each["after"], bool(each["features"])) for each in changes] == expected
    reordered = read_lines(result, "reordered.nbest")
    assert sorted(reordered) == sorted(list_lines(lists))
    assert [line.split("|||")[1].strip() for line in reordered[::8]] == best


def test_the_result_is_the_same_from_parts_and_in_small_pieces(ranker, decoded, out, tmp_path, request):
    corpus, lists, nbest = decoded
    expected = read_lines(tenor.rerank(nbest, corpus=corpus, ranker=ranker, out=out()), "best.txt")
    request.getfixturevalue("small_stretches")
    write_lines(tmp_path / "parts/part-2", list_lines(lists)[:99], end="\r\n")
    (tmp_path / "parts/part-10.gz").write_bytes(gzip.compress("\n".join([*list_lines(lists)[99:], ""]).encode()))
    assert read_lines(tenor.rerank(tmp_path / "parts", corpus=corpus, ranker=ranker, out=out()), "best.txt") == expected


@pytest.mark.parametrize("shuffled", [0, 12, 40])
def test_a_large_list_gives_the_same_in_any_order(models, decoded, out, tmp_path, request, monkeypatch, shuffled):
    corpus, lists, nbest = decoded
    how = {"corpus": corpus, "method": "document", "topics": models["topics"], "write_list": True}
    expected = tenor.rerank(nbest, **how, out=out())
    request.getfixturevalue("small_stretches")
    monkeypatch.setattr("tenor.jobs.staging.ranges.RANGE_BYTES", 2500)
    monkeypatch.setattr("tenor.jobs.staging.nbest_chunks.SPILL_BYTES", 1500)
    monkeypatch.setattr("tenor.jobs.runtime.tasks.TASK_BYTES", 1 << 40)
    order, lines = [*random.Random(0).sample(range(shuffled), shuffled), *range(shuffled, 40)], list_lines(lists)
    lines = [*["", *lines[8 * sentence : 8 * sentence + 8]] for sentence in order]
    result = tenor.rerank(write_lines(tmp_path / "other", ["\ufeff" + lines[1], *lines[2:]]), **how, out=out())
    for name in ("best.txt", "reordered.nbest"):
        assert read_lines(result, name) == read_lines(expected, name)
    with pytest.raises(tenor.InputError, match=r"other, line 360: the line is not `id"):
        tenor.rerank(write_lines(tmp_path / "other", [*lines[:-1], f"{order[-1]} ||| cut"]), **how, out=out())


@given(st.lists(st.text("ab|_@ ▁&;")), st.sampled_from(["moses", "joined"]), st.booleans())
def test_lengths_are_those_of_the_words(texts, style, is_plain):
    spelling, texts = Spelling(SideRecipe(lang="fr"), style, is_plain), pa.array(texts, pa.string())
    assert spelling.lengths(texts).tolist() == np.diff(spelling.words(texts).offsets).tolist()


def test_pieces_factors_gaps_and_ties(models, corpus_of, out, tmp_path):
    corpus = corpus_of(["fish1 fish2", "fish3", "nothing known", "tax1", "war1"], docs=["a"] * 5)
    hypotheses = [(3, "▁war 1é ▁."), (3, "▁tax 1é ▁."), (0, "l&apos; tax1é|N"), (0, "l&apos; |0-0| Fi@@ sh1é|N")]
    hypotheses += [(2, "war1é"), (2, "tax1é")]
    nbest = write_lines(tmp_path / "out", [f"H-{line}\t-1\t{text}" for line, text in hypotheses])
    result = tenor.rerank(nbest, corpus=corpus, method="keywords", topics=models["topics"], out=out())
    assert read_lines(result, "best.txt") == [hypotheses[3][1], "", "war1é", "▁tax 1é ▁.", ""]
    assert read_lines(result, "best.detok.txt") == ["L'Fish1é", "", "War1é", "Tax1é.", ""]
    assert result.counts["no_hypothesis"] == 2


def test_empty_sentences_and_hypotheses_get_every_feature(ranker, corpus_of, out, tmp_path):
    lists = [[("", 0)], [("", 0), ("fish1é", 0)], [("tax1é", 0), ("", 0)]]
    corpus, nbest = corpus_of(["", "fish1", ""]), write_lines(tmp_path / "nbest", list_lines(lists))
    assert read_lines(tenor.rerank(nbest, corpus=corpus, ranker=ranker, out=out()), "best.txt")[:2] == ["", "fish1é"]


def test_own_scores_are_learnt_and_a_ranker_with_no_gain_changes_nothing(corpus_of, out, tmp_path):
    references = [" ".join(f"w{line}x{n}" for n in range(5)) for line in range(40)]
    is_right = [line % 3 for line in range(40)]
    lists = [
        [(each.replace("x", "x" if n == right else "y"), 0) for n in range(3)]
        for each, right in zip(references, is_right, strict=True)
    ]
    corpus = corpus_of(["a"] * 40, references, check=False)
    nbest = write_lines(tmp_path / "nbest", list_lines(lists))
    scores = write_lines(
        tmp_path / "scores.csv",
        ["Mine;x", ";", *(f"{int(n == right)},5;0" for right in is_right for n in range(3)), ""],
    )
    tuned = tenor.tune(nbest, corpus=corpus, scores=scores, out=out())
    assert (
        read_lines(tenor.rerank(nbest, corpus=corpus, ranker=tuned, scores=scores, out=out()), "best.txt") == references
    )
    with pytest.raises(tenor.InputError, match="lacks the feature user mine, which the ranker has"):
        tenor.rerank(nbest, corpus=corpus, ranker=tuned, out=out())
    with pytest.raises(tenor.InputError, match="has 2 lines of scores, and the list has 120"):
        tenor.tune(nbest, corpus=corpus, scores=write_lines(tmp_path / "few", ["1", "2"]), out=out())

    perfect = write_lines(tmp_path / "perfect", list_lines([[(each, 0), ("other", 1)] for each in references]))
    idle = tenor.tune(perfect, corpus=corpus, out=out())
    assert "keeps the decoder's choices" in idle.manifest.notes[0]
    assert tenor.rerank(nbest, corpus=corpus, ranker=idle, out=out()).counts["changed"] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines, "4" + lines[0]], "line 321: there is no sentence 40 in"),
        (lambda lines: lines[:80] * 2, "line 81: sentence 0 comes again, so the ids restart"),
        (lambda lines: [line.replace("LM0", "LM1") for line in lines], "line 1: the hypothesis lacks the feature LM0"),
        (lambda lines: [*lines[:-1], lines[-1].replace("a_7", "New")], "line 320: the hypothesis has the feature New"),
        (lambda lines: [], "has no hypothesis"),
    ],
)
def test_a_list_for_something_else_is_refused(ranker, decoded, out, tmp_path, change, message):
    nbest = write_lines(tmp_path / "other", change(list_lines(decoded[1])))
    with pytest.raises(tenor.InputError, match=message):
        tenor.rerank(nbest, corpus=decoded[0], ranker=ranker, out=out())


def test_the_document_method_needs_documents(models, decoded, corpus_of, out):
    with pytest.raises(tenor.InputError, match="names no documents"):
        tenor.rerank(decoded[2], corpus=corpus_of(["a"]), method="document", topics=models["topics"], out=out())
