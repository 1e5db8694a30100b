import json
import os
from pathlib import Path

import pytest

import tenor
from samples import digests, read_lines, write_lines
from tenor.jobs import ingest as ingest_job
from tenor.jobs.runtime import publish
from tenor.jobs.runtime.storage import Location


@pytest.fixture
def ingest(tmp_path):
    write_lines(tmp_path / "in/a.tsv", ["one\tun"])
    return lambda out="out", **options: tenor.ingest(tmp_path / "in", src="en", tgt="fr", out=tmp_path / out, **options)


def test_a_step_reruns_just_when_something_has_changed(ingest, tmp_path, monkeypatch):
    def reruns(**options):
        before = (tmp_path / "out/_manifest.json").stat()
        ingest(**options)
        after = (tmp_path / "out/_manifest.json").stat()
        return (before.st_ino, before.st_mtime_ns) != (after.st_ino, after.st_mtime_ns)

    ingest()
    assert not reruns()
    assert not reruns(master="local[1]")
    assert reruns(force=True)
    assert reruns(tokenized=True)
    assert reruns()
    write_lines(tmp_path / "in/b.tsv", ["two\tdeux"])
    assert reruns()
    (tmp_path / "out/part-00000.parquet").unlink()
    assert reruns()
    manifest = tmp_path / "out/_manifest.json"
    manifest.write_text(manifest.read_text().replace(f'"tenor": "{tenor.__version__}"', '"tenor": "0.0.1"'))
    assert reruns()


def test_only_a_folder_that_tenor_wrote_is_replaced_and_never_an_input(ingest, tmp_path):
    write_lines(tmp_path / "mine/notes", ["keep"])
    (tmp_path / "link").symlink_to(tmp_path / "in")
    for out, message in [
        ("mine", "did not write"),
        ("mine/notes", "is a file"),
        ("in", "overlaps"),
        (".", "overlaps"),
        ("link", "overlaps"),
        ("in/out", "inside the input"),
    ]:
        with pytest.raises(tenor.InputError, match=message):
            ingest(out)
    corpus = ingest()
    with pytest.raises(tenor.InputError, match="overlaps the input"):
        tenor.clean(corpus, out=corpus)
    assert (os.listdir(tmp_path / "mine"), os.listdir(tmp_path / "in")) == (["notes"], ["a.tsv"])


def test_a_rerun_removes_its_old_files_and_keeps_the_users(ingest, tmp_path):
    tenor.export(ingest(), out=tmp_path / "export")
    write_lines(tmp_path / "export/model/moses.ini", ["days of work"])
    tenor.export(ingest(), gzip=True, side="src", out=tmp_path / "export")
    assert sorted(os.listdir(tmp_path / "export")) == ["_manifest.json", "corpus.docs.gz", "corpus.en.gz", "model"]
    write_lines(tmp_path / "export/corpus.fr", ["mine"])
    with pytest.raises(tenor.InputError, match=r"corpus\.fr is in the way"):
        tenor.export(ingest(), out=tmp_path / "export")


def test_a_failed_run_leaves_the_last_result_whole(ingest, tmp_path):
    before = digests(ingest())
    write_lines(tmp_path / "in/b.tsv", ["summer\tété"], "latin-1")
    with pytest.raises(tenor.InputError):
        ingest()
    assert digests(tenor.load(tmp_path / "out")) == before
    assert sorted(os.listdir(tmp_path / "out")) == ["_manifest.json", "part-00000.parquet"]


@pytest.mark.parametrize("operations", range(11))
def test_a_publish_that_stops_anywhere_never_mixes_results_and_is_finished(corpus_of, out, monkeypatch, operations):
    old, new, target = corpus_of(["old"], ["vieux"]), corpus_of(["new"], ["neuf"]), out()
    tenor.export(old, out=target)
    done = []
    monkeypatch.setattr("tenor.jobs.runtime.storage.REQUESTS", 1)

    def failing(operation):
        def run(location, *arguments):
            if publish.interrupted(Location.parse(str(target))) and location.exists():
                if len(done) == operations:
                    raise OSError("killed")
                done.append(location)
            operation(location, *arguments)

        return run

    with monkeypatch.context() as patch:
        patch.setattr(Location, "move", failing(Location.move))
        patch.setattr(Location, "delete", failing(Location.delete))
        with pytest.raises(OSError, match="killed"):
            tenor.export(new, out=target)
    present = {read_lines(target, file.name)[0] for file in target.glob("corpus.??")}
    assert present <= {"old", "vieux"} or present <= {"new", "neuf"}
    assert len(present) == 2 or not (target / "_manifest.json").exists()
    monkeypatch.delattr("tenor.jobs.export.export")  # The plan alone must do it.
    export = tenor.export(new, out=target)
    assert (read_lines(export, "corpus.en"), read_lines(export, "corpus.fr")) == (["new"], ["neuf"])
    assert not (target / "_build").exists()


