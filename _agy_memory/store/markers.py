"""Forgets here what another machine has forgotten."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..item import HISTORY, Item
from . import forgetting, items, revisions, rows
from .database import Store

REMOVED = "removed"


def adopt_markers(store: Store, markers: dict[str, float], count: Callable[[str, str], None]) -> int:
    """Returns how many items lost a value; `forgetting.scrub` is then due. `count` hears each kind and outcome.

    The markers are stored in the transaction that acts on them, so one that is known needs no second look.
    """
    with store.reading():
        known_since = "SELECT 1 FROM forgotten WHERE hash = ? AND at >= ?"
        news = {hashed: at for hashed, at in markers.items() if not store.value(known_since, hashed, at)}
        keys = store.run("SELECT n, id, project FROM items") if news else []
        marked = {n: news[hashed] for n, *key in keys if (hashed := forgetting.marker(*key)) in news}
    losers: list[Item] = []
    if news:
        with store.writing():
            for hashed, at in news.items():
                forgetting.mark(store, hashed, at)
            for n, at in marked.items():
                losers += [item for item in rows.numbered(store, [n]) if _forget_until(store, item, at)]
            for item in _of_forgotten_sessions(store):
                forgetting.forget(store, item, item.updated_at)
                losers.append(item)
    for hashed in markers:
        count("marker", items.ADDED if hashed in news else items.UNCHANGED)
    for item in losers:
        count(item.kind, REMOVED)
    return len(losers)


def _forget_until(store: Store, item: Item, at: float) -> bool:
    """A value that was stated after the forgetting stays, without its past. Says whether anything went."""
    if item.updated_at <= at:
        forgetting.forget(store, item, at)
        return True
    if not store.run("DELETE FROM revisions WHERE item = ? AND updated_at <= ?", item.n, at).rowcount:
        return False
    store.run("DELETE FROM replaced WHERE item = ?", item.n)
    revisions.note_replaced(store, item, [past["text"] for past in revisions.of(store, item)])
    return True


def _of_forgotten_sessions(store: Store) -> Iterator[Item]:
    """This machine may hold more of a conversation than the one that forgot it."""
    for session in store.column("SELECT DISTINCT session FROM items WHERE session != ''"):
        if forgetting.bars_session(store, session, None):
            for item in rows.where(store, "session = ? AND session != '' ORDER BY n DESC", session):
                if item.layer == HISTORY and forgetting.bars_session(store, session, item.updated_at):
                    yield item
