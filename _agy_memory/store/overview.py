"""The store from above, for the web page: what there is, what changed last, and what is linked to what."""

from __future__ import annotations

from collections.abc import Sequence

from ..item import LINKED, Item
from . import census, rows
from .database import Store, marks
from .rows import Filter

MOST_VALUES = 200  # that a filter offers


def commonest(store: Store, column: str, only: Filter) -> list[tuple[str, int]]:
    """A column's values, each with the number of items that have it."""
    sql = f"SELECT {column}, count(*) FROM {_items(only)} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
    return store.all(sql, *only.values, MOST_VALUES)


def count(store: Store, only: Filter) -> int:
    return int(store.value(f"SELECT count(*) FROM {_items(only)}", *only.values))


def last_changed(store: Store, only: Filter, limit: int, offset: int) -> list[Item]:
    """The entities that only stand for a link's end are left out, unless entities are asked for."""
    is_wanted = only.conditions.get("kind") == "entity"
    clause = "" if is_wanted else f"AND NOT (kind = 'entity' AND source = '{LINKED}')"
    sql = f"SELECT n FROM {_items(only)} {clause} ORDER BY updated_at DESC, n DESC LIMIT ? OFFSET ?"
    return list(census.fetch(store, store.column(sql, *only.values, limit, offset)))


def last_happened(store: Store, only: Filter, until: float, limit: int, offset: int) -> list[Item]:
    clause = f"{only.sql} AND at <= ? ORDER BY at DESC, n DESC LIMIT ? OFFSET ?"
    return rows.where(store, clause, *only.values, until, limit, offset)


def hubs(store: Store, limit: int) -> list[Item]:
    """The items with the most links."""
    ends = "SELECT source AS n FROM links UNION ALL SELECT target FROM links"
    numbers = store.column(f"SELECT n FROM ({ends}) GROUP BY n ORDER BY count(*) DESC, n LIMIT ?", limit)
    return list(census.fetch(store, numbers))


def degrees(store: Store, numbers: Sequence[int]) -> dict[int, int]:
    """By row, the number of links in both directions."""
    both = "(SELECT count(*) FROM links WHERE source = n) + (SELECT count(*) FROM links WHERE target = n)"
    return dict(store.all(f"SELECT n, {both} FROM items WHERE n IN ({marks(numbers)})", *numbers))


def relations(store: Store, item: Item) -> list[tuple[str, int]]:
    """The relations of an item's links, commonest first, with their counts."""
    sql = "SELECT relation, count(*) FROM links WHERE source = ? OR target = ? GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
    return store.all(sql, item.n, item.n, MOST_VALUES)


def linked(
    store: Store, item: Item, *, outgoing: bool, relation: str | None, limit: int, offset: int
) -> tuple[list[tuple[str, Item]], int]:
    """A page of an item's links in one direction, as relation and other end, and how many there are in all."""
    near, far = ("source", "target") if outgoing else ("target", "source")
    chosen = f"FROM links JOIN items ON n = links.{far} WHERE links.{near} = ? AND relation = coalesce(?, relation)"
    sql = f"SELECT {rows.SELECTED}, relation {chosen} ORDER BY relation, id, n LIMIT ? OFFSET ?"
    page = [(row[-1], rows.load(row)) for row in store.all(sql, item.n, relation, limit, offset)]
    return page, store.value(f"SELECT count(*) {chosen}", item.n, relation)


def _items(only: Filter) -> str:
    """For several kinds, one pass over the table is several times faster than jumping about by their index."""
    is_broad = isinstance(only.conditions.get("kind"), tuple)
    return f"items {'NOT INDEXED' if is_broad else ''} WHERE {only.sql}"
