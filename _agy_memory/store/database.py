"""The connection to the file, and its transactions."""

from __future__ import annotations

import os
import sqlite3
import time
from _thread import RLock  # `threading` is too slow to import before every prompt
from collections.abc import Callable, Iterable, Sequence

from ..errors import AgyMemoryError, BusyError, notice
from ..item import Value
from . import schema
from .failures import explain

PATIENCE = 30.0  # seconds that a write waits for another
_POLL = 0.003  # SQLite's own waiting backs off to 100 ms, and would miss the gaps between a long job's batches
_READ_PATIENCE_MS = 5_000  # in WAL mode a reader only waits while another process recovers or closes the file


class Store:
    """One database file. All SQL runs inside `with store.reading():` or `with store.writing():`, which nest.

    Reading never creates or changes the file. While it is missing or still a legacy file, reads go to a stand-in in
    memory. Threads may share a store: they take turns.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.connection: sqlite3.Connection
        self.deferred: dict[str, Callable[[], None]] = {}  # gathered work by name, done before the commit
        self.is_stand_in = False
        self._is_known = False  # whether this connection's file was found to be ours
        self._opened: object = None  # what `_identity` was when the connection was made
        self._turn = RLock()
        self._open_transactions: list[bool] = []  # whether each one writes

    def reading(self) -> Transaction:
        """One consistent snapshot; never waits for a writer."""
        return Transaction(self, writes=False)

    def writing(self, patience: float = PATIENCE, *, durable: bool = True) -> Transaction:
        """All or nothing, and on disk when the block ends. Raises BusyError after `patience` seconds."""
        return Transaction(self, writes=True, patience=patience, durable=durable)

    def if_free(self, write: Callable[[], object]) -> bool:
        """Bookkeeping that is worth no waiting, no sync, no new file and no error. Says whether it was written."""
        try:
            with self.reading():
                if self.is_stand_in:
                    return False
            with self.writing(0, durable=False):
                write()
        except AgyMemoryError:  # busy, read-only or full: the next real write will say so
            return False
        return True

    def outside_transaction(self, statement: str) -> list[Value]:
        """Run what SQLite refuses inside a transaction: VACUUM or a checkpoint."""
        with self._turn:
            with self.writing():
                pass  # opens the real file, and waits for other writers
            try:
                return self.all(statement)
            except sqlite3.Error as error:
                raise explain(error, self.path) from error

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

    def settle(self) -> None:
        """Do the deferred work now."""
        while self.deferred:
            self.deferred.popitem()[1]()

    def close(self) -> None:
        with self._turn:
            if self._opened is not None:
                self._opened = None
                self.connection.close()

    def _begin_reading(self) -> None:
        if self._opened != self._identity():
            self._connect(self.path if os.path.exists(self.path) else ":memory:")
        try:
            self.run("BEGIN")
            version = self._version()
        except sqlite3.OperationalError as error:
            wal = _stat(f"{self.path}-wal")
            if isinstance(explain(error, self.path), BusyError) or (wal and wal.st_size):
                raise
            # WAL needs files beside the database even to read, which a read-only folder or a full disk denies.
            # With nothing in the WAL, the file alone is whole: read it as it is for as long as it stays so.
            self._connect(self.path, frozen=True)
            self.run("BEGIN")
            version = self._version()
        if version in (schema.EMPTY, schema.LEGACY):
            self._stand_in_for(version)
        elif version < schema.VERSION:
            self.run("COMMIT")
            self._begin_writing(PATIENCE, durable=True)
            self.run("COMMIT")
            self.run("BEGIN")

    def _begin_writing(self, patience: float, *, durable: bool) -> None:
        if self.is_stand_in or self._opened != self._identity():
            if not os.path.exists(self.path):
                self._stand_in_for(schema.EMPTY)  # an SQLite that cannot hold our tables fails here, and leaves no file
            create_private(self.path)
            self._connect(self.path)
        deadline = time.monotonic() + patience
        # WAL lets readers go on during a write. It is a property of the file, so first make sure that it is ours.
        if self.value("PRAGMA journal_mode") != "wal":
            self.run("BEGIN")
            self._version()
            self.run("COMMIT")
            self._insist("PRAGMA journal_mode = WAL", deadline)
        # FULL: an acknowledged write survives a power cut. NORMAL may lose the write then, but not the file.
        self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self._insist("BEGIN IMMEDIATE", deadline)
        if (version := self._version()) < schema.VERSION:
            self._upgrade(version)
            self._insist("BEGIN IMMEDIATE", deadline + patience)

    def _version(self) -> int:
        if self.value("PRAGMA user_version") == schema.VERSION and self._is_known:
            return schema.VERSION
        version = schema.version_of(self.connection, self.path)
        self._is_known = version == schema.VERSION
        return version

    def _upgrade(self, version: int) -> None:
        """In a transaction of its own, so that it stands even if the write that caused it is refused."""
        from . import backups, legacy

        backup = "" if version == schema.EMPTY else backups.create(self.path, "upgrade")
        schema.migrate(self.connection, version)
        if version == schema.LEGACY:
            legacy.absorb(self)
        self.settle()
        self.run("COMMIT")
        if os.stat(self.path).st_uid == os.geteuid():
            for file in filter(os.path.exists, (self.path, f"{self.path}-wal", f"{self.path}-shm")):
                os.chmod(file, 0o600)
        if backup:
            notice(f"{self.path} now has this version's format. The file as it was is kept at {backup}")

    def _stand_in_for(self, version: int) -> None:
        self.is_stand_in = True
        identity = self._identity()
        records = []
        if version == schema.LEGACY:
            from . import legacy

            records = legacy.read(self)
        self._connect(":memory:")
        self._opened = identity
        self.run("BEGIN")
        schema.migrate(self.connection, schema.EMPTY)
        if records:
            legacy.store_all(self, records)
        self.settle()
        self.run("COMMIT")
        self.run("BEGIN")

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
                    if not isinstance(explain(error, self.path), BusyError) or time.monotonic() >= deadline:
                        raise
                time.sleep(_POLL)
        finally:
            self.run(f"PRAGMA busy_timeout = {_READ_PATIENCE_MS}")


class Transaction:
    """Only the outermost one begins and commits. SQLite's errors leave it as AgyMemoryError."""

    def __init__(self, store: Store, *, writes: bool, patience: float = 0, durable: bool = True) -> None:
        self._store, self._writes, self._patience, self._durable = store, writes, patience, durable

    def __enter__(self) -> Store:
        store = self._store
        store._turn.acquire()
        outer = store._open_transactions[:1]
        store._open_transactions.append(self._writes)
        try:
            if outer == [False] and self._writes:
                raise AgyMemoryError("Cannot write while a read of the same Memory is under way. Finish it first.")
            if not outer and self._writes:
                store._begin_writing(self._patience, durable=self._durable)
            elif not outer:
                store._begin_reading()
        except BaseException as error:
            self.__exit__(None, error, None)
            raise
        return store

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        store = self._store
        try:
            if len(store._open_transactions) == 1:
                self._end(commit=error is None)
        except sqlite3.Error as failure:
            error = failure
        finally:
            store._open_transactions.pop()
            store._turn.release()
        if isinstance(error, sqlite3.Error):
            raise explain(error, store.path) from error

    def _end(self, *, commit: bool) -> None:
        store = self._store
        try:
            if commit:
                store.settle()
                store.run("COMMIT")
        finally:
            store.deferred.clear()
            if store._opened is not None and store.connection.in_transaction:
                store.run("ROLLBACK")


