"""Count and survey the whole store, for `status`, `optimize` and the web page."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..item import KNOWLEDGE_KINDS, Item, Source
from . import read
from .database import Store, placeholders
from .read import Filter

MOST_VALUES = 200  # that a filter offers


def by_kind(store: Store) -> dict[str, int]:
    return dict(store.all("SELECT kind, count(*) FROM items GROUP BY kind"))


def by_month(store: Store) -> list[tuple[str, int]]:
    """Return how many of the items date from each month, in UTC, oldest first."""
    days = "SELECT CAST(at / 86400 AS INTEGER) AS day, count(*) AS items FROM items GROUP BY day"
    return store.all(f"SELECT strftime('%Y-%m', day * 86400, 'unixepoch'), sum(items) FROM ({days}) GROUP BY 1")


def used(store: Store) -> list[Item]:
    """Return the items that have a record of use, with no more than their row and time."""
    found = store.all("SELECT n, updated_at FROM usage JOIN items ON n = item")
    return [Item(n=n, updated_at=updated_at) for n, updated_at in found]


def last_used(store: Store) -> dict[int, float]:
    """Return, by row, when an item was last fetched, confirmed or restated."""
    return dict(store.all("SELECT item, last FROM usage"))


def unused_before(store: Store, moment: float) -> int:
    sql = "SELECT count(*) FROM items WHERE updated_at < ? AND n NOT IN (SELECT item FROM usage)"
    return int(store.value(sql, moment))


def link_counts(store: Store) -> tuple[int, int]:
    """Return the number of links, and of the items that have any."""
    ends = "SELECT source FROM links UNION SELECT target FROM links"
    return store.value("SELECT count(*) FROM links"), store.value(f"SELECT count(*) FROM ({ends})")


def linked_with(store: Store, kind: str, other_than: tuple[str, ...]) -> dict[int, int]:
    """Map each linked row to an item of this kind at the other end, by a relation that is none of these."""
    others = f"relation NOT IN ({placeholders(other_than)})"
    sql = "SELECT links.{}, n FROM links JOIN items ON n = links.{} WHERE kind = ? AND " + others
    ends = (("source", "target"), ("target", "source"))
    return {n: other for pair in ends for n, other in store.all(sql.format(*pair), kind, *other_than)}


def disputed(store: Store) -> list[Item]:
    """Return the items for which another value waits for review."""
    return read.where(store, "n IN (SELECT item FROM conflicts) ORDER BY n DESC")


def queued(store: Store) -> set[int]:
    return set(store.column("SELECT item FROM queue UNION SELECT reply FROM queue"))


def without_keywords(store: Store) -> int:
    sql = f"SELECT count(*) FROM items WHERE kind IN {KNOWLEDGE_KINDS} AND source != ? AND trim(keywords) = ''"
    return int(store.value(sql, Source.LINK))


def file_size(store: Store) -> int:
    """Return the bytes on disk, with the WAL."""
    return (os.path.getsize(store.path) if os.path.exists(store.path) else 0) + store.wal_size()


def size_at_rest(store: Store) -> int:
    """Return the bytes on disk once the WAL is gone, as it is when the last program closes the file."""
    pages = int(store.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))
    return min(pages, file_size(store))


def commonest(store: Store, column: str, only: Filter) -> list[tuple[str, int]]:
    """Return a column's commonest values, MOST_VALUES at most, each with the number of items that have it."""
    sql = f"SELECT {column}, count(*) FROM {_items(only)} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
    return store.all(sql, *only.values, MOST_VALUES)


def rows(store: Store, only: Filter) -> list[int]:
    """Return the rows of all items that pass, the last changed first."""
    return store.column(f"SELECT n FROM {_items(only)} ORDER BY updated_at DESC, n DESC", *only.values)


def last_changed(store: Store, only: Filter, limit: int, offset: int) -> list[Item]:
    """Return a page of items, the last changed first. Placeholders are left out, unless entities are asked for."""
    is_wanted = only.conditions.get("kind") == "entity"
    clause = "" if is_wanted else f"AND NOT (kind = 'entity' AND source = '{Source.LINK}')"
    sql = f"SELECT n FROM {_items(only)} {clause} ORDER BY updated_at DESC, n DESC LIMIT ? OFFSET ?"
    return list(read.fetch(store, store.column(sql, *only.values, limit, offset)))


def last_row(store: Store) -> int:
    return int(store.value("SELECT max(n) FROM items") or 0)


def written_since(store: Store, only: Filter, row: int, moment: float, limit: int) -> list[Item]:
    """Return what came after a row, or has changed after a time. A note on an old conversation has an old date."""
    clause = f"{only.sql} AND (n > ? OR updated_at > ?) ORDER BY updated_at DESC, n DESC LIMIT ?"
    return read.where(store, clause, *only.values, row, moment, limit)


def hubs(store: Store, limit: int) -> list[Item]:
    """Return the items with the most links."""
    ends = "SELECT source AS n FROM links UNION ALL SELECT target FROM links"
    numbers = store.column(f"SELECT n FROM ({ends}) GROUP BY n ORDER BY count(*) DESC, n LIMIT ?", limit)
    return list(read.fetch(store, numbers))


def degrees(store: Store, numbers: Sequence[int]) -> dict[int, int]:
    """Return, by row, the number of links in both directions."""
    both = "(SELECT count(*) FROM links WHERE source = n) + (SELECT count(*) FROM links WHERE target = n)"
    return dict(store.all(f"SELECT n, {both} FROM items WHERE n IN ({placeholders(numbers)})", *numbers))


def relations(store: Store, item: Item) -> list[tuple[str, int]]:
    """Return the relations of an item's links, commonest first, with their counts."""
    sql = "SELECT relation, count(*) FROM links WHERE source = ? OR target = ? GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
    return store.all(sql, item.n, item.n, MOST_VALUES)


def linked(
    store: Store, item: Item, outgoing: bool, relation: str | None, limit: int, offset: int
) -> tuple[list[tuple[str, Item]], int]:
    """Return a page of an item's links in one direction, as relation and other end, and how many there are in all."""
    near, far = ("source", "target") if outgoing else ("target", "source")
    chosen = f"FROM links JOIN items ON n = links.{far} WHERE links.{near} = ? AND relation = coalesce(?, relation)"
    sql = f"SELECT {read.SELECTED}, relation {chosen} ORDER BY relation, id, n LIMIT ? OFFSET ?"
    page = [(row[-1], read.load(row)) for row in store.all(sql, item.n, relation, limit, offset)]
    return page, store.value(f"SELECT count(*) {chosen}", item.n, relation)


def _items(only: Filter) -> str:
    """Return a FROM clause. For several kinds, one pass over the table is several times faster than their index."""
    is_broad = isinstance(only.conditions.get("kind"), tuple)
    return f"items {'NOT INDEXED' if is_broad else ''} WHERE {only.sql}"
