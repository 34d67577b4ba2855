"""One writer at a time. The system frees the lock when its holder dies."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from filelock import FileLock, Timeout

from ome.errors import BusyError
from ome.library.home import Home

PATIENCE = 120.0


def writing(home: Home, patience: float = PATIENCE) -> AbstractContextManager[None]:
    home.create()
    return holding(home.lock, patience)


@contextmanager
def holding(path: str, patience: float = PATIENCE) -> Iterator[None]:
    """May be nested."""
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=patience, poll_interval=0.01)
    except Timeout:
        raise BusyError("busy", "another ome command is writing; try again when it ends") from None
    try:
        yield
    finally:
        lock.release()
