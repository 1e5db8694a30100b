"""Following a stored recipe."""

from functools import lru_cache

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.storage import Blob
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Side, SideRecipe
from tenor.udfs.text.factors import Annotator


def annotator(side: SideRecipe, models: dict[str, Blob]) -> Annotator:
    """A worker loads each lexicon and casing model once."""
    return _annotator(side, tuple((name, models[name]) for name in side.models))


@lru_cache(4)
def _annotator(side: SideRecipe, models: tuple[tuple[str, Blob], ...]) -> Annotator:
    return Annotator(side, lambda name: dict(models)[name].table())


def followed_side(corpus: Folder, like: Folder, side: Side) -> SideRecipe:
    """`like`'s recipe for a side of `corpus`, which must be in the same language and tokenised the same way."""
    ours, theirs = corpus.recipe.sides[side], like.recipe.sides.get(side)
    if theirs is None or ours.lang != theirs.lang:
        raise InputError(
            f"{corpus} is {corpus.recipe.languages}, and {like} was made for {like.recipe.languages}. "
            "Check --src and --tgt of its ingest."
        )
    if ours.tokenized != theirs.tokenized:
        with_flag, without = (corpus, like) if ours.tokenized else (like, corpus)
        raise InputError(
            f"The text of {with_flag} came tokenised, and that of {without} was tokenised by tenor, so their "
            "words may differ. Ingest both with --tokenized, or both without."
        )
    return theirs
