import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from tenor.udfs.formats.printing import numbers


@given(st.lists(st.floats(0, 2.0**40, width=32) | st.integers(0, 10**7), min_size=1, max_size=5))
@example([1 / 1024, 0.0001, 0.99999994, 999999.5, 100000, 1234565])
def test_numbers_are_printed_as_c_prints_them(values):
    assert numbers(*np.array(values)[:, None]).to_pylist() == [" ".join(f"{value:g}" for value in values)]
