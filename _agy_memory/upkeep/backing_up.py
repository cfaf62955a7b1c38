"""`backup` and `restore`."""

from __future__ import annotations

import os

from ..capture import scrubbing
from ..errors import AgyMemoryError
from ..results import Restored
from ..store import backups, pauses
from ..store.database import DamagedError, Store
from ..store.opening import scratch
from .run import exclusively


def back_up(store: Store) -> str:
    """Make a copy that is never rotated, and return its path."""
    with store.reading():  # refuses another program's file
        if not os.path.exists(store.path):
            raise AgyMemoryError(f"There is no memory at {store.path} yet. Check the path, or store something first.")
    return backups.create(store.path, "manual")


def restore(store: Store, file: str) -> Restored:
    """Go back to a backup, given by path or by its name in the `archive` folder.

    Pauses stay as they are, and what was forgotten stays forgotten.
    """
    folder = backups.folder_of(store.path)
    places = [os.path.abspath(os.path.expanduser(file)), os.path.join(folder, file)]
    if not (backup := next(filter(os.path.isfile, places), None)):
        raise AgyMemoryError(f"There is no file {places[0]}. Backups are in {folder}.")

    def carry_over(staged: str) -> None:
        if paused:
            with scratch(staged) as copy, copy.writing():
                for pause in paused:
                    pauses.adopt(copy, pause)
        if paused or forgotten:
            scrubbing.apply_markers(staged, forgotten, with_turns=False)

    with exclusively(store.path):
        try:
            with store.reading():
                paused, forgotten = pauses.every(store), scrubbing.markers_of(store)
        except DamagedError:  # the usual reason to restore
            paused, forgotten = [], []
        store.close()
        return {"restored": backup, "kept": backups.restore(store.path, backup, carry_over)}
