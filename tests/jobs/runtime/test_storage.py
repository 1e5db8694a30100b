import os
from types import SimpleNamespace

import pytest
from pyarrow import fs

import tenor
from tenor.jobs.runtime.storage import Location


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """The URIs that pyarrow is given. Their paths lead to a local folder."""
    uris = []

    def from_uri(uri):
        uris.append(uri)
        return fs.LocalFileSystem(), f"{tmp_path}/{uri.partition('?')[0].rpartition('bucket/')[2]}"

    monkeypatch.setattr("tenor.jobs.runtime.storage.fs", SimpleNamespace(**vars(fs)))
    monkeypatch.setattr("tenor.jobs.runtime.storage.fs.FileSystem", SimpleNamespace(from_uri=from_uri))
    return uris


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("a?region=x&scheme=http/b/c", "a/b/c?region=x&scheme=http"),
        ("a?endpoint_override=http://store:9000/b", "a/b?endpoint_override=http://store:9000"),
        ("a?endpoint_override=http://store:9000", "a?endpoint_override=http://store:9000"),
        ("a?tls_ca_file_path=/etc/ca.pem", "a?tls_ca_file_path=/etc/ca.pem"),
        ("day=1/b", "day=1/b"),
    ],
)
def test_a_path_after_the_query_is_part_of_the_path(asked, given, meant):
    Location.parse(f"s3://bucket/{given}")
    assert asked == [f"s3://bucket/{meant}"]


def test_a_result_is_passed_on_with_its_credentials_and_shows_none(asked, corpus_of):
    uri = "s3://key:secret@bucket/clean?region=x"
    result = tenor.clean(corpus_of(["one"], ["un"]), out=uri)
    assert os.fspath(result) == os.fspath(tenor.load(uri)) == uri
    assert "secret" not in f"{result} {result!r} {result.manifest}"


def test_scores_name_a_system_without_its_credentials(asked, corpus_of, tmp_path):
    (tmp_path / "best").write_text("un\n")
    scores = tenor.evaluate("s3://key:secret@bucket/best?region=x", corpus=corpus_of(["one"], ["un"]))
    assert "s3://bucket/best" in scores
    assert "secret" not in scores
