"""Make copies of the memory, as a backup or as a folder of Markdown, and go back to a backup."""

from __future__ import annotations

import os

from ..capture import scrubbing
from ..errors import AgyMemoryError
from ..item import Record
from ..recall import brief
from ..results import Exported, Restored
from ..store import backups, pauses, repair, state, transfer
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
        if paused or secrets:
            with scratch(staged) as copy, copy.writing():
                for pause in paused:
                    pauses.adopt(copy, pause)
                for session, fingerprints in secrets.items():
                    state.add_secrets(copy, session, fingerprints)
        if paused or secrets or forgotten:
            scrubbing.apply_markers(staged, forgotten, with_turns=False)

    with exclusively(store.path):
        try:
            paused, secrets, forgotten = _safeguards(store)
        except DamagedError:  # the usual reason to restore
            store.close()
            with backups.scratch_file(backups.new_name(store.path, "staged")) as path, scratch(path) as salvaged:
                repair.salvage_safeguards(os.path.realpath(store.path), salvaged)
                paused, secrets, forgotten = _safeguards(salvaged)
        store.close()
        return {"restored": backup, "kept": backups.restore(store.path, backup, carry_over)}


def _safeguards(store: Store) -> tuple[list[pauses.Pause], dict[str, list[str]], list[Record]]:
    """Return what keeps things out of the file: its pauses, each conversation's secrets, and its forget markers."""
    with store.reading():
        return pauses.every(store), state.of_all(store, state.SECRETS), scrubbing.markers_of(store)
