import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenor.udfs.intrinsics import find_byte, log


@given(st.floats(1e-300, 1e300))
def test_the_logarithm_has_fourteen_digits(value):
    assert log(value) == pytest.approx(math.log(value), rel=1e-14, abs=1e-15)


@given(st.binary(), st.integers(0, 3), st.data())
def test_a_byte_is_found_between_the_edges_alone(data, byte, draw):
    start, end = (draw.draw(st.integers(0, len(data))) for _ in range(2))
    expected = data.find(byte, start, end)
    assert find_byte(np.frombuffer(data, np.uint8), byte, start, end) == (expected if expected >= 0 else end)
