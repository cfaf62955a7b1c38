"""Know a checkout's project by all the names that it has had, and which branches' work holds in it."""

from __future__ import annotations

import os
from itertools import count

from ..project import (
    EVERY,
    Place,
    branch_of,
    is_clone,
    is_trunk,
    made_at,
    own_tip_of,
    project_named,
    repository_at,
    tip_of,
)
from ..records import text_argument
from .database import Store

_SECOND = 1_000_000_000  # nanoseconds


def project_meant(store: Store, given: str | None) -> str:
    """Return the project that a caller names, or else the working directory's."""
    return stored_name(store, project_named(given and text_argument(given, "project")))


def stored_name(store: Store, project: str) -> str:
    """Return the name under which a project's memories are stored now. This only reads."""
    if not project:
        return project
    with store.reading():
        if not isinstance(project, Place):
            return project if (name := _renamed(store, project)) == project else Place(project).called(name)
        place = project.called(held_under(store, project) or by_own_name(store, project))
        place.parents = tuple(stored_name(store, parent) for parent in project.parents)
    return place


def is_name_noted(store: Store, place: Place) -> bool:
    return bool(store.value("SELECT 1 FROM project_names WHERE name = ? AND mark = ?", str(place), place.mark))


def note_name(store: Store, name: str, mark: str, project: str, now: float) -> None:
    store.run("INSERT OR REPLACE INTO project_names VALUES (?, ?, ?, ?)", str(name), mark, str(project), now)


def former_names(store: Store, project: str) -> list[str]:
    """Return the other names that a project has had."""
    sql = "SELECT DISTINCT name FROM project_names WHERE project = ? AND name != project ORDER BY since"
    return store.column(sql, project) if project else []


def held_under(store: Store, place: Place) -> str:
    """Return the project in which this checkout's memories were stored so far; empty if it is new to us."""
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


def projects_called(store: Store, names: list[str]) -> list[str]:
    """Return the projects with conversations whose last part is one of some names, in lower case."""
    projects = store.column("SELECT DISTINCT project FROM conversations")
    return [project for project in projects if project.rpartition("/")[2].lower() in names]


def has_grown_from(store: Store, place: Place, folder: str, *, has_items: bool = False) -> bool:
    """Tell whether what is stored under a folder's path is this checkout's: from before `git init`, or before marks.

    Only its messages can be looked up quickly, so a caller who knows of other items says so.
    """
    last = store.value("SELECT max(at) FROM items WHERE kind = 'message' AND project = ?", folder)
    if (last is None and not has_items) or store.value("SELECT 1 FROM project_names WHERE name = ?", folder):
        return False
    return bool((last or 0) > made_at(place.mark) / _SECOND) or not is_clone(place.top)


def by_own_name(store: Store, place: Place) -> str:
    """Return the project that a folder's own name leads to, whatever it was called before."""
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
    """Tell whether two checkouts at one path may be one. A restored copy may have lost the fraction of its second."""
    earlier, later = sorted((made_at(mark), made_at(other)))
    return not (mark and other) or earlier in (later, later // _SECOND * _SECOND)


def note_tip(store: Store, place: str, branch: str) -> None:
    if isinstance(place, Place) and place.top and branch and (tip := own_tip_of(place.top, branch)):
        known = "SELECT 1 FROM branches WHERE project = ?1 AND name = ?2 AND tip = ?3"
        insert = "INSERT OR REPLACE INTO branches (project, name, tip)"
        store.run(f"{insert} SELECT ?1, ?2, ?3 WHERE NOT EXISTS ({known})", str(place), branch, tip)


class Branches:
    """Judge branches as one checkout sees them. Outside a checkout, the work of all of them holds."""

    def __init__(self, store: Store, place: str) -> None:
        self._store, self._project, self._top = store, str(place), getattr(place, "top", "")
        self.current = branch_of(self._top) if self._top else ""
        self._found: dict[str, tuple[str, str, bool]] = {}  # by branch: its tip, HEAD, and whether it has arrived

    @property
    def is_on_a_side_branch(self) -> bool:
        return bool(self.current) and not is_trunk(self._top, self.current)

    def holds_here(self, branch: str) -> bool:
        """Tell whether what was said on a branch holds in the checkout: it is this one, the trunk, or merged."""
        if not (self._top and branch) or branch == self.current or is_trunk(self._top, branch):
            return True
        if branch in self._found:
            return self._found[branch][2]
        sql = "SELECT tip, seen_from, has_arrived FROM branches WHERE project = ? AND name = ?"
        noted, seen_from, has_arrived = self._store.row(sql, self._project, branch) or ("", "", False)
        tip, head = own_tip_of(self._top, branch) or noted, tip_of(self._top, self.current) if self.current else ""
        if (tip == noted and seen_from in (head, EVERY)) or not (tip and head):
            return bool(has_arrived and tip == noted)
        self._found[branch] = (tip, head, self._has_arrived(tip, head))
        return self._found[branch][2]

    def save(self) -> None:
        """Keep what was found, inside a transaction that writes. What has reached the trunk is settled for good."""
        for branch, (tip, head, has_arrived) in self._found.items():
            seen_from = EVERY if has_arrived and not self.is_on_a_side_branch else head
            row = self._project, branch, tip, seen_from, has_arrived
            self._store.run("INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?)", *row)

    @property
    def has_news(self) -> bool:
        return bool(self._found)

    def _has_arrived(self, tip: str, head: str) -> bool:
        import zlib

        from ..git import Objects

        try:
            return Objects(repository_at(self._top)).has_arrived(tip, head)
        except (LookupError, OSError, ValueError, zlib.error):  # pruned, shallow or unreadable: the branch is named
            return False
