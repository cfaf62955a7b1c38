"""Move a project's memories to its new name, or in with another project's, and list the projects."""

from __future__ import annotations

import os

from .. import clock
from ..errors import BusyError
from ..item import Item
from ..project import Place, project_of
from . import changes, checkouts, gate, pauses, read, write
from .database import PATIENCE, Store


def for_writing(store: Store, project: str, patience: float = PATIENCE) -> str:
    """Return the name to write under. A checkout that has moved, or has another remote, takes its memories along."""
    if isinstance(project, Place) and project.mark:
        with store.reading():
            is_noted = checkouts.is_name_noted(store, project)
        try:
            if not is_noted:
                with store.writing(patience):
                    _adopt_name(store, project)
        except BusyError:  # the former name still leads to them, and the next write tries again
            return checkouts.stored_name(store, project)
    return checkouts.stored_name(store, project)


def merge(store: Store, old: str, new: str) -> None:
    """Give all of one project to another, which may be new. Of two values under one key, one becomes a revision."""
    now, is_new = clock.now(), not store.value("SELECT 1 FROM items WHERE project = ?", new)
    marks = "SELECT mark FROM project_names WHERE project = ?"
    others = f"{marks} AND mark NOT IN ({marks})"
    pauses.follow_project(store, old, new, is_rename=is_new and not store.value(others, new, old))
    for ours in read.where(store, "project = ? AND id IN (SELECT id FROM items WHERE project = ?)", old, new):
        _join(store, ours, read.required(read.by_key(store, ours.id, new)), now)
    changes.note(store, changes.PROJECT, old, rest=str(new))
    for table in ("changes", "items", "former_keys", "conversations", "branches"):  # no two items share a key by now
        update = "UPDATE" if table == "items" else "UPDATE OR REPLACE"
        store.run(f"{update} {table} SET project = ? WHERE project = ?", new, old)
    store.run("UPDATE items SET learned_in = ? WHERE project = '' AND learned_in = ?", new, old)
    store.run("UPDATE project_names SET project = ?, since = ? WHERE project = ?", new, now, old)
    store.run("DELETE FROM project_names WHERE name = ? AND mark = ''", new)
    if not store.value("SELECT 1 FROM project_names WHERE name = ? AND project = ?", old, new):
        checkouts.note_name(store, old, "", new, now)


def sizes(store: Store) -> list[tuple[str, int, int, float]]:
    """Return each project with its number of items, the length of their texts, and when the last one changed."""
    sql = "SELECT project, count(*), sum(length(CAST(text AS BLOB))), max(updated_at) FROM items WHERE project != ''"
    return store.all(f"{sql} GROUP BY 1 ORDER BY 4 DESC")


def _adopt_name(store: Store, place: Place) -> None:
    held, wanted = checkouts.held_under(store, place), checkouts.by_own_name(store, place)
    checkouts.note_name(store, place, place.mark, held or wanted, clock.now())
    if held and held != wanted:
        if held == place.top:
            checkouts.note_name(store, held, place.mark, held, clock.now())
        merge(store, held, wanted)
    below = "SELECT DISTINCT project FROM items WHERE project = ? OR project > ? AND project < ?"
    for folder in store.column(below, place.top, f"{place.top}/", f"{place.top}0"):  # "0" sorts right after "/"
        is_inside = os.path.isdir(folder) and getattr(project_of(folder), "mark", "") == place.mark
        if is_inside and folder != wanted and checkouts.has_grown_from(store, place, folder, has_items=True):
            merge(store, folder, wanted)


def _join(store: Store, ours: Item, theirs: Item, now: float) -> None:
    if ours.kind != theirs.kind and not (ours.is_placeholder or theirs.is_placeholder):
        write.adjust(store, ours, id=f"{ours.id}.{ours.kind}")
    elif ours.kind == "message":
        write.remove(store, ours)
    else:
        keeper, twin = (ours, theirs) if gate.prevails(ours, theirs) else (theirs, ours)
        write.merge(store, keeper, twin, now)
