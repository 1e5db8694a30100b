"""The commands that write no folder of their own."""

from typing import Self

from pydantic import model_validator

from tenor.schemas.recipe import Levels, Negation, Side
from tenor.schemas.steps.base import (
    Encoding,
    Factors,
    Language,
    Numbered,
    Options,
    Path,
    Settings,
    SparkOptions,
    option,
)


class Pipe(Options):
    """Turn raw text into decoder input, or decoder output into plain text, line for line, with no Spark."""

    command = "pipe"
    function = "tools.pipe:pipe"

    like: Path | None = option("Follow this export's or corpus' recipe.", None, "FOLDER")
    lang: Language | None = option("The language, where there is no recipe to follow.", None, "LANG")
    factors: Factors | None = option("With --lang: the factors to write. Default: as export.", None, "F,...")
    tokenized: bool = option("With --lang: the text is tokenised already.", False)
    levels: Numbered[Levels] | None = option("With --lang: levels of sentiment. Default: 3.", None)
    negation: Negation | None = option("With --lang: as in annotate. Default: full.", None)
    reverse: bool = option("Take factors off, unescape, recase and detokenise.", False)
    side: Side | None = option("With --like: the text's side. Default: src, or tgt with --reverse.", None)
    input: Path | None = option("Read this file instead of standard input.", None, "FILE")
    output: Path | None = option("Write this file instead of standard output.", None, "FILE")
    encoding: Encoding = option("The input's encoding. The output is UTF-8.", "utf-8", "NAME")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.like) == bool(self.lang):
            raise ValueError("Give either --like FOLDER or --lang LANG.")
        if self.like and (self.factors or self.tokenized or self.levels or self.negation):
            raise ValueError("--like sets --factors, --tokenized, --levels and --negation itself.")
        return self


class Run(SparkOptions):
    """Run the steps of a pipeline file in one Spark session, skipping those that are up to date."""

    command = "run"
    function = "tools.run:run"
    positional = ("pipeline",)

    pipeline: Path = option("The YAML file.")
    set: Settings = option("Set a variable, or an option as STEP.OPTION. Can be repeated.", {}, "KEY=VALUE")
    dry_run: bool = option("Say which steps would run, and why.", False)


class Init(Options):
    """Print a starter pipeline."""

    command = "init"
    function = "tools.init:init"
    positional = ("name",)

    name: str | None = option("Which one. With no name, lists them.", None)


class Show(Options):
    """Print an output folder's counts, recipe and first rows, or a topic model's top words."""

    command = "show"
    function = "tools.show:show"
    positional = ("folder",)

    folder: Path = option("Any folder that a step wrote.")
    rows: int | None = option("How many rows to print. Default: 5, or all of a model's topics.", None, "N", ge=0)


class Report(Options):
    """Write report.html, one self-contained page about the results in a folder."""

    command = "report"
    function = "report.page:report"
    positional = ("folder",)

    folder: Path = option("A step's output, or a folder that holds several. The page is written there.")
