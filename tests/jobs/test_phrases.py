import gzip
import random
from collections import Counter
from functools import cache
from itertools import combinations, compress, product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import hypergeom

import tenor
from samples import read_lines, write_lines
from tenor.jobs.runtime.tasks import Tasks

REORDERING = "reordering-table.wbe-msd-bidirectional-fe.gz"


def rows_of(folder, name="phrase-table.gz"):
    return [line.split(" ||| ") for line in gzip.decompress(Path(folder, name).read_bytes()).decode().splitlines()]


def random_pairs(count, seed=0):
    draw, rows = random.Random(seed), []
    for _ in range(count):
        f, e = (draw.choices(words.split(), k=draw.randint(1, 6)) for words in ("the , cat cats Zoo", "le , chat é|x"))
        links = [(i, j) for i, j in product(range(len(f)), range(len(e))) if draw.random() < 0.6 * 0.2 ** abs(i - j)]
        rows.append((f, e, links))
    return rows


def plain_counts(rows, longest=7, keeps=lambda *_: True):
    counts = Counter()
    for f, e, links in rows:
        for (a, b), (c, d) in product(combinations(range(len(f) + 1), 2), combinations(range(len(e) + 1), 2)):
            touching = [(a <= i < b, c <= j < d) for i, j in links]
            consistent = (True, True) in touching and all(one == other for one, other in touching)
            lone = [(f[i], i in (a, b - 1)) for i in range(a, b) if i not in dict(links)]
            lone += [(e[j], j in (c, d - 1)) for j in range(c, d) if j not in [j for _, j in links]]
            if consistent and max(b - a, d - c) <= longest and all(keeps(*each) for each in lone):
                counts[" ".join(f[a:b]), " ".join(e[c:d]).replace("|", "&#124;")] += 1
    return counts


def counts_of(table):
    return {(f, e): int(counts.split()[2]) for f, e, _, _, counts, *_ in rows_of(table)}


@pytest.fixture
def linked(corpus_of, tmp_path):
    def ingest(rows):
        links = write_lines(tmp_path / "links", [" ".join(f"{i}-{j}" for i, j in row[2]) for row in rows])
        sides = ([" ".join(row[side]) for row in rows] for side in (0, 1))
        return corpus_of(*sides, alignments=links, tokenized=True, check=False)

    return ingest


@pytest.fixture
def many_buckets(monkeypatch):
    monkeypatch.setattr(Tasks, "_in_place", lambda *_: True)
    monkeypatch.setattr("tenor.udfs.phrases.routing.BUCKET_ROWS", 300)
    monkeypatch.setattr("tenor.jobs.runtime.spills.MOST_BATCHES", 4)
    monkeypatch.setattr("tenor.jobs.staging.phrase_tables.SAMPLE_EVERY", 3)
    monkeypatch.setattr("tenor.jobs.staging.phrase_pairs.BATCH_TOKENS", 2000)


def test_a_worked_example(linked, out):
    rows = [(["a", "b"], ["x", "y"], [(0, 1), (1, 0)]), (["a"], ["y", "z"], [(0, 0)])]
    table = tenor.phrases(linked(rows), out=out())
    assert [" ||| ".join(row) for row in rows_of(table)] == [
        "a b ||| x y ||| 1 1 1 1 ||| 1-0 0-1 ||| 1 1 1 ||| |||",
        "a ||| y z ||| 1 1 0.333333 1 ||| 0-0 ||| 1 3 1 ||| |||",
        "a ||| y ||| 1 1 0.666667 1 ||| 0-0 ||| 2 3 2 ||| |||",
        "b ||| x ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||",
    ]
    assert rows_of(table, REORDERING)[3] == ["b", "x", "0.2 0.2 0.6 0.2 0.6 0.2"]
    assert read_lines(table, "lex.f2e") == ["z NULL 1.0000000", "y a 1.0000000", "x b 1.0000000"]


@pytest.mark.parametrize(
    ("options", "keeps"),
    [
        ({}, lambda *_: True),
        ({"filter": "open-words"}, lambda word, _: word in ("the", "le", ",")),
        ({"filter": "open-words+borders"}, lambda word, is_border: word in ("the", "le", ",") and not is_border),
    ],
)
def test_the_pairs_are_the_consistent_ones_that_pass_the_filter(linked, out, options, keeps):
    rows = random_pairs(200)
    table = tenor.phrases(linked(rows), max_phrase_length=4, **options, out=out())
    assert counts_of(table) == (expected := plain_counts(rows, 4, keeps))
    assert table.counts.get("removed_by_filter", 0) == plain_counts(rows, 4).total() - expected.total()


def test_markers_from_a_file(linked, out, tmp_path):
    rows, file = random_pairs(100), write_lines(tmp_path / "closed.txt", ["\ufeffCat; chat", "", "zoo"], end="\r\n")
    table = tenor.phrases(linked(rows), filter="open-words", markers=file, out=out())
    assert counts_of(table) == plain_counts(rows, keeps=lambda word, _: word in ("cat", "chat", "Zoo", ","))


def test_an_empty_file_of_markers_is_refused(linked, out, tmp_path):
    with pytest.raises(tenor.InputError, match="/m has no words"):
        tenor.phrases(
            linked(random_pairs(9)), filter="open-words", markers=write_lines(tmp_path / "m", [""]), out=out()
        )


