"""Word links, written `i-j`: source first, counted from 0."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenor.udfs.arrays import Ints, owners_of, to_numpy
from tenor.udfs.text.words import Words

_MALFORMED = 2**31 - 1


class Links(NamedTuple):
    """Pair n links the positions `src[k]` and `tgt[k]`, for k from `offsets[n]` to `offsets[n + 1] - 1`."""

    src: Ints
    tgt: Ints
    offsets: Ints

    @classmethod
    def parse(cls, lines: pa.Array | pa.ChunkedArray) -> Self:
        """A malformed link lies beyond any sentence."""
        words = Words.split(lines)
        ends = pc.extract_regex(words.vocabulary, r"^(?P<src>[0-9]{1,9})-(?P<tgt>[0-9]{1,9})$").flatten()
        src, tgt = (to_numpy(each.cast(pa.int32()).fill_null(_MALFORMED))[words.ids] for each in ends)
        return cls(src, tgt, words.offsets)

    @property
    def rows(self) -> Ints:
        return owners_of(self.offsets)

    def tokens(self, src: Words, tgt: Words) -> tuple[Ints, Ints]:
        """Each link's ends, counted among all tokens of their side."""
        rows = self.rows
        return src.offsets[rows] + self.src, tgt.offsets[rows] + self.tgt

    def lines(self) -> pa.Array:
        encoded = pc.dictionary_encode(pa.array(self.src.astype(np.int64) << 32 | self.tgt))
        ends = (pa.array(each).cast(pa.string()) for each in np.divmod(to_numpy(encoded.dictionary), 1 << 32))
        spelt, present = pc.binary_join_element_wise(*ends, "-"), pa.repeat("", len(self.offsets) - 1)
        return Words(spelt, np.array(encoded.indices), self.offsets, present).join()


def link_faults(lines: pa.Array, src_lengths: Ints, tgt_lengths: Ints) -> dict[int, str]:
    """What is wrong with the rows whose links are malformed or point outside their sentences."""
    links = Links.parse(lines)
    rows = links.rows
    outside = np.flatnonzero((links.src >= src_lengths[rows]) | (links.tgt >= tgt_lengths[rows]))
    faulty, first = np.unique(rows[outside], return_index=True)
    return {
        int(row): f"the link {lines[int(row)].as_py().split(' ')[link - links.offsets[row]]} does not fit a pair of "
        f"{src_lengths[row]} and {tgt_lengths[row]} tokens. Links are i-j, source first, counted from 0"
        for row, link in zip(faulty, outside[first], strict=True)
    }
