import pytest

import tenor
from samples import digests, read_lines, values, write_lines

FILLER = " ".join(["and so"] * 10), " ".join(["et donc"] * 10)


def monotone(src, tgt):
    return src, tgt, " ".join(f"{n}-{n}" for n in range(len(src.split())))


ROWS = [
    *[monotone("the bank lends", "la banque prête")] * 20,
    monotone("the bank", "la rive"),
    *[monotone(f"the bank {FILLER[0]}", f"la rive {FILLER[1]}"), monotone("the river", "le fleuve")] * 2,
    monotone(f"the bank {FILLER[0]}", f"la rive {FILLER[1]}"),
    monotone("we saw the Black Sea", "nous vîmes la Mer Noire"),
    *[monotone("a big cake .", "un gros gâteau ."), monotone("a small piece .", "un petit morceau .")] * 20,
    *[monotone(f"a piece of cake , {each}", f"un jeu d' enfant , {each}") for each in ("tennis", "golf", "polo")],
    *[monotone("a game", "un jeu"), monotone("a child", "un enfant")] * 9,
]


@pytest.fixture
def linked(corpus_of, tmp_path):
    def ingest(rows=ROWS, **options):
        src, tgt, links = zip(*rows, strict=True)
        alignments = write_lines(tmp_path / "links", links)
        return corpus_of(src, tgt, alignments=alignments, tokenized=True, check=False, **options)

    return ingest


def added(corpus):
    """Each added row, with the source sentence that it stands in front of."""
    rows, found, host = corpus.table().to_pylist(), [], None
    for row in reversed(rows):
        if row["added_kind"]:
            found.insert(0, (row["added_kind"], row["src_word"], row["tgt_word"], row["links"], host))
        else:
            host = row["src_word"]
    return found


def test_each_kind_is_mined_and_stands_before_a_sentence_that_uses_it(linked, out):
    corpus = tenor.augment(linked(), rate=3 / len(ROWS), out=out())
    assert added(corpus) == [
        ("sense", "bank", "rive", "0-0", f"the bank {FILLER[0]}"),
        ("name", "black sea", "mer noire", "0-0 1-1", "we saw the Black Sea"),
        ("phrase", "piece of cake", "jeu d' enfant", "0-0 1-1 2-2", "a piece of cake , tennis"),
    ]
    assert [line for line in values(corpus, "added_for") if line] == [21, 26, 67]


def test_every_original_pair_stays_in_order_in_any_number_of_parts(linked, out, small_parts):
    corpus = tenor.annotate(linked(ROWS * 12), out=out())
    augmented = tenor.augment(corpus, out=out())
    rows, counts = augmented.table(), augmented.counts
    assert len(augmented.parts) > 1
    assert rows.filter(rows["added_kind"].is_null()).select(corpus.table().column_names[1:]) == corpus.table().drop(
        "line"
    )
    assert values(augmented, "line") == list(range(counts["rows_out"]))
    assert (counts["rows_in"] + counts["added"], counts["added"]) == (counts["rows_out"], 20 + 12 + 20)
    export = tenor.export(augmented, out=out())
    place = values(augmented, "src_word").index("black sea")
    assert [read_lines(export, f"corpus.{name}")[place] for name in ("en", "fr", "align")] == [
        "black|NEG|NEG sea|NUL|NUL",
        "mer noire",
        "0-0 1-1",
    ]


