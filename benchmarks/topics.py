"""Topics: how soon tenor reaches the held-out perplexity of tomotopy and of MALLET, on the same tokens."""

import argparse
import gzip
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import tenor
from benchmarks.measure import TENOR, measure, print_header, print_row
from tenor.schemas.recipe import TopicPriors
from tenor.udfs.arrays import Floats, Ints, owners_of
from tenor.udfs.sparse import Sparse
from tenor.udfs.topics.bags import Bags
from tenor.udfs.topics.inference import mixtures
from tenor.udfs.topics.model import WordTopicTable
from tenor.udfs.topics.vocabulary import passage_bags

LANGS = ("en", "fr")


class Trained(NamedTuple):
    name: str
    seconds: float
    tables: list[WordTopicTable]


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("topics")
    group.add_argument("--tomotopy", type=Path, help="A Python that has tomotopy.")
    group.add_argument("--mallet", type=Path, help="MALLET's folder, with class/ and lib/.")
    group.add_argument("--topics", type=int, nargs="+", default=[50, 400, 1000], help="The values of K.")
    group.add_argument("--sweeps", type=int, default=200, help="The peers' sweeps.")


def prepare(options: argparse.Namespace, scratch: Path) -> tuple[Path, list[pa.Array], Bags]:
    """The corpus to train on, its vocabularies, and the words of 100 other documents."""
    measure(TENOR, "ingest", options.data / "europarl-en-fr", "--src", "en", "--tgt", "fr", "--out", scratch / "all")
    measure(TENOR, "split", scratch / "all", "--docs", 100, "--out", scratch / "split")
    corpus = scratch / "split/rest"
    vocabularies = [table.words for table in train(corpus, scratch, 10, 1).tables]  # And numba compiles.
    return corpus, vocabularies, _bags(scratch / "split/held-out", vocabularies)


