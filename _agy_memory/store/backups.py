"""Make verified copies of the database in the `archive` folder beside it, and go back to one.

A file is never swapped while SQLite can still open it: a restore copies the pages in by one write transaction. Every
connection then sees the new content with its next read, and a kill at any moment leaves the old content or the new.
"""

from __future__ import annotations

import os
import re
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from .. import clock
from ..clock import DAY
from ..errors import AgyMemoryError, BusyError
from ..files import create_private, sync
from . import schema
from .database import LOCKED, PATIENCE, DamagedError, connect, explain

NIGHTLY = "optimize"  # the only reason whose backups are rotated
PARTIAL = ".partial"
# Kept are the newest few, and the last of each of the last days and weeks that have one.
KEPT = {"%Y%m%dT%H%M%S.%f": 3, "%Y%m%d": 7, "%G%V": 4}
_STAMP = "%Y%m%dT%H%M%S.%fZ"

_BUSY = (5, 6)  # SQLITE_BUSY and SQLITE_LOCKED, which Python 3.10 does not name


class Copy(NamedTuple):
    """Name a backup, a damaged file that was set aside, or an archive of pruned items."""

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
    """Back up all that is committed, also what only the WAL holds yet. Return the copy's path."""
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
    """Copy a database page by page, from one snapshot, while others go on writing."""
    with closing(connect(path)) as source, closing(connect(target)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens in a read-only folder too


def verify(path: str, name: str, check: str = "integrity_check") -> None:
    with closing(connect(path)) as connection:
        if (verdict := connection.execute(f"PRAGMA {check}(1)").fetchone()[0]) != "ok":
            raise DamagedError(f"{name} is damaged ({' '.join(verdict.split())}). Run `agy-memory doctor`.")


@contextmanager
def scratch_file(target: str) -> Iterator[str]:
    """Yield a private file beside `target`, which is gone afterwards."""
    draft = f"{target}{PARTIAL}-{os.getpid()}"
    create_private(draft)
    try:
        yield draft
    finally:
        for ending in ("", "-journal", "-wal", "-shm"):
            Path(draft + ending).unlink(missing_ok=True)


@contextmanager
def drafted(target: str) -> Iterator[str]:
    """Yield a file to write, which gets the name `target` only once it is whole and on disk."""
    with scratch_file(target) as draft:
        yield draft
        put_in_place(draft, target)


def put_in_place(draft: str, target: str) -> None:
    sync(draft)
    os.replace(draft, target)
    sync(os.path.dirname(target))


def copies(path: str) -> list[Copy]:
    """Return the copies of this database, newest first."""
    found = []
    for file, (stamp, reason, ending) in _files(path).items():
        if ending in ("", ".bak", ".jsonl.gz"):
            made = datetime.strptime(stamp, _STAMP).replace(tzinfo=timezone.utc)
            found.append(Copy(made, reason, ending == ".bak", file))
    return sorted(found, reverse=True)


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
    """Return the nightly backups that rotation does not keep, and what a killed process left unfinished."""
    # One that a wrong clock has dated in the future must not take the place of today's.
    nightly = [copy for copy in copies(path) if copy.reason == NIGHTLY and not clock.is_ahead(copy.made.timestamp())]
    kept = set[Copy]()
    for period, count in KEPT.items():
        last_of_each = {copy.made.strftime(period): copy for copy in reversed(nightly)}
        kept.update(list(last_of_each.values())[-count:])
    drafts = [file for file, (_, _, ending) in _files(path).items() if PARTIAL in ending]
    abandoned = [file for file in drafts if os.path.getmtime(file) < time.time() - DAY / 24]
    return [copy.path for copy in nightly if copy not in kept] + abandoned


def restore(path: str, backup: str, prepare: Callable[[str], None]) -> str:
    """Restore a backup, whose copy `prepare` may change first. Return where the replaced content is kept, if any."""
    if os.path.exists(path) and os.path.samefile(path, backup):
        raise AgyMemoryError(f"{backup} is the database itself. Name one of its backups.")
    with scratch_file(new_name(path, "staged")) as staged:
        try:
            duplicate(backup, staged)
            verify(staged, backup)
            with closing(connect(staged)) as connection:
                if schema.version_of(connection, backup) == schema.EMPTY:
                    raise AgyMemoryError(f"{backup} is empty. Name another backup.")
        except (sqlite3.Error, DamagedError) as error:
            if isinstance(failure := explain(error, backup), DamagedError):
                failure = DamagedError(f"{backup} is damaged or no database, so nothing was changed. Name another.")
            raise failure from error
        prepare(staged)
        return install(path, staged)


def install(path: str, staged: str) -> str:
    """Replace the content of `path` by that of a sound file that nobody else uses. Return where the old is kept."""
    create_private(path)
    try:
        return _copy_into(path, staged)
    except sqlite3.Error as error:
        if not isinstance(failure := explain(error, path), DamagedError):
            raise failure from error
    return _swap(os.path.realpath(path), staged, new_name(path, "damaged"))


def _files(path: str) -> dict[str, tuple[str, ...]]:
    """Return the files in the archive folder that belong to this database, each with its stamp, reason and ending."""
    pattern = rf"{re.escape(os.path.basename(path))}\.(\d{{4}}[01]\d[0-3]\dT\d{{6}}\.\d{{6}}Z)\.([a-z]+)(.*)"
    matches = {str(file): re.fullmatch(pattern, file.name) for file in Path(folder_of(path)).glob("*")}
    return {file: match.groups() for file, match in matches.items() if match}


def _copy_into(path: str, staged: str) -> str:
    kept: list[str] = []
    deadline = time.monotonic() + PATIENCE

    def after_each_page(status: int, remaining: int, total: int) -> None:
        if status in _BUSY and time.monotonic() > deadline:
            raise BusyError(LOCKED.format(path=path))
        if status not in _BUSY and not kept:
            # The write lock is ours by now, so no write can fall between this copy and the restore.
            kept.append("" if is_empty else _keep(path))

    with closing(connect(path)) as live, closing(connect(staged)) as source:
        live.execute("BEGIN")
        is_empty = schema.version_of(live, path) == schema.EMPTY
        live.execute("COMMIT")
        live.execute("PRAGMA journal_mode = WAL")  # lets the old content be read during the copy
        live.execute("PRAGMA synchronous = FULL")
        size, its_size = (each.execute("PRAGMA page_size").fetchone()[0] for each in (live, source))
        if size != its_size:  # a file in WAL mode cannot change its own
            source.execute(f"PRAGMA page_size = {size}")
            source.execute("VACUUM")
        source.backup(live, pages=1, progress=after_each_page, sleep=0.01)
    return kept[0]


def _keep(path: str) -> str:
    try:
        return create(path, "restore")
    except DamagedError:
        with drafted(target := new_name(path, "damaged")) as draft:
            duplicate(path, draft)
        return target


def _swap(path: str, staged: str, kept: str) -> str:
    """Replace a file that SQLite refuses. Its WAL must go first, or it would be played into the new file."""
    for ending in ("", "-wal"):
        if os.path.exists(path + ending):
            with drafted(kept + ending) as draft:
                shutil.copyfile(path + ending, draft)
    with drafted(path) as draft:
        shutil.copyfile(staged, draft)
        for ending in ("-wal", "-shm", "-journal"):
            Path(path + ending).unlink(missing_ok=True)
    return kept
