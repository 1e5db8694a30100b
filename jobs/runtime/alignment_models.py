"""The model that an output of `align` keeps beside its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from tenor.jobs.runtime.folder import Folder
from tenor.jobs.runtime.recipes import followed_side
from tenor.jobs.runtime.storage import Blob
from tenor.schemas.errors import InputError
from tenor.udfs.arrays import Floats

_JUMPS, _TABLE = "_alignment/jumps.parquet", "_alignment/words-"


@dataclass(frozen=True)
class AlignmentModel:
    blocks: tuple[Blob, ...]
    jump_table: Blob

    @classmethod
    def of(cls, folder: Folder, corpus: Folder) -> Self:
        """`folder`'s model, for use on `corpus`."""
        if not (model := cls.among(folder.blobs)):
            raise InputError(
                f"{folder} is the output of `tenor {folder.manifest.provenance.step}`, and has no word-translation "
                "tables. Name the output of `tenor align` itself."
            )
        for side in corpus.recipe.sides:
            followed_side(corpus, folder, side)
        return model

    @classmethod
    def among(cls, files: dict[str, Blob]) -> Self | None:
        blocks = tuple(blob for name, blob in files.items() if name.startswith(_TABLE))
        return cls(blocks, files[_JUMPS]) if _JUMPS in files else None

    @property
    def files(self) -> dict[str, Blob]:
        return {f"{_TABLE}{number:05}.parquet": blob for number, blob in enumerate(self.blocks)} | {
            _JUMPS: self.jump_table
        }

    def tables(self, *columns: str) -> Iterator[pa.Table]:
        return (blob.table(["src", "tgt", *columns], encoded=True) for blob in self.blocks)

    def jumps(self) -> Floats:
        return np.array(self.jump_table.table().columns)
