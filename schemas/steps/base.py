"""What a command's definition is made of."""

import codecs
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails

from tenor.schemas.errors import InputError, unknown
from tenor.schemas.manifest import Kind
from tenor.schemas.recipe import Factor, Record

T = TypeVar("T")


@dataclass(frozen=True)
class Reads:
    """Marks an option as an input: tenor's folders of these kinds or, with no kind, raw files."""

    kinds: tuple[Kind, ...] = ()


def _path(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str | os.PathLike) else value


def _comma_separated(value: object) -> object:
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else value


def _settings(value: object) -> object:
    value = _one_or_more(value)
    if isinstance(value, Mapping):
        return {key: str(setting) for key, setting in value.items()}
    if not isinstance(value, list | tuple) or not all("=" in str(item) for item in value):
        raise ValueError("write each as KEY=VALUE")
    return dict(str(item).split("=", 1) for item in value)


def _whole_number(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _language(code: str) -> str:
    if not re.fullmatch(r"[a-zA-Z]{2,3}([-_][a-zA-Z0-9]{2,8})*", code):
        raise ValueError(f"'{code}' is no language code; write it as en, fr or pt-br")
    return code.lower()


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
        return codecs.lookup(name).name
    except LookupError, UnicodeError:
        raise ValueError(f"'{name}' is unknown; common ones are latin-1, cp1252 and utf-16") from None


def _distinct(factors: tuple[Factor, ...]) -> tuple[Factor, ...]:
    if not factors or len(set(factors)) < len(factors):
        raise ValueError("name at least one factor, and each just once")
    return factors


Path = Annotated[str, BeforeValidator(_path), Field(min_length=1)]
Many = Annotated[tuple[T, ...], BeforeValidator(_one_or_more)]
Commas = Annotated[tuple[T, ...], BeforeValidator(_comma_separated)]
Numbered = Annotated[T, BeforeValidator(_whole_number)]
Settings = Annotated[dict[str, str], BeforeValidator(_settings)]
Language = Annotated[str, AfterValidator(_language)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Share = Annotated[float | None, Field(ge=0, le=1)]
Factors = Annotated[Commas[Factor], AfterValidator(_distinct)]

FILES = Reads()
CORPUS = Reads(("corpus",))
RECIPE = Reads(("corpus", "export", "phrase table"))


def option(description: str, default: Any = ..., metavar: str | None = None, **limits: Any) -> Any:
    return Field(default, description=description, title=metavar, **limits)


def flag(field: str) -> str:
    return "--" + field.rstrip("_").replace("_", "-")


class Options(Record):
    """A command: its docstring is its help, and its fields are its options in every interface."""

    command: ClassVar[str]
    function: ClassVar[str]  # As `module:name` under tenor.jobs, so that help imports none of them.
    positional: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Validate options from any interface, with one message for all that is wrong."""
        try:
            # A field that ends in an underscore, since Python or pydantic has its name, is known without it too.
            fields = {name.rstrip("_"): name for name in cls.model_fields}
            named = {key.replace("-", "_"): value for key, value in values.items()}
            return cls.model_validate({fields.get(name, name): value for name, value in named.items()})
        except ValidationError as error:
            problems = dict.fromkeys(cls._explain(details) for details in error.errors())
            raise InputError(f"{cls.command}: {' '.join(problems)}") from None

    @classmethod
    def shown(cls, field: str) -> str:
        """An option's name as messages write it."""
        return field.upper() if field in cls.positional else flag(field)

    @classmethod
    def _explain(cls, details: ErrorDetails) -> str:
        problem = details["msg"].removeprefix("Value error, ")
        if not details["loc"]:
            return problem
        field = str(details["loc"][0])
        match details["type"]:
            case "extra_forbidden":
                return unknown("option", flag(field)[2:], (flag(name)[2:] for name in cls.model_fields))
            case "missing":
                return f"{cls.shown(field)} is required."
            case "literal_error":
                choices = re.findall(r"(?!or\b)\b[\w+-]+", details["ctx"]["expected"])
                return unknown(f"{cls.shown(field)} value", str(details["input"]), choices)
        return f"{cls.shown(field)}: {problem[0].lower()}{problem[1:]}."


class SparkOptions(Options):
    """Options that change how work runs, and never its result."""

    master: str | None = option("Spark master. Default: what spark-submit set, else local[*].", None, "URL")
    conf: Settings = option("A Spark setting. Can be repeated.", {}, "KEY=VALUE")
    force: bool = option("Run even if the output is up to date.", False)
    json_logs: bool = option("On the command line: write messages as JSON lines.", False)


class StepOptions(SparkOptions):
    """A step: a command that turns its inputs into one output folder."""

    out: Path = option("The output folder, as a path or URI.", metavar="FOLDER")

    @classmethod
    def inputs(cls) -> dict[str, Reads]:
        fields = cls.model_fields.items()
        return {name: mark for name, field in fields for mark in field.metadata if isinstance(mark, Reads)}

    def passes_on(self) -> dict[str, str]:
        """The arguments that later steps of a pipeline get where they leave them out."""
        return {"corpus": self.out}


class Guarded(StepOptions):
    """A step that decides a corpus' rows, with thresholds that its result must meet to be published."""

    max_rejected: Share = option("Fail if a larger share of the rows is rejected.", None, "SHARE")
    max_drop: Share = option("Fail if the rows fall by a larger share of the last result's.", None, "SHARE")
    max_unknown: Share = option(
        "Fail if a larger share of the tokens are words that the last result lacks.", None, "SHARE"
    )
