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


def merge(visit: Visit, project: str, into: str) -> str:
    """Give all of a project to another, or rename it. Returns the name that it has now: a folder means its project."""
    is_stored = any(each["project"] == into for each in upkept.listed(visit.store))
    name = into if is_stored else project_named(check("The new name", into.strip(), as_key))
    upkept.merge(visit.store, project, name)
    return name


def pause(visit: Visit, project: str = EVERY, span: str | None = None) -> None:
    pausing.pause(visit.store, project, span)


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