def test_the_mined_list_reads_back_and_edits_hold(linked, out, tmp_path):
    corpus = linked()
    mined = tenor.augment(corpus, out=out())
    lines = read_lines(mined, "_pairs.tsv")
    assert added(tenor.augment(corpus, glossary=write_lines(tmp_path / "all.tsv", lines), out=out())) == added(mined)
    edited = write_lines(tmp_path / "some.tsv", [line for line in lines if "rive" not in line])
    assert {row[0] for row in added(tenor.augment(corpus, glossary=edited, out=out()))} == {"name", "phrase"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "a child\tun enfant\nOak's wood\tl'arbre, le chêne\n"),
        (
            "a.csv",
            "\ufeffMy terms;\r\n\r\nFrench;English\r\nun enfant;A child\r\n;\r\n\"l'arbre, le chêne\";Oak's wood",
        ),
        ("a.tsv", "en\tfr\ra child\tun enfant\rOak's wood\tl'arbre, le chêne\r"),
        ("a.csv", "Source,Target,Note\na  child ,un enfant,x\nOak's wood,\"l'arbre, le chêne\",\na child,un enfant,\n"),
    ],
)
def test_a_glossary_is_added_whole_however_it_was_saved(corpus_of, out, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    corpus = tenor.align(corpus_of(["a game", "a child"] * 3, ["un jeu", "un enfant"] * 3), out=out())
    rows = added(tenor.augment(corpus, glossary=tmp_path / name, rate=0, out=out()))
    assert [(*row[:3], row[4]) for row in rows] == [
        ("glossary", "a child", "un enfant", "a child"),
        ("glossary", "oak 's wood", "l' arbre , le chêne", None),
    ]
    assert len(rows[1][3].split()) == 3 * 5


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["a child\tun enfant", "a game"], "line 2: an entry needs a phrase and its translation"),
        (["a child\tun enfant\tx"], "line 1: the row has over 2 columns"),
        (["un enfant\ta child"], "seems to have fr where en is expected"),
        (["en\tfr\tkind", "a\tb\tnam"], "line 2: There is no kind 'nam'"),
        (["German\tFrench", "Kind\tenfant"], "line 1: the header has no column en"),
        (["en\tscore", "a child\t1"], "line 1: the header has no column fr"),
        (["en\tfr"], "has no entries"),
        (["a " * 81 + "\tb"], "line 1: each side of an entry needs 1 to 80 words"),
    ],
)
def test_a_bad_glossary_is_refused(linked, out, tmp_path, lines, message):
    with pytest.raises(tenor.InputError, match=message):
        tenor.augment(linked(), glossary=write_lines(tmp_path / "terms.tsv", lines), out=out())


@pytest.mark.parametrize("score", ["0.75", "0,75", "7.5E-01"])
def test_a_score_is_read_as_a_spreadsheet_writes_it(linked, out, tmp_path, score):
    glossary = write_lines(tmp_path / "g.tsv", ["en\tfr\tscore", f"oak\tchêne\t{score}"])
    corpus = tenor.augment(linked(), glossary=glossary, mine="none", out=out())
    assert read_lines(corpus, "_pairs.tsv")[1:] == ["oak\tchêne\tglossary\t0.75"]


def test_a_formula_stays_text_in_the_list(linked, out, tmp_path):
    corpus = tenor.augment(linked(), glossary=write_lines(tmp_path / "g.tsv", ["=1+1\t@x"]), mine="none", out=out())
    assert read_lines(corpus, "_pairs.tsv")[1:] == [" =1+1\t @x\tglossary\t1"]


def test_topics_keywords_and_dedup_pass_over_added_rows(linked, out):
    corpus = linked()
    augmented = tenor.augment(corpus, out=out())
    models = [tenor.topics.train(each, topics=2, sweeps=5, min_count=1, out=out()) for each in (corpus, augmented)]
    assert digests(models[0]) == digests(models[1])
    keywords = [values(tenor.keywords(each, topics=models[0], out=out()), "keywords") for each in (corpus, augmented)]
    assert keywords[0] == [each for each in keywords[1] if each is not None]
    assert len(added(tenor.clean(augmented, dedup=True, out=out()))) == augmented.counts["added"] == 7


def test_chinese_is_cut_into_words_and_its_pairs_are_left_whole(corpus_of, linked, out):
    text = ["我们喜欢北京大学的图书馆。"], ["We like the library."]
    with pytest.raises(tenor.InputError, match="Ingest it with --segment"):
        tenor.align(corpus_of(*text, langs=("zh", "en")), out=out())
    corpus = corpus_of(*text, langs=("zh", "en"), segment=True)
    assert values(corpus, "src_word") == [tenor.pipe(text[0][0], like=corpus)] == ["我们 喜欢 北京大学 的 图书馆 。"]
    corpus = linked([monotone("我 见过 纪梵 希", "I saw Hubert Givenchy")] * 2, langs=("zh", "en"))
    assert added(tenor.augment(corpus, rate=1, out=out()))[0][:4] == ("name", "纪梵希", "hubert givenchy", "0-0 0-1")


def test_a_corpus_with_no_links_or_with_pairs_already_is_refused(corpus_of, linked, out):
    with pytest.raises(tenor.InputError, match="has no word links, which augment needs"):
        tenor.augment(corpus_of(["a"], ["b"]), out=out())
    with pytest.raises(tenor.InputError, match="has key-word pairs already"):
        tenor.augment(tenor.augment(linked(), out=out()), out=out())
