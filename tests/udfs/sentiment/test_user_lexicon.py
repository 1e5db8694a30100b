import io

import pytest

from samples import words
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import SideRecipe
from tenor.udfs.sentiment.labels import SentimentLabeller
from tenor.udfs.sentiment.lexicon import Sense, from_senses
from tenor.udfs.sentiment.user_lexicon import read_lexicon


def read(text, name="lexicon.txt"):
    return read_lexicon(io.BytesIO(text.encode()), name, SideRecipe(lang="de"))


@pytest.mark.parametrize(
    "text",
    [
        "gut\t0.4\nsehr\t0\t1.5\nnicht\tnegation\nna, toll\t-0.2\n",
        'word,polarity,intensity\nGut,0.4,\nsehr,0,1.5\nnicht,negation,\n"na, toll",-0.2,\n',
        "\ufeffMy words;;\r\n\r\nIntensity;Word;Score\r\n;gut;0,4\r\n1,5;sehr;0\r\n"
        ";;\r\n;nicht;NEGATION\r\n;na, toll;−0,2",
    ],
)
def test_a_lexicon_reads_the_same_however_it_was_saved(text):
    lexicon = from_senses((Sense(**row) for row in read(text).to_pylist()), "de")
    labelled = SentimentLabeller(lexicon, "de", levels=5)(words("Gut", "sehr gut", "nicht gut", "Na , toll", "na"))
    assert labelled["sentiment"].to_pylist() == ["POS", "VPOS VPOS", "NEG NEG", "NEG NEG NEG", "NUL"]


def test_patterns_xml_is_a_lexicon_too():
    table = read('<sentiment><word form="Gut" pos="JJ" polarity="0.7"/></sentiment>', "de.xml")
    assert table.to_pylist() == [{"form": "gut", "pos": "JJ", "polarity": 0.7, "intensity": 1.0}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gut\t0.4\nsuper\t4\n", "line 2: .* from -1 to 1"),
        ("gut\t0.4\nsuper\tviel\n", "line 2: 'viel' is no number"),
        ("gut\t0.4\nsuper\tnan\n", "line 2"),
        ("word,polarity\ngut,0,4\n", "line 2: the row has too many columns"),
        ("\n", "has no words"),
    ],
)
def test_a_bad_lexicon_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
