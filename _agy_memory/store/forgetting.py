"""Forget means gone: from every table, from the bytes of the file, and from later imports."""

from __future__ import annotations

from .. import clock
from ..errors import BusyError
from ..item import Item, Record
from ..records import digest
from . import index, items, links, rows
from .database import Store


def marker(key: str, project: str) -> str:
    """Only the key is hashed: a hash of a short text, such as a PIN, could be reversed by trying."""
    return digest("forgotten", project, key)


def forget(store: Store, item: Item, at: float) -> None:
    """Call `scrub` after the commit."""
    linked = [n for n, _, _ in links.neighbours(store, item.n, 10_000)]
    items.remove(store, item)
    mark(store, marker(item.id, item.project), max(at, item.updated_at))
    for other in rows.numbered(store, linked):
        if other.is_placeholder and not links.neighbours(store, other.n, 1):
            items.remove(store, other)  # it only stood for an end of the forgotten links
    for table in ("cache", "scratch", "signs"):  # they may hold traces of any item, and all can be made again
        store.run(f"DELETE FROM {table}")


def scrub(store: Store) -> bool:
    """Rewrite the file and empty its WAL, so that no deleted byte is left. Takes as long as copying the file.

    Returns False if another process kept part of the old content in use.
    """
    with store.writing():
        index.merge(store)
    try:
        store.outside_transaction("VACUUM")  # secure_delete misses the stale copies that moving a row leaves
        return not store.outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
    except BusyError:
        return False


def mark(store: Store, hashed: str, at: float) -> bool:
    """Says whether this is news."""
    sql = "INSERT INTO forgotten VALUES (?, ?) ON CONFLICT (hash) DO UPDATE SET at = excluded.at WHERE excluded.at > at"
    return bool(store.run(sql, hashed, at).rowcount)


def forgotten_at(store: Store, key: str, project: str) -> float | None:
    if not store.value("SELECT 1 FROM forgotten"):  # spares most stores the hashing
        return None
    at: float | None = store.value("SELECT at FROM forgotten WHERE hash = ?", marker(key, project))
    return at


def bars(store: Store, key: str, project: str, stated: float | None) -> bool:
    """Whether a value for this key, stated then (None: at no known time), is one that was forgotten."""
    at = forgotten_at(store, key, project)
    return at is not None and (stated is None or stated <= at)


def markers(store: Store) -> list[Record]:
    found = store.all("SELECT hash, at FROM forgotten ORDER BY hash")
    return [{"kind": "forgotten", "hash": hashed, "at": clock.iso(at)} for hashed, at in found]
