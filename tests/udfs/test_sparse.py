from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tenor.udfs.sparse import Sparse, total

CELLS = st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 3)), st.sampled_from([-2, -1, 1, 2, 2**40]))


def sparse(cells):
    places = sorted(cells)
    return Sparse(
        np.array([row << 32 | column for row, column in places], int), np.array([cells[each] for each in places], int)
    )


def cells_of(table):
    return list(zip(zip(table.rows, table.columns, strict=True), table.values, strict=True))


@given(st.lists(CELLS))
def test_the_total_is_the_sum_in_order_without_zeros(tables):
    expected = Counter()
    for cells in tables:
        expected.update(cells)
    assert cells_of(total(map(sparse, tables))) == sorted(item for item in expected.items() if item[1])


@given(CELLS, st.sets(st.integers(0, 5)))
def test_rows_can_be_picked(cells, rows):
    picked = sparse(cells).of_rows(np.array(sorted(rows), int))
    assert cells_of(picked) == sorted(item for item in cells.items() if item[0][0] in rows)
