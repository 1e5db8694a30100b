"""The steps that learn and use topics."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from tenor.schemas.steps.base import CORPUS, Path, Reads, StepOptions, option

MOST_TOPICS = 10_000

MODEL = Reads(("topic model",))


class TopicsTrain(StepOptions):
    """Learn topics that both languages share, from parallel or comparable documents."""

    command = "topics train"
    function = "topics_train:train"
    positional = ("corpus",)

    corpus: Annotated[Path, CORPUS] = option("The corpus.")
    topics: int = option("How many topics.", 400, "K", ge=2, le=MOST_TOPICS)
    sweeps: int = option("How often each token's topic is drawn.", 1000, "N", ge=1)
    seed: int = option("Seeds the sampler.", 1, "N", ge=0)
    alpha: float | None = option("The prior on a document's topics. Default: 50/K.", None, "A", gt=0, lt=1e6)
    beta: float = option("The prior on a topic's words.", 0.01, "B", ge=1e-6, lt=1e6)
    min_count: int = option("How often a word must occur.", 5, "N", ge=1)
    max_words: int = option("The most words a language may have.", 200_000, "N", ge=2)
    shards: int | None = option(
        "How many tasks sample at once. The model depends on it. Default: a power of two, by the corpus' size.",
        None,
        "N",
        ge=1,
    )
    separate: bool = option("Train each language alone, and match the topics by word links.", False)
    lexicon: Annotated[Path | None, CORPUS] = option(
        "With --separate: the corpus whose links to use. Default: CORPUS.", None, "ALIGNED_CORPUS"
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.lexicon and not self.separate:
            raise ValueError("--lexicon serves only --separate. Add that, or leave it out.")
        return self

    def passes_on(self) -> dict[str, str]:
        return {}


class TopicsInfer(StepOptions):
    """Find the topic mixture of each document or sentence, each side on its own."""

    command = "topics infer"
    function = "topics_infer:infer"
    positional = ("corpus",)

    corpus: Annotated[Path, CORPUS] = option("The corpus.")
    topics: Annotated[Path, MODEL] = option("The output of topics train.", metavar="MODEL")
    per: Literal["document", "sentence"] = option("What gets a mixture.", "document")

    def passes_on(self) -> dict[str, str]:
        return {}


class Keywords(StepOptions):
    """Add to each source sentence a few weighted keywords from the sentences around it."""

    command = "keywords"
    function = "keywords:keywords"
    positional = ("corpus",)

    corpus: Annotated[Path, CORPUS] = option("The corpus.")
    topics: Annotated[Path, MODEL] = option("The output of topics train.", metavar="MODEL")
    count: int = option("How many keywords.", 5, "N", ge=1, le=100)
    window: int = option("How many sentences to look at, on either side.", 5, "N", ge=1, le=1000)
