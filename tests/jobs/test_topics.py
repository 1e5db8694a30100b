import logging

import numpy as np
import pytest

import tenor
from samples import SUBJECTS, digests, planted, read_lines, values, write_lines
from tenor.jobs.runtime.checkpoints import Checkpoint
from tenor.jobs.runtime.tasks import Tasks

TRAINING = {"topics": 4, "sweeps": 60, "alpha": 0.5}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topics")
    file = write_lines(folder / "a.tsv", ["en\tfr\tdoc", *map("\t".join, zip(*planted(60), strict=True))])
    corpus = tenor.ingest(file, src="en", tgt="fr", out=folder / "corpus")
    return corpus, tenor.topics.train(corpus, **TRAINING, out=folder / "model")


def subjects_of(folder):
    """For each topic, the subjects of its ten top words in both languages."""
    model = tenor.topics.load(folder)
    tops = zip(*(model.top_words(lang) for lang in model.languages), strict=True)
    return [sorted({word.rstrip("0123456789é") for side in sides for word in side}) for sides in tops]


def test_planted_topics_are_recovered_in_both_languages(trained):
    assert sorted(subjects_of(trained[1])) == [[subject] for subject in SUBJECTS]
    # Ten words a subject and an 80:20 mixture give 16.5; knowing nothing gives 40.
    assert 13 < trained[1].manifest.figures["held_out_perplexity"] < 21


def test_comparable_documents_and_languages_with_no_list(tmp_path, out):
    en, fr, docs = planted(60)
    src = write_lines(
        tmp_path / "a.tsv", ["doc\tde", *(f"{doc}\t{line[4:]}" for doc, line in zip(docs, en, strict=True))]
    )
    tgt = write_lines(
        tmp_path / "b.tsv", ["doc\tfi", *[f"{doc}\t{line[3:]}" for doc, line in zip(docs, fr, strict=True)][::-2]]
    )
    corpus = tenor.ingest(src, tgt, src="de", tgt="fi", comparable=True, out=out())
    model = tenor.topics.train(corpus, **TRAINING, out=out())
    assert sorted(subjects_of(model)) == [[subject] for subject in SUBJECTS]
    assert tenor.topics.infer(corpus, topics=model, per="sentence", out=out()).counts["rows_out"] == 900
    export = tenor.export(tenor.keywords(corpus, topics=model, out=out()), side="src", out=out())
    assert [len(line.split()) for line in read_lines(export, "corpus.keywords")] == [5] * 600


def test_separate_models_are_matched_by_links_and_serve_the_other_steps(trained, out):
    aligned = tenor.align(trained[0], out=out())
    model = tenor.topics.train(trained[0], **TRAINING, separate=True, lexicon=aligned, out=out())
    assert sorted(subjects_of(model)) == [[subject] for subject in SUBJECTS]
    assert (model.counts["matched_topics"], model.counts["passages"]) == (4, 120)
    mixtures = np.array(values(tenor.topics.infer(aligned, topics=model, out=out()), "topics"))
    assert np.allclose(mixtures[0::2], mixtures[1::2], atol=0.05)
    with pytest.raises(tenor.InputError, match="has no word links, which --separate needs"):
        tenor.topics.train(trained[0], **TRAINING, separate=True, out=out())


def test_the_model_depends_on_the_seed_and_not_on_the_cores(trained, out):
    def model(**options):
        return digests(tenor.topics.train(trained[0], **TRAINING | {"sweeps": 3}, shards=3, out=out(), **options))

    assert model(master="local[1]") == model(master="local[2]") != model(master="local[2]", seed=2)


def test_many_shards_and_blocks_recover_the_topics_too(trained, out, monkeypatch):
    monkeypatch.setattr(Tasks, "_in_place", lambda *_: True)
    monkeypatch.setattr("tenor.jobs.runtime.sums.BLOCK_CELLS", 100)
    model = tenor.topics.train(trained[0], **TRAINING, shards=16, out=out())
    assert sorted(subjects_of(model)) == [[subject] for subject in SUBJECTS]
    counts = [tenor.topics.load(model).counts(lang).sum() for lang in ("en", "fr")]
    assert sum(counts) + model.counts["held_out"] == pytest.approx(2 * 3600)


def test_a_killed_run_resumes_and_ends_with_the_same_model(trained, out, monkeypatch, caplog):
    target, save = out(), Checkpoint.save

    def save_and_die(checkpoint, *arguments):
        save(checkpoint, *arguments)
        if checkpoint.counts["sweeps"] > 45:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_die)
        with pytest.raises(KeyboardInterrupt):
            tenor.topics.train(trained[0], **TRAINING, out=target)
    caplog.clear()
    with caplog.at_level(logging.INFO, "tenor"):
        assert digests(tenor.topics.train(trained[0], **TRAINING, out=target)) == digests(trained[1])
    assert "resuming after sweep" in caplog.text
    assert "sweep 1 of" not in caplog.text
    assert "sweep 60 of 60, held-out perplexity" in caplog.text


