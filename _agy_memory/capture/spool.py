"""Keep what waits to become items: turns that found the file locked, and rows that the legacy program has written.

Such a turn has a file in a folder beside the database, which is removed only after the turn is committed. Should that
step be missed, storing the turn again changes nothing.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from ..errors import AgyMemoryError, notice
from ..files import sync, write_whole
from ..item import Record
from ..records import checked
from ..store import forget, legacy
from ..store.database import PATIENCE, Store, spool_folder
from ..text import off_record
from . import actions
from .turn import Turn, store_turn

BATCH = 100  # turns a transaction


def put(database: str, kept: Turn | Record) -> None:
    """Keep a cleaned turn, or the fields of an action, whole and on disk when this returns."""
    folder, fields = _folder(database), vars(kept) if isinstance(kept, Turn) else kept
    try:
        write_whole(folder / f"{fields['at']:020.6f}-{os.urandom(6).hex()}.json", json.dumps(fields).encode())
        sync(str(folder))
    except OSError as error:
        problem = f"{database} is locked, and {folder} cannot take the turn: {error.strerror}"
        raise AgyMemoryError(f"{problem}. Send the turn again.") from error


def waiting(database: str) -> list[Path]:
    """Return the files of the waiting turns, oldest first."""
    return sorted(_folder(database).glob("*.json"))


def replay(store: Store, patience: float = PATIENCE) -> int:
    """Store the waiting turns, and return their number. Call it outside a transaction; it may raise BusyError."""
    paths = waiting(store.path)
    for start in range(0, len(paths), BATCH):
        batch = paths[start : start + BATCH]
        with store.writing(patience):
            for kept in filter(None, map(_read, batch)):
                if isinstance(kept, Turn):
                    store_turn(store, kept)
                else:
                    actions.keep(store, kept)
        for path in batch:
            path.unlink(missing_ok=True)
    return len(paths)


def count_waiting(store: Store) -> Record:
    with store.reading():
        return {"spooled": len(waiting(store.path)), "legacy_rows": len(legacy.records_in(store))}


def store_waiting(store: Store) -> Record:
    found = count_waiting(store)
    replay(store)
    if found["legacy_rows"]:
        with store.writing():
            legacy.absorb(store)
    return found


def censor_notes(store: Store) -> None:
    """Take what was forgotten out of the prompts that hooks noted here while the file was locked."""
    for path in _folder(store.path).glob("*.prompts"):
        with suppress(FileNotFoundError), store.reading():  # its hook may have moved it into the file
            write_whole(path, json.dumps(forget.censored(store, json.loads(path.read_bytes()))).encode())


def _read(path: Path) -> Turn | Record | None:
    try:
        fields = json.loads(path.read_bytes())
        if "kind" in fields:
            return checked(fields)
        request, subject = fields.pop("switch", ""), fields.pop("forgets", "")  # as format 1001 spooled them
        return Turn(**{"request": request or off_record.FORGET * bool(subject), "subject": subject} | fields)
    except FileNotFoundError:  # another process has stored it
        return None
    except (ValueError, TypeError):
        aside = path.rename(path.with_suffix(".damaged"))
        notice(f"A waiting turn is damaged and was not stored. Read {aside}, then remove it.")
        return None


def _folder(database: str) -> Path:
    return Path(spool_folder(database))
