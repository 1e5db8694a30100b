"""Raw text → decoder input, or decoder output → plain text, with the same functions as the steps."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.raw_files import find_files
from tenor.jobs.runtime.recipes import annotator
from tenor.jobs.runtime.storage import Location
from tenor.schemas.errors import InputError
from tenor.schemas.recipe import Factor, Layout, Sentiment, SideRecipe, Style
from tenor.schemas.steps.base import RECIPE
from tenor.schemas.steps.tools import Pipe
from tenor.udfs.formats import factored
from tenor.udfs.formats.lines import read_lines, sound_lines
from tenor.udfs.formats.streams import decompressed, naming_damage
from tenor.udfs.text.factors import Annotator, built_in_means, default_factors, require_factors
from tenor.udfs.text.plain import plain_text
from tenor.udfs.text.tokeniser import tokens_for

Converter = Callable[[list[str]], list[str]]

BATCH_BYTES = 2 << 20


def pipe(options: Pipe) -> None:
    convert = converter(options)
    convert([""])  # Loads the models now, so that the first line is answered as quickly as any other.
    waiting: list[str] = []
    with _sink(options.output) as sink:

        def answer() -> None:
            if waiting:
                sink.write("".join(f"{line}\n" for line in convert(waiting)).encode())
                sink.flush()
                waiting.clear()

        for name, stream in _sources(options.input):
            lines = read_lines(_BeforeEachRead(stream, answer, name), options.encoding)  # type: ignore[arg-type]
            for _, text, _ in sound_lines(lines, name):
                waiting.append(text)
        answer()


def converter(options: Pipe) -> Converter:
    """A function from a batch of lines to as many lines."""
    side, factors, style = _stored(options, options.like) if options.like else _built_in(options)
    if options.reverse:
        return lambda lines: plain_text(lines, side, factors[0], style)
    if "pos" in factors and side.recipe.pos == "tagger":
        raise InputError(
            f"{options.like} has tags from your tagger, which pipe cannot run. "
            "Use ingest, annotate --like with --src-tags, and export --like."
        )

    def forward(lines: list[str]) -> list[str]:
        tokens = tokens_for(side.recipe, pa.array(lines, pa.string()))
        return bytes(factored.factored_lines(side(tokens, factors), style)).decode().split("\n")[:-1]

    return forward


def _stored(options: Pipe, like: str) -> tuple[Annotator, tuple[Factor, ...], Style]:
    folder = Folder.open(Location.parse(like), RECIPE.kinds)
    recipe = folder.recipe
    side = options.side or ("tgt" if options.reverse and "tgt" in recipe.sides else "src")
    if side not in recipe.sides:
        raise InputError(f"{folder} has no target side. Leave out --side tgt.")
    layout = recipe.layout or Layout(style="moses", factors={side: default_factors(recipe.sides[side], side == "src")})
    if layout.attach_keywords and side == "src" and not options.reverse:
        raise InputError(
            f"{folder} has keywords attached, which come from the sentences around each line. "
            "pipe sees one line at a time: use ingest, then export --like."
        )
    return annotator(recipe.sides[side], folder.models), layout.factors[side], layout.style


def _built_in(options: Pipe) -> tuple[Annotator, tuple[Factor, ...], Style]:
    side = SideRecipe(lang=options.lang or "", tokenized=options.tokenized)
    sentiment = Sentiment(levels=options.levels or 3, negation=options.negation or "full")
    side = side.replace(**built_in_means(side, options.factors or ["sentiment"], sentiment))
    factors = options.factors or default_factors(side, is_source=True)
    if not options.reverse:
        require_factors(side, factors, "tenor", "Annotate a corpus with it, and follow that with --like.")
        factored.check_layout(Layout(style="moses", factors={"src": factors}))
    return annotator(side, {}), factors, "moses"


def _sources(pattern: str | None) -> Iterator[tuple[str, IO[bytes]]]:
    if not pattern:
        yield "standard input", sys.stdin.buffer
    for file in find_files(pattern) if pattern else ():
        with file.location.open() as stream:
            yield str(file.location), decompressed(stream)


@contextmanager
def _sink(path: str | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file that appears only when it is whole."""
    if not path:
        yield sys.stdout.buffer
        return
    with Location.parse(path).replacing() as file:
        yield file


class _BeforeEachRead(io.BufferedIOBase):
    """Calls `action` before it may have to wait for input. So lines that came together form a batch."""

    def __init__(self, stream: Any, action: Callable[[], None], name: str) -> None:
        self._stream, self._action, self._name = stream, action, name
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        if data := self._block.read(size):
            return data
        self._action()
        with naming_damage(self._name):
            self._block = io.BytesIO(self._stream.read1(BATCH_BYTES))
        return self._block.read(size)
