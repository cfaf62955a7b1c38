"""`backup` and `restore`."""

from __future__ import annotations

import os

from ..errors import AgyMemoryError
from ..results import Restored
from ..store import backups
from ..store.database import Store
from .run import exclusively


def back_up(store: Store) -> str:
    """Make a copy that is never rotated, and return its path."""
    with store.reading():  # refuses another program's file
        if not os.path.exists(store.path):
            raise AgyMemoryError(f"There is no memory at {store.path} yet. Check the path, or store something first.")
    return backups.create(store.path, "manual")


def restore(store: Store, file: str) -> Restored:
    """Go back to a backup, given by path or by its name in the `archive` folder."""
    folder = backups.folder_of(store.path)
    places = [os.path.abspath(os.path.expanduser(file)), os.path.join(folder, file)]
    if not (backup := next(filter(os.path.isfile, places), None)):
        raise AgyMemoryError(f"There is no file {places[0]}. Backups are in {folder}.")
    store.close()
    with exclusively(store.path):
        return {"restored": backup, "kept": backups.restore(store.path, backup)}
