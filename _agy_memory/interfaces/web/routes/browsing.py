"""The routes that list and show items: search, one item, the review lists, the graph and the status."""

from __future__ import annotations

from .... import clock
from ....item import KNOWLEDGE_KINDS, Item, Record
from ....llm.embedding import configured
from ....recall import pipeline
from ....results import Status
from ....store import read, reports
from ....store.database import Store
from ....upkeep import review as reviewing
from ....upkeep import status as statuses
from .. import shapes
from .visit import PAGE, Route, Visit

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
    """With `lapsed`, only what has expired or was taken out of recall."""
    only = visit.filter(kind=kind, category=category, status=status, project=project, since=since)
    only = only.also(lapsed=clock.now()) if lapsed else only
    if query.strip():
        hits = pipeline.search(visit.store, query, only, min(offset + PAGE + 1, MOST_HITS), is_browsing=True)
        return shapes.page(list(map(shapes.hit, hits[offset:])), PAGE)
    only = only if lapsed else read.without_history(only)
    with visit.store.reading() as store:
        return shapes.page(list(map(shapes.card, reports.last_changed(store, only, PAGE + 1, offset))), PAGE)


def choices(visit: Visit, kind: str | None = None) -> Record:
    """For each filter, the values that it can take, with their counts."""
    every = visit.filter(kind=kind)
    listed = read.without_history(every)
    among = {"kind": every, "project": every, "category": listed, "status": listed}
    with visit.store.reading() as store:
        return {column: reports.commonest(store, column, only) for column, only in among.items()}


def item(visit: Visit, n: int) -> Record:
    with visit.store.reading() as store:
        return shapes.whole(store, read.still_there(*read.numbered(store, [n])))


def waiting(visit: Visit) -> int:
    with visit.store.reading() as store:
        return reviewing.total(store)


def review(visit: Visit) -> Record:
    """The first of each list: as they are dealt with, the next ones move up."""
    with visit.store.reading() as store:
        return {
            reason: {"total": total, "cases": [[shapes.evidence(store, each) for each in case] for case in first]}
            for reason, (first, total) in reviewing.by_reason(store, PAGE).items()
        }


def nodes(visit: Visit, query: str = "") -> list[Record]:
    only = visit.filter(kind=KNOWLEDGE_KINDS)
    hits = pipeline.search(visit.store, query, only, PAGE, is_browsing=True) if query else []
    with visit.store.reading() as store:
        return _nodes(store, [hit.item for hit in hits] if query else reports.hubs(store, PAGE))


def neighbours(visit: Visit, n: int, relation: str | None = None, page: int = 0) -> Record:
    with visit.store.reading() as store:
        centre, sides = read.still_there(*read.numbered(store, [n])), dict[str, Record]()
        for side in ("incoming", "outgoing"):
            links, total = reports.linked(
                store, centre, outgoing=side == "outgoing", relation=relation, limit=SPOKES, offset=page * SPOKES
            )
            ends = _nodes(store, [other for _, other in links])
            named = [end | {"relation": name} for (name, _), end in zip(links, ends, strict=True)]
            sides[side] = {"links": named, "total": total}
        pages = max(1, *(-(-side["total"] // SPOKES) for side in sides.values()))
        return sides | {"centre": shapes.card(centre), "relations": reports.relations(store, centre), "pages": pages}


def status(visit: Visit) -> Status:
    return statuses.figures(visit.store, configured(), clock.now())


def _nodes(store: Store, found: list[Item]) -> list[Record]:
    degrees = reports.degrees(store, [each.n for each in found])
    return [shapes.card(each) | {"degree": degrees.get(each.n, 0)} for each in found]


ROUTES: list[Route] = [search, choices, item, waiting, review, nodes, neighbours, status]
