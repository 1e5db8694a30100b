import pyarrow as pa
import pytest

from tenor import InputError
from tenor.udfs.formats.numbers import cells_of, heading_of, numbers_of


@pytest.mark.parametrize(
    ("top", "names"),
    [
        (["-1.5 2"], ["1", "2"]),
        (["LM qe", "-1.5 2"], ["lm", "qe"]),
        (["Scores of May 2026", '"LM score",qe', "−1.5,2"], ["lm score", "qe"]),
        (["sep=;", "LM;;qe", "-1,5;;2"], ["lm", "qe"]),
    ],
)
def test_columns_as_people_save_them(top, names):
    assert heading_of(top, "scores") == (names, len(top) - 1)
    assert numbers_of(cells_of(pa.array(top[-1:])))[0].tolist() == [-1.5, 2]


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ([], "no line of numbers"),
        (["0,5"], "could be one number or two"),
        (["qe", "0,5"], "could be one number or two"),
        (["a,a", "1,2"], "two columns of one name"),
    ],
)
def test_what_is_unclear_is_refused(top, message):
    with pytest.raises(InputError, match=message):
        heading_of(top, "scores")
