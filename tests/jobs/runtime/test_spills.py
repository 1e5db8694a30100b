import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenor import InputError
from tenor.jobs.runtime.build import Build
from tenor.jobs.runtime.spills import Exchange
from tenor.jobs.runtime.storage import Location
from tenor.jobs.runtime.tasks import Tasks


@settings(max_examples=30)
@given(st.integers(1, 12), st.lists(st.lists(st.integers(0, 99), max_size=20), min_size=1, max_size=9))
def test_each_bucket_gets_its_rows_in_order_in_one_trip_or_two(out, monkeypatch, buckets, sent):
    monkeypatch.setattr("tenor.jobs.runtime.spills.MOST_BATCHES", 4)
    monkeypatch.setattr(Tasks, "_in_place", lambda *_: True)
    (scratch := out()).mkdir()
    exchange = Exchange(Build({}, Location.parse(str(scratch)), None, None), buckets)
    columns = [np.array(each, int) for each in sent]
    delivery = exchange.deliver([exchange.send(pa.table({"n": each}), each % buckets) for each in columns])
    for bucket in range(buckets):
        assert delivery.rows(bucket).to_pydict() == {"n": [n for each in sent for n in each if n % buckets == bucket]}
    delivery.discard()
    assert not list(scratch.iterdir())


def test_a_file_too_large_for_s3_is_refused_before_it_is_joined(tmp_path, monkeypatch):
    monkeypatch.setattr("tenor.jobs.runtime.build.LARGEST_UPLOAD", 5)
    build = Build({}, Location("s3://", str(tmp_path), pa.fs.LocalFileSystem()), None, None)
    pieces = [build.save([b"abc"])] * 2
    with pytest.raises(InputError, match=r"corpus\.en would be over"):
        build.join({"corpus.en": pieces})
