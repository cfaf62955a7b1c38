"""Verified copies of the database, in the `archive` folder beside it."""

from __future__ import annotations

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from ..clock import DAY
from ..files import create_private, sync
from .connection import connect
from .failures import DamagedError, explain

NIGHTLY = "optimize"  # the only reason whose backups are rotated
PARTIAL = ".partial"
# Kept are the newest few, and the last of each of the last days and weeks that have one.
KEPT = {"%Y%m%dT%H%M%S.%f": 3, "%Y%m%d": 7, "%G%V": 4}
_STAMP = "%Y%m%dT%H%M%S.%fZ"


class Copy(NamedTuple):
    """A backup, a damaged file that was set aside, or an archive of pruned items."""

    made: datetime
    reason: str
    is_backup: bool
    path: str


def folder_of(path: str) -> str:
    return os.path.join(os.path.dirname(path), "archive")


def new_name(path: str, ending: str) -> str:
    stamp = datetime.now(timezone.utc).strftime(_STAMP)
    return os.path.join(folder_of(path), f"{os.path.basename(path)}.{stamp}.{ending}")


def create(path: str, reason: str) -> str:
    """Copy all that is committed, also what only the WAL holds yet. Returns the copy's path."""
    target = new_name(path, f"{reason}.bak")
    try:
        with drafted(target) as draft:
            duplicate(path, draft)
            # Damage to one of the legacy engine's indexes must not keep its rows from being adopted.
            verify(draft, path, "quick_check" if reason == "upgrade" else "integrity_check")
    except sqlite3.Error as error:
        failure = explain(error, path)
        raise type(failure)(f"No backup could be made. {failure}") from error
    return target


def duplicate(path: str, target: str) -> None:
    """Page by page, from one snapshot, while others go on writing."""
    with closing(connect(path)) as source, closing(connect(target)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens in a read-only folder too


def verify(path: str, name: str, check: str = "integrity_check") -> None:
    with closing(connect(path)) as connection:
        if (verdict := connection.execute(f"PRAGMA {check}(1)").fetchone()[0]) != "ok":
            raise DamagedError(f"{name} is damaged ({' '.join(verdict.split())}). Run `agy-memory doctor`.")


@contextmanager
def scratch_file(target: str) -> Iterator[str]:
    """A private file beside `target`, which is gone afterwards."""
    draft = target + PARTIAL
    create_private(draft)
    try:
        yield draft
    finally:
        for ending in ("", "-journal", "-wal", "-shm"):
            Path(draft + ending).unlink(missing_ok=True)


@contextmanager
def drafted(target: str) -> Iterator[str]:
    """A file to write, which gets the name `target` only once it is whole and on disk."""
    with scratch_file(target) as draft:
        yield draft
        put_in_place(draft, target)


def put_in_place(draft: str, target: str) -> None:
    sync(draft)
    os.replace(draft, target)
    sync(os.path.dirname(target))


def copies(path: str) -> list[Copy]:
    """Those of this database, newest first."""
    found = ((_parts(path, file), file) for file in _files(path))
    return sorted(
        (
            Copy(datetime.strptime(parts[1], _STAMP).replace(tzinfo=timezone.utc), parts[2], parts[3] == ".bak", file)
            for parts, file in found
            if parts and parts[3] in ("", ".bak", ".jsonl.gz")
        ),
        reverse=True,
    )


def newest_good(path: str) -> str | None:
    for copy in copies(path):
        try:
            if copy.is_backup and os.path.getsize(copy.path):
                verify(copy.path, copy.path)
                return copy.path
        except (sqlite3.Error, DamagedError):
            continue  # an older one may be sound
    return None


def surplus(path: str) -> list[str]:
    """The nightly backups that rotation does not keep, and what a killed process left unfinished."""
    nightly = [copy for copy in copies(path) if copy.reason == NIGHTLY]
    kept = set[Copy]()
    for period, count in KEPT.items():
        last_of_each = {copy.made.strftime(period): copy for copy in reversed(nightly)}
        kept.update(list(last_of_each.values())[-count:])
    drafts = [file for file in _files(path) if (parts := _parts(path, file)) and PARTIAL in parts[3]]
    abandoned = [file for file in drafts if os.path.getmtime(file) < time.time() - DAY / 24]
    return [copy.path for copy in nightly if copy not in kept] + abandoned


def _files(path: str) -> list[str]:
    return [str(file) for file in Path(folder_of(path)).glob("*")]


def _parts(path: str, file: str) -> re.Match[str] | None:
    """The stamp, the reason and the ending, if the file belongs to this database."""
    stamp = r"\d{4}[01]\d[0-3]\dT\d{6}\.\d{6}Z"
    return re.fullmatch(rf"{re.escape(os.path.basename(path))}\.({stamp})\.([a-z]+)(.*)", os.path.basename(file))
