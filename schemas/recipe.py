"""The recipe: how text became tokens and factors. It travels with each corpus and export."""

from typing import Literal, Self, get_args

from pydantic import BaseModel, ConfigDict

Side = Literal["src", "tgt"]
Factor = Literal["word", "lower", "truecase", "pos", "sentiment", "sentence-sentiment"]
Levels = Literal[3, 5]
Negation = Literal["full", "pattern"]
Style = Literal["moses", "joined", "marian", "sockeye"]

FACTORS: tuple[Factor, ...] = get_args(Factor)
SENTIMENT_FACTORS: tuple[Factor, ...] = ("sentiment", "sentence-sentiment")


class Record(BaseModel):
    """An immutable, hashable value that is stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Sentiment(Record):
    levels: Levels = 3
    negation: Negation = "full"
    lexicon: str | None = None  # The file in the folder that holds a user's lexicon; None for the built-in.


class SideRecipe(Record):
    """One language's settings. A factor whose setting is None or False has not been made."""

    lang: str
    tokenized: bool = False  # The user brought the tokens.
    segmented: bool = False  # Chinese was cut into words.
    lower: bool = False
    truecase: str | None = None  # The file in the folder that holds the casing model.
    pos: Literal["built-in", "tagger"] | None = None
    sentiment: Sentiment | None = None

    def setting(self, factor: Factor) -> object:
        """What decides the values of `factor`, given the tokens."""
        return factor == "word" or getattr(self, "sentiment" if factor in SENTIMENT_FACTORS else factor)

    @property
    def factors(self) -> tuple[Factor, ...]:
        return tuple(factor for factor in FACTORS if self.setting(factor))

    @property
    def models(self) -> list[str]:
        return [name for name in (self.truecase, self.sentiment and self.sentiment.lexicon) if name]


class Layout(Record):
    """Which factors an export wrote for each side, and how."""

    style: Style
    factors: dict[Side, tuple[Factor, ...]]
    attach_keywords: bool = False


class TopicPriors(Record):
    topics: int
    alpha: float
    beta: float


class KeywordRecipe(Record):
    model: str  # The file in the folder that holds the source language's half of the topic model.
    priors: TopicPriors
    count: int
    window: int


class Recipe(Record):
    sides: dict[Side, SideRecipe]
    layout: Layout | None = None
    keywords: KeywordRecipe | None = None
    topics: TopicPriors | None = None  # In a topic model, and in the mixtures inferred with one.

    @property
    def langs(self) -> dict[Side, str]:
        return {side: each.lang for side, each in self.sides.items()}

    @property
    def languages(self) -> str:
        return "-".join(self.langs.values())

    @property
    def style(self) -> Style:
        """How a decoder that follows this recipe writes its factors."""
        return self.layout.style if self.layout else "moses"

    @property
    def models(self) -> list[str]:
        names = {name for side in self.sides.values() for name in side.models}
        return sorted(names | ({self.keywords.model} if self.keywords else set()))

    @property
    def tokenisation(self) -> dict[Side, SideRecipe]:
        """The sides without their factors."""
        kept = {"lang", "tokenized", "segmented"}
        return {side: SideRecipe(**each.model_dump(include=kept)) for side, each in self.sides.items()}
