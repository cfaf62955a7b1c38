"""Counts and lists across the whole store, for `status` and `optimize`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..item import KNOWLEDGE_KINDS, LINKED, Item
from . import rows
from .database import Store

PAGE = 1_000


def walk(store: Store, only: rows.Filter = rows.ALL) -> Iterator[Item]:
    """Every item that passes. No transaction stays open between pages, so the caller may write as it goes."""
    last = 0
    while True:
        with store.reading():
            # NOT INDEXED: by way of the index of kinds, each page would sort all items of its kind.
            sql = f"SELECT {rows.SELECTED} FROM items NOT INDEXED WHERE n > ? AND {only.sql} ORDER BY n LIMIT {PAGE}"
            page = [rows.load(store, row) for row in store.all(sql, last, *only.values)]
        if not page:
            return
        yield from page
        last = page[-1].n


def by_kind(store: Store) -> dict[str, int]:
    return dict(store.all("SELECT kind, count(*) FROM items GROUP BY kind"))


def by_month(store: Store) -> list[tuple[str, int]]:
    """How many of the items date from each month, in UTC, oldest first."""
    days = "SELECT CAST(at / 86400 AS INTEGER) AS day, count(*) AS items FROM items GROUP BY day"
    return store.all(f"SELECT strftime('%Y-%m', day * 86400, 'unixepoch'), sum(items) FROM ({days}) GROUP BY 1")


def used(store: Store) -> list[Item]:
    """The items that have a record of use, with no more than their row and time."""
    found = store.all("SELECT n, updated_at FROM usage JOIN items ON n = item")
    return [Item(n=n, updated_at=updated_at) for n, updated_at in found]


def unused_before(store: Store, moment: float) -> int:
    return int(
        store.value("SELECT count(*) FROM items WHERE updated_at < ? AND n NOT IN (SELECT item FROM usage)", moment)
    )


def links(store: Store) -> tuple[int, int]:
    """The number of links, and of the items that have any."""
    ends = "SELECT source FROM links UNION SELECT target FROM links"
    return store.value("SELECT count(*) FROM links"), store.value(f"SELECT count(*) FROM ({ends})")


def are_linked(store: Store, one: int, other: int) -> bool:
    sql = "SELECT 1 FROM links WHERE source = ? AND target = ? OR source = ? AND target = ?"
    return bool(store.value(sql, one, other, other, one))


def linked_with(store: Store, kind: str) -> set[int]:
    """The rows of the items that have a link to or from one of this kind."""
    sql = "SELECT {} FROM links JOIN items ON n = {} WHERE kind = ?"
    return {n for ends in (("source", "target"), ("target", "source")) for n in store.column(sql.format(*ends), kind)}


def disputed(store: Store, limit: int = -1) -> list[Item]:
    """The items for which another value waits for review."""
    return rows.where(store, "n IN (SELECT item FROM conflicts) ORDER BY n DESC LIMIT ?", limit)


def queued(store: Store) -> set[int]:
    return set(store.column("SELECT item FROM queue UNION SELECT reply FROM queue"))


def without_keywords(store: Store) -> int:
    sql = f"SELECT count(*) FROM items WHERE kind IN {KNOWLEDGE_KINDS} AND source != ? AND trim(keywords) = ''"
    return int(store.value(sql, LINKED))


def size(path: str) -> int:
    """Bytes on disk, with the WAL."""
    total = 0
    for file in (path, f"{path}-wal"):
        try:
            total += os.path.getsize(file)
        except FileNotFoundError:  # a WAL comes and goes with the connections
            continue
    return total
