import subprocess
import sys

import pytest

import tenor
from samples import write_lines


def test_each_line_is_answered_before_the_next_comes():
    command = [sys.executable, "-m", "tenor", "pipe", "--lang", "en", "--factors", "lower,sentiment"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line, answer in [
            (b"Good\rday\r\n", b"good|POS day|NUL\n"),
            (b"\n", b"\n"),
            (b"a|b\n", b"a|NUL &#124;|NUL b|NUL\n"),
        ]:
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == answer
        assert process.communicate(b"end")[0] == b"end|NUL\n"


@pytest.mark.parametrize("style", ["moses", "joined", "marian", "sockeye"])
def test_reverse_gives_the_text_back(corpus_of, out, style):
    text = "L'eau de Paris est bonne, dit-il. Le reste (1 & 2) l'est moins."
    corpus = tenor.annotate(corpus_of(["Water"], [text]), factors="sentiment,truecase", out=out())
    like = tenor.export(corpus, tgt_factors="lower,sentiment", style=style, out=out())
    assert tenor.pipe(tenor.pipe([text, ""], like=like, side="tgt"), like=like, reverse=True) == [text, ""]


def test_files_in_place_of_streams_and_nothing_half_written(cli, tmp_path):
    source = write_lines(tmp_path / "in", ["fine", "été"], "latin-1")
    status, _, message = cli("pipe", "--lang", "de", "--input", source, "--output", tmp_path / "out")
    assert (status, "in, line 2" in message, list(tmp_path.iterdir())) == (2, True, [source])
    assert cli("pipe", "--lang", "de", "--input", source, "--encoding", "latin-1", "--output", tmp_path / "out")[0] == 0
    assert (tmp_path / "out").read_text() == "fine\nété\n"
