import pytest

import tenor
from samples import digests, parallel_text, planted, values, write_lines


@pytest.fixture(autouse=True)
def a_batch_a_file(monkeypatch, small_parts):
    monkeypatch.setattr("tenor.jobs.staging.batches.BATCH_BYTES", 1)


def add_day(folder, day, rows=300, named=True):
    """Each day uses the same document names, and has a pair that is too long."""
    en, fr = parallel_text(rows, seed=day)
    sides = {"en": [*en, "word " * 99], "fr": [*fr, "mot " * 99]}
    for name, lines in (sides | {"docs": [f"talk-{n // 40}" for n in range(rows + 1)]} if named else sides).items():
        write_lines(folder / (f"names/day-{day}" if name == "docs" else f"text/day-{day}.{name}"), lines)


def prepare(raw, work, named=True, **options):
    corpus = tenor.ingest(raw / "text", docs=raw / "names" if named else None, src="en", tgt="fr", out=work / "corpus")
    annotated = tenor.annotate(corpus, **options, out=work / "annotated")
    clean = tenor.clean(annotated, dedup=True, out=work / "clean")
    return corpus, annotated, clean, tenor.export(clean, gzip=True, out=work / "export")


def contents(folders):
    for folder in folders:
        for blob in folder.blobs.values():
            blob.read()  # Which checks its digest.
    return [(digests(each), each.counts, each.manifest.traits, each.manifest.parts) for each in folders]


def first_written(folder):
    return folder.blob("part-00000.parquet").location.info().mtime_ns


@pytest.mark.parametrize("named", [True, False])
def test_new_days_keep_the_old_parts_and_give_the_bytes_of_a_fresh_run(tmp_path, out, named):
    add_day(tmp_path, 1, named=named)
    times = [first_written(each) for each in prepare(tmp_path, tmp_path / "work", named)[:3]]
    for day, rows in ((2, 0), (9, 50), (10, 300)):
        add_day(tmp_path, day, rows, named)
        grown = prepare(tmp_path, tmp_path / "work", named)
        assert contents(grown) == contents(prepare(tmp_path, out(), named))
        assert [first_written(each) for each in grown[:3]] == times
    assert grown[0].rows == 654


@pytest.mark.parametrize("change", ["edit", "remove", "option", "damage", "casing"])
def test_nothing_stale_is_kept(tmp_path, out, change):
    options = {"factors": "truecase"} if change == "casing" else {}
    for day in (1, 2, 3):
        add_day(tmp_path, day)
    before = prepare(tmp_path, tmp_path / "work", **options)
    add_day(tmp_path, 4)
    if change == "edit":
        add_day(tmp_path, 2, rows=200)
    if change == "remove":
        for file in tmp_path.glob("*/day-2*"):
            file.unlink()
    if change == "option":
        options = {"levels": 5}
    if change == "damage":
        before[1].blob("part-00000.parquet").location.delete()
    assert contents(prepare(tmp_path, tmp_path / "work", **options)) == contents(prepare(tmp_path, out(), **options))


def test_a_bad_day_leaves_the_last_result_whole(tmp_path):
    add_day(tmp_path, 1)
    before = contents(prepare(tmp_path, tmp_path / "work")[:1])
    add_day(tmp_path, 2)
    write_lines(tmp_path / "text/day-2.fr", ["seul"])
    with pytest.raises(tenor.InputError, match=r"day-2\.fr has 1,"):
        prepare(tmp_path, tmp_path / "work")
    assert contents([tenor.load(tmp_path / "work/corpus")]) == before


def test_a_name_stays_unique_though_its_first_document_was_rejected(tmp_path):
    (tmp_path / "raw").mkdir()
    for day, text in enumerate([b"a\t\xff\tun\nb\ttwo\tdeux\na\tthree\ttrois\n", b"c\tfour\tquatre\na\tfive\tcinq\n"]):
        (tmp_path / f"raw/{day}.tsv").write_bytes(b"doc\ten\tfr\n" + text)
        corpus = tenor.ingest(tmp_path / "raw", src="en", tgt="fr", skip_bad=True, out=tmp_path / "corpus")
    assert values(corpus, "doc") == ["b", "a~~2", "c", "a~~3"]


def test_concat_keywords_and_links_keep_their_old_parts(corpus_of, out, tmp_path):
    days = [corpus_of(*planted(40, seed=day)) for day in range(2)]
    topics, model = tenor.topics.train(days[0], topics=4, sweeps=5, out=out()), tenor.align(days[0], out=out())

    def run(corpora, work):
        joined = tenor.concat(*corpora, out=work / "joined")
        keywords = tenor.keywords(joined, topics=topics, out=work / "keywords")
        return joined, keywords, tenor.align(keywords, model=model, out=work / "aligned")

    times = [first_written(each) for each in run([days[0], days[1]], tmp_path / "work")]
    grown = run([*days, days[0]], tmp_path / "work")
    assert [first_written(each) for each in grown] == times
    assert contents(grown) == contents(run([*days, days[0]], out()))
