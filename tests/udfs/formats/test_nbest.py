import gzip
import io
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenor import InputError
from tenor.udfs.formats.decoder_scores import feature_names, language_model_scores, read_features
from tenor.udfs.formats.nbest import ListFormat, read_nbest


def read(data):
    data = data.encode() if isinstance(data, str) else data
    table = read_nbest(io.BytesIO(data), "list", ListFormat.of(data).is_fairseq)
    layouts, values = read_features(table)
    rows = table.append_column("layout", layouts).append_column("values", values).to_pylist()
    return [
        (
            row["id"],
            row["text"],
            dict(zip(feature_names(row["layout"]), row["values"], strict=True)),
            None if math.isnan(row["total"]) else row["total"],
        )
        for row in rows
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("3 ||| a b ||| LM0= -12.5 TM0= 1 2 ||| -4", (3, "a b", {"LM0": -12.5, "TM0.1": 1, "TM0.2": 2}, -4)),
        ("0|||a |0-1||||d: 0 lm: -1|||2.5e-1 \r", (0, "a |0-1|", {"d": 0, "lm": -1}, 0.25)),
        ("0 |||  ||| 1 2 ||| 3 ||| 0=0 ||| 0-0", (0, "", {"score.1": 1, "score.2": 2}, 3)),
        ("0 ||| a|N ||| w= 1 a_b~c:d= 2", (0, "a|N", {"w": 1, "a_b~c:d": 2}, None)),
        ("\ufeff0 ||| a ||| 0-0 ||| WordScores= -1 -2 ||| F0=-3.5 ||| -1.75", (0, "a", {"F0": -3.5}, -1.75)),
        ("0 ||| a ||| x= -inf ||| 1", (0, "a", {"x": -1e6}, 1)),
        ("log\nS-7\tb\nH-7\t-2\ta@@ b\nD-7\t-2\tab\nP-7\t-1 -1", (7, "a@@ b", {}, -2 * math.log(2))),
    ],
)
def test_each_style_of_line(line, expected):
    assert read(f"{line}\n\n") == [expected]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"0 ||| a ||| x= 1 ||| 1\n1 ||| a ||| x= 1 ||| -1.", "line 2: the last line has no end"),
        (b"0 ||| a ||| x= 1 ||| 1\nplain text\n", "line 2: the line is not `id"),
        (b"-1 ||| a ||| x= 1 ||| 1\n", "line 1: the line is not `id"),
        (b"0 ||| a ||| x= one ||| 1\n", "line 1: the features are not labels and numbers"),
        (b"\n0 ||| caf\xe9 ||| x= 1 ||| 1\n", "line 2: the text is not valid UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=4), st.sampled_from(["g", "f", "E", ".17g"]))
def test_numbers_are_read_as_python_reads_them(values, style):
    cells = [format(value, style) for value in values]
    ((_, _, features, total),) = read(f"0 ||| a ||| {' '.join(cells)} ||| {cells[0]}\n")
    assert [total, *features.values()] == pytest.approx([float(cell) for cell in [cells[0], *cells]])


@given(st.lists(st.sampled_from(["|||", "|", " ", "0", "-", "e", "=", "a", "\n", "\t", "H-", "."])).map("".join))
def test_any_text_gives_a_row_for_each_line_or_a_message(text):
    try:
        rows = read(f"0 ||| a ||| 1\n{text}\n")
    except InputError as error:
        assert "list, line" in str(error)  # noqa: PT017
    else:
        assert len(rows) == 1 + sum(bool(line.strip()) for line in text.split("\n")) or "H-" in text


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (["Lex0= 1 2 LM0= -3 LM1= 4", "LM1= 4 xLM0= 9 LM0=-5.5"], [-3, -5.5]),
        (["film_x= 1 d: 0 lm: -1 -2", "lm:  7"], [-1, 7]),
        (["F0= 1", "LM0= 2"], None),
    ],
)
def test_the_language_model_is_found_by_its_label(fields, expected):
    scores = language_model_scores(listed(fields))
    assert (scores if scores is None else scores.tolist()) == expected


@pytest.mark.parametrize("field", ["F0= 1", "LM0=", "LM0= x", "LM", ""])
def test_a_line_without_its_language_model_is_refused(field):
    with pytest.raises(InputError, match="list, line 2: the hypothesis has no number for LM0"):
        language_model_scores(listed(["LM0= 1", field]))


def listed(fields):
    return read_nbest(io.BytesIO("".join(f"0 ||| a ||| {field} ||| 1\n" for field in fields).encode()), "list")


def test_real_lists(shared):
    files = [path for path in (shared / "data/formats").glob("*/*") if ".nbest" in path.name or "generate" in path.name]
    assert len(files) == 10
    for path in files:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        rows = read(data)
        assert len(rows) == (data.count(b"\nH-") or data.count(b"\n"))
        assert all((total is None) == ("sparse" in path.name) for *_, total in rows)
        assert not any(name.startswith(("score", "WordScores")) for row in rows for name in row[2])
