"""Links for any sentences, from a stored model."""

from collections.abc import Iterable

import pyarrow as pa

from tenor.schemas.steps.alignment import Symmetrisation
from tenor.udfs.alignment.agreement import best_positions
from tenor.udfs.alignment.model import Model
from tenor.udfs.alignment.pairs import Pairs
from tenor.udfs.alignment.symmetrise import symmetrise
from tenor.udfs.alignment.tables import cells_for
from tenor.udfs.arrays import Floats
from tenor.udfs.text.words import Words


def find_links(
    src: pa.Array, tgt: pa.Array, tables: Iterable[pa.Table], jumps: Floats, method: Symmetrisation
) -> pa.Array:
    """A line of links for each pair of sentences."""
    src_words, tgt_words = Words.split(src).lower(), Words.split(tgt).lower()
    sizes = len(src_words.vocabulary) + 1, len(tgt_words.vocabulary) + 1
    model = Model.of(cells_for(tables, src_words.vocabulary, tgt_words.vocabulary), sizes, jumps)
    batches = Pairs.of(src_words, tgt_words).batches()
    return pa.concat_arrays([symmetrise(batch, best_positions(batch, model), method).lines() for batch in batches])
