"""Turns the important events that were recorded on purpose into knowledge, and marks what leads `MEMORY.md`."""

from __future__ import annotations

from collections.abc import Iterator

from .. import clock
from ..item import (
    ASKED,
    CONVERSATIONS,
    ENOUGH_CONVERSATIONS,
    KNOWLEDGE_KINDS,
    LINKED,
    LOGGED,
    MODEL,
    PROMOTED,
    Item,
    Record,
)
from ..store import links, markers, read, reports, write
from ..store.database import Store
from ..store.gate import Writer
from ..store.read import Filter
from ..text.keys import generated
from . import review
from .run import Run

IMPORTANT = 0.8

_NO_INFLUENCE = (links.MENTIONS, links.LEARNED_FROM, review.DISTINCT)  # any other link of a decision shaped it

Proposal = tuple[Record, list[Item]]  # a new item's fields, and the entries of history that it comes from


def promote(run: Run) -> Record:
    with run.store.reading() as store:
        shaped = reports.linked_with(store, "decision", _NO_INFLUENCE)
    proposals = list(_from_events(run.store, shaped))
    with run.store.reading() as store:
        news = [proposal for proposal in proposals if _is_new(store, *proposal)]
    created = run.each(news, lambda proposal: _create(run, *proposal, shaped))
    reasons = ((item, _reason(item, shaped)) for item in read.walk(run.store, Filter(kind=KNOWLEDGE_KINDS)))
    changes = [(item, reason) for item, reason in reasons if reason != item.details.get(PROMOTED, "")]
    marked = run.adjust((item, {"details": item.details | {PROMOTED: reason}}) for item, reason in changes if reason)
    run.adjust((item, {"details": _unmarked(item)}) for item, reason in changes if not reason)
    return {"from_history": created, "marked": marked}


def _reason(item: Item, shaped: dict[int, int]) -> str:
    reasons = {
        "asked": item.details.get(ASKED),
        "repeated": len(str(item.details.get(CONVERSATIONS, "")).split()) >= ENOUGH_CONVERSATIONS,
        "important": item.importance > IMPORTANT and item.source not in (MODEL, LOGGED),
        "decisive": item.n in shaped and item.source not in (MODEL, LOGGED, LINKED),
    }
    is_out = item.has_ended(clock.now())
    return next((reason for reason, holds in reasons.items() if holds and not is_out), "")


def _unmarked(item: Item) -> Record:
    return {name: value for name, value in item.details.items() if name != PROMOTED}


def _from_events(store: Store, shaped: dict[int, int]) -> Iterator[Proposal]:
    for event in read.walk(store, Filter(kind="event", current=clock.now())):
        if not event.is_recorded and event.category != "action" and _reason(event, shaped):
            is_lesson = event.category == "learning"  # any other holds only for its day
            text = event.text if is_lesson else f"{event.text} ({clock.local_day(event.at)})"
            fields = {
                "kind": "learning" if is_lesson else "fact",
                "source": event.source,
                "origin": event.origin,
                "keywords": event.keywords,
            }
            yield _fields(event.text, [event]) | fields | {"text": text}, [event]


def _fields(text: str, origins: list[Item]) -> Record:
    last = max(origins, key=lambda origin: origin.at)
    return {
        "kind": "fact",
        "id": generated("fact", text, _plain(text)),
        "text": text,
        "project": last.project if all(origin.project == last.project for origin in origins) else "",
        "importance": max(origin.importance for origin in origins),
        **{name: getattr(last, name) for name in ("agent", "session", "at", "learned_in")},
    }


def _is_new(store: Store, fields: Record, origins: list[Item]) -> bool:
    key, homes = fields["id"], {"", *(origin.project for origin in origins)}
    if read.holders_of_key(store, key) or any(markers.bars(store, key, home, fields["at"]) for home in homes):
        return False
    return not any(links.has_incoming(store, origin, links.PROMOTED_FROM) for origin in origins)


def _create(run: Run, fields: Record, origins: list[Item], shaped: dict[int, int]) -> bool:
    if not run.are_unchanged(*origins) or read.holders_of_key(run.store, fields["id"]):
        return False
    _link_to_origins(run.store, write.put(run.store, fields, Writer(fields["origin"]))[0], origins, shaped)
    return True


def _link_to_origins(store: Store, item: Item, origins: list[Item], shaped: dict[int, int]) -> None:
    for origin in origins:
        links.add(store, item, links.PROMOTED_FROM, origin)
    for decision in read.numbered(store, [shaped[origin.n] for origin in origins if origin.n in shaped]):
        links.add(store, item, "shaped", decision)
        shaped[item.n] = decision.n


def _plain(sentence: str) -> str:
    return " ".join(sentence.lower().split()).rstrip(".!")
