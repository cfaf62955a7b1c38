"""What waits for the user's judgement: values that were proposed for an item, and pairs that `optimize` noticed."""

from __future__ import annotations

from typing import NamedTuple

from .. import clock
from ..item import (
    FROM_AGENT,
    FROM_FILE,
    INFERRED,
    KNOWLEDGE_KINDS,
    MODEL,
    STANDING_CATEGORIES,
    STATED,
    TRANSCRIPT,
    WITHDRAWN,
    Item,
)
from ..store import links, read, reports, state, write
from ..store.database import Store

Pair = tuple[Item, Item]

CONFLICT, DUPLICATE, PROPOSAL = "conflict", "duplicate", "proposal"
DISTINCT = "differs_from"  # any link between two items says that both are wanted; this one says no more
MOST_PAIRS = 200  # of each kind
_AWAITED = {
    WITHDRAWN: read.Filter(kind=KNOWLEDGE_KINDS, ended=WITHDRAWN),
    "doubted": read.Filter(
        kind="fact", category=STANDING_CATEGORIES, project="", origin=(FROM_AGENT, FROM_FILE, INFERRED)
    ),
    "pending": read.Filter(kind="decision", status="pending"),
    "extracted": read.Filter(kind=KNOWLEDGE_KINDS, source=(STATED, TRANSCRIPT, MODEL)),
}


class Cases(NamedTuple):
    first: list[list[Item]]  # each is one item to judge, or two to compare
    total: int


def remember(store: Store, found: dict[str, list[Pair]]) -> None:
    """Only rows and times are kept, so a pair leaves the list when either item changes or goes."""
    entries = [[kind, *_state(pair)] for kind, pairs in found.items() for pair in pairs]
    state.put(store, "review", entries)


def by_reason(store: Store, limit: int) -> dict[str, Cases]:
    """For each reason to look, the first cases and how many there are in all. An item waits for one reason only."""
    disputed = reports.disputed(store)
    noticed = {PROPOSAL: [[item] for item in disputed], CONFLICT: [], DUPLICATE: []}
    for kind, *noted in state.get(store, "review", []):
        pair = [item for n, _ in noted for item in read.numbered(store, [n])]
        if _state(pair) == noted and not links.are_linked(store, *pair):
            noticed[kind].append(pair)
    found = {reason: Cases(cases[:limit], len(cases)) for reason, cases in noticed.items()}
    listed, now = {item.n for item in disputed}, clock.now()
    for reason, only in _AWAITED.items():
        rows = reports.rows(store, only if reason == WITHDRAWN else only.also(current=now))
        rows = [n for n in rows if n not in listed]
        found[reason] = Cases([[item] for item in read.fetch(store, rows[:limit])], len(rows))
        listed.update(rows)
    return found


def total(store: Store) -> int:
    """How many cases wait."""
    return sum(cases.total for cases in by_reason(store, 0).values())


def dismiss(store: Store, item: Item, other: Item | None) -> None:
    """Keep an item as it is, against the values that were proposed for it or beside the `other` item."""
    with store.writing():
        if other is None:
            write.clear_conflicts(store, read.afresh(store, item))
        else:
            links.add(store, read.afresh(store, item), DISTINCT, read.afresh(store, other))


def _state(pair: Pair | list[Item]) -> list[list[float]]:
    return [[item.n, item.updated_at] for item in pair]
