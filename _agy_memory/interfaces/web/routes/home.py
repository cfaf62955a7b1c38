"""The routes of the home view: what memory believes about one project, and what `share` would write of it."""

from __future__ import annotations

from .... import clock
from ....capture import team
from ....item import KNOWLEDGE_KINDS, Record
from ....project import GLOBAL
from ....recall import brief
from ....records import hex_hash
from ....results import Shared
from ....store import conversations, read, reports, state
from ....store.database import Store
from .. import shapes
from .visit import PAGE, Route, Visit

SECTIONS: dict[str, Record] = {
    "Rules": {"kind": "fact", "is_rule": True},
    "Decisions": {"kind": "decision"},
    "Fixes and lessons": {"kind": "learning"},
    "How-tos": {"kind": "procedure"},
    "Facts": {"kind": "fact", "is_rule": False},
    "Stories": {"kind": "episode"},
}
MOST_NEW, MOST_OPEN = 200, 10  # notes, and conversations


def projects_to_show(visit: Visit) -> Record:
    """Return the projects to choose from, and the one to `start` with: where `ui` runs, unless it has nothing."""
    with visit.store.reading() as store:
        names = [name for name, _ in reports.commonest(store, "project", read.ALL)]
    here = visit.here
    return {"start": here if here in names or not names else names[0], "projects": sorted({*names, here, GLOBAL})}


def note_visit(visit: Visit, project: str) -> Record:
    """Note that a project is being looked at, and return the `row` and the time `since` which its notes are new."""
    with visit.store.reading() as store:
        visits, now = (
            state.get(store, state.VISITS, {}),
            {"row": reports.last_row(store), "since": clock.iso(clock.now())},
        )
    store.if_free(lambda: state.put(store, state.VISITS, visits | {hex_hash(project)[:16]: now}))
    return dict(visits.get(hex_hash(project)[:16], now))


def beliefs(visit: Visit, project: str, row: int, since: str) -> Record:
    """Return a project's `new` notes, its open work, and the first page of each section."""
    only = visit.filter(project=project).also(current=clock.now())
    with visit.store.reading() as store:
        written = reports.written_since(store, only.also(kind=KNOWLEDGE_KINDS), row, clock.parse(since), MOST_NEW)
        return {
            "new": [shapes.evidence(store, item) for item in written if item.is_unconfirmed],
            "todos": [
                shapes.evidence(store, it) for it in brief.open_work(store, only, clock.now())["Open todos"][:PAGE]
            ],
            "left_open": _left_open(store, project),
            "sections": {title: notes(visit, project, title) for title in SECTIONS},
        }


def notes(visit: Visit, project: str, title: str, offset: int = 0) -> Record:
    only = visit.filter(project=project).also(current=clock.now(), **SECTIONS.get(title, {"kind": ()}))
    with visit.store.reading() as store:
        found = reports.last_changed(store, only, PAGE + 1, offset)
        return shapes.page([shapes.evidence(store, item) for item in found], PAGE)


def share(visit: Visit, project: str, entries: list[str] | None = None) -> Shared:
    """Write the chosen entries to the team's file. Without any, only return what could be chosen."""
    return team.share(visit.store, visit.place(project), dry_run=entries is None, only=entries)


def _left_open(store: Store, project: str) -> list[Record]:
    names = conversations.with_open_work(store, project, float("inf"), MOST_OPEN)
    digests = ((conversations.number_of(store, name), conversations.digest_of(store, name)) for name in names)
    return [{"n": n, "title": written.title, "text": text} for n, written in digests for text in written.open]


ROUTES: list[Route] = [projects_to_show, note_visit, beliefs, notes, share]
