"""The routes that change an item.

Each names its item by key and project: after a restore, a row's number may be another item's. Given the `stamp` with
which the page was sent the item, it changes nothing if that has changed since.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from .... import clock
from ....capture import events_and_decisions, explicit, spool
from ....errors import UsageError
from ....item import KNOWLEDGE, WITHHELD, Item, Record
from ....store import endings, mentions, read, reports, revisions
from ....store.gate import THE_USER
from ....upkeep import forgetting, review
from .. import shapes
from ..access import Refusal
from .visit import Route, Visit

EDITABLE = ("text", "title", "category", "keywords", "status", "importance", "pinned", "expires")
VERDICTS = ("confirm", "helpful", "unhelpful")
_CHANGED = "This has changed meanwhile. Look at it again."


def update(visit: Visit, id: str, project: str, fields: Record, stamp: str = "") -> None:
    if fixed := fields.keys() - {*EDITABLE, *VERDICTS}:
        raise UsageError(f"{min(fixed)!r:.60} cannot be changed here. Use `agy-memory update`.")
    verdicts = {name: bool(fields.pop(name, False)) for name in VERDICTS}
    with _changing(visit, id, project, stamp) as item:
        explicit.update(visit.store, item, fields, THE_USER, **verdicts)


def revert(visit: Visit, id: str, project: str, to: int, stamp: str = "") -> None:
    with _changing(visit, id, project, stamp) as item:
        explicit.revert(visit.store, item, to)


def outcome(visit: Visit, id: str, project: str, status: str, lesson: str = "", stamp: str = "") -> None:
    with _changing(visit, id, project, stamp) as item:
        events_and_decisions.outcome(visit.store, item, status, lesson.strip() or None, THE_USER)


def dismiss(visit: Visit, id: str, project: str, other: str | None = None, stamp: str = "") -> None:
    with _changing(visit, id, project, stamp) as item:
        review.dismiss(visit.store, item, None if other is None else _item(visit, other, project))


def withhold(visit: Visit, id: str, project: str) -> None:
    """Keep a message's whole turn, or another item, from the agent until it is put back."""
    with _changing(visit, id, project) as item:
        endings.withdraw(visit.store, item, clock.now(), WITHHELD)


def forget(
    visit: Visit,
    id: str,
    project: str,
    wording: str = "",
    messages: bool = False,
    also: Record | None = None,
    dry_run: bool = False,
) -> Record:
    """Forget an item, and `also` others, which are given by row. Each must have the `wording` that the page was sent.

    The reply adds the `item`, its `revisions`, `links` and `namesakes`, and the `holders` of its value that stay.
    """
    spool.collect_strays(visit.store)
    with visit.store.reading() as store:
        item = _item(visit, id, project)
        holders = {str(each.n): each for each in mentions.holders(store, item)} if item.layer == KNOWLEDGE else {}
        others = [(read.still_there(holders.get(n)), seen) for n, seen in (also or {}).items()]
        if any(seen and seen != shapes.wording(each) for each, seen in [(item, wording), *others]):
            raise Refusal(HTTPStatus.PRECONDITION_FAILED, f"Nothing was forgotten. {_CHANGED}")
        around = {
            "item": shapes.card(item),
            "revisions": len(revisions.of(store, item)),
            "links": reports.degrees(store, [item.n])[item.n],
            "namesakes": [other.project for other in read.holders_of_key(store, item.id) if other.n != item.n],
        }
    chosen = [each for each, _ in others]
    result = forgetting.item(visit.store, item, with_messages=messages, also=chosen, dry_run=dry_run)
    staying = [each for each in holders.values() if each.n != item.n and each.id in result.get("mentions", ())]
    return {**result, **around, "holders": list(map(shapes.card, staying))}


@contextmanager
def _changing(visit: Visit, key: str, project: str, stamp: str = "") -> Iterator[Item]:
    """The item inside a write transaction, so that nobody changes it between the check and the change."""
    _item(visit, key, project)  # an unknown one creates no file
    with visit.store.writing() as store:
        item = _item(visit, key, project)
        if stamp and stamp != shapes.stamp(store, item):
            raise Refusal(HTTPStatus.PRECONDITION_FAILED, f"Nothing was saved. {_CHANGED}")
        yield item


def _item(visit: Visit, key: str, project: str) -> Item:
    """The item of just that project: a global one must never be changed in its place."""
    with visit.store.reading() as store:
        return read.still_there(read.exactly(store, key, project))


ROUTES: list[Route] = [update, revert, outcome, dismiss, withhold, forget]
