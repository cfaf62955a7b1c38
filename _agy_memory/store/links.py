"""Named relations between items, which are followed in both directions."""

from __future__ import annotations

from ..item import LINKED, Item, Record
from ..project import EVERY
from . import rows
from .database import Store
from .rows import Filter

MENTIONS = "mentions"  # made by the engine, from an item to an entity that it names
LEARNED_FROM = "learned_from"  # from a lesson to its decision
MOST_MENTIONS = 100  # listed with one entity; `search` finds the rest

_IS_AUTOMATIC = f"(relation = '{MENTIONS}')"  # as the index links_by_target spells it
_RECORDS = f"""
    SELECT source.id, relation, target.id, source.project, target.project FROM links
    JOIN items AS source ON source.n = links.source JOIN items AS target ON target.n = links.target
    WHERE (? = '{EVERY}' OR source.project IN ('', ?) AND target.project IN ('', ?))
"""


def end(store: Store, key: str, project: str) -> Item:
    """The item that a link's end names. An unknown key becomes an entity, which any kind may fill later."""
    from . import items

    placeholder = {"kind": "entity", "id": key, "project": project, "text": key, "source": LINKED}
    return rows.find(store, key, project) or items.put(store, placeholder)[0]


def add(store: Store, source: Item, relation: str, target: Item) -> bool:
    """Says whether the link is new."""
    return bool(store.run("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", source.n, target.n, relation).rowcount)


def are_linked(store: Store, one: Item, other: Item) -> bool:
    sql = "SELECT 1 FROM links WHERE source = ? AND target = ?"
    return bool(store.value(sql, one.n, other.n) or store.value(sql, other.n, one.n))


def remove(store: Store, source: Item, target: Item, relation: str | None) -> int:
    """Without a relation, every link between the two goes, in both directions. Returns how many did."""
    sql = "DELETE FROM links WHERE source = ? AND target = ?"
    if relation:
        return store.run(f"{sql} AND relation = ?", source.n, target.n, relation).rowcount
    return store.run(sql, source.n, target.n).rowcount + store.run(sql, target.n, source.n).rowcount


def neighbours(store: Store, n: int, limit: int) -> list[tuple[int, str, bool]]:
    """Up to `limit` each way, stated ones first: the other end's row, the relation, and whether it leads from `n`."""
    return store.all(
        f"SELECT * FROM (SELECT target, relation, 1 FROM links WHERE source = ? ORDER BY {_IS_AUTOMATIC} LIMIT ?) "
        "UNION ALL "
        f"SELECT * FROM (SELECT source, relation, 0 FROM links WHERE target = ? ORDER BY {_IS_AUTOMATIC} LIMIT ?)",
        *(n, limit, n, limit),
    )


def of(store: Store, item: Item, seen_from: str = EVERY) -> list[Record]:
    """An item's stated links, then its own mentions, then the newest mentions of it."""
    stated = f"(links.source = ? OR links.target = ? AND {_IS_AUTOMATIC} = 0) ORDER BY {_IS_AUTOMATIC}, 1, 3, 2"
    incoming = f"links.target = ? AND {_IS_AUTOMATIC} = 1 ORDER BY links.source DESC LIMIT {MOST_MENTIONS}"
    return _records(store, seen_from, stated, item.n, item.n) + _records(store, seen_from, incoming, item.n)


def every(store: Store, only: Filter, limit: int = -1, *, mentions: bool = True) -> list[Record]:
    """The links that have an end among the filter's items."""
    passes = f"EXISTS (SELECT 1 FROM items WHERE n IN (links.source, links.target) AND {only.sql})"
    passes += "" if mentions else f" AND NOT {_IS_AUTOMATIC}"
    return _records(store, only.seen_from, f"{passes} ORDER BY 1, 3, 2, 4, 5 LIMIT ?", *only.values, limit)


def _records(store: Store, seen_from: str, clause: str, *values: object) -> list[Record]:
    """A project is not shown the links that lead into another one."""
    return [
        {"kind": "link", "source": source, "relation": relation, "target": target}
        | {
            name: project
            for name, project in zip(("source_project", "target_project"), projects, strict=True)
            if project
        }
        for source, relation, target, *projects in store.all(f"{_RECORDS} AND {clause}", *[seen_from] * 3, *values)
    ]
