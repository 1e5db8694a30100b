"""A dev set and a table → Moses' weights. Each round decodes, and learns from the hypotheses of all rounds so far."""

import logging
from typing import NamedTuple

from tenor.jobs.runtime.build import Build, Outcome
from tenor.jobs.runtime.corpus import require_references
from tenor.jobs.runtime.decoder import INI, WEIGHTS, Decoder
from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.recipes import followed_side
from tenor.schemas.corpus import column
from tenor.schemas.recipe import Recipe
from tenor.schemas.steps.moses import MosesTune
from tenor.udfs.arrays import whole
from tenor.udfs.formats.moses_ini import Weights, carried_over, weight_section, weights_of, with_weights
from tenor.udfs.formats.nbest import read_nbest
from tenor.udfs.rerank.pool import Pool
from tenor.udfs.rerank.spelling import Spelling

log = logging.getLogger("tenor")

NBEST = 100
FEWEST_ROUNDS, SETTLED = 4, 0.15  # After so many rounds, weights that promise less BLEU than this are not tried.
FURTHEST = 0.12  # How far the weights move in a round, all together. It halves after each round that gains nothing.


class Round(NamedTuple):
    bleu: float
    length_ratio: float
    weights: Weights


def tune(options: MosesTune, build: Build, corpus: Folder, table: Folder, weights: Folder | None) -> Outcome:
    require_references(corpus)
    followed_side(corpus, table, "tgt")
    decoder, spelling = Decoder.of(options, corpus, table), Spelling.of(table.recipe, is_plain=False)
    references, trying = whole(corpus.table([column("tgt")])[0]), weights_of(decoder.settings)
    if weights:
        trying = carried_over(weights_of(weights.blob(WEIGHTS).read().decode()), trying)
    pools, tried, furthest = [], [], FURTHEST
    for number in range(1, options.rounds + 1):
        with decoder.translate(trying, NBEST) as (_, listed):
            pools.append(Pool.of(read_nbest(listed, "Moses' list"), spelling, references))
        tried.append(Round(*pools[-1].quality(trying), trying))
        log.info("moses tune: round %d: BLEU %.2f, length ratio %.3f", number, *tried[-1][:2])
        pool, best = Pool.join(pools), max(tried, key=lambda each: each.bleu)
        furthest *= 1 if best is tried[-1] else 0.5
        trying = pool.improved(best.weights, furthest)
        if number >= FEWEST_ROUNDS and pool.quality(trying)[0] < best.bleu + SETTLED:
            break
    ini = table.blob(INI).read().decode()
    texts = {WEIGHTS: weight_section(best.weights), INI: with_weights(ini, carried_over(best.weights, weights_of(ini)))}
    return Outcome(
        "weights",
        Recipe(sides=table.recipe.tokenisation, layout=table.recipe.layout),
        {name: build.save([text.encode()]) for name, text in texts.items()},
        {"rows_in": corpus.rows, "rounds": len(tried)},
        figures={"first_bleu": tried[0].bleu, "tuned_bleu": best.bleu, "length_in_percent": 100 * best.length_ratio},
    )
