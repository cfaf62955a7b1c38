"""Moves a project's memories to its new name, or in with another project's, and lists the projects."""

from __future__ import annotations

import os

from .. import clock
from ..errors import BusyError
from ..item import Item
from ..project import Place, project_of
from . import changes, gate, pauses, project_names, read, write
from .database import PATIENCE, Store


def settled(store: Store, project: str, patience: float = PATIENCE) -> str:
    """The name to write under. A checkout that has moved, or has another remote, first takes its memories along."""
    if isinstance(project, Place) and project.mark:
        with store.reading():
            is_noted = project_names.is_noted(store, project)
        try:
            if not is_noted:
                with store.writing(patience):
                    _settle(store, project)
        except BusyError:  # the former name still leads to them, and the next write tries again
            return project_names.known(store, project)
    return project_names.known(store, project)


def merge(store: Store, old: str, new: str) -> None:
    """Give all of one project to another, which may be new. Of two values under one key, one becomes a revision."""
    now, is_new = clock.now(), not store.value("SELECT 1 FROM items WHERE project = ?", new)
    marks = "SELECT mark FROM project_names WHERE project = ?"
    others = f"{marks} AND mark NOT IN ({marks})"
    pauses.follow_project(store, old, new, is_rename=is_new and not store.value(others, new, old))
    for ours in read.where(store, "project = ? AND id IN (SELECT id FROM items WHERE project = ?)", old, new):
        _join(store, ours, read.still_there(read.exactly(store, ours.id, new)), now)
    changes.note(store, changes.PROJECT, old, rest=str(new))
    store.run("UPDATE OR REPLACE changes SET project = ? WHERE project = ?", new, old)
    store.run("UPDATE items SET project = ? WHERE project = ?", new, old)
    store.run("UPDATE OR REPLACE former_keys SET project = ? WHERE project = ?", new, old)
    store.run("UPDATE items SET learned_in = ? WHERE project = '' AND learned_in = ?", new, old)
    store.run("UPDATE conversations SET project = ? WHERE project = ?", new, old)
    store.run("UPDATE OR REPLACE branches SET project = ? WHERE project = ?", new, old)
    store.run("UPDATE project_names SET project = ?, since = ? WHERE project = ?", new, now, old)
    store.run("DELETE FROM project_names WHERE name = ? AND mark = ''", new)
    if not store.value("SELECT 1 FROM project_names WHERE name = ? AND project = ?", old, new):
        project_names.note(store, old, "", new, now)


def sizes(store: Store) -> list[tuple[str, int, int, float]]:
    """Each project with its number of items, the length of their texts, and when the last was stored or changed."""
    sql = "SELECT project, count(*), sum(length(CAST(text AS BLOB))), max(updated_at) FROM items WHERE project != ''"
    return store.all(f"{sql} GROUP BY 1 ORDER BY 4 DESC")


def _settle(store: Store, place: Place) -> None:
    held, wanted = project_names.held_under(store, place), project_names.wanted(store, place)
    project_names.note(store, place, place.mark, held or wanted, clock.now())
    if held and held != wanted:
        if held == place.top:
            project_names.note(store, held, place.mark, held, clock.now())
        merge(store, held, wanted)
    below = "SELECT DISTINCT project FROM items WHERE kind = 'message' AND project > ? AND project < ?"
    for folder in store.column(below, f"{place.top}/", f"{place.top}0"):  # "0" sorts right after "/"
        is_inside = os.path.isdir(folder) and getattr(project_of(folder), "mark", "") == place.mark
        if is_inside and project_names.has_grown_from(store, place, folder):
            merge(store, folder, wanted)


def _join(store: Store, ours: Item, theirs: Item, now: float) -> None:
    if ours.kind != theirs.kind and not (ours.is_placeholder or theirs.is_placeholder):
        write.adjust(store, ours, id=f"{ours.id}.{ours.kind}")
    elif ours.kind == "message":
        write.remove(store, ours)
    else:
        keeper, twin = (ours, theirs) if gate.prevails(ours, theirs) else (theirs, ours)
        write.merge(store, keeper, twin, now)
