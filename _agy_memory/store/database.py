"""The store and its transactions: how a read or a write begins on a file of any age, and how it ends."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Sequence

from ..errors import AgyMemoryError, notice
from ..item import Value
from . import schema
from .connection import Connection

PATIENCE = 30.0  # seconds that a write waits for another
FIRST_RENEWED = 1_000  # items whose terms an upgrade renews at once; a hook may be waiting for it


class Store(Connection):
    """One database file. All SQL runs inside `with store.reading():` or `with store.writing():`, which nest.

    Reading never creates or changes the file. While it is missing or still a legacy file, reads go to a stand-in in
    memory. Threads may share a store: they take turns.
    """

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.deferred: dict[str, Callable[[], None]] = {}  # gathered work by name, done before the commit
        self._open_transactions: list[bool] = []  # whether each one writes

    def reading(self) -> Transaction:
        """One consistent snapshot; never waits for a writer."""
        return Transaction(self, writes=False)

    def writing(self, patience: float = PATIENCE, *, durable: bool = True) -> Transaction:
        """All or nothing, and on disk when the block ends. Raises BusyError after `patience` seconds."""
        return Transaction(self, writes=True, patience=patience, durable=durable)

    def attempt(self, write: Callable[[], object], patience: float) -> None:
        """Bookkeeping that is worth a short wait and a new file, but no sync and no error."""
        try:
            with self.writing(patience, durable=False):
                write()
        except AgyMemoryError:  # busy, read-only or full: the next real write will say so
            return

    def if_free(self, write: Callable[[], object]) -> None:
        """Bookkeeping that is worth even less: no waiting, and no new or upgraded file."""
        try:
            with self.reading():
                if self.is_stand_in or self._version() < schema.VERSION:
                    return
        except AgyMemoryError:  # the next real read will say so
            return
        self.attempt(write, patience=0)

    def outside_transaction(self, statement: str) -> list[Value]:
        """Run what SQLite refuses inside a transaction: VACUUM or a checkpoint."""
        with self._turn:
            with self.writing():
                pass  # opens the real file, and waits for other writers
            try:
                return self.all(statement)
            except sqlite3.Error as error:
                raise self._explained(error) from error

    def settle(self) -> None:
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
            if not self._may_read_frozen(error):
                raise
            # WAL needs files beside the database even to read, which a read-only folder or a full disk denies.
            # Then the file is read as it is, for as long as it stays so.
            self._connect(self.path, frozen=True)
            self.run("BEGIN")
            version = self._version()
        if version in (schema.EMPTY, schema.LEGACY):
            self._stand_in_for(version)

    def _begin_writing(self, patience: float, *, durable: bool) -> None:
        if self.is_stand_in or self._opened != self._identity():
            if not os.path.exists(self.path):
                from ..files import create_private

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

    def _upgrade(self, version: int) -> None:
        """In a transaction of its own, so that it stands even if the write that caused it is refused."""
        from . import backups, legacy, soundness

        backup = "" if version == schema.EMPTY else backups.create(self.path, "upgrade")
        schema.migrate(self.connection, version)
        if version == schema.LEGACY:
            legacy.absorb(self)
        soundness.catch_up(self, FIRST_RENEWED)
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


class Transaction:
    """Only the outermost one begins and commits. SQLite's errors leave it as AgyMemoryError."""

    def __init__(self, store: Store, *, writes: bool, patience: float = 0, durable: bool = True) -> None:
        self._store, self._writes, self._patience, self._durable = store, writes, patience, durable

    def __enter__(self) -> Store:
        store = self._store
        store._turn.acquire()
        is_outermost = not store._open_transactions
        store._open_transactions.append(self._writes)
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
        return store

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        store = self._store
        try:
            if len(store._open_transactions) == 1:
                self._end(commit=error is None)
                if isinstance(error, Exception) and store._opened is not None:
                    from .failures import blame_damage

                    blame_damage(store.connection, error)
        except sqlite3.Error as failure:
            error = failure
        finally:
            store._open_transactions.pop()
            store._turn.release()
        if isinstance(error, sqlite3.Error):
            raise store._explained(error) from error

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


def marks(values: Sequence[object]) -> str:
    """The placeholders for `IN (…)`. SQLite takes 32,766 at most."""
    return ",".join("?" * len(values))
