"""Knows a project by all the names that it has had. A checkout's mark joins them, and keeps strangers apart."""

from __future__ import annotations

import os
from itertools import count

from ..project import Place, current_project, is_clone, made_at, project_named
from ..records import text_argument
from .database import Store

_SECOND = 1_000_000_000  # nanoseconds


def meant(store: Store, given: str | None) -> str:
    """The project that a caller names, or else the working directory's."""
    return known(store, current_project() if given is None else project_named(text_argument(given, "project")))


def known(store: Store, project: str) -> str:
    """The name under which a project's memories are stored now. This only reads."""
    if not project:
        return project
    with store.reading():
        if not isinstance(project, Place):
            return project if (name := _renamed(store, project)) == project else Place(project).called(name)
        place = project.called(held_under(store, project) or wanted(store, project))
        place.parents = tuple(known(store, parent) for parent in project.parents)
    return place


def is_noted(store: Store, place: Place) -> bool:
    return bool(store.value("SELECT 1 FROM project_names WHERE name = ? AND mark = ?", str(place), place.mark))


def note(store: Store, name: str, mark: str, project: str, now: float) -> None:
    store.run("INSERT OR REPLACE INTO project_names VALUES (?, ?, ?, ?)", str(name), mark, str(project), now)


def former(store: Store, project: str) -> list[str]:
    """The other names that a project has had."""
    sql = "SELECT DISTINCT name FROM project_names WHERE project = ? AND name != project ORDER BY since"
    return store.column(sql, project) if project else []


def held_under(store: Store, place: Place) -> str:
    """The project in which this checkout's memories were stored so far; empty if it is new to us."""
    if not place.mark:
        return _before_a_move(store, place)
    if project := store.value("SELECT project FROM project_names WHERE mark = ?", place.mark):
        return str(project)
    return place.top if place.top != place and has_grown_from(store, place, place.top) else ""


def _before_a_move(store: Store, place: Place) -> str:
    """Return the path that a folder had before it moved and left a symbolic link there; empty if it has not."""
    if not place.folder or store.value("SELECT 1 FROM conversations WHERE project = ?", str(place)):
        return ""
    paths = store.column("SELECT DISTINCT project FROM conversations WHERE project GLOB '/*'")
    return next((path for path in paths if os.path.realpath(path) == place.folder), "")


def called(store: Store, names: list[str]) -> list[str]:
    """Return the projects with conversations whose last part is one of some names, in lower case."""
    projects = store.column("SELECT DISTINCT project FROM conversations")
    return [project for project in projects if project.rpartition("/")[2].lower() in names]


def has_grown_from(store: Store, place: Place, folder: str) -> bool:
    """Whether what is stored under a folder's path is this checkout's: from before `git init`, or before marks."""
    last = store.value("SELECT max(at) FROM items WHERE kind = 'message' AND project = ?", folder)
    if last is None or store.value("SELECT 1 FROM project_names WHERE name = ?", folder):
        return False
    return bool(last > made_at(place.mark) / _SECOND) or not is_clone(place.top)


def wanted(store: Store, place: Place) -> str:
    """The project that a folder's own name leads to, whatever it was called before."""
    rows = store.all("SELECT mark, project, since FROM project_names WHERE name = ? ORDER BY since DESC", str(place))
    if place.startswith("/"):
        fitting = [project for mark, project, _ in rows if _may_be_the_same(mark, place.mark)]
    else:  # a clone that was made after the remote had lost its project, such as a template's, begins anew
        fitting = [it for mark, it, since in rows if it == place or not mark or made_at(place.mark) / _SECOND < since]
    if fitting or all(project != place for _, project, _ in rows):
        return str(fitting[0] if fitting else place)
    others = (f"{place} ({number})" for number in count(2))  # another repository has used this path
    return next(name for name in others if not store.value("SELECT 1 FROM project_names WHERE project = ?", name))


def _renamed(store: Store, name: str) -> str:
    sql = "SELECT project FROM project_names WHERE name = ? ORDER BY project != name, since DESC"
    is_in_use = store.value("SELECT 1 FROM project_names WHERE project = ?", name)
    return name if is_in_use else str(store.value(sql, name) or name)


def _may_be_the_same(mark: str, other: str) -> bool:
    """Whether two checkouts at one path may be one. A copy from a backup may have lost the fraction of its second."""
    earlier, later = sorted((made_at(mark), made_at(other)))
    return not (mark and other) or earlier in (later, later // _SECOND * _SECOND)
