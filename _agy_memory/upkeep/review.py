"""What waits for the user's judgement: values that were proposed for an item, and pairs that `optimize` noticed."""

from __future__ import annotations

from ..item import Item, Record
from ..records import to_record
from ..store import links, read, reports, state, write
from ..store.database import Store

Pair = tuple[Item, Item]

CONFLICT, DUPLICATE, PROPOSAL = "conflict", "duplicate", "proposal"
DISTINCT = "differs_from"  # any link between two items says that both are wanted; this one says no more
MOST_PAIRS = 200  # of each kind


def remember(store: Store, found: dict[str, list[Pair]]) -> None:
    """Only rows and times are kept, so a pair leaves the list when either item changes or goes."""
    entries = [[kind, *_state(pair)] for kind, pairs in found.items() for pair in pairs]
    state.put(store, "review", entries)


def waiting(store: Store, limit: int) -> list[Record]:
    """Each has its `kind`, the `item`, and the `other` item or the proposed value."""
    found = [
        {"kind": PROPOSAL, "item": to_record(item), "other": proposed}
        for item in reports.disputed(store, limit)
        for proposed in write.conflicts(store, item)
    ]
    for kind, *noted in state.get(store, "review", []):
        pair = [item for n, _ in noted for item in read.numbered(store, [n])]
        if _state(pair) == noted and not links.are_linked(store, *pair):
            found.append({"kind": kind, "item": to_record(pair[0]), "other": to_record(pair[1])})
    return found[:limit]


def _state(pair: Pair | list[Item]) -> list[list[float]]:
    return [[item.n, item.updated_at] for item in pair]
