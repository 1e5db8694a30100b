"""What has bitten people gives the right result, or a message with nothing written."""

import gzip
import json

import pytest

import tenor
from samples import parallel_text, read_lines, values, write_lines


@pytest.fixture
def refused(cli, tmp_path):
    """Runs ingest, sees it fail cleanly, and gives its message."""

    def run(*arguments):
        status, _, messages = cli("ingest", *arguments, "--src", "en", "--tgt", "fr", "--out", tmp_path / "out")
        assert status == 2
        assert not (tmp_path / "out").exists()
        return messages.splitlines()[-1].replace(f"{tmp_path}/", "")

    return run


@pytest.fixture
def files(tmp_path):
    return lambda en, fr: (write_lines(tmp_path / "a", en), write_lines(tmp_path / "b", fr))


def test_odd_line_breaks_do_not_end_a_line(corpus_of):
    corpus = corpus_of(["a\rb", "c\x85d", "e\u2028f\x0bg", ""], ["1", "2", "", "4"])
    assert values(corpus, "src_word") == ["a b", "c d", "e f g", ""]
    assert values(corpus, "tgt_word") == ["1", "2", "", "4"]


@pytest.mark.parametrize(
    ("name", "separator", "rows"), [("a.tsv", "\t", 2), ("a.csv", ",", 2), ("a.csv", ";", 130_000)]
)
def test_cr_ends_the_lines_of_a_file_with_no_lf(tmp_path, out, name, separator, rows):
    file = write_lines(tmp_path / name, [f"en{separator}fr", *[f"a{n}{separator}b" for n in range(rows)]], end="\r")
    corpus = tenor.ingest(file, src="en", tgt="fr", check=False, out=out())
    assert values(corpus, "src_word") == [f"a{n}" for n in range(rows)]


def test_sides_of_different_lengths_are_refused_with_the_place(refused, files):
    en, fr = parallel_text(600)
    del fr[200]
    message = refused(*files(en, fr), "--skip-bad")
    assert "a has 600 lines of text and b has 599" in message
    assert any(f"a, line {line}: the sides fall out of step" in message for line in range(197, 206))


def test_faults_in_two_files_do_not_cancel(refused, tmp_path):
    for name, count in {"1.en": 2, "1.fr": 3, "2.en": 3, "2.fr": 2}.items():
        write_lines(tmp_path / "in" / name, ["x"] * count)
    assert "in/1.en has 2 lines of text and in/1.fr has 3" in refused(tmp_path / "in")


def test_sides_that_slip_and_recover_are_refused_or_that_stretch_is_skipped(refused, files, corpus_of):
    en, fr = parallel_text(600)
    del fr[200], en[400]
    assert "the fr side runs 1 line early" in refused(*files(en, fr))
    kept = corpus_of(en, fr, skip_bad=True)
    numbers = [[line.split()[-2] for line in values(kept, side)] for side in ("src_word", "tgt_word")]
    assert numbers[0] == numbers[1]
    assert values(kept, "line") == list(range(kept.rows))
    assert 370 < kept.rows <= 400
    assert corpus_of(en, fr, check=False).rows == 599


def test_swapped_sides_are_refused(refused, files, tmp_path):
    en, fr = parallel_text(5)
    assert "a, line 1: the sides seem swapped" in refused(*files(fr, en))
    named = write_lines(tmp_path / "c.fr", ["x"]), write_lines(tmp_path / "c.en", ["y"])
    assert "c.fr is named as fr, but was given as the en side" in refused(*named)
    assert "both sides have the same text" in refused(tmp_path / "b", tmp_path / "b")


def test_one_foreign_looking_word_is_no_sign_of_swapped_sides(corpus_of):
    assert corpus_of(["x + y " * 20], ["Formule"]).rows == 1


def test_latin_1_is_refused_or_skipped(refused, tmp_path, out):
    file = write_lines(tmp_path / "a.tsv", ["one\tun", "summer\tété", "two\tdeux"], "latin-1")
    assert "a.tsv, line 2: the text is not valid UTF-8. Name its encoding, as in --encoding latin-1" in refused(file)
    corpus = tenor.ingest(file, src="en", tgt="fr", skip_bad=True, out=out())
    assert values(corpus, "tgt_word") == ["un", "deux"]
    (reject,) = map(json.loads, read_lines(corpus, "_rejects/part-00000.jsonl"))
    assert (reject["file"], reject["line"], reject["src_text"]) == ("a.tsv", 2, "summer")
    assert (corpus.counts["rows_in"], corpus.counts["rejected"]) == (3, 1)


def test_a_truncated_gzip_file_is_refused_with_the_last_line(refused, tmp_path):
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(b"a b c d\te f g h\n" * 300_000)[:-40])
    assert "a.tsv.gz cannot be read after line" in refused(tmp_path / "a.tsv.gz")


