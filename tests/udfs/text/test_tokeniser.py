import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samples import read_lines, words
from tenor.udfs.text.escaping import tidy, unescape
from tenor.udfs.text.moses import Moses, end_line
from tenor.udfs.text.tokeniser import tokeniser


def tokens(line, lang="en", tokenized=False):
    return tokeniser(lang, tokenized)(pa.array([line]))[0].as_py()


@pytest.mark.parametrize(
    ("lang", "line", "expected"),
    [
        ("en", "Mr. Smith isn't in No. 10, e.g. today.", "Mr. Smith isn 't in No. 10 , e.g. today ."),
        ("en", "No. He lives in the U.S.", "No . He lives in the U.S ."),
        ("en", 'He said "stop", then... left', 'He said " stop , " then ... left'),
        ("en", "a|b <s> [x]", "a | b < s > [ x ]"),
        ("en", "DOTMULTI stays a word", "DOTMULTI stays a word"),
        ("en", "one\rtwo\x85three\u2028four\x0cfive\tsix", "one two three four five six"),
        ("en", "be\x07ll \x00", "bell"),
        ("en", "R&amp;D, isn&#39;t AT&T &lt;b&gt;", "R & D , isn 't AT & T < b >"),
        ("fr", "L’école et l’Europe qu’à Noël", "L' école et l' Europe qu' à Noël"),
        ("fr", "Il dit\xa0: «\xa0oui\xa0» à 10\xa0000 %", 'Il dit : " oui " à 10,000 %'),
        ("fr", "tre\u0300s a\u0300 part", "très à part"),
        ("fi", "EU:ssa on: A:B", "EU:ssa on : A : B"),
        ("zh", "我11岁那年， 记得。", "我11岁那年 ， 记得 。"),
        ("en", "", ""),
        ("en", " \t ", ""),
    ],
)
def test_tokens_are_those_of_moses(lang, line, expected):
    assert tokens(line, lang) == expected


def test_tokenised_text_is_unescaped_once_and_otherwise_kept():
    assert tokens(" isn &apos;t  a.b,\t&amp;lt; &eacute; ", tokenized=True) == "isn 't a.b, &lt; &eacute;"


PIECES = [
    *"aZé5º .,'\"()%:;?!-«»’‘`…—<&\xa0\t\x01",
    " ",
    " ",
    " ",
    "Mr",
    "No",
    "etc",
    "U.S",
    "s",
    "cm",
    "&quot;",
    "中",
    "qxz",
]


@pytest.mark.parametrize("lang", ["en", "fr", "de", "sv"])
def test_the_cache_gives_what_the_library_gives_for_whole_lines(lang):
    moses = Moses(lang)

    @settings(max_examples=150)
    @given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), min_size=1, max_size=20))
    def check(lines):
        expected = [end_line(moses.tokens(tidy(line))) for line in lines]
        assert tokeniser(lang)(pa.array(lines)).to_pylist() == expected

    check()


@given(st.lists(st.none() | st.lists(st.text(st.characters(exclude_characters=" ", codec="utf-8"), min_size=1))))
def test_splitting_and_joining_gives_the_sentences_back(sentences):
    lines = [None if each is None else " ".join(each) for each in sentences]
    split = words(*lines)
    assert split.vocabulary.take(split.ids).to_pylist() == [word for each in sentences for word in each or ()]
    assert split.join().to_pylist() == lines


def test_surplus_spaces_are_empty_words():
    split = words(" a  b ", "", " ", "c")
    assert split.vocabulary.take(split.ids).to_pylist() == ["", "a", "", "b", "", "", "", "c"]


@pytest.mark.parametrize("name", [f"{each}.{lang}" for each in ("dev", "ted2010", "news2013") for lang in ("en", "fr")])
def test_real_text_gets_the_tokens_of_the_perl_scripts(shared, name):
    raw = read_lines(shared / "reference/sets", name)
    expected = [" ".join(unescape(line).split()) for line in read_lines(shared / "reference/tokens", name)]
    ours = tokeniser(name[-2:])(pa.array(raw)).to_pylist()
    differing = [line for line, a, b in zip(raw, ours, expected, strict=True) if a != b]
    assert [line for line in differing if "’" not in line] == []
