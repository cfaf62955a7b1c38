"""Manage the connection to the file and its transactions, and give each failure of SQLite a cause and a fix."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from threading import RLock

from .. import clock
from ..errors import AgyMemoryError, BusyError, notice
from ..item import Value
from . import schema

QUICK_TO_UPGRADE = 2_000_000  # bytes

PAGE = 1_000  # rows
LONGEST_WAL = 4_000_000  # bytes; about where SQLite would checkpoint by itself
PATIENCE = 30.0  # seconds that a write waits for another

PAUSE = 0.01  # seconds between a long job's transactions: longer than a waiting writer sleeps

_POLL = 0.003  # SQLite's own waiting backs off to 100 ms, and would miss the gaps between a long job's batches
_READ_PATIENCE_MS = 5_000  # in WAL mode a reader only waits while another process recovers or closes the file

_REPAIR = "Run `agy-memory doctor`, or restore a backup."

LOCKED = "{path} is locked by another process. Try again when that has finished."
_OTHER_PYTHON = "Use a Python with SQLite 3.34 or later, such as the one from python.org or your package manager."


class DamagedError(AgyMemoryError):
    """Report that the file's content is not what SQLite wrote."""


# By a part of SQLite's message, because Python 3.10 does not give the error's code.
_EXPLANATIONS: dict[str, tuple[type[AgyMemoryError], str]] = {
    "locked": (BusyError, LOCKED),
    "locking protocol": (BusyError, LOCKED),
    "no such module: fts5": (AgyMemoryError, f"This Python's SQLite was built without FTS5. {_OTHER_PYTHON}"),
    "json_each": (AgyMemoryError, f"This Python's SQLite was built without JSON functions. {_OTHER_PYTHON}"),
    "not a database": (DamagedError, f"{{path}} is not a database, or its start is damaged. Check the path. {_REPAIR}"),
    "malformed": (DamagedError, f"{{path}} is damaged. {_REPAIR}"),
    "vtable constructor": (DamagedError, f"{{path}} has a damaged index. {_REPAIR}"),
    "is full": (AgyMemoryError, "The disk that holds {path} is full, so nothing was changed. Free some space."),
    "readonly": (AgyMemoryError, "{path} or its folder is read-only, so nothing was changed. Make both writable."),
    "unable to open": (AgyMemoryError, "Cannot open {path}. Check that it is a file, and that you may use its folder."),
    "disk I/O": (AgyMemoryError, "Reading or writing {path} failed. Check the disk's free space and health."),
}