def test_a_huge_line_is_refused_or_skipped(refused, files, corpus_of):
    en, fr = ["a", "x" * 3_000_000, "c"], ["1", "2", "3"]
    assert "a, line 2: the line has over 1,000,000 characters" in refused(*files(en, fr))
    assert values(corpus_of(en, fr, skip_bad=True), "tgt_word") == ["1", "3"]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("a.tsv", ["en\tfr", "one\tun", "two", "lines\tdeux"], "a.tsv, line 3: the row has 1 columns where 2"),
        ("a.tsv", ["en\tfr", "one\ttab\tun"], "a.tsv, line 2: the row has 3 columns"),
        ("a.tsv", ["en\tde", "one\teins"], "a.tsv, line 1: there is no column fr among en, de"),
        ("a.tsv", ["doc\tfr", "1\tun"], "a.tsv, line 1: there is no column en among doc, fr"),
        ("a.csv", ["en,fr", '"one,un', "two,deux"], "a.csv, line 2: the quotes do not pair up"),
        ("a.jsonl", ['{"en": "a", "fr": "b"}', '{"en": "c"'], "a.jsonl, line 2: the line is no JSON object"),
        ("a.jsonl", ['{"en": "a\\ud800", "fr": "b"}'], "a.jsonl, line 1"),
        ("a.jsonl", ["[" * 100_000], "a.jsonl, line 1"),
        ("a.jsonl", ['{"en": "a", "de": "b"}'], "no text in fr"),
        ("a.parquet", ["not Parquet"], "a.parquet cannot be read as Parquet"),
        ("a.txt", ["One language, with commas.", "Yes, again."], "a.txt holds one language"),
        ("a.tsv", [], "a.tsv is empty"),
        ("a.tsv", ["en\tfr"], "a.tsv is empty"),
        ("a.tmx", ["<tmx>", "<tu>"], "a.tmx, line 3: the XML cannot be read"),
        ("a.tmx", ['<tmx><tu><tuv xml:lang="en"><seg>a</seg></tuv></tu></tmx>'], "a.tmx has no fr, only en"),
        (
            "a.tmx",
            ['<!DOCTYPE tmx [<!ENTITY x SYSTEM "a.tmx">]>', "<tmx><tu>&x;</tu></tmx>"],
            "declares the entity &x;",
        ),
        ("a.tmx", [f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{LAUGHS}]>', "<tmx><tu>&e9;</tu></tmx>"], "entit"),
        ("a.tmx", ["<tmx><tu>" + "<hi>" * 5000], "a.tmx, line 1: the XML cannot be read"),
        ("a.tsv", ["It isn &apos;t .\tCe n&apos; est pas ."], "a.tsv, line 1: the text is tokenised and escaped"),
    ],
)
def test_a_bad_file_is_named_with_its_line(refused, tmp_path, name, lines, message):
    assert message in refused(write_lines(tmp_path / name, lines))


def test_a_missing_input_or_partner_is_refused(refused, tmp_path):
    assert "nothing does not exist" in refused(tmp_path / "nothing")
    for name in ("1.en", "1.fr", "2.en"):
        write_lines(tmp_path / "in" / name, ["x"])
    assert "in/2.en has no file of the other language" in refused(tmp_path / "in")


def test_wit3s_test_sets_do_not_slip_into_its_training_text(refused, tmp_path, out):
    for lang in ("en", "fr"):
        write_lines(tmp_path / f"in/train.tags.en-fr.{lang}", ["<talkid>1</talkid>", "train"])
        write_lines(
            tmp_path / f"in/IWSLT16.TED.tst2010.en-fr.{lang}.xml", ["<mteval><doc><seg>test</seg></doc></mteval>"]
        )
    assert "--only 'train.tags.*'" in refused(tmp_path / "in")
    assert values(tenor.ingest(tmp_path / "in", src="en", tgt="fr", only="train.tags.*", out=out()), "src_word") == [
        "train"
    ]


def test_links_must_fit_their_sentences(refused, files, tmp_path, out):
    sides = files(["a b", "c", ""], ["x", "y z", "w"])
    bad = write_lines(tmp_path / "bad", ["1-0", "1-0", ""])
    message = refused(*sides, "--tokenized", "--alignments", bad)
    assert "bad, line 2: the link 1-0 does not fit a pair of 1 and 2 tokens" in message
    good = write_lines(tmp_path / "good", ["1-0  0-0 ", "0-1", ""])
    corpus = tenor.ingest(*sides, src="en", tgt="fr", tokenized=True, alignments=good, out=out())
    assert read_lines(tenor.export(corpus, out=out()), "corpus.align") == ["1-0 0-0", "0-1", ""]
    assert "links would shift" in refused(
        *files(["a\xa0b c", "c", ""], ["x", "y z", "w"]), "--tokenized", "--alignments", good
    )
