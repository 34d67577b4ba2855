"""One writer at a time. The system frees the lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ome.errors import BusyError
from ome.library.home import Home

PATIENCE = 120.0


@contextmanager
def writing(home: Home, patience: float = PATIENCE) -> Iterator[None]:
    """May be nested."""
    home.create()
    lock = FileLock(home.lock, is_singleton=True)
    try:
        lock.acquire(timeout=patience, poll_interval=0.01)
    except Timeout:
        raise BusyError("busy", "another ome command is writing; try again when it ends") from None
    try:
        yield
    finally:
        lock.release()
