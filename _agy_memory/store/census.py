"""Counts and lists across the whole store, for `status` and `optimize`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..item import KNOWLEDGE_KINDS, LINKED, Item
from . import rows
from .database import Store, marks

PAGE = 1_000


def walk(store: Store, only: rows.Filter = rows.ALL) -> Iterator[Item]:
    return (item for page in pages(store, only) for item in page)


def pages(store: Store, only: rows.Filter = rows.ALL) -> Iterator[list[Item]]:
    """Every item that passes. No transaction stays open between pages, so the caller may write as it goes."""
    last = 0
    while True:
        with store.reading():
            # NOT INDEXED: by way of the index of kinds, each page would sort all items of its kind.
            sql = f"SELECT {rows.SELECTED} FROM items NOT INDEXED WHERE n > ? AND {only.sql} ORDER BY n LIMIT {PAGE}"
            page = [rows.load(row) for row in store.all(sql, last, *only.values)]
        if not page:
            return
        yield page
        last = page[-1].n


def fetch(store: Store, numbers: Sequence[int]) -> Iterator[Item]:
    """Any number of rows, in the given order and without those that are gone."""
    for start in range(0, len(numbers), PAGE):
        page = numbers[start : start + PAGE]
        with store.reading():
            found = {item.n: item for item in rows.numbered(store, page)}
        yield from (found[n] for n in page if n in found)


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


def last_used(store: Store) -> dict[int, float]:
    """By row, when an item was last fetched, confirmed or restated."""
    return dict(store.all("SELECT item, last FROM usage"))


def unused_before(store: Store, moment: float) -> int:
    return int(
        store.value("SELECT count(*) FROM items WHERE updated_at < ? AND n NOT IN (SELECT item FROM usage)", moment)
    )


def links(store: Store) -> tuple[int, int]:
    """The number of links, and of the items that have any."""
    ends = "SELECT source FROM links UNION SELECT target FROM links"
    return store.value("SELECT count(*) FROM links"), store.value(f"SELECT count(*) FROM ({ends})")


def linked_with(store: Store, kind: str, other_than: tuple[str, ...]) -> dict[int, int]:
    """By row, an item of this kind that has a link to or from it, with none of these relations."""
    others = f"relation NOT IN ({marks(other_than)})"
    sql = "SELECT links.{}, n FROM links JOIN items ON n = links.{} WHERE kind = ? AND " + others
    ends = (("source", "target"), ("target", "source"))
    return {n: other for pair in ends for n, other in store.all(sql.format(*pair), kind, *other_than)}


def disputed(store: Store, limit: int = -1) -> list[Item]:
    """The items for which another value waits for review."""
    return rows.where(store, "n IN (SELECT item FROM conflicts) ORDER BY n DESC LIMIT ?", limit)


def queued(store: Store) -> set[int]:
    return set(store.column("SELECT item FROM queue UNION SELECT reply FROM queue"))


def expired_replies(store: Store, now: float) -> int:
    return int(store.value("SELECT count(*) FROM cache WHERE expires <= ?", now))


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
