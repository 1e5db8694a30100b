"""One run at a time for each output folder."""

import fcntl
import logging
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from threading import Event, Thread
from uuid import uuid4

from tenor.jobs.runtime.storage import Location
from tenor.schemas.errors import InputError

log = logging.getLogger("tenor")

LOCK = "_lock"
LEASE_SECONDS = 120.0  # A run that has given no sign of life for this long counts as dead.

_leases: dict[Location, Location] = {}


def lock(out: Location) -> AbstractContextManager[None]:
    return _lease(out) if out.scheme else _file_lock(out)


def require_held(out: Location) -> None:
    """A run that stalled for long may have been taken for dead."""
    if out in _leases and not _leases[out].exists():
        raise InputError(f"Another run took over {out} while this one was stalled, so this one published nothing.")


def _busy(out: Location) -> InputError:
    return InputError(f"Another run is writing {out}. Wait for it, or name another --out.")


@contextmanager
def _file_lock(out: Location) -> Iterator[None]:
    path = (out / LOCK).path
    with open(path, "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # A run that ended just now has removed the file that was opened here.
            held = os.path.samestat(os.fstat(file.fileno()), os.stat(path))
        except BlockingIOError, FileNotFoundError:
            held = False
        if not held:
            raise _busy(out)
        try:
            yield
        finally:
            os.unlink(path)


@contextmanager
def _lease(out: Location) -> Iterator[None]:
    """Object stores have no locks. Each run writes a file and then looks for others', so of two at least one sees
    the other. A lease is renewed for as long as its run lives."""
    own, done = out / f"{LOCK}-{uuid4().hex}", Event()

    def keep_alive() -> None:
        while not done.wait(LEASE_SECONDS / 8):
            with suppress(OSError):
                if own.exists():
                    own.create().close()

    own.create().close()
    (renewer := Thread(target=keep_alive, daemon=True)).start()
    try:
        _outlive_others(out, own)
        _leases[out] = own
        yield
    finally:
        done.set()
        renewer.join()
        if _leases.get(out) == own:
            del _leases[out]
        own.delete()


def _outlive_others(out: Location, own: Location) -> None:
    """Wait until each other lease is renewed, and give way, or has run out. All times are the store's own."""
    first_seen: dict[str, int] = {}
    while True:
        times = {info.base_name: info.mtime_ns for info in out.list() if info.base_name.startswith(LOCK)}
        now = times.pop(own.name, None)
        if now is None or any(first_seen.get(name, written) != written for name, written in times.items()):
            raise _busy(out)
        for name in [name for name, written in times.items() if now - written > LEASE_SECONDS * 1e9]:
            (out / name).delete()
            del times[name]
        if not times:
            return
        if not first_seen:
            log.info("Waiting to see whether another run is still writing %s", out)
        first_seen |= times
        time.sleep(LEASE_SECONDS / 60)
