"""Answer the views that list and show items: home, search, one item, review, the graph and the status."""

from __future__ import annotations

from ... import clock
from ...capture import team
from ...item import KNOWLEDGE_KINDS, Item, Record
from ...project import GLOBAL
from ...recall import brief, pipeline
from ...records import hex_hash
from ...results import Shared, Status
from ...store import conversations, read, reports, state
from ...store.database import Store
from ...upkeep import duplicates as reviewing
from ...upkeep import status as statuses
from . import shapes
from .access import PAGE, Route, Visit

MOST_HITS = 10_000
SPOKES = 12  # links in each direction, in one picture


def search(
    visit: Visit,
    query: str = "",
    offset: int = 0,
    kind: str | None = None,
    category: str | None = None,
    status: str | None = None,
    project: str | None = None,
    since: str | None = None,
    lapsed: bool = False,
) -> Record:
    """Return a page of hits, or of the last changed items. With `lapsed`, only those that have left recall count."""
    only = visit.filter(kind=kind, category=category, status=status, project=project, since=since)
    only = only.also(lapsed=clock.now()) if lapsed else only
    if query.strip():
        hits = pipeline.search_as_typed(visit.store, query, only, min(offset + PAGE + 1, MOST_HITS))
        return shapes.page(list(map(shapes.hit, hits[offset:])), PAGE)
    only = only if lapsed else read.without_history(only)
    with visit.store.reading() as store:
        return shapes.page(list(map(shapes.card, reports.last_changed(store, only, PAGE + 1, offset))), PAGE)


def choices(visit: Visit, kind: str | None = None) -> Record:
    """Return, for each filter, the values that it can take, with their counts."""
    every = visit.filter(kind=kind)
    listed = read.without_history(every)
    among = {"kind": every, "project": every, "category": listed, "status": listed}
    with visit.store.reading() as store:
        return {column: reports.commonest(store, column, only) for column, only in among.items()}


def item(visit: Visit, n: int) -> Record:
    with visit.store.reading() as store:
        return shapes.whole(store, read.required(*read.by_rows(store, [n])))


def waiting(visit: Visit) -> int:
    with visit.store.reading() as store:
        return reviewing.cases_waiting(store)


def review(visit: Visit) -> Record:
    """Return the first of each list: as they are dealt with, the next ones move up."""
    with visit.store.reading() as store:
        return {
            reason: {"total": total, "cases": [[shapes.evidence(store, each) for each in case] for case in first]}
            for reason, (first, total) in reviewing.cases_by_reason(store, PAGE).items()
        }


def nodes(visit: Visit, query: str = "") -> list[Record]:
    only = visit.filter(kind=KNOWLEDGE_KINDS)
    hits = pipeline.search_as_typed(visit.store, query, only, PAGE) if query else []
    with visit.store.reading() as store:
        return _nodes(store, [hit.item for hit in hits] if query else reports.hubs(store, PAGE))


def neighbours(visit: Visit, n: int, relation: str | None = None, page: int = 0) -> Record:
    with visit.store.reading() as store:
        centre, sides = read.required(*read.by_rows(store, [n])), dict[str, Record]()
        for side in ("incoming", "outgoing"):
            links, total = reports.linked(store, centre, side == "outgoing", relation, SPOKES, page * SPOKES)
            ends = _nodes(store, [other for _, other in links])
            named = [end | {"relation": name} for (name, _), end in zip(links, ends, strict=True)]
            sides[side] = {"links": named, "total": total}
        pages = max(1, *(-(-side["total"] // SPOKES) for side in sides.values()))
        return sides | {"centre": shapes.card(centre), "relations": reports.relations(store, centre), "pages": pages}


def status(visit: Visit) -> Status:
    return statuses.figures(visit.store)


def _nodes(store: Store, found: list[Item]) -> list[Record]:
    degrees = reports.degrees(store, [each.n for each in found])
    return [shapes.card(each) | {"degree": degrees.get(each.n, 0)} for each in found]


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
        visits = state.get(store, state.VISITS, {})
        now = {"row": reports.last_row(store), "since": clock.iso(clock.now())}
    store.try_write_now(lambda: state.put(store, state.VISITS, visits | {hex_hash(project)[:16]: now}))
    return dict(visits.get(hex_hash(project)[:16], now))


def beliefs(visit: Visit, project: str, row: int, since: str) -> Record:
    """Return a project's `new` notes, its open work, and the first page of each section."""
    only = visit.filter(project=project).also(current=clock.now())
    with visit.store.reading() as store:
        written = reports.written_since(store, only.also(kind=KNOWLEDGE_KINDS), row, clock.parse(since), MOST_NEW)
        todos = brief.open_work(store, only, clock.now())["Open todos"][:PAGE]
        return {
            "new": [shapes.evidence(store, item) for item in written if item.is_unconfirmed],
            "todos": [shapes.evidence(store, todo) for todo in todos],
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


ROUTES: list[Route] = [search, choices, item, waiting, review, nodes, neighbours, status]
ROUTES += [projects_to_show, note_visit, beliefs, notes, share]
