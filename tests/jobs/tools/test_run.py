import pytest

import tenor
from samples import read_lines, write_lines
from tenor.schemas.pipeline import parse_pipeline
from tenor.udfs.package_data import package_file

SAMPLE = package_file("tenor.conf", "sample")


@pytest.fixture
def starter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: write_lines(tmp_path / "pipeline.yaml", [tenor.init(name)])


def test_the_demo_shows_what_it_made(starter, cli):
    status, output, _ = cli("run", starter("demo"))
    assert status == 0
    assert "very|POS|POS good|POS|POS" in output
    assert "talks.tsv, line 12: empty" in output


def test_a_pipeline_resumes_at_the_first_step_that_a_change_touches(starter):
    def plan(*settings):
        lines = tenor.run(pipeline, set=[f"input={SAMPLE}", *settings], dry_run=True).splitlines()
        return [line.split()[0] for line in lines]

    pipeline = starter("moses")
    assert plan() == ["run"] * 4
    assert [folder.manifest.kind for folder in tenor.run(pipeline, set={"input": SAMPLE})] == ["corpus"] * 3 + [
        "export"
    ]
    assert plan() == ["skip"] * 4
    assert plan("clean.max-length=10") == ["skip", "skip", "run", "run"]


def test_the_test_set_starter_keeps_the_test_set_out_of_training(starter, tmp_path):
    test_set = write_lines(tmp_path / "test.tsv", ["Thank you.\tMerci."])
    *_, train, test = tenor.run(starter("test-set"), set={"train": SAMPLE, "test": test_set})
    assert read_lines(test, "corpus.fr") == ["Merci ."]
    assert "Merci ." not in read_lines(train, "corpus.fr")


def test_the_table_starter_ends_in_what_moses_loads(starter):
    assert "[feature]" in read_lines(tenor.run(starter("table"), set={"input": SAMPLE})[-1], "moses.ini")


def test_all_inputs_are_checked_before_the_first_step_runs(starter, tmp_path):
    with pytest.raises(tenor.InputError, match=r"typo does not exist.*line 13"):
        tenor.run(starter("test-set"), set={"test": SAMPLE, "train": "typo"})
    assert not (tmp_path / "work").exists()


def test_values_stay_text_and_a_corpus_defaults_to_the_one_before():
    text = "steps:\r\n- ingest: {input: a, src: no, out: '$$1'}\r\n"
    text += "- split: {docs: 2, out: s}\r\n- export: {gzip: yes, out: e}"
    ingest, split, export = (entry.options for entry in parse_pipeline(text.encode("utf-8-sig"), "p", {}))
    assert (ingest.src, split.corpus, export.corpus, export.gzip) == ("no", "$1", "s/rest", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps:\n- ingets: {}", "line 2: There is no command 'ingets'. Did you mean 'ingest'"),
        ("steps:\n- clean: {corpus: a, out: b, max-lenght: 3}", "line 2: .*Did you mean 'max-length'"),
        ("steps:\n- clean:\n    out: a\n    out: b", "line 4: this key stands twice"),
        ("steps:\n- clean:\n  out: a", "line 2: .*Indent its options"),
        ("steps:\n- clean: {corpus: a, out: $wrok}", "line 2: There is no variable 'wrok'"),
        ("vars:\n  a:\nsteps:\n- show: {folder: $a}", "line 4: .*--set a=VALUE"),
        ("steps:\n- clean: {corpus: a, out: b}\n- export: {out: b}", "line 3: the step on line 2 writes b too"),
        ("steps:\n\t- clean", "line 2: this is not valid YAML"),
        ("step: []", "Did you mean 'steps'"),
        ("[" * 5000, "nests deeper"),
        ("", "expected keys and values"),
    ],
)
def test_a_mistake_in_a_pipeline_is_named_with_its_line(text, message):
    with pytest.raises(tenor.InputError, match=message):
        parse_pipeline(text.encode(), "p", {})