def run(options: argparse.Namespace, scratch: Path) -> None:
    corpus, vocabularies, unseen = prepare(options, scratch)
    _write_for_peers(_bags(corpus, vocabularies), scratch)
    for topics in options.topics:
        print_header("K", "System", "Time", "Perplexity", "Sooner than the faster peer")
        peers, tomotopy_times = [], None
        if options.tomotopy:
            trained, tomotopy_times = _tomotopy(options, scratch, topics, vocabularies)
            peers.append(trained)
        if options.mallet:
            peers.append(_mallet(options, scratch, topics, vocabularies))
        for peer in peers:
            print_row(topics, peer.name, f"{peer.seconds:.0f} s", f"{perplexity(peer.tables, unseen):,.0f}", "")
        faster = min(peers, key=lambda peer: peer.seconds, default=None)
        for sweeps in (options.sweeps // 2, options.sweeps):
            ours = train(corpus, scratch, topics, sweeps)
            figure, ratio = perplexity(ours.tables, unseen), ""
            if faster and figure <= perplexity(faster.tables, unseen):
                ratio = f"{faster.seconds / ours.seconds:.1f}x"
            print_row(topics, ours.name, f"{ours.seconds:.0f} s", f"{figure:,.0f}", ratio)
        if tomotopy_times:
            print_header("K", "Command", "Time", "tomotopy", "Ratio")
            for command, theirs in zip(("topics infer", "keywords"), tomotopy_times, strict=True):
                arguments = (corpus, "--topics", scratch / "model", "--out", scratch / "used")
                seconds = measure(TENOR, *command.split(), *arguments).seconds
                print_row(topics, f"`{command}`", f"{seconds:.0f} s", f"{theirs:.0f} s", f"{theirs / seconds:.1f}x")


def perplexity(tables: list[WordTopicTable], unseen: Bags) -> float:
    """Document completion: each side's mixture comes from half of its words, and predicts the other half."""
    total, tokens, first_word = 0.0, 0, 0
    bag_of = owners_of(unseen.token_offsets)
    words = np.repeat(unseen.words, unseen.repeats)
    is_given = np.random.default_rng(0).random(len(words)) < 0.5
    for language, table in enumerate(tables):
        given, asked = ((bag_of % 2 == language) & half for half in (is_given, ~is_given))
        theta = mixtures(table, Bags.tally(bag_of[given] // 2, words[given] - first_word, bag_of[-1] // 2 + 1))
        phi: Floats = (table.dense(table.counts) + table.priors.beta) / table.normalisers
        total += np.log((theta @ phi.T)[bag_of[asked] // 2, words[asked] - first_word]).sum()
        tokens += asked.sum()
        first_word += len(table.words)
    return float(np.exp(-total / tokens))


def _bags(corpus: Path, vocabularies: list[pa.Array]) -> Bags:
    rows = tenor.load(corpus).table(["doc", "src_word", "tgt_word"])
    return passage_bags(rows["doc"], rows.columns[1:], vocabularies)


def _write_for_peers(bags: Bags, folder: Path) -> None:
    sides = np.split(np.repeat(bags.words, bags.repeats), bags.token_offsets[1:-1])
    lines = [" ".join(f"w{word}" for word in side.tolist()) for side in sides]
    texts = {
        "train": [f"{en} {fr}" for en, fr in zip(lines[::2], lines[1::2], strict=True) if en or fr],
        "infer": [line for line in lines if line],
    }
    texts |= {lang: [f"{n} {lang} {line}" for n, line in enumerate(lines[side::2])] for side, lang in enumerate(LANGS)}
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text("\n".join(text) + "\n")


def train(corpus: Path, scratch: Path, topics: int, sweeps: int, *more: object) -> Trained:
    ran = measure(
        TENOR, "topics", "train", corpus, "--topics", topics, "--sweeps", sweeps, *more, "--out", scratch / "model"
    )
    model = tenor.topics.load(scratch / "model")
    return Trained(f"tenor, {sweeps} sweeps", ran.seconds, [model.table(lang) for lang in LANGS])


def _tomotopy(
    options: argparse.Namespace, folder: Path, topics: int, vocabularies: list[pa.Array]
) -> tuple[Trained, tuple[float, float]]:
    """Also its times for inference, and for 50 sweeps."""
    script = Path(__file__).with_name("tomotopy_lda.py")
    output = measure(options.tomotopy, script, folder, topics, options.sweeps, os.cpu_count()).output
    seconds, sweep, inference = map(float, output.splitlines()[-1].split())
    saved = np.load(folder / "counts.npz")
    tables = list(_tables(saved["words"], saved["topics"], topics, vocabularies))
    return Trained(f"tomotopy, {options.sweeps} sweeps", seconds, tables), (inference, 50 * sweep)


def _mallet(options: argparse.Namespace, folder: Path, topics: int, vocabularies: list[pa.Array]) -> Trained:
    java = ["java", "-Xmx4g", "-cp", f"{options.mallet}/class:{options.mallet}/lib/mallet-deps.jar"]
    inputs = [folder / f"{lang}.mallet" for lang in LANGS]
    for lang, imported in zip(LANGS, inputs, strict=True):
        importing = [
            "--input",
            folder / f"{lang}.txt",
            "--output",
            imported,
            "--keep-sequence",
            "--token-regex",
            r"\S+",
        ]
        measure(*java, "cc.mallet.classify.tui.Csv2Vectors", *importing)
    started = time.time()
    measure(
        *(*java, "cc.mallet.topics.PolylingualTopicModel", "--language-inputs", *inputs, "--num-topics", topics),
        *("--num-iterations", options.sweeps, "--random-seed", 1, "--show-topics-interval", 10**6),
        *("--output-topic-keys", folder / "keys", "--output-state", folder / "state.gz"),
    )
    seconds = (folder / "keys").stat().st_mtime - started  # Without its import, or the writing of its state.
    with gzip.open(folder / "state.gz", "rt") as state:
        fields = (line.split()[-2:] for line in state if line[0] != "#")
        words, assigned = np.fromiter(((int(word[1:]), int(topic)) for word, topic in fields), (np.int64, 2)).T
    return Trained(f"MALLET, {options.sweeps} sweeps", seconds, list(_tables(words, assigned, topics, vocabularies)))


def _tables(words: Ints, assigned: Ints, topics: int, vocabularies: list[pa.Array]) -> Iterator[WordTopicTable]:
    cells, first = Sparse.tally(words, assigned), 0
    priors = TopicPriors(topics=topics, alpha=50 / topics, beta=0.01)
    for each in vocabularies:
        yield WordTopicTable.from_cells(each, [cells.between(first, first + len(each))], first, priors)
        first += len(each)