class Store:
    """Hold one database file. All SQL runs inside `with store.reading():` or `with store.writing():`, which nest.

    The connection is opened when first needed, and again when it is out of date. Reading never creates a file. While
    it is missing, still a legacy file, or of an earlier format and not writable, reads go to a stand-in in memory.
    """

    def __init__(self, path: str, *, is_for_agent: bool = False) -> None:
        self.path = path
        self.connection: sqlite3.Connection
        self.is_for_agent = is_for_agent  # then every read passes the gate out
        self.is_stand_in = False
        self.is_applying_sync = False  # it writes what another machine has changed, which `sync` need not pass on
        self.shown_at: float | None = None  # during `showing`, the time at which an item must be current to be read
        self.deferred: dict[str, Callable[[], None]] = {}  # gathered work by name, done before the commit
        self.ready: dict[object, Value] = {}  # what `index` has worked out ahead of the next transaction
        self._is_known = False  # whether this connection's file was found to be ours
        self._opened: object = None  # what `_identity` was when the connection was made
        self._open_transactions: list[bool] = []  # whether each one writes
        self._lock = RLock()

    def run(self, sql: str, *values: Value) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[Value]]) -> None:
        self.connection.executemany(sql, rows)

    def all(self, sql: str, *values: Value) -> list[Value]:
        return self.connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Value) -> list[Value]:
        return [row[0] for row in self.connection.execute(sql, values)]

    def row(self, sql: str, *values: Value) -> Value:
        """Return the first row, or None."""
        return self.connection.execute(sql, values).fetchone()

    def value(self, sql: str, *values: Value) -> Value:
        """Return the first column of the first row, or None."""
        return row[0] if (row := self.row(sql, *values)) else None

    def close(self) -> None:
        with self._lock:
            if self._opened is not None:
                self._opened = None
                self.connection.close()

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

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
        """Return a value that changes when the file is replaced, or is changed behind a stand-in."""
        if not self.is_stand_in:
            return file.st_ino if (file := _stat(self.path)) else ()
        files = filter(None, map(_stat, (self.path, f"{self.path}-wal")))
        return [(file.st_ino, file.st_mtime_ns, file.st_size) for file in files if file.st_size]

    def _run_when_free(self, statement: str, deadline: float) -> None:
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

    def reading(self) -> Transaction:
        """Read one consistent snapshot. It never waits for a writer."""
        return self.showing() if self.is_for_agent else Transaction(self)

    def showing(self, now: float | None = None) -> Transaction:
        """Read for an agent, or for a file that others get: every item then passes the gate out, `read.shown`."""
        transaction = Transaction(self)
        transaction.shown_at = clock.parse_or_now(now)
        return transaction

    def writing(self, patience: float = PATIENCE, *, durable: bool = True) -> Transaction:
        """Write all or nothing, on disk when the block ends. Raise BusyError after waiting `patience` seconds."""
        return Transaction(self, patience, durable=durable)

    def trying_out(self) -> Transaction:
        """Write like `writing`, but take all back when the block ends."""
        return Transaction(self, PATIENCE, commits=False)

    def try_write(self, write: Callable[[], object], patience: float) -> bool:
        """Try bookkeeping that is worth a short wait and a new file, but no sync and no error."""
        try:
            with self.writing(patience, durable=False):
                write()
        except AgyMemoryError:  # busy, read-only or full: the next real write will say so
            return False
        return True

    def try_write_now(self, write: Callable[[], object]) -> None:
        """Try bookkeeping that is worth neither a wait nor a new file."""
        try:
            with self.reading():
                if self.is_stand_in:
                    return
        except AgyMemoryError:  # the next real read will say so
            return
        self.try_write(write, patience=0)

    def repeat(self, step: Callable[[Store], object], *, durable: bool = True) -> None:
        """Run each step of a long job in a transaction of its own, while it returns that there is more to do."""
        while True:
            with self.writing(durable=durable):
                if not step(self):
                    return
            time.sleep(PAUSE)

    def vacuum(self) -> None:
        """Write the file anew. Call it outside a transaction."""
        with self._lock:
            with self.writing():
                pass  # opens the real file, and waits for other writers
            try:
                self.run("VACUUM")
            except sqlite3.Error as error:
                raise explain(error, self.path) from error

    def checkpoint(self, patience: float = PATIENCE) -> bool:
        """Copy the WAL into the file, and tell whether all of it is there. The next write then empties the WAL.

        Before SQLite 3.51.3, a checkpoint that overlaps another's commit can corrupt the file. So none is automatic,
        and this one runs under the write lock, on a second connection. The one on closing has the file to itself.
        """
        with Transaction(self, patience, commits=False):
            other = connect(self.path)
            try:
                is_blocked, frames, copied = other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            finally:
                other.close()
        return not is_blocked and bool(frames == copied)

    def wal_size(self) -> int:
        return wal.st_size if (wal := _stat(f"{os.path.realpath(self.path)}-wal")) else 0

    def takes_long_to_upgrade(self) -> bool:
        """Tell whether the file is of an earlier format, and so large that a hook must leave it to the worker."""
        if not (file := _stat(self.path)) or file.st_size <= QUICK_TO_UPGRADE or not os.access(self.path, os.W_OK):
            return False
        if self._opened != self._identity():
            self._connect(self.path)
        try:
            return self.value("PRAGMA user_version") != schema.VERSION and self._version() != schema.LEGACY
        except sqlite3.Error:  # the next transaction explains it
            return False

    def finish_deferred(self) -> None:
        """Do the deferred work now."""
        while self.deferred:
            self.deferred.popitem()[1]()

    def _begin_reading(self) -> None:
        if self._opened != self._identity():
            self._connect(self.path if os.path.exists(self.path) else ":memory:")
        try:
            self.run("BEGIN")
            version = self._version()
        except sqlite3.OperationalError as error:
            if isinstance(explain(error, self.path), BusyError) or self.wal_size():
                raise
            # WAL needs files beside the database even to read, which a read-only folder or a full disk denies.
            # With nothing in the WAL the file alone is whole, so it is read as it is for as long as it stays so.
            self._connect(self.path, frozen=True)
            self.run("BEGIN")
            version = self._version()
        if version in (schema.EMPTY, schema.LEGACY):
            self._stand_in_for(version)
        elif version < schema.VERSION:
            self._read_upgraded(version)

    def _read_upgraded(self, version: int) -> None:
        """Upgrade the file, or a copy in memory if it cannot be written."""
        if not self.is_stand_in:
            self.run("ROLLBACK")
            try:
                self._begin_writing(PATIENCE, durable=True)
            except (sqlite3.OperationalError, AgyMemoryError) as error:
                notice(f"It could not be upgraded, and is read as it is. {explain(error, self.path)}")
                self.deferred.clear()
                self.connection.rollback()
            else:
                self.run("COMMIT")
                self.run("BEGIN")
                return
        self._stand_in_for(version)

    def _begin_writing(self, patience: float, *, durable: bool) -> None:
        if self.is_stand_in or self._opened != self._identity():
            if not os.path.exists(self.path):
                from ..files import create_private

                self._stand_in_for(schema.EMPTY)  # an SQLite that cannot hold our tables fails here, and leaves no file
                create_private(self.path)
            self._connect(self.path)
        deadline = time.monotonic() + patience
        is_outdated = patience < PATIENCE and self.value("PRAGMA user_version") != schema.VERSION
        if is_outdated and os.path.getsize(self.path) > QUICK_TO_UPGRADE:
            raise BusyError(f"{self.path} is being upgraded. Try again when that has finished.")
        # WAL lets readers go on during a write. It is a property of the file, so first make sure that it is ours.
        if self.value("PRAGMA journal_mode") != "wal":
            self.run("BEGIN")
            self._version()
            self.run("COMMIT")
            self._run_when_free("PRAGMA journal_mode = WAL", deadline)
        # FULL: an acknowledged write survives a power cut. NORMAL may lose the write then, but not the file.
        self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self._run_when_free("BEGIN IMMEDIATE", deadline)
        if (version := self._version()) < schema.VERSION:
            self._upgrade(version)
            self._run_when_free("BEGIN IMMEDIATE", deadline + patience)

    def _upgrade(self, version: int) -> None:
        """Bring the file from that format to ours, and commit. `opening.File` does it, as that needs all of `store`."""
        raise NotImplementedError

    def _copy_in_memory(self, version: int) -> sqlite3.Connection:
        """Return a database of the present format with all that this one holds."""
        raise NotImplementedError

    def _stand_in_for(self, version: int) -> None:
        self.is_stand_in = True
        identity, copy = self._identity(), self._copy_in_memory(version)
        self.close()
        self.connection, self._opened, self._is_known = copy, identity, False
        self.run("BEGIN")


