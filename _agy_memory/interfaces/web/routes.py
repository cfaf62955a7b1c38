"""What the page can ask for. Each route is a function here, and its parameters are the request's JSON.

Looking never counts as a use.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple

from ... import clock
from ...capture import experience, explicit, spool, tellings
from ...errors import UsageError
from ...item import KNOWLEDGE_KINDS, Item, Record, Value
from ...llm.embedding import configured
from ...project import EVERY
from ...recall import injection, pipeline
from ...recall.context import DEFAULT_BUDGET
from ...records import text_argument
from ...results import Forgotten, Status
from ...store import read, reports
from ...store.database import Store
from ...text import inert
from ...upkeep import forgetting
from ...upkeep import review as reviewing
from ...upkeep import status as statuses
from ..arguments import Argument, validated
from . import shapes
from .access import Refusal

PAGE = 30  # items in a list
MOST_HITS = 10_000
SPOKES = 12  # links in each direction, in one picture
LARGEST_NUMBER = 2**53
EDITABLE = ("text", "title", "category", "keywords", "status", "importance", "pinned", "confirm")
_TYPES = dict.fromkeys(("n", "offset", "page", "budget", "to"), int) | {
    "fields": dict,
    "messages": bool,
    "dry_run": bool,
}


class Visit(NamedTuple):
    """The store, and the project in which `ui` was started. The page names projects as they are stored."""

    store: Store
    here: str


Route = Callable[..., Value]
ROUTES: dict[str, Route] = {}


def call(visit: Visit, name: str, given: Record) -> Value:
    if name not in ROUTES:
        raise Refusal(HTTPStatus.NOT_FOUND, "There is no such call. Reload the page.")
    _, *parameters = inspect.signature(ROUTES[name]).parameters.values()
    arguments = [
        Argument(each.name, "", _TYPES.get(each.name, str), required=each.default is each.empty) for each in parameters
    ]
    values = validated(arguments, given, lambda argument: argument.name)
    return ROUTES[name](visit, **{name: _storable(name, value) for name, value in values.items()})


def _storable(name: str, value: Value) -> Value:
    if isinstance(value, int) and not 0 <= value <= LARGEST_NUMBER:
        raise UsageError(f"{name} cannot be {value!r:.30}. Use a smaller number, and no negative one.")
    return text_argument(value, name) if isinstance(value, str) else value


def route(function: Route) -> Route:
    ROUTES[function.__name__] = function
    return function


@route
def search(
    visit: Visit,
    query: str = "",
    offset: int = 0,
    kind: str | None = None,
    category: str | None = None,
    status: str | None = None,
    project: str | None = None,
    since: str | None = None,
) -> Record:
    only = _filter(visit, kind=kind, category=category, status=status, project=project, since=since)
    if query.strip():
        hits = pipeline.search(visit.store, query, only, min(offset + PAGE + 1, MOST_HITS))
        return shapes.page(list(map(shapes.hit, hits[offset:])), PAGE)
    with visit.store.reading() as store:
        found = reports.last_changed(store, read.without_history(only), PAGE + 1, offset)
    return shapes.page(list(map(shapes.card, found)), PAGE)


@route
def choices(visit: Visit, kind: str | None = None) -> Record:
    """For each filter, the values that it can take, with their counts."""
    every, listed = _filter(visit, kind=kind), read.without_history(_filter(visit, kind=kind))
    among = {"kind": every, "project": every, "category": listed, "status": listed}
    with visit.store.reading() as store:
        return {column: reports.commonest(store, column, only) for column, only in among.items()}


@route
def events(
    visit: Visit, offset: int = 0, category: str | None = None, project: str | None = None, until: str | None = None
) -> Record:
    only, end = (
        _filter(visit, kind="event", category=category, project=project),
        clock.parse(until) if until else float("inf"),
    )
    with visit.store.reading() as store:
        return shapes.page(list(map(shapes.card, reports.last_happened(store, only, end, PAGE + 1, offset))), PAGE)


@route
def settings(visit: Visit) -> Record:
    with visit.store.reading() as store:
        projects = [name for name, _ in reports.commonest(store, "project", read.ALL)]
    return {"here": visit.here, "projects": projects, "budget": DEFAULT_BUDGET}


@route
def preview(visit: Visit, prompt: str, project: str | None = None, budget: int = DEFAULT_BUDGET) -> Record:
    only = read.Filter(visit.here if project is None else project)
    context = injection.prefetch(visit.store, prompt, only, budget=budget, peek=True)
    return {
        "text": context.text,
        "size": inert.size(context.text),
        "budget": budget,
        "hits": list(map(shapes.hit, context.hits)),
        "near_misses": list(map(shapes.hit, context.near_misses)),
    }


@route
def item(visit: Visit, n: int) -> Record:
    with visit.store.reading() as store:
        return shapes.whole(store, read.still_there(*read.numbered(store, [n])))


@route
def waiting(visit: Visit) -> int:
    with visit.store.reading() as store:
        return sum(each.total for each in reviewing.by_reason(store, 0).values())


@route
def review(visit: Visit) -> Record:
    """The first of each list: as they are dealt with, the next ones move up."""
    with visit.store.reading() as store:
        return {
            reason: {"total": total, "cases": [[shapes.evidence(store, each) for each in case] for case in first]}
            for reason, (first, total) in reviewing.by_reason(store, PAGE).items()
        }


@route
def nodes(visit: Visit, query: str = "") -> list[Record]:
    hits = pipeline.search(visit.store, query, _filter(visit, kind=KNOWLEDGE_KINDS), PAGE) if query else []
    with visit.store.reading() as store:
        return _nodes(store, [hit.item for hit in hits] if query else reports.hubs(store, PAGE))


@route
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


@route
def status(visit: Visit) -> Status:
    return statuses.figures(visit.store, configured(), clock.now())


@route
def stating(visit: Visit, id: str, project: str) -> Record:
    """The messages that `forget` can take along."""
    with visit.store.reading() as store:
        found = tellings.of(store, _item(visit, id, project))
    return {"total": len(found), "texts": [shapes.excerpt(message.text) for message in found[:PAGE]]}


# A change names its item by key and project: after a restore, a row's number may be another item's.


@route
def update(visit: Visit, id: str, project: str, fields: Record) -> None:
    if fixed := fields.keys() - EDITABLE:
        raise UsageError(f"{min(fixed)!r:.60} cannot be changed here. Use `agy-memory update`.")
    confirm = bool(fields.pop("confirm", False))
    explicit.update(visit.store, _item(visit, id, project), fields, confirm=confirm)


@route
def revert(visit: Visit, id: str, project: str, to: int) -> None:
    explicit.revert(visit.store, _item(visit, id, project), to)


@route
def outcome(visit: Visit, id: str, project: str, status: str, lesson: str = "") -> None:
    experience.outcome(visit.store, _item(visit, id, project), status, lesson.strip() or None)


@route
def dismiss(visit: Visit, id: str, project: str, other: str | None = None) -> None:
    reviewing.dismiss(visit.store, _item(visit, id, project), None if other is None else _item(visit, other, project))


@route
def forget(visit: Visit, id: str, project: str, messages: bool = False, dry_run: bool = False) -> Forgotten:
    spool.collect_strays(visit.store)
    return forgetting.item(visit.store, _item(visit, id, project), with_messages=messages, dry_run=dry_run)


def _item(visit: Visit, key: str, project: str) -> Item:
    """The item of just that project: a global one must never be changed in its place."""
    with visit.store.reading() as store:
        return read.still_there(read.exactly(store, key, project))


def _filter(visit: Visit, project: str | None = None, **given: Value) -> read.Filter:
    return read.filter_from(visit.store, given, EVERY).also(project=project)


def _nodes(store: Store, found: list[Item]) -> list[Record]:
    degrees = reports.degrees(store, [each.n for each in found])
    return [shapes.card(each) | {"degree": degrees.get(each.n, 0)} for each in found]