def test_each_side_is_inferred_alone_and_unknown_text_gets_the_prior(trained, corpus_of, out):
    corpus = corpus_of(["fish1 fish2", "fish3", "Nothing known"], ["tax1é tax2é", "tax3é", "war1é"], ["a", "a", "b"])
    inferred = tenor.topics.infer(corpus, topics=trained[1], out=out())
    rows, subjects = inferred.table().to_pylist(), subjects_of(trained[1])
    assert [(row["doc"], row["lang"]) for row in rows] == [("a", "en"), ("a", "fr"), ("b", "en"), ("b", "fr")]
    assert [subjects[np.argmax(rows[n]["topics"])] for n in (0, 1, 3)] == [["fish"], ["tax"], ["war"]]
    assert (rows[2]["topics"], inferred.counts["no_known_word"]) == ([0.25] * 4, 1)
    assert tenor.topics.load(trained[1]).infer("Fish1 fish2.\nfish3", "en") == pytest.approx(rows[0]["topics"])
    assert values(tenor.topics.infer(corpus, topics=trained[1], per="sentence", out=out()), "line") == [
        0,
        0,
        1,
        1,
        2,
        2,
    ]
    assert "a, en: topic" in tenor.show(inferred)


def test_documents_and_windows_reach_across_parts(trained, corpus_of, out, request):
    text = planted(3, lines=900)
    in_one_part = corpus_of(*text)
    request.getfixturevalue("small_parts")
    in_parts = corpus_of(*text)
    assert any(part.continues for part in in_parts.parts)
    keywords, mixtures = (
        [step(corpus, topics=trained[1], out=out()) for corpus in (in_one_part, in_parts)]
        for step in (tenor.keywords, tenor.topics.infer)
    )
    assert values(keywords[0], "keywords") == values(keywords[1], "keywords")
    assert mixtures[0].table(["doc", "lang", "known_words"]) == mixtures[1].table(["doc", "lang", "known_words"])
    assert np.allclose(values(mixtures[0], "topics"), values(mixtures[1], "topics"), atol=0.01)


def test_export_writes_keywords_attaches_them_and_follows_them_with_like(trained, corpus_of, out):
    text = ["Good fish1", "fish2", "", "tax1"], ["a", "b", "c", "d"], ["x", "x", "x", "y"]
    corpus = tenor.annotate(tenor.keywords(corpus_of(*text), topics=trained[1], out=out()), out=out())
    export = tenor.export(corpus, src_factors="word,sentiment", attach_keywords=True, out=out())
    lines = read_lines(export, "corpus.keywords")
    assert [sorted(token.split("|")[0] for token in line.split()) for line in lines] == [
        ["fish2"],
        ["fish1"],
        ["fish1", "fish2"],
        [],
    ]
    assert float(lines[0].split("|")[1]) == pytest.approx(0.1, abs=0.04)
    assert read_lines(export, "corpus.en") == ["Good|POS fish1|NUL fish2|NUL", "fish2|NUL fish1|NUL", "", "tax1|NUL"]
    assert digests(tenor.export(corpus_of(*text), like=export, out=out())) == digests(export)
    assert read_lines(tenor.export(corpus, src_factors="word", out=out()), "corpus.en") == text[0]


def test_show_and_the_arrays(trained):
    lines = tenor.show(trained[1]).splitlines()[-4:]
    assert sorted(line.split()[1].rstrip("0123456789") for line in lines) == SUBJECTS
    assert all("é" in line.split("|")[1] and "é" not in line.split("|")[0] for line in lines)
    model = tenor.topics.load(trained[1])
    assert len(model.vocabulary("fr")) == 40
    assert model.word_given_topic("fr").sum(axis=0) == pytest.approx(np.ones(4))
    assert model.topic_given_word("fr").sum(axis=1) == pytest.approx(np.ones(40))


def test_what_cannot_work_is_refused(trained, corpus_of, out):
    corpus, model = trained
    for step, source, options, message in [
        (tenor.topics.train, corpus, {}, "too small for 400 topics.* --topics 80 or fewer"),
        (tenor.topics.train, corpus_of(["the of 1 ."] * 9), {}, "vocabulary .* is empty"),
        (tenor.topics.infer, corpus_of(["x"], langs=("de", "fr")), {"topics": model}, "en and fr, and none for de"),
        (tenor.keywords, corpus_of(["x"], tokenized=True), {"topics": model}, "came tokenised"),
        (tenor.keywords, corpus, {"topics": corpus}, "'topic model' is the kind of folder needed"),
        (tenor.export, corpus, {"attach_keywords": True}, "no keywords to attach"),
    ]:
        with pytest.raises(tenor.InputError, match=message):
            step(source, **options, out=out())


def test_real_news_documents_lie_nearest_to_their_own_translations(shared, out):
    europarl = tenor.ingest(shared / "data/europarl-en-fr/ep-11.en-fr.tsv.gz", src="en", tgt="fr", out=out())
    model = tenor.topics.train(europarl, topics=200, sweeps=40, out=out())
    news = shared / "data/wmt-newstest2013"
    corpus = tenor.ingest(news / "newstest2013-src.en.sgm", news / "newstest2013.fra", src="en", tgt="fr", out=out())
    mixtures = np.array(values(tenor.topics.infer(corpus, topics=model, out=out()), "topics"))
    en, fr = mixtures[0::2, None], mixtures[None, 1::2]
    divergence = sum((side * np.log(2 * side / (en + fr))).sum(axis=2) for side in (en, fr))
    assert np.mean(divergence.argmin(axis=1) == np.arange(52)) >= 0.95