def connect(path: str, *, frozen: bool = False) -> sqlite3.Connection:
    """`frozen` promises that nobody writes, so that SQLite needs no lock and no file beside the database."""
    if frozen:
        path = f"file:{path.replace('%', '%25').replace('?', '%3f').replace('#', '%23')}?immutable=1"
    connection = sqlite3.connect(
        path, timeout=_READ_PATIENCE_MS / 1000, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.execute("PRAGMA secure_delete = ON")  # what is deleted is overwritten
    return connection


def create_private(path: str) -> None:
    """Create the file if it is missing, and its folders, for their owner alone."""
    try:
        make_folders(os.path.dirname(path))
        # Only a new file is opened: closing a descriptor would drop the locks that this process holds on it.
        os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError as error:
        if not os.path.exists(path):
            raise AgyMemoryError(
                f"Cannot create {path}: {error.strerror}. Choose a folder that you can write."
            ) from error


def make_folders(folder: str) -> None:
    """Unlike os.makedirs, this gives every new level the private mode."""
    if not os.path.exists(folder):
        make_folders(os.path.dirname(folder))
        os.makedirs(folder, 0o700, exist_ok=True)


def _stat(path: str) -> os.stat_result | None:
    """None if it is missing, as a WAL may be from one moment to the next."""
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise AgyMemoryError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.") from error


def marks(values: Sequence[object]) -> str:
    """The placeholders for `IN (…)`. SQLite takes 32,766 at most."""
    return ",".join("?" * len(values))
