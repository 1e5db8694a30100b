"""The peer: tomotopy's LDA on documents that hold both languages. Run by the Python that has tomotopy.

Arguments: the folder with train.txt and infer.txt, topics, sweeps, and workers. Writes counts.npz there.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np


def main(folder: Path, topics: int, sweeps: int, workers: int) -> None:
    started = time.perf_counter()
    model = import_module("tomotopy").LDAModel(k=topics, alpha=50 / topics, eta=0.01, seed=1)
    model.optim_interval = 0  # The same fixed priors as the others.
    for line in (folder / "train.txt").open():
        model.add_doc(line.split())
    model.train(0, workers=workers)
    loaded = time.perf_counter()
    model.train(sweeps, workers=workers)
    trained = time.perf_counter()
    # A tenth of the documents, and the time scaled by their share of the words.
    docs = [line.split() for line in (folder / "infer.txt").open()]
    share, inferring = sum(map(len, docs[::10])) / sum(map(len, docs)), time.perf_counter()
    model.infer([model.make_doc(doc) for doc in docs[::10]], workers=workers)
    print(trained - started, (trained - loaded) / sweeps, (time.perf_counter() - inferring) / share)
    numbers = np.array([int(word[1:]) for word in model.used_vocabs])
    words, assigned = (
        np.concatenate([np.array(getattr(doc, name)) for doc in model.docs]) for name in ("words", "topics")
    )
    np.savez(folder / "counts.npz", words=numbers[words], topics=assigned)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
