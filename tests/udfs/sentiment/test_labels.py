import json

import pytest

from samples import read_lines, words
from tenor.udfs.sentiment.labels import SentimentLabeller
from tenor.udfs.sentiment.lexicon import built_in
from tenor.udfs.text.escaping import unescape


def labels(sentence, lang="en", factor="sentiment", **settings):
    return SentimentLabeller(built_in(lang), lang, **settings)(words(sentence))[factor][0].as_py()


@pytest.mark.parametrize("negation", ["full", "pattern"])
def test_table_1_of_habibi_et_al(negation):
    first = "It can be a very complicated thing , the ocean ."
    for factor in ("sentiment", "sentence-sentiment"):
        assert labels(first, factor=factor, negation=negation) == "NUL NUL NUL NUL NEG NEG NUL NUL NUL NUL NUL"
    second = (
        "And those simple themes aren 't really themes about the complex science of what 's going on , "
        "but things that we all pretty well know ."
    )
    marked = {"simple": "NEU", "really": "POS", "complex": "NEG", "pretty": "POS"}
    assert labels(second, negation=negation).split() == [marked.get(word, "NUL") for word in second.split()]
    overall = labels(second, factor="sentence-sentiment", negation=negation)
    assert overall.split() == ["POS" if word in marked else "NUL" for word in second.split()]


@pytest.mark.parametrize(
    ("sentence", "full", "pattern"),
    [
        ("not a good idea", "NEG NUL NEG NUL", "NEG NUL NEG NUL"),
        ("this isn 't great", "NUL NUL NEG NEG", "NUL NUL NUL POS"),
        ("I can 't be happy", "NUL NUL NEG NUL NEG", "NUL NUL NUL NUL POS"),
        ("it cannot have been bad", "NUL POS NUL NUL POS", "NUL NUL NUL NUL NEG"),
        ("it isn 't very good", "NUL NUL NEG NEG NEG", "NUL NUL NUL POS POS"),
        ("not really", "NEG NEG", "NEG NEG"),
        ("Great ! 😢", "POS NUL NEG", "POS NUL NEG"),
        ("full of life", "NEG NEG NEG", "NEG NEG NEG"),  # So the lexicon has it.
        ("", "", ""),
    ],
)
def test_full_negation_sees_what_pattern_misses(sentence, full, pattern):
    assert (labels(sentence), labels(sentence, negation="pattern")) == (full, pattern)


def test_five_levels_part_at_one_half():
    # The lexicon has terrible -1, sad -0.5, complex -0.3, simple 0, pretty 0.25, more 0.5.
    assert labels("terrible sad complex simple pretty more", levels=5) == "VNEG VNEG NEG NEU POS VPOS"
    assert labels("pretty cat , pretty", levels=5, factor="sentence-sentiment") == "VPOS NUL NUL VPOS"


def test_french_has_negation_and_forms_without_accents():
    assert labels("pas bon , très agreable", "fr") == "NEG NEG NUL POS POS"


@pytest.mark.parametrize("name", ["ted2010.en", "ted2010.fr", "news2013.en", "news2013.fr"])
def test_every_label_is_that_of_the_real_pattern(shared, name):
    sentences = [" ".join(unescape(line).split()) for line in read_lines(shared / "reference/tokens", name)]
    chunks = [json.loads(line) for line in read_lines(shared / "reference/pattern", f"{name}.jsonl")]
    labeller = SentimentLabeller(built_in(name[-2:]), name[-2:], negation="pattern")
    ours = labeller(words(*sentences))

    def sign(score):
        return "NEU" if round(score, 9) == 0 else "POS" if score > 0 else "NEG"

    for row, (sentence, theirs) in enumerate(zip(sentences, chunks, strict=True)):
        tokens = sentence.split()
        marked = {at: sign(each["polarity"]) for each in theirs for at in each["tokens"] if tokens[at] != "!"}
        overall = sign(round(sum(each["polarity"] for each in theirs), 8))
        assert ours["sentiment"][row].as_py().split() == [marked.get(at, "NUL") for at in range(len(tokens))]
        expected = [overall if at in marked else "NUL" for at in range(len(tokens))]
        assert ours["sentence-sentiment"][row].as_py().split() == expected
    polarities = [each["polarity"] for theirs in chunks for each in theirs]
    assert labeller.scores(words(*sentences)).polarity == pytest.approx(polarities, abs=1e-8)
