"""Language models: the output of `tenor lm`, or any ARPA or KenLM file."""

import shutil
import tempfile
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

lazy import kenlm

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.raw_files import RawFile
from tenor.schemas.errors import InputError
from tenor.schemas.manifest import MANIFEST
from tenor.schemas.recipe import Factor
from tenor.udfs.formats.streams import peek

ARPA = "lm.arpa.gz"
_BINARY = b"mmap lm "


def language_model(files: list[RawFile], wanted: Factor) -> RawFile:
    """The one model among `files`. Where tenor made it, it must be of the factor that is `wanted`."""
    top = min((file.location.parent for file in files), key=str)
    if (top / MANIFEST).exists() and (len(files) > 1 or files[0].location.name == ARPA):
        folder = Folder.open(top, ("language model", "lexical choice"))
        assert folder.recipe.layout
        ((factor,),) = folder.recipe.layout.factors.values()
        if factor != wanted:
            raise InputError(f"{folder} is a model of {factor}. Make one with `tenor lm --factor {wanted}`.")
        files = [folder.raw(ARPA)]
    if len(files) > 1:
        raise InputError(f"{top} has {len(files)} files. Name the language model itself.")
    with files[0].stream() as stream:
        head = peek(stream)[0]
    if not head.startswith(_BINARY) and b"\\data\\" not in head:
        raise InputError(f"{files[0].location} is neither ARPA nor KenLM's binary. Make a model with `tenor lm`.")
    return files[0]


def require_kenlm() -> None:
    if not find_spec("kenlm"):
        raise InputError("Querying a language model needs kenlm. Install the wheel of it that `./build.sh dist` makes.")


@lru_cache(2)
def load(file: RawFile) -> Any:
    """As a `kenlm.Model`. It reads only local files, and compressed ones only where it was built for them."""
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    with file.stream() as stream, tempfile.NamedTemporaryFile() as copy:
        head, stream = peek(stream)
        in_place = head.startswith(_BINARY) and not file.location.scheme
        if not in_place:
            shutil.copyfileobj(stream, copy, 1 << 22)
            copy.flush()
        try:
            return kenlm.Model(file.location.path if in_place else copy.name, config)
        except OSError as error:
            raise InputError(f"KenLM cannot load {file.location}. Make it again. It says: {error.__cause__}") from None
