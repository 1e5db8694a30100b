"""An N-best list and its corpus → a hypothesis for each sentence, and what changed."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import require_decodable
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.rankers import RankerFiles, topics_name
from tenor.jobs.runtime.raw_files import RawFile
from tenor.jobs.runtime.recipes import annotator, followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.jobs.runtime.topic_models import TopicModel, table_name
from tenor.jobs.staging.nbest import Stretch, stage
from tenor.schemas.corpus import column
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Factor, Recipe
from tenor.schemas.steps.reranking import Rerank
from tenor.udfs.formats.factored import joined_pieces
from tenor.udfs.rerank.changes import change_lines
from tenor.udfs.rerank.features import Describer
from tenor.udfs.rerank.lists import Features, Lists, Passages
from tenor.udfs.rerank.spelling import Spelling
from tenor.udfs.rerank.topics import TopicScorer
from tenor.udfs.text.plain import plain_text

Scorer = Callable[[Lists], Features]


def rerank(
    options: Rerank,
    build: Build,
    nbest: list[RawFile],
    corpus: Folder,
    scores: list[RawFile] | None,
    like: Folder | None,
    ranker: Folder | None,
    topics: Folder | None,
) -> Outcome:
    require_decodable(corpus)
    if options.method == "document" and not corpus.manifest.traits.real_docs:
        raise InputError(f"{corpus} names no documents, which --method document needs. Ingest it with --docs.")
    stored = RankerFiles.of(ranker, corpus) if ranker else _topics_alone(corpus, topics)
    recipe, models = stored.recipe, stored.files
    if like:
        followed_side(corpus, like, "src")
        recipe, models = like.recipe.replace(sides=recipe.sides | like.recipe.sides), models | like.models
    stretches, style, hypotheses = stage(build, nbest, corpus, scores, options.write_list)
    spelling = Spelling.of(recipe, style.is_plain)
    surface: Factor = recipe.layout.factors.get("tgt", ("word",))[0] if recipe.layout else "word"
    scorer_for = partial(_by_method, options.method, stored) if options.method else partial(_by_ranker, stored)

    def choose(stretch: Stretch) -> tuple[dict[str, Blob], Counter[str]]:
        passages, changes, reordered = stretch.passages([column("src")], spelling), list[str](), list[str]()
        scorer, ranks = scorer_for(passages), np.zeros(len(passages.sources), int)
        for lists in passages.batches():
            shares = scorer(lists)
            totals = np.sum(list(shares.values()), axis=0)
            ranks[lists.rows] = lists.choices(totals)
            changes += change_lines(lists, ranks[lists.rows], shares, stretch.first_line)
            reordered += lists.reordered(totals) if options.write_list else []
        best = passages.texts(ranks)
        plain = joined_pieces(best).to_pylist()
        plain = (
            plain if style.is_plain else plain_text(plain, annotator(spelling.side, models), surface, spelling.style)
        )
        texts = {"best.txt": best.to_pylist(), "best.detok.txt": plain}
        texts = {name: [f"{line}\n" for line in lines] for name, lines in texts.items()}
        texts |= {"changes/part-00000.jsonl": changes} | ({"reordered.nbest": reordered} if options.write_list else {})
        counts = Counter(changed=len(changes), no_hypothesis=int(np.sum(np.diff(passages.firsts) == 0)))
        return {name: build.save(["".join(lines).encode()]) for name, lines in texts.items()}, counts

    pieces, counted = zip(*build.map(choose, stretches, Stretch.weight), strict=True)
    files = build.join({name: [each[name] for each in pieces] for name in pieces[0]})
    counts = {"rows_in": corpus.rows, "hypotheses": hypotheses} | {
        name: sum(each[name] for each in counted) for name in counted[0]
    }
    missing = counts["no_hypothesis"]
    notes = [f"Sentences with no hypothesis, which got an empty line: {missing:,}."] * bool(missing)
    written = Recipe(sides=stored.recipe.tokenisation, layout=recipe.layout)
    return Outcome("translations", written, files, counts, notes=notes)


def _topics_alone(corpus: Folder, topics: Folder | None) -> RankerFiles:
    assert topics
    model, source = TopicModel(topics), corpus.recipe.sides["src"]
    files = {topics_name(each.lang): model.blob_for(corpus, side) for side, each in corpus.recipe.sides.items()}
    others = [side for side in topics.recipe.sides.values() if side.lang != source.lang]
    if not others:
        raise InputError(f"{topics} has topics for {source.lang} alone. Train them on both languages.")
    recipe = Recipe(sides={"src": corpus.recipe.tokenisation["src"], "tgt": others[0]}, topics=model.priors)
    return RankerFiles(recipe, files | {topics_name(others[0].lang): topics.blob(table_name(others[0].lang))})


def _by_method(method: str, stored: RankerFiles, passages: Passages) -> Scorer:
    tables = stored.models().topics
    assert tables
    score = getattr(TopicScorer(passages, *tables), f"by_{method}")
    return lambda lists: {method: score(lists)}


def _by_ranker(stored: RankerFiles, passages: Passages) -> Scorer:
    rows, ranker = stored.weights().to_pylist(), stored.ranker()
    describer = Describer(passages, stored.models(), {row["group"] for row in rows})
    wanted = [row["feature"] for row in rows if row["group"] == "decoder"]

    def score(lists: Lists) -> Features:
        lists.require_features(wanted, "the ranker")
        return ranker.contributions(
            lists, {name: each for own in describer(lists).values() for name, each in own.items()}
        )

    return score