class Transaction:
    """Run a block in a transaction. Only the outermost begins and commits. SQLite's errors become AgyMemoryError."""

    def __init__(self, store: Store, patience: float | None = None, *, durable: bool = True, commits: bool = True):
        """Prepare a read or, with the `patience` to wait for the lock, a write."""
        self._store, self._patience, self._writes = store, patience or 0, patience is not None
        self._durable, self._commits = durable, commits
        self.shown_at: float | None = None

    def __enter__(self) -> Store:
        store = self._store
        store._lock.acquire()
        is_outermost = not store._open_transactions
        store._open_transactions.append(self._writes)
        self._outer_shown_at = store.shown_at
        try:
            if is_outermost and self._writes:
                store._begin_writing(self._patience, durable=self._durable)
            elif is_outermost:
                store._begin_reading()
            elif self._writes and not store._open_transactions[0]:
                raise AgyMemoryError("Cannot write while a read of the same Memory is under way. Finish it first.")
        except BaseException as error:
            self.__exit__(None, error, None)
            raise
        if store.shown_at is None and not store._open_transactions[0]:
            store.shown_at = self.shown_at
        return store

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        store = self._store
        try:
            if len(store._open_transactions) == 1:
                self._end(commit=error is None and self._commits)
                if isinstance(error, Exception) and store._opened is not None:
                    blame_damage(store.connection, error)
        except sqlite3.Error as failure:
            error = failure
        finally:
            store.shown_at = self._outer_shown_at
            store._open_transactions.pop()
            has_committed = self._writes and self._commits and error is None and not store._open_transactions
            store._lock.release()
        if isinstance(error, sqlite3.Error):
            raise explain(error, store.path) from error
        try:
            if has_committed and store.wal_size() > LONGEST_WAL:
                store.checkpoint(patience=0)
        except AgyMemoryError:  # busy or full; the write stands, and the next one tries again
            pass

    def _end(self, *, commit: bool) -> None:
        store = self._store
        try:
            if commit:
                store.finish_deferred()
                store.run("COMMIT")
        finally:
            store.deferred.clear()
            if store._opened is not None and store.connection.in_transaction:
                store.run("ROLLBACK")


