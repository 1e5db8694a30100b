"""The steps from raw files to training files."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from tenor.schemas.recipe import Levels, Negation, Side, Style
from tenor.schemas.steps.base import (
    CORPUS,
    FILES,
    RECIPE,
    Commas,
    Encoding,
    Factors,
    Guarded,
    Language,
    Many,
    Numbered,
    Path,
    StepOptions,
    flag,
    option,
)

Format = Literal["text", "tsv", "csv", "jsonl", "parquet", "europarl", "wit3", "sgml", "xml"]


class LikeOptions(StepOptions):
    """A step whose settings come either from its options or from another folder's recipe."""

    like: Annotated[Path | None, RECIPE] = option("Follow this folder's recipe.", None, "FOLDER")

    def refuse_with_like(self, *fields: str) -> None:
        given = [flag(name) for name in fields if getattr(self, name) is not None]
        if self.like and given:
            raise ValueError(f"--like sets {', '.join(given)} itself. Give one or the other.")


class Ingest(Guarded):
    """Read raw files into a tokenised corpus, and check that its two sides are in step."""

    command = "ingest"
    function = "ingest:ingest"
    positional = ("input", "target_input")

    input: Annotated[Path, FILES] = option(
        "A file, folder, archive or quoted glob, with both languages or just the source."
    )
    target_input: Annotated[Path | None, FILES] = option("The target side, where it stands apart.", None)
    src: Language = option("The source language.", metavar="LANG")
    tgt: Language | None = option("The target language, if there is one.", None, "LANG")
    docs: Annotated[Path | None, FILES] = option("A document id a line, or an OPUS .ids file.", None, "IDS")
    alignments: Annotated[Path | None, FILES] = option(
        "Word links as i-j, source first, from 0. Needs --tokenized.", None, "LINKS"
    )
    tokenized: bool = option("The text is tokenised already: split it at spaces only.", False)
    segment: bool = option("Cut Chinese into words. Needs the extra zh.", False)
    comparable: bool = option("Documents pair up by their ids, and sentences do not.", False)
    skip_bad: bool = option("Leave bad rows out, and list them in _rejects/, instead of stopping.", False)
    check: bool = option("Check that the sides are in step, not swapped, and not tokenised.", True)
    encoding: Encoding = option("The text's encoding. XML and Parquet declare their own.", "utf-8", "NAME")
    format: Format | None = option("The format, where names and first lines do not tell.", None)
    columns: Commas[str] | None = option(
        "A table's source, target and document columns, by name or by number from 1.", None, "SRC,TGT,DOC"
    )
    only: str | None = option("In a folder or archive, read just the files named like this.", None, "GLOB")

    @property
    def languages(self) -> dict[Side, str]:
        return {"src": self.src, "tgt": self.tgt} if self.tgt else {"src": self.src}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.tgt and (self.target_input or self.comparable or self.alignments):
            raise ValueError("Name the target language with --tgt.")
        if self.src == self.tgt:
            raise ValueError(f"--src and --tgt are both {self.src}. Tell them apart, as {self.src}-x does.")
        if self.alignments and not self.tokenized:
            raise ValueError("--alignments count the tokens that the aligner saw. Add --tokenized.")
        if self.alignments and self.segment:
            raise ValueError("--segment would move the tokens that --alignments count. Leave it out.")
        if self.comparable and (self.docs or self.alignments):
            raise ValueError("--docs and --alignments go by line, so they do not fit --comparable.")
        if self.columns and len(self.columns) - len(self.languages) not in (0, 1):
            raise ValueError("--columns takes a column for each language, then optionally the documents'.")
        return self


class Concat(StepOptions):
    """Join corpora that have the same recipe, in the order given."""

    command = "concat"
    function = "concat:concat"
    positional = ("corpus",)

    corpus: Annotated[Many[Path], CORPUS] = option("The corpora.", min_length=1)


class Split(StepOptions):
    """Hold out whole documents, drawn at random: writes the corpora rest/ and held-out/."""

    command = "split"
    function = "split:split"
    positional = ("corpus",)

    corpus: Annotated[Path, CORPUS] = option("The corpus.")
    docs: int = option("How many documents to hold out.", metavar="N", ge=1)
    seed: int = option("Seeds the draw.", 1, "N", ge=0)

    def passes_on(self) -> dict[str, str]:
        return {"corpus": f"{self.out}/rest"}


class Annotate(LikeOptions):
    """Add factors, on each side that has the means."""

    command = "annotate"
    function = "annotate:annotate"
    positional = ("corpus",)

    corpus: Annotated[Path, CORPUS] = option("The corpus.")
    factors: Factors | None = option(
        "Any of sentiment, pos, lower, truecase. Default: sentiment, which gives both sentiment factors.",
        None,
        "F,...",
    )
    levels: Numbered[Levels] | None = option("Levels of sentiment. Default: 3.", None)
    negation: Negation | None = option(
        "full (the default) also sees isn't and can't be; pattern gives Pattern's own result.", None
    )
    src_lexicon: Annotated[Path | None, FILES] = option("Your sentiment lexicon for the source.", None, "FILE")
    tgt_lexicon: Annotated[Path | None, FILES] = option("Your sentiment lexicon for the target.", None, "FILE")
    src_tags: Annotated[Path | None, FILES] = option("A tagger's output for the source tokens.", None, "FILE")
    tgt_tags: Annotated[Path | None, FILES] = option("A tagger's output for the target tokens.", None, "FILE")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.refuse_with_like("factors", "levels", "negation", "src_lexicon", "tgt_lexicon")
        return self


class Clean(Guarded):
    """Drop the pairs that Moses cannot train on, and list them in _rejects/."""

    command = "clean"
    function = "clean:clean"
    positional = ("corpus",)

    corpus: Annotated[Path, CORPUS] = option("The corpus.")
    min_length: int = option("The fewest tokens a side may have.", 1, "N", ge=0)
    max_length: int = option("The most tokens a side may have.", 80, "N", ge=1)
    ratio: float = option("How many times longer one side may be than the other.", 9, "R", ge=1)
    dedup: bool = option("Keep just the first of pairs with the same tokens.", False)
    exclude: Annotated[Many[Path], CORPUS] = option(
        "Drop pairs that share a sentence with this test set, in any case. Can be repeated.", (), "CORPUS"
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError("--min-length is above --max-length, so no pair would be left.")
        return self


class Export(LikeOptions):
    """Write training or test files, a line for each row, with the factor options for train-model.perl."""

    command = "export"
    function = "export:export"
    positional = ("corpus",)

    corpus: Annotated[Path, CORPUS] = option("The corpus.")
    src_factors: Factors | None = option(
        "Default: word,sentiment,sentence-sentiment where annotated, else word.", None, "F,..."
    )
    tgt_factors: Factors | None = option("Default: word.", None, "F,...")
    style: Style | None = option("How factors are written. Default: moses.", None)
    side: Side | None = option("Write just this side.", None)
    attach_keywords: bool | None = option("Write each source sentence's keywords after it, as tokens.", None)
    gzip: bool = option("Compress the corpus files.", False)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.refuse_with_like("src_factors", "tgt_factors", "style", "attach_keywords")
        return self

    def passes_on(self) -> dict[str, str]:
        return {}
