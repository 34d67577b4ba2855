"""Recovering from a damaged index or journal."""

import os
from collections.abc import Callable
from typing import TypeVar

from ome.errors import OmeError
from ome.library.database import DamagedError, DatabaseError, remove_database
from ome.library.disk import once_closed, read_bytes, replace_file
from ome.library.home import Home
from ome.library.observer import Observer
from ome.memory.core import LONGEST_WAIT

_T = TypeVar("_T")
_REPAIRS = 3


def healing(home: Home, observer: Observer, work: Callable[[], _T]) -> _T:
    """Damage can show at any query, so on finding it start that file afresh and redo the work."""
    for _ in range(_REPAIRS):
        last_repair = _last_repair(home)
        try:
            return work()
        except DatabaseError as fault:
            from ome.library.lock import writing

            with writing(home, LONGEST_WAIT):
                # After another process's repair, the fault concerns a file that is gone.
                if _last_repair(home) == last_repair:
                    if not isinstance(fault, DamagedError):
                        raise
                    _start_afresh(home, fault.path, observer)
    return work()


def _last_repair(home: Home) -> bytes | None:
    return read_bytes(home.last_repair) if os.path.isdir(home.root) else None


def _start_afresh(home: Home, path: str, observer: Observer) -> None:
    if path == home.journal and os.path.exists(path):
        kept = f"{path}.damaged"  # unlike the index, it cannot be rebuilt
        once_closed(os.replace, path, kept)
        message = f"the journal was damaged and starts afresh; the old one is {kept}"
        observer.warn(OmeError("damaged", message))
    remove_database(path)
    replace_file(home.last_repair, os.urandom(8).hex().encode())
