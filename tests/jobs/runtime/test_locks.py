import time

import pytest
from pyarrow import fs

from tenor import InputError
from tenor.jobs.runtime import locks
from tenor.jobs.runtime.storage import Location


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A folder that is treated as one in an object store."""
    monkeypatch.setattr(locks, "LEASE_SECONDS", 1.5)
    return Location("store://", str(tmp_path), fs.LocalFileSystem())


def test_a_live_run_keeps_its_lease_for_longer_than_one_term(remote):
    with locks.lock(remote):
        time.sleep(1.1 * locks.LEASE_SECONDS)
        with pytest.raises(InputError, match="Another run is writing"), locks.lock(remote):
            pass
        locks.require_held(remote)
    assert remote.list() == []


def test_a_dead_runs_lease_runs_out_and_is_cleared(remote):
    (remote / "_lock-dead").create().close()
    with locks.lock(remote):
        assert not (remote / "_lock-dead").exists()


def test_a_run_that_was_taken_for_dead_may_not_publish(remote):
    with locks.lock(remote):
        (remote / remote.list()[0].base_name).delete()
        with pytest.raises(InputError, match="took over"):
            locks.require_held(remote)


def test_an_object_too_large_to_copy_is_moved_all_the_same(remote, monkeypatch):
    monkeypatch.setattr("tenor.jobs.runtime.storage.LARGEST_COPY", 2)
    with (remote / "a").replacing() as file:
        file.write(b"large")
    assert [(info.base_name, info.size) for info in remote.list()] == [("a", 5)]