def placeholders(values: Sequence[object]) -> str:
    """Return the placeholders for `IN (…)`. SQLite takes 32,766 at most."""
    return ",".join("?" * len(values))


def in_pages(rows: Sequence[Value]) -> list[Sequence[Value]]:
    """Split rows into as many as one statement or one transaction should take."""
    return [rows[start : start + PAGE] for start in range(0, len(rows), PAGE)]


def spool_folder(path: str) -> str:
    """Return the folder beside a database for what waits to be stored."""
    return f"{os.path.realpath(path)}.spool"


def connect(path: str, *, frozen: bool = False) -> sqlite3.Connection:
    """Connect to a file. `frozen` promises that nobody writes, so that SQLite needs no lock and no file beside it."""
    if frozen:
        path = f"file:{path.replace('%', '%25').replace('?', '%3f').replace('#', '%23')}?immutable=1"
    patience = _READ_PATIENCE_MS / 1000
    connection = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False, uri=True)
    connection.create_function("lowered", 1, str.lower)  # SQLite's own knows only ASCII
    connection.execute("PRAGMA secure_delete = ON")  # what is deleted is overwritten
    connection.execute("PRAGMA wal_autocheckpoint = 0")  # `Store.checkpoint` says why
    connection.execute("PRAGMA journal_size_limit = 0")  # a WAL that starts over loses its old content
    connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves the data in the drive's cache
    return connection


_SURPRISES = (TypeError, ValueError, LookupError, AttributeError)  # what a row of the wrong shape causes
_CHECK_SECONDS = 1.0  # a hook may be waiting


def explain(error: sqlite3.Error | AgyMemoryError, path: str) -> AgyMemoryError:
    if isinstance(error, AgyMemoryError):
        return error
    for symptom, (kind, message) in _EXPLANATIONS.items():
        if symptom in str(error):
            return kind(message.format(path=path))
    return AgyMemoryError(f"SQLite failed on {path}: {error}. {_REPAIR}")


def blame_damage(connection: sqlite3.Connection, error: BaseException) -> None:
    """Raise as SQLite would if what looks like our bug is damage: it reads a misplaced page without complaint."""
    if not isinstance(error, _SURPRISES) or isinstance(error, AgyMemoryError):
        return
    deadline = time.monotonic() + _CHECK_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 1_000)
    try:
        is_sound = connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except sqlite3.OperationalError:  # out of time: the error stands as it is
        return
    finally:
        connection.set_progress_handler(None, 0)
    if not is_sound:
        raise sqlite3.DatabaseError("database disk image is malformed") from error


def _stat(path: str) -> os.stat_result | None:
    """Return a file's status; None if it is missing, as a WAL may be from one moment to the next."""
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise AgyMemoryError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.") from error
