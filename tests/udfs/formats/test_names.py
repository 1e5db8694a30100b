import pytest

from tenor.udfs.formats.languages import find_language
from tenor.udfs.formats.names import language_in_name, natural_order


@pytest.mark.parametrize(
    ("name", "lang"),
    [
        ("europarl-v7.fr-en.en", "en"),
        ("txt/fr/ep-00-01-17.txt", "fr"),
        ("IWSLT16.TED.dev2010.fr-en.fr.xml", "fr"),
        ("en/corpus.FR.gz", "fr"),
        ("newstest2013.fra", "fr"),
        ("train_en.txt", "en"),
        ("dev.en_XX", "en"),
        ("ep-09.en-fr.tsv.gz", None),
        ("news-v15-en-fr.tsv", None),
        ("europarl.en-de.de", None),
        ("garden.txt", None),
    ],
)
def test_a_files_language_is_its_last_mention(name, lang):
    assert language_in_name(name, ["en", "fr"])[0] == lang


def test_numbers_in_names_sort_by_value():
    assert sorted(["part-10", "part-2", "part-02b", "a"], key=natural_order) == ["a", "part-2", "part-02b", "part-10"]


def test_a_region_matters_only_where_the_user_names_one():
    assert find_language("en", ["fr_id", "EN-US", "en-GB"]) == 1
    assert find_language("en-gb", ["EN-US", "en_GB"]) == 1
    assert find_language("pt-br", ["pt-PT"]) is None
    assert find_language("en", ["en_id", "en"]) == 1
