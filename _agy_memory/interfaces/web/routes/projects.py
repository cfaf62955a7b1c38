"""The routes for whole projects and conversations: list, merge, pause and forget them."""

from __future__ import annotations

from ....capture import spool
from ....errors import UsageError
from ....item import Record
from ....project import EVERY, project_named
from ....records import as_key, check
from ....results import Forgotten
from ....upkeep import forgetting, pausing
from ....upkeep import projects as upkept
from .visit import Route, Visit


def projects(visit: Visit) -> Record:
    with visit.store.reading() as store:
        return {"here": visit.here, "projects": upkept.listed(store), "paused": pausing.listed(store)}


def merge(visit: Visit, project: str, into: str, is_paused: bool | None = None, dry_run: bool = False) -> Record:
    """Give all of a project to another, or rename it.

    Return its `name` then, whether that `merges`, and who is `paused`.
    """
    names = [each["project"] for each in upkept.listed(visit.store)]
    name = into if into in names else visit.place(check("The new name", into.strip(), as_key))
    name = project_named(into.strip()) if name == project else name  # back to a name that it has had
    with visit.store.reading() as store:
        paused = sorted({pause.name for pause in upkept.pauses_of(store, project, name)})
    if not dry_run:
        upkept.merge(visit.store, project, name, is_paused=is_paused)
    return {"name": name, "merges": name in names and name != project, "paused": paused}


def pause(visit: Visit, project: str = EVERY, span: str | None = None) -> None:
    pausing.pause(visit.store, project if project == EVERY else visit.place(project), span)


def resume(visit: Visit, project: str = EVERY, session: str | None = None) -> None:
    pausing.resume(visit.store, project, session)


def forget_all(visit: Visit, project: str = "", session: str = "", dry_run: bool = False) -> Forgotten:
    """Forget a whole project or conversation."""
    if bool(project) == bool(session):
        raise UsageError("Name either a project or a session.")
    spool.collect_strays(visit.store)
    if session:
        return forgetting.conversation(visit.store, session, dry_run=dry_run)
    return forgetting.project(visit.store, project, dry_run=dry_run)


ROUTES: list[Route] = [projects, merge, pause, resume, forget_all]