@pytest.mark.parametrize("stumbles", [False, True])
def test_an_input_that_changes_during_the_run_is_not_published(ingest, tmp_path, monkeypatch, stumbles):
    original = ingest_job.ingest

    def changing(*arguments, **inputs):
        outcome = original(*arguments, **inputs)
        write_lines(tmp_path / "in/a.tsv", ["one\tun", "two\tdeux"])
        if stumbles:
            raise IndexError
        return outcome

    monkeypatch.setattr(ingest_job, "ingest", changing)
    with pytest.raises(tenor.InputError, match="changed while ingest read it"):
        ingest()
    assert not (tmp_path / "out").exists()


def test_storage_that_is_away_is_not_taken_for_a_changed_input(ingest, tmp_path, monkeypatch):
    def failing(*arguments, **inputs):
        (tmp_path / "in").rename(tmp_path / "away")
        raise OSError("the disk is away")

    monkeypatch.setattr(ingest_job, "ingest", failing)
    with pytest.raises(OSError, match="the disk is away"):
        ingest()


def test_two_runs_do_not_share_an_output(ingest, tmp_path):
    with publish.claim(Location.parse(str(tmp_path / "out"))), pytest.raises(tenor.InputError, match="Another run"):
        ingest()


def test_damage_to_an_input_folder_is_noticed(ingest, tmp_path, out):
    corpus = ingest()
    part, manifest = Path(corpus) / "part-00000.parquet", Path(corpus) / "_manifest.json"
    part.write_bytes(part.read_bytes().replace(b"one", b"two"))
    with pytest.raises(tenor.InputError, match=r"part-00000\.parquet is damaged"):
        tenor.export(corpus, out=out())
    for text, message in [('{"format": 99}', "newer tenor"), ("{", "is damaged")]:
        manifest.write_text(text)
        with pytest.raises(tenor.InputError, match=message):
            tenor.export(corpus, out=out())
    manifest.unlink()
    with pytest.raises(tenor.InputError, match="no finished output"):
        tenor.export(corpus, out=out())


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("s3://key:se/cr@t@bucket/a?endpoint_override=x is bad", "s3://bucket/a is bad"),
        ("Cannot parse 's3://key:secret@bucket?region=x'.", "Cannot parse 's3://bucket'."),
        ("s3://bucket/a@b/part-?.gz, line 2: me@home", "s3://bucket/a@b/part-?.gz, line 2: me@home"),
    ],
)
def test_messages_show_no_credentials(message, shown):
    assert str(tenor.InputError(message)) == shown


@pytest.mark.parametrize(
    ("lines", "option", "message"),
    [
        (["one\tun"] * 3 + ["summer\tété"], "max_rejected", "25.00% of the rows were rejected"),
        (["one\tun"] * 3, "max_drop", "25.00% of the last result's 4 rows"),
        (["one\tun"] * 3 + ["two\tdeux"], "max_unknown", "25.00% of the tokens"),
    ],
)
def test_a_result_past_a_threshold_is_not_published(ingest, tmp_path, lines, option, message):
    write_lines(tmp_path / "in/a.tsv", ["One\tUn"] * 4)
    before = digests(ingest(skip_bad=True, **{option: 0.2}))
    write_lines(tmp_path / "in/a.tsv", lines, "latin-1")
    with pytest.raises(tenor.InputError, match=message):
        ingest(skip_bad=True, **{option: 0.2})
    assert digests(tenor.load(tmp_path / "out")) == before
    assert digests(ingest(skip_bad=True, **{option: 0.25})) != before


def test_logs_can_be_json_lines(cli, ingest, out):
    corpus = ingest()
    done = [json.loads(line) for line in cli("export", corpus, "--out", out(), "--json-logs")[2].splitlines()][-1]
    assert (done["step"], done["counts"]["lines"]) == ("export", 1)
    status, _, messages = cli("export", out(), "--out", out(), "--json-logs")
    assert (status, json.loads(messages)["level"]) == (2, "error")
