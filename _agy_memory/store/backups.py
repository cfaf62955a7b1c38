"""Verified copies of the database, in the `archive` folder beside it."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from datetime import datetime, timezone

from ..errors import AgyMemoryError
from .database import connect, create_private
from .failures import DamagedError, explain


def folder_of(path: str) -> str:
    return os.path.join(os.path.dirname(path), "archive")


def create(path: str, reason: str) -> str:
    """Copy all that is committed, also what only the WAL holds yet. Returns the copy's path."""
    stamp = datetime.now(timezone.utc).strftime("%Y%m%dT%H%M%S.%fZ")
    target = os.path.join(folder_of(path), f"{os.path.basename(path)}.{stamp}.{reason}.bak")
    partial = f"{target}.partial"  # a backup's name is only ever given to a whole one
    create_private(partial)
    try:
        with closing(connect(path)) as source, closing(connect(partial)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens in a read-only folder too
            if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise DamagedError(f"{path} is damaged ({' '.join(verdict.split())}). Run `agy-memory doctor`.")
        os.replace(partial, target)
    except sqlite3.Error as error:
        raise AgyMemoryError(f"No backup could be made. {explain(error, path)}") from error
    finally:
        if os.path.exists(partial):
            os.remove(partial)
    return target
