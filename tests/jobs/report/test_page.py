import os
import shutil
import subprocess

import pytest
from lxml import html

import tenor
from samples import planted, read_lines, write_lines
from tenor.jobs.report import reranking

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    work, (en, fr, docs) = tmp_path_factory.mktemp("run"), planted(12)
    en[0], en[1], fr[1], docs[:10] = MARKUP + " fish1" * 80, "good " + MARKUP, "bon " + MARKUP, [MARKUP] * 10
    files = [write_lines(work / name, lines) for name, lines in (("en", en), ("fr", fr), ("docs", docs))]
    corpus = tenor.ingest(*files[:2], docs=files[2], src="en", tgt="fr", tokenized=True, out=work / "corpus")
    tenor.align(tenor.clean(tenor.annotate(corpus, out=work / "marked"), out=work / "clean"), out=work / "aligned")
    topics = tenor.topics.train(corpus, topics=4, sweeps=50, out=work / "topics")
    wrong = {"fish": "taxe", "rail": "war", "tax": "fish", "war": "rail"}
    lines = []
    for number, right in enumerate(fr[2:], 2):
        word = right.split()[1]
        lines += [
            f"{number} ||| {text} ||| LM0= -1 ||| -1" for text in (right.replace(word, wrong[word[:-2]] + "1é"), right)
        ]
    tenor.rerank(write_lines(work / "nbest", lines), corpus=corpus, method="context", topics=topics, out=work / "best")
    return tenor.report(work).strip()


@pytest.fixture(scope="module", params=["lxml", "chromium"])
def page(request, report, tmp_path_factory):
    """As a parser reads it, and as a browser has it after loading."""
    if request.param == "lxml":
        return html.parse(report)
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    flags = [
        "headless",
        "dump-dom",
        "no-first-run",
        "disable-gpu",
        "disable-background-networking",
        "disable-component-update",
    ]
    flags += [f"user-data-dir={tmp_path_factory.mktemp('browser')}", *["no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *(f"--{flag}" for flag in flags), f"file://{report}"]
    return html.fromstring(subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout)


def cells(page, heading):
    rows = page.xpath(f"(//h3[starts-with(., '{heading}')])[1]/following-sibling::*[1]//tr")
    return [[cell.text_content().strip() for cell in row] for row in rows]


def test_each_result_is_listed_in_the_order_made(page):
    assert [link.text.split("/")[1] for link in page.xpath("//a")] == [
        "corpus",
        "marked",
        "clean",
        "aligned",
        "topics",
        "best",
    ]


def test_markup_in_a_corpus_stays_text(page):
    assert page.xpath("//script | //img | //*[@src] | //link") == []
    ((reason, count, example),) = cells(page, "Rejects")
    assert (reason, count) == ("too long", "1")
    assert MARKUP in example
    assert cells(page, "Gain by document")[2][0] == MARKUP


def test_lengths_count_every_sentence(page):
    assert [row[2] for row in cells(page, "Sentences by length")[1:10]] == ["119", *"0000000", "1"]


def test_the_gain_is_that_of_the_changes_shown(page):
    _, (name, sentences, before, after, _), *_ = cells(page, "Gain by document")
    assert (name, sentences) == ("All", "120")
    assert float(after) > float(before)
    assert len(page.xpath("//del")) == len(page.xpath("//ins")) > 0


def test_a_folder_with_no_result_is_refused(tmp_path):
    with pytest.raises(tenor.InputError, match="holds no finished output"):
        tenor.report(tmp_path)


def test_gains_are_those_of_the_words_where_factors_are_joined(corpus_of, tmp_path):
    en, fr, docs = planted(12)
    corpus = corpus_of(en, fr, docs)
    marked = tenor.annotate(corpus, out=tmp_path / "marked")
    like = tenor.export(marked, tgt_factors="word,sentiment", style="joined", out=tmp_path / "export")
    topics = tenor.topics.train(corpus, topics=4, sweeps=2, out=tmp_path / "topics")
    lines = [f"{n} ||| {text} ||| LM0= -1 ||| -1" for n, text in enumerate(read_lines(like, "corpus.fr"))]
    nbest = write_lines(tmp_path / "nbest", lines)
    result = tenor.rerank(nbest, corpus=corpus, method="context", topics=topics, like=like, out=tmp_path / "best")
    assert reranking.describe(result, [corpus])["gains"][0] == ("All", 120, pytest.approx(100), pytest.approx(100))
