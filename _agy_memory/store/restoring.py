"""Puts other content into the database while programs have it open.

A file is never swapped while SQLite can still open it: the pages are copied in by one write transaction. Every
connection then sees the new content with its next read, and a kill at any moment leaves the old content or the new.
"""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from ..errors import AgyMemoryError, BusyError
from ..files import create_private
from . import backups, schema
from .connection import connect
from .database import PATIENCE
from .failures import DamagedError, explain

_BUSY = (5, 6)  # SQLITE_BUSY and SQLITE_LOCKED, which Python 3.10 does not name


def restore(path: str, backup: str) -> str:
    """Returns where the content that was replaced is kept; empty if there was none."""
    if os.path.exists(path) and os.path.samefile(path, backup):
        raise AgyMemoryError(f"{backup} is the database itself. Name one of its backups.")
    with backups.scratch_file(backups.new_name(path, "staged")) as staged:
        try:
            backups.duplicate(backup, staged)
            backups.verify(staged, backup)
            with closing(connect(staged)) as connection:
                if schema.version_of(connection, backup) == schema.EMPTY:
                    raise AgyMemoryError(f"{backup} is empty. Name another backup.")
        except (sqlite3.Error, DamagedError) as error:
            failure = explain(error, backup) if isinstance(error, sqlite3.Error) else error
            if isinstance(failure, DamagedError):
                failure = DamagedError(f"{backup} is damaged or no database, so nothing was changed. Name another.")
            raise failure from error
        return install(path, staged)


def install(path: str, staged: str) -> str:
    """Replace the content of `path` by that of a sound file which nobody else uses. Returns where the old is kept."""
    create_private(path)
    try:
        return _copy_into(path, staged)
    except sqlite3.Error as error:
        if not isinstance(failure := explain(error, path), DamagedError):
            raise failure from error
    return _swap(os.path.realpath(path), staged, backups.new_name(path, "damaged"))


def _copy_into(path: str, staged: str) -> str:
    kept: list[str] = []
    deadline = time.monotonic() + PATIENCE

    def after_each_page(status: int, remaining: int, total: int) -> None:
        if status in _BUSY and time.monotonic() > deadline:
            raise BusyError(f"{path} is locked by another process. Try again when that has finished.")
        if status not in _BUSY and not kept:
            # The write lock is ours by now, so no write can fall between this copy and the restore.
            kept.append("" if is_empty else _keep(path))

    with closing(connect(path)) as live, closing(connect(staged)) as source:
        live.execute("BEGIN")
        is_empty = schema.version_of(live, path) == schema.EMPTY
        live.execute("COMMIT")
        live.execute("PRAGMA journal_mode = WAL")  # lets the old content be read during the copy
        live.execute("PRAGMA synchronous = FULL")
        if (size := _page_size(live)) != _page_size(source):  # a file in WAL mode cannot change its own
            source.execute(f"PRAGMA page_size = {size}")
            source.execute("VACUUM")
        source.backup(live, pages=1, progress=after_each_page, sleep=0.01)
    return kept[0]


def _keep(path: str) -> str:
    try:
        return backups.create(path, "restore")
    except DamagedError:
        with backups.drafted(target := backups.new_name(path, "damaged")) as draft:
            backups.duplicate(path, draft)
        return target


def _swap(path: str, staged: str, kept: str) -> str:
    """For a file that SQLite refuses. Its WAL must go before the new file comes, or it would be played into that."""
    for ending in ("", "-wal"):
        if os.path.exists(path + ending):
            with backups.drafted(kept + ending) as draft:
                shutil.copyfile(path + ending, draft)
    with backups.drafted(path) as draft:
        shutil.copyfile(staged, draft)
        for ending in ("-wal", "-shm", "-journal"):
            Path(path + ending).unlink(missing_ok=True)
    return kept


def _page_size(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA page_size").fetchone()[0])
