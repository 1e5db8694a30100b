"""What the machine does to a whole command."""

import resource
import signal
import subprocess
import sys

import pytest

import tenor
from samples import digests, parallel_text, planted, write_lines


def start(*arguments, **how):
    return subprocess.Popen([sys.executable, "-m", "tenor", *map(str, arguments)], stderr=subprocess.PIPE, **how)


def is_whole(folder):
    return (
        all(blob.read() for blob in tenor.load(folder).blobs.values())
        and tenor.load(folder).manifest == folder.manifest
    )


def test_a_disk_that_takes_no_more_fails_the_run_and_spares_the_last_result(tmp_path, out):
    text, work = write_lines(tmp_path / "text.en", ["One line."]), tmp_path / "corpus"
    last = tenor.ingest(text, src="en", out=work)
    write_lines(text, parallel_text(5000)[0])
    process = start(
        *("ingest", text, "--src", "en", "--out", work),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    messages = process.communicate()[1].decode()
    assert (process.returncode, "File too large" in messages, "Traceback" in messages) == (1, True, False)
    assert is_whole(last)
    assert not (work / "_build").exists()
    assert digests(tenor.ingest(text, src="en", out=work)) == digests(tenor.ingest(text, src="en", out=out()))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 1), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_spares_the_last_result_and_the_next_clears_its_files(corpus_of, tmp_path, number, status):
    corpus, work = corpus_of(*planted(40)), tmp_path / "topics"
    last = tenor.topics.train(corpus, topics=4, sweeps=5, out=work)
    with start("topics", "train", corpus, "--topics", 4, "--sweeps", 100_000, "--out", work) as process:
        assert any(b"perplexity" in line for line in process.stderr)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert is_whole(last)
    tenor.topics.train(corpus, topics=4, sweeps=5, out=work)
    assert not list(work.glob("_build")) + list(work.glob("_lock*"))
