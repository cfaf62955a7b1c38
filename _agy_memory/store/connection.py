"""The connection to the file: opening it, running statements, and noticing that it was replaced."""

from __future__ import annotations

import os
import sqlite3
import time
from _thread import RLock  # `threading` is too slow to import before every prompt
from collections.abc import Iterable, Sequence

from ..errors import AgyMemoryError, BusyError
from ..item import Value
from . import schema

_POLL = 0.003  # SQLite's own waiting backs off to 100 ms, and would miss the gaps between a long job's batches
_READ_PATIENCE_MS = 5_000  # in WAL mode a reader only waits while another process recovers or closes the file


class Connection:
    """It is opened when first needed, and again when it is out of date. `Store` adds the transactions."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.connection: sqlite3.Connection
        self.is_stand_in = False
        self._is_known = False  # whether this connection's file was found to be ours
        self._opened: object = None  # what `_identity` was when the connection was made
        self._turn = RLock()

    def run(self, sql: str, *values: Value) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[Value]]) -> None:
        self.connection.executemany(sql, rows)

    def all(self, sql: str, *values: Value) -> list[Value]:
        return self.connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Value) -> list[Value]:
        return [row[0] for row in self.connection.execute(sql, values)]

    def value(self, sql: str, *values: Value) -> Value:
        """The first column of the first row, or None."""
        row = self.connection.execute(sql, values).fetchone()
        return row[0] if row else None

    def close(self) -> None:
        with self._turn:
            if self._opened is not None:
                self._opened = None
                self.connection.close()

    def _version(self) -> int:
        if self.value("PRAGMA user_version") == schema.VERSION and self._is_known:
            return schema.VERSION
        version = schema.version_of(self.connection, self.path)
        self._is_known = version == schema.VERSION
        return version

    def _connect(self, target: str, *, frozen: bool = False) -> None:
        self.close()
        self.is_stand_in, self._is_known = frozen or target == ":memory:", False
        identity = self._identity()
        self.connection = connect(target, frozen=frozen)
        self._opened = identity

    def _identity(self) -> object:
        """Changes when the connection is out of date: the file was replaced, or changed behind a stand-in."""
        if not self.is_stand_in:
            return file.st_ino if (file := _stat(self.path)) else ()
        files = filter(None, map(_stat, (self.path, f"{self.path}-wal")))
        return [(file.st_ino, file.st_mtime_ns, file.st_size) for file in files if file.st_size]

    def _insist(self, statement: str, deadline: float) -> None:
        self.run("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    self.all(statement)
                    return
                except sqlite3.OperationalError as error:
                    if not self._is_busy(error) or time.monotonic() >= deadline:
                        raise
                time.sleep(_POLL)
        finally:
            self.run(f"PRAGMA busy_timeout = {_READ_PATIENCE_MS}")

    def _may_read_frozen(self, error: sqlite3.Error) -> bool:
        """With nothing in the WAL the file alone is whole, unless another process is at work on it."""
        wal = _stat(f"{self.path}-wal")
        return not self._is_busy(error) and not (wal and wal.st_size)

    def _is_busy(self, error: sqlite3.Error) -> bool:
        return isinstance(self._explained(error), BusyError)

    def _explained(self, error: sqlite3.Error) -> AgyMemoryError:
        from .failures import explain

        return explain(error, self.path)


def connect(path: str, *, frozen: bool = False) -> sqlite3.Connection:
    """`frozen` promises that nobody writes, so that SQLite needs no lock and no file beside the database."""
    if frozen:
        path = f"file:{path.replace('%', '%25').replace('?', '%3f').replace('#', '%23')}?immutable=1"
    connection = sqlite3.connect(
        path, timeout=_READ_PATIENCE_MS / 1000, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.execute("PRAGMA secure_delete = ON")  # what is deleted is overwritten
    return connection


def _stat(path: str) -> os.stat_result | None:
    """None if it is missing, as a WAL may be from one moment to the next."""
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise AgyMemoryError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.") from error
