"""List the projects, merge or rename them by hand, and find those that have lost their folder."""

from __future__ import annotations

import os

from .. import clock
from ..errors import AgyMemoryError, UsageError, did_you_mean
from ..project import EVERY, GLOBAL, Place
from ..results import Project
from ..store import checkouts, pauses, projects
from ..store.caller import Caller
from ..store.database import Store


def listed(store: Store) -> list[Project]:
    """Return the projects, the last used first."""
    with store.reading():
        return [
            {
                "project": name,
                "items": items,
                "bytes": size,
                "last_used": clock.iso(at),
                "former_names": checkouts.former_names(store, name),
                "is_gone": name.startswith("/") and not os.path.isdir(name),
            }
            for name, items, size, at in projects.sizes(store)
        ]


def listed_after_merge(caller: Caller, old: str | None, new: str | None) -> list[Project]:
    """Return the projects, after merging the two that a caller names, if any."""
    if (old is None) != (new is None):
        raise UsageError("Give both --merge and --into, or neither.")
    if old is not None:
        is_stored = any(each["project"] == old for each in listed(caller.store))
        merge(caller.store, old if is_stored else caller.project(old), caller.home(new))
    return listed(caller.store)


def merge(store: Store, old: str, new: str, *, is_paused: bool | None = None) -> None:
    """Give all of one project to another, or a new name. From then on its old name leads there.

    `is_paused` says whether a pause of either holds for both from now on, or ends. Without it, each keeps its own,
    and two become one.
    """
    names = [each["project"] for each in listed(store)]
    if old not in names:
        hint = did_you_mean(old, names) or " `projects` lists them."
        raise AgyMemoryError(f"There is no project {old!r:.200}.{hint}")
    if new in (GLOBAL, EVERY, old):
        raise UsageError("Name another project for it: a name, or a folder other than your home.")
    with store.writing():
        held, now = pauses_of(store, old, new), clock.now()
        if is_paused is None and len({pause.name for pause in held}) > 1:
            is_paused = True
        if held and is_paused is not None:
            pauses.end(store, held, now)
        projects.merge(store, str(old), str(new))
        if held and is_paused:
            pauses.begin(store, pauses.of_project(new, now, max(pause.ended for pause in held)))
        if not old.startswith("/"):  # for every clone, also those to come
            checkouts.note_name(store, old, "", new, clock.now())


def pauses_of(store: Store, *names: str) -> list[pauses.Pause]:
    """Return the running pauses of some projects. Call it inside a transaction."""
    return [pause for pause in pauses.running(store) if pause.scope == pauses.PROJECT and pause.name in names]


def orphans(store: Store, here: str) -> list[str]:
    """Return the projects that this folder's may have been: at its path, or of its name in a folder that is gone.

    While it has no memories of its own, so may the last used of those that are gone.
    """
    every = listed(store)
    others = [each for each in every if each["project"] != here]
    gone = [each["project"] for each in others if each["is_gone"]]
    top = here.top if isinstance(here, Place) else ""
    named = [name for name in gone if os.path.basename(name) in (os.path.basename(top), os.path.basename(here))]
    is_empty = len(others) == len(every)
    at_its_path = [each["project"] for each in others if each["project"] == top and is_empty]
    return (at_its_path + named or gone[:is_empty]) if here else []
