"""What the page can ask for. Each route is a function here, and its parameters are the request's JSON."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from http import HTTPStatus

from ...errors import UsageError
from ...item import KNOWLEDGE_KINDS, Item, Record, Value
from ...memory.base import sound
from ...memory.browsing import Browsing
from ...recall.context import DEFAULT_BUDGET
from ...text import inert
from ..arguments import Argument, validated
from . import shapes
from .access import Refusal

PAGE = 30  # items in a list
SPOKES = 12  # links in each direction, in one picture
LARGEST_NUMBER = 2**53
EDITABLE = ("text", "title", "category", "keywords", "status", "importance", "pinned", "confirm")
_TYPES = dict.fromkeys(("n", "offset", "page", "budget", "to"), int) | {"fields": dict, "messages": bool}

Route = Callable[..., Value]
ROUTES: dict[str, Route] = {}


def call(memory: Browsing, name: str, given: Record) -> Value:
    if name not in ROUTES:
        raise Refusal(HTTPStatus.NOT_FOUND, "There is no such call. Reload the page.")
    _, *parameters = inspect.signature(ROUTES[name]).parameters.values()
    arguments = [
        Argument(each.name, "", _TYPES.get(each.name, str), required=each.default is each.empty) for each in parameters
    ]
    values = validated(arguments, given, lambda argument: argument.name)
    return ROUTES[name](memory, **{name: _storable(name, value) for name, value in values.items()})


def _storable(name: str, value: Value) -> Value:
    if isinstance(value, int) and not 0 <= value <= LARGEST_NUMBER:
        raise UsageError(f"{name} cannot be {value!r:.30}. Use a smaller number, and no negative one.")
    return sound(value, name) if isinstance(value, str) else value


def route(function: Route) -> Route:
    ROUTES[function.__name__] = function
    return function


@route
def search(
    memory: Browsing,
    query: str = "",
    offset: int = 0,
    kind: str | None = None,
    category: str | None = None,
    status: str | None = None,
    project: str | None = None,
    since: str | None = None,
) -> Record:
    filters: Record = {"kind": kind, "category": category, "status": status, "project": project, "since": since}
    if query.strip():
        return shapes.page(list(map(shapes.hit, memory.search(query, offset + PAGE + 1, **filters)[offset:])), PAGE)
    return shapes.page(list(map(shapes.card, memory.last_changed(PAGE + 1, offset, **filters))), PAGE)


@route
def choices(memory: Browsing, kind: str | None = None) -> Record:
    return memory.choices(kind)


@route
def events(
    memory: Browsing, offset: int = 0, category: str | None = None, project: str | None = None, until: str | None = None
) -> Record:
    found = memory.events(PAGE + 1, offset, until, category=category, project=project)
    return shapes.page(list(map(shapes.card, found)), PAGE)


@route
def settings(memory: Browsing) -> Record:
    return {"here": memory.here, "projects": memory.projects(), "budget": DEFAULT_BUDGET}


@route
def preview(memory: Browsing, prompt: str, project: str | None = None, budget: int = DEFAULT_BUDGET) -> Record:
    context = memory.prefetch(prompt, budget=budget, project=project, peek=True)
    return {
        "text": context.text,
        "size": inert.size(context.text),
        "budget": budget,
        "hits": list(map(shapes.hit, context.hits)),
        "near_misses": list(map(shapes.hit, context.near_misses)),
    }


@route
def item(memory: Browsing, n: int) -> Record:
    return shapes.whole(memory.dossier(n))


@route
def waiting(memory: Browsing) -> int:
    return sum(total for _, total in memory.to_review(0).values())


@route
def review(memory: Browsing) -> Record:
    """The first of each list: as they are dealt with, the next ones move up."""
    return {
        reason: {"total": total, "cases": [[shapes.evidence(memory.dossier(it.n)) for it in case] for case in first]}
        for reason, (first, total) in memory.to_review(PAGE).items()
    }


@route
def nodes(memory: Browsing, query: str = "") -> list[Record]:
    found = [hit.item for hit in memory.search(query, PAGE, kind=KNOWLEDGE_KINDS)] if query else memory.hubs(PAGE)
    return _nodes(memory, found)


@route
def neighbours(memory: Browsing, n: int, relation: str | None = None, page: int = 0) -> Record:
    centre, sides = memory.numbered(n), dict[str, Record]()
    for side in ("incoming", "outgoing"):
        which = {"outgoing": side == "outgoing", "relation": relation, "limit": SPOKES, "offset": page * SPOKES}
        links, total = memory.linked(centre, **which)
        ends = _nodes(memory, [other for _, other in links])
        named = [end | {"relation": name} for (name, _), end in zip(links, ends, strict=True)]
        sides[side] = {"links": named, "total": total}
    pages = max(1, *(-(-side["total"] // SPOKES) for side in sides.values()))
    return sides | {"centre": shapes.card(centre), "relations": memory.relations(centre), "pages": pages}


@route
def status(memory: Browsing) -> Record:
    return memory.status()


@route
def stating(memory: Browsing, id: str, project: str) -> Record:
    """The messages that `forget` can take along."""
    found = memory._stating(id, project)
    return {"total": len(found), "texts": [shapes.excerpt(message["text"]) for message in found[:PAGE]]}


# A change names its item by key and project: after a restore, a row's number may be another item's.


@route
def update(memory: Browsing, id: str, project: str, fields: Record) -> None:
    if fixed := fields.keys() - EDITABLE:
        raise UsageError(f"{min(fixed)!r:.60} cannot be changed here. Use `agy-memory update`.")
    memory.update(id, project=project, **fields)


@route
def revert(memory: Browsing, id: str, project: str, to: int) -> None:
    memory.revert(id, to=to, project=project)


@route
def outcome(memory: Browsing, id: str, project: str, status: str, lesson: str = "") -> None:
    memory.outcome(id, status, lesson=lesson.strip() or None, project=project)


@route
def dismiss(memory: Browsing, id: str, project: str, other: str | None = None) -> None:
    memory._dismiss(id, other, project)


@route
def forget(memory: Browsing, id: str, project: str, messages: bool = False) -> None:
    memory.forget(id, project=project, messages=messages)


def _nodes(memory: Browsing, found: list[Item]) -> list[Record]:
    degrees = memory.degrees(found)
    return [shapes.card(each) | {"degree": degrees.get(each.n, 0)} for each in found]
