"""Make copies of the memory, as a backup or as a folder of Markdown, and go back to a backup."""

from __future__ import annotations

import os

from ..capture import scrubbing
from ..errors import AgyMemoryError
from ..recall import brief
from ..results import Exported, Restored
from ..store import backups, pauses, state, transfer
from ..store.database import DamagedError, Store
from ..store.opening import scratch
from .run import exclusively


def back_up(store: Store) -> str:
    """Make a copy that is never rotated, and return its path."""
    with store.reading():  # refuses another program's file
        if not os.path.exists(store.path):
            raise AgyMemoryError(f"There is no memory at {store.path} yet. Check the path, or store something first.")
    return backups.create(store.path, "manual")


def export_markdown(store: Store, folder: str | os.PathLike[str]) -> Exported:
    """Write all that is current as Markdown, and remember the folder as one of the user's own."""
    from ..formats.markdown import export

    with store.showing():
        stories = [export.DayStory(day, it.heading, it.last.project, it.fields()) for day, it in brief.by_day(store)]
        result = export.write(transfer.export(store), folder, stories)
    store.try_write_now(lambda: state.add(store, state.EXPORTS, os.path.realpath(os.path.expanduser(folder))))
    return result


def restore(store: Store, file: str | os.PathLike[str]) -> Restored:
    """Go back to a backup, by its path or name. Pauses stay as they are, and what was forgotten stays forgotten."""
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
