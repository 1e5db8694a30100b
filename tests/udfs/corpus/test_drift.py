import gzip

import numpy as np
import pytest

from samples import parallel_text, read_lines
from tenor.udfs.corpus.drift import find_drift


def lengths(lines):
    return np.array([len(line) for line in lines])


def drift(src, tgt):
    return find_drift(lengths(src), lengths(tgt), len(src))


@pytest.mark.parametrize("missing", [1, 3, 40])
def test_lines_missing_early_on_one_side_and_late_on_the_other_are_found(missing):
    src, tgt = parallel_text(3000)
    del tgt[500 : 500 + missing], src[2000 : 2000 + missing]
    (found,) = drift(src, tgt)
    assert abs(found.start - 500) < 10
    assert abs(found.end - 2000) < 10
    assert found.lag == (-missing if missing < 9 else None)


def test_lines_of_one_length_or_none_raise_no_alarm():
    assert drift(["word"] * 500, ["mot"] * 500) == []
    assert drift(["a b c"], [""]) == []


def test_real_corpora_raise_no_alarm(shared):
    with gzip.open(shared / "data/europarl-en-fr/ep-11.en-fr.tsv.gz", "rt", newline="\n") as file:
        rows = [line.split("\t") for line in file]
    assert drift([row[3] for row in rows], [row[4] for row in rows]) == []


@pytest.mark.parametrize("name", ["ted2010", "news2013"])
def test_a_short_slip_in_real_text_is_found(shared, name):
    src, tgt = (read_lines(shared / "reference/sets", f"{name}.{lang}") for lang in ("en", "fr"))
    assert drift(src, tgt) == []
    del src[300], tgt[350]
    (found,) = drift(src, tgt)
    assert (abs(found.start - 300) < 8, found.lag) == (True, 1)
