"""SQLite, as the index and the journal use it."""

import _sqlite3 as sqlite3  # the package adds only date adapters, and a twentieth to every hook
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ome.errors import OmeError
from ome.library.disk import once_closed

_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DISK_CODES = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)


class DatabaseError(OmeError):
    """The index or the journal cannot be used."""


class UnwritableError(DatabaseError):
    """As on a full or read-only disk."""


class DamagedError(DatabaseError):
    """`memory.healing` answers this by starting the file afresh."""

    def __init__(self, path: str, cause: object) -> None:
        super().__init__("damaged", f"{path} is damaged ({cause}); run `ome doctor --repair`")
        self.path = path


class Database:
    def __init__(self, path: str, steps: Mapping[int, str], patience: float) -> None:
        """`steps` has the SQL that leads to each version. Any other version counts as damage."""
        self.path = path
        self._unwritable: DatabaseError | None = None
        try:
            self._open(path, steps, patience)
        except UnwritableError as fault:
            # Even to read, SQLite makes files beside this one, unless told that it cannot change.
            log = f"{path}-wal"
            if not os.path.exists(path) or (os.path.exists(log) and os.path.getsize(log)):
                raise
            self._unwritable = fault
            quoted = "".join(f"%{ord(char):x}" if char in "%?#" else char for char in path)
            self._open(f"file:{quoted}?immutable=1", steps, patience)

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._naming_faults():
            try:
                return self._connection.execute(sql, values).fetchall()
            except UnicodeDecodeError as error:  # SQLite's complaint quotes the damaged bytes
                raise sqlite3.DatabaseError("Could not decode its schema") from error

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._naming_faults():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("BEGIN IMMEDIATE")
        with self._naming_faults(), self._connection:
            yield

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """For JSON that we stored: damage inside a value is nothing that SQLite can see."""
        try:
            yield
        except (ValueError, TypeError, KeyError) as error:
            raise DamagedError(self.path, f"a row does not parse: {error}") from error

    def check(self) -> None:
        """Read every page."""
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise DamagedError(self.path, verdict)

    def shred(self) -> None:
        """Leave no deleted row behind, in a free page or in the write-ahead log."""
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            cure = "run `ome doctor --repair` when it has ended"
            raise DatabaseError("database", f"another program is reading {self.path}; {cure}")

    def close(self) -> None:
        self._connection.close()

    def _open(self, address: str, steps: Mapping[int, str], patience: float) -> None:
        with self._naming_faults():
            self._connection = sqlite3.connect(
                address, timeout=patience, isolation_level=None, uri=bool(self._unwritable)
            )
        try:
            self._prepare(steps)
        except OmeError:
            self.close()
            raise

    def _prepare(self, steps: Mapping[int, str]) -> None:
        self.rows("PRAGMA synchronous = NORMAL")
        if self._version() == max(steps):
            return
        self._enter_wal_mode()
        with self.transaction():
            found = self._version()
            if found and found not in steps:
                raise DamagedError(self.path, f"it has version {found}, not {max(steps)}")
            for version in sorted(version for version in steps if version > found):
                for statement in steps[version].split(";"):
                    self.rows(statement)
                self.rows(f"PRAGMA user_version = {version}")

    def _version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _enter_wal_mode(self) -> None:
        with self._naming_faults():
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                # SQLite does not wait here. Whoever is in the way is making the same change.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if self._unwritable:  # read without locks, a sound file can also look damaged
                raise self._unwritable from error
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE_CODES or str(error).startswith(("no such ", "Could not decode")):
                raise DamagedError(self.path, error) from error
            advice = "check the disk's free space and the file's permissions, then try again"
            if code == sqlite3.SQLITE_BUSY:
                advice = "try again when the program that holds it has ended"
            kind = UnwritableError if code in _DISK_CODES else DatabaseError
            raise kind("database", f"cannot use {self.path} ({error}); {advice}") from error


def remove_database(path: str) -> None:
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            once_closed(os.remove, path + suffix)
