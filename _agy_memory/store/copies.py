"""Private, passing copies of a database: to import from one without changing it, and to rehearse an import."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..errors import AgyMemoryError
from ..files import create_private
from ..item import LINKED, Record
from . import schema, transfer
from .connection import connect
from .database import Store
from .failures import explain


def records_of(path: str) -> Iterator[Record]:
    """All that a database of ours or of the legacy engine holds."""
    path = os.path.realpath(path)
    # Closing an ordinary connection would fold the WAL into the file, and a read-only one would leave a new WAL.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") or os.path.exists(f"{path}-journal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True)) as source:
            is_legacy = _version(source, path) == schema.LEGACY
            with _copy(source) as store:
                # A legacy file's placeholders are made on reading, and would pass for newer than any forgetting.
                unwanted = ("entity", LINKED) if is_legacy else None
                yield from (each for each in transfer.export(store) if (each["kind"], each.get("source")) != unwanted)
    except sqlite3.Error as error:
        raise explain(error, path) from error


@contextmanager
def rehearsal(store: Store) -> Iterator[Store]:
    """A store that holds the same, and is thrown away."""
    with ExitStack() as afterwards:
        with store.reading():
            copy = afterwards.enter_context(_copy(store.connection))
        yield copy


def _version(source: sqlite3.Connection, path: str) -> int:
    is_ours = source.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID
    if not is_ours and not source.execute("SELECT 1 FROM pragma_table_info('memories') WHERE name = 'fact'").fetchone():
        raise AgyMemoryError("it is another program's database. Export its table as CSV, and import that.")
    return schema.version_of(source, path)


@contextmanager
def _copy(source: sqlite3.Connection) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(prefix="agy-memory-") as folder:
        create_private(path := os.path.join(folder, "memory.db"))
        with closing(connect(path)) as target:
            source.backup(target)
        with closing(Store(path)) as store:
            yield store