@pytest.mark.parametrize("smoothing", [None, "kneser-ney"])
def test_buckets_and_a_test_set_change_no_score(linked, corpus_of, out, request, smoothing):
    corpus = linked(random_pairs(300))
    whole = rows_of(tenor.phrases(corpus, smoothing=smoothing, out=out()))
    lines = [" ||| ".join(row).encode() for row in whole]
    assert lines == sorted(lines)
    request.getfixturevalue("many_buckets")
    assert rows_of(tenor.phrases(corpus, smoothing=smoothing, out=out())) == whole
    test_set = corpus_of(["the cat ,", "dog Zoo"], tokenized=True)
    needed = ["the", "cat", ",", "the cat", "cat ,", "the cat ,", "Zoo"]
    table = tenor.phrases(corpus, smoothing=smoothing, for_=test_set, out=out())
    assert rows_of(table) == [row for row in whole if row[0] in needed]


def test_pruning_keeps_the_pairs_that_pass_fishers_test(linked, out, small_parts, monkeypatch):
    monkeypatch.setattr("tenor.jobs.staging.phrase_index.SHARD_ROWS", 100)
    draw, names = random.Random(0), {"the": "le", ",": ",", "cat": "chat", "cats": "chats", "Zoo": "zoo"}
    rows = [
        (f, [names[word] if draw.random() < 0.8 else "un" for word in f], links) for f, _, links in random_pairs(700)
    ]
    rows = [(f, e, [(i, j) for i, j in links if j < len(e)]) for f, e, links in rows]
    corpus, texts = linked(rows), [[f" {' '.join(row[side])} " for row in rows] for side in (0, 1)]
    assert len(corpus.parts) > 1

    @cache
    def holding(side, phrase):
        return {number for number, text in enumerate(texts[side]) if f" {phrase} " in text}

    whole = rows_of(tenor.phrases(corpus, out=out()))
    f, e, both = zip(
        *((len(a), len(b), len(a & b)) for row in whole for a, b in [(holding(0, row[0]), holding(1, row[1]))]),
        strict=True,
    )
    passes = hypergeom.sf(np.array(both) - 1, len(rows), f, e) < 0.999 / len(rows)
    pruned = tenor.phrases(corpus, prune="significance", out=out())
    assert rows_of(pruned) == list(compress(whole, passes))
    assert 100 < pruned.counts["removed_by_prune"] == np.sum(~passes) < len(whole) - 100


def test_short_phrases_can_keep_their_best_translation_from_pruning(linked, out):
    corpus = linked(random_pairs(200))
    pruned, best, kept = (
        set(map(tuple, rows_of(tenor.phrases(corpus, **options, out=out()))))
        for options in ({"prune": "significance"}, {"top": 1}, {"prune": "significance", "keep_short": 2})
    )
    assert pruned < kept == pruned | {row for row in best if len(row[0].split()) <= 2}


def test_top_keeps_the_likeliest_translations(linked, out):
    corpus = linked(random_pairs(200))
    whole, top = (tenor.phrases(corpus, top=limit, out=out()) for limit in (None, 2))
    best = sorted((count for (f, _), count in counts_of(whole).items() if f == "cat"), reverse=True)[:2]
    assert sorted((count for (f, _), count in counts_of(top).items() if f == "cat"), reverse=True) == best
    assert top.counts["removed_by_top"] == len(rows_of(whole)) - len(rows_of(top, REORDERING)) > 0


def test_factored_tables_have_a_path_for_words_alone(linked, out):
    corpus = tenor.annotate(linked([(["good"], ["bon"], [(0, 0)])]), out=out())
    table = tenor.phrases(corpus, out=out())
    names = "phrase-table.gz", "phrase-table-backoff.gz", REORDERING
    assert [rows_of(table, name)[0][:2] for name in names] == [["good|POS|POS", "bon"], *[["good", "bon"]] * 2]
    ini = "\n".join(read_lines(table, "moses.ini"))
    assert f"TranslationModel0 num-features=4 path={table}/phrase-table.gz input-factor=0,1,2 " in ini
    assert "[mapping]\n0 T 0\n1 T 1\n" in ini
    assert tenor.pipe("good", like=table) == "good|POS|POS"


def test_a_corpus_with_no_links_is_refused(corpus_of, linked, out):
    with pytest.raises(tenor.InputError, match="has no word links, which phrases needs"):
        tenor.phrases(corpus_of(["a"], ["b"]), out=out())
    with pytest.raises(tenor.InputError, match="gives no phrase pair"):
        tenor.phrases(linked([(["a"], ["b"], []), (["c"], ["d"], [])]), out=out())


def test_real_tables_equal_those_of_moses(shared, out):
    theirs = shared / "reference/phrases"
    sides = theirs / "corpus.en", theirs / "corpus.fr"
    corpus = tenor.ingest(*sides, src="en", tgt="fr", tokenized=True, alignments=theirs / "corpus.align", out=out())
    ours = tenor.phrases(corpus, out=out())
    for name in ("lex.f2e", "lex.e2f"):
        assert sorted(read_lines(ours, name)) == sorted(read_lines(theirs, name))
    for name in ("phrase-table.gz", REORDERING):
        pairs = zip(rows_of(ours, name), rows_of(theirs, name), strict=True)
        assert [pair for pair in pairs if pair[0] != pair[1]][:5] == []
