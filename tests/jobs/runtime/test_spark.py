import subprocess
import sys
from types import SimpleNamespace

import pytest

import tenor
from samples import digests, parallel_text, write_lines
from tenor.jobs.runtime.session import find_java


def test_the_data_files_are_the_same_in_one_task_and_in_many_on_spark(tmp_path, small_parts, monkeypatch):
    en, fr = parallel_text(700)
    rows = [f"doc-{n // 90 % 5}\t{a}\t{b}" for n, (a, b) in enumerate(zip(en * 2, fr * 2, strict=True))]
    file = write_lines(tmp_path / "a.tsv", ["doc\ten\tfr", *rows])

    def results(name, **spark):
        work = tmp_path / name
        corpus = tenor.annotate(tenor.load(tmp_path / "corpus"), factors="sentiment,truecase", out=work / "1", **spark)
        twice = tenor.concat(corpus, corpus, out=work / "2", **spark)
        cleaned = tenor.clean(twice, dedup=True, out=work / "3", **spark)
        return [
            digests(each)
            for each in (twice, cleaned, tenor.export(cleaned, style="marian", gzip=True, out=work / "4", **spark))
        ]

    tenor.ingest(file, src="en", tgt="fr", out=tmp_path / "corpus")
    in_one_task = results("one")
    monkeypatch.setattr("tenor.jobs.runtime.tasks.TASK_BYTES", 100)
    assert results("many", master="local[2]") == in_one_task


def test_a_fault_that_a_task_finds_is_one_message_with_no_trace(tmp_path):
    file = write_lines(tmp_path / "a.tsv", ["one\tun", "summer\tété"], "latin-1")
    command = ["ingest", file, "--src", "en", "--tgt", "fr", "--master", "local[2]", "--out", tmp_path / "out"]
    done = subprocess.run([sys.executable, "-m", "tenor", *command], capture_output=True, text=True)
    assert done.returncode == 2
    assert f"tenor: {file}, line 2: the text is not valid UTF-8" in done.stderr
    assert "Traceback" not in done.stderr
    assert "\tat " not in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_missing_or_old_java_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    with pytest.raises(tenor.InputError, match="Spark needs Java"):
        find_java()
    write_lines(tmp_path / "bin/java", ["#!/bin/sh"]).chmod(0o755)
    write_lines(tmp_path / "release", ['JAVA_VERSION="1.8.0_402"'])
    with pytest.raises(tenor.InputError, match="is Java 8"):
        find_java()


@pytest.fixture
def started(monkeypatch):
    """The settings that Spark is asked for, as if spark-submit had put the driver on a cluster."""
    settings, context = [], SimpleNamespace(getConf=lambda: {"spark.submit.deployMode": "cluster"})
    monkeypatch.setattr("tenor.jobs.runtime.session.submitted", lambda: True)
    monkeypatch.setattr("tenor.jobs.runtime.session.spark_context", lambda own: settings.append(own) or context)
    return settings


def test_under_spark_submit_even_a_step_that_is_up_to_date_starts_spark(corpus_of, out, started):
    corpus, work = corpus_of(["A line."]), out()
    tenor.export(corpus, out=work)
    started.clear()
    tenor.export(corpus, out=work)
    assert started == [{}]


def test_on_a_cluster_a_pipeline_starts_spark_once(corpus_of, out, tmp_path, started):
    corpus = corpus_of(["A line."])

    def plan(*values):
        steps = [f"- export: {{corpus: {corpus}, out: {out()}, conf: {{spark.a: '{value}'}}}}" for value in values]
        return tenor.run(write_lines(tmp_path / "a.yaml", ["steps:", *steps]), dry_run=True)

    started.clear()
    plan(1, 1)
    assert started == [{"spark.a": "1"}]
    with pytest.raises(tenor.InputError, match="Spark starts just once"):
        plan(1, 2)
