"""`backup` and `restore`."""

from __future__ import annotations

import os

from ..errors import AgyMemoryError
from ..results import Restored
from ..store import backups, pauses
from ..store.database import DamagedError, Store
from .run import exclusively


def back_up(store: Store) -> str:
    """Make a copy that is never rotated, and return its path."""
    with store.reading():  # refuses another program's file
        if not os.path.exists(store.path):
            raise AgyMemoryError(f"There is no memory at {store.path} yet. Check the path, or store something first.")
    return backups.create(store.path, "manual")


def restore(store: Store, file: str) -> Restored:
    """Go back to a backup, given by path or by its name in the `archive` folder. Pauses stay as they are."""
    folder = backups.folder_of(store.path)
    places = [os.path.abspath(os.path.expanduser(file)), os.path.join(folder, file)]
    if not (backup := next(filter(os.path.isfile, places), None)):
        raise AgyMemoryError(f"There is no file {places[0]}. Backups are in {folder}.")
    with exclusively(store.path):
        paused = _pauses(store)
        store.close()
        kept = backups.restore(store.path, backup)
        if paused:  # or recording would go on unasked, and an import would bring in what was kept off the record
            with store.writing():
                pauses.adopt(store, paused)
    return {"restored": backup, "kept": kept}


def _pauses(store: Store) -> list[pauses.Pause]:
    try:
        with store.reading():
            return pauses.every(store)
    except DamagedError:  # the usual reason to restore
        return []
