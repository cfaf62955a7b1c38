"""Reads items: by key, by row, and by the conditions of a Filter."""

from __future__ import annotations

from collections.abc import Sequence

from .. import quick_json
from ..item import COLUMNS, STANDING_CATEGORIES, TRANSCRIPT, Item, Value
from ..project import EVERY, GLOBAL
from .database import Store, marks

SELECTED = ", ".join(f"items.{column}" for column in COLUMNS)
_STANDING = f"(pinned OR category IN {STANDING_CATEGORIES})"  # as the index items_standing spells it
_SPACED_KEYWORDS = "' ' || replace(lower(keywords), ',', ' ') || ' '"
_CONDITIONS = {
    "category": "(category = ? OR instr(category, ? || '/') = 1)",  # a category path includes those below it
    "tag": f"instr({_SPACED_KEYWORDS}, ' ' || lower(?) || ' ')",
    "file": "EXISTS (SELECT 1 FROM json_each(details, '$.files') WHERE value GLOB ? OR value GLOB '*/' || ?)",
    "since": "updated_at >= ?",
    "until": "updated_at < ?",
    **{column: f"{column} = ?" for column in ("kind", "status", "project", "session", "agent", "source", "speaker")},
}


class Filter:
    """Which items count: those seen from the project `seen_from` that meet every condition.

    A project sees its own items, and the global ones whose key it does not have itself. EVERY sees all.
    A condition that is None is no condition, and a tuple is met by any of its values.
    """

    def __init__(self, seen_from: str = EVERY, **conditions: Value) -> None:
        self.seen_from = seen_from
        self.conditions = {name: value for name, value in conditions.items() if value is not None}
        clauses, self.values = ["1"], list[Value]()
        if seen_from != EVERY:
            shadowed = "EXISTS (SELECT 1 FROM items AS own WHERE own.id = items.id AND own.project = ?)"
            clauses.append(f"(items.project = ? OR items.project = '' AND NOT {shadowed})")
            self.values += [seen_from, seen_from]
        for name, wanted in self.conditions.items():
            choices = wanted if isinstance(wanted, tuple) else (wanted,)
            clauses.append(f"({' OR '.join([_CONDITIONS[name]] * len(choices)) or 0})")
            self.values += [choice for choice in choices for _ in range(_CONDITIONS[name].count("?"))]
        self.sql = " AND ".join(clauses)

    def also(self, **conditions: Value) -> Filter:
        return Filter(self.seen_from, **self.conditions | conditions)


ALL = Filter()


def load(row: Sequence[Value]) -> Item:
    """The item in a row that starts with SELECTED."""
    item = Item.__new__(Item)
    item.__dict__ = fields = dict(zip(COLUMNS, row, strict=False))
    item.pinned = bool(item.pinned)
    item.details = {} if fields["details"] == "{}" else quick_json.loads(fields["details"])
    return item


def where(store: Store, clause: str, *values: Value) -> list[Item]:
    """For the other modules of `store`: the items for which an SQL clause holds."""
    return [load(row) for row in store.all(f"SELECT {SELECTED} FROM items WHERE {clause}", *values)]


def exactly(store: Store, key: str, project: str) -> Item | None:
    return next(iter(where(store, "id = ? AND project = ?", key, project)), None)


def find(store: Store, key: str, project: str) -> Item | None:
    """The project's item of that key, else the global one."""
    return exactly(store, key, project) or exactly(store, key, GLOBAL)


def holders_of_key(store: Store, key: str) -> list[Item]:
    return where(store, "id = ? ORDER BY project", key)


def keys_near(store: Store, key: str) -> list[str]:
    """A bounded choice of keys from which to suggest one for a mistyped key."""
    sides = (f"SELECT id FROM items WHERE id {side} LIMIT 300" for side in ("< ? ORDER BY id DESC", "> ? ORDER BY id"))
    return [near for sql in sides for near in store.column(sql, key)]


def numbered(store: Store, numbers: Sequence[int], only: Filter = ALL) -> list[Item]:
    return where(store, f"n IN ({marks(numbers)}) AND {only.sql}", *numbers, *only.values)


def newest(store: Store, only: Filter, limit: int = -1, offset: int = 0) -> list[Item]:
    return where(store, f"{only.sql} ORDER BY at DESC, n DESC LIMIT ? OFFSET ?", *only.values, limit, offset)


def after(store: Store, n: int, only: Filter = ALL, limit: int = 1_000) -> list[Item]:
    """The next page of a walk through the items in the order in which they were stored."""
    return where(store, f"n > ? AND {only.sql} ORDER BY n LIMIT ?", n, *only.values, limit)


def count(store: Store, only: Filter = ALL) -> int:
    return int(store.value(f"SELECT count(*) FROM items WHERE {only.sql}", *only.values))


def standing(store: Store, only: Filter, limit: int) -> tuple[list[Item], int]:
    """The first items that lead every prompt, in a stable order, and how many there are in all."""
    clause = f"{_STANDING} AND (pinned OR source != '{TRANSCRIPT}' AND kind NOT IN ('message', 'event')) AND {only.sql}"
    found = where(store, f"{clause} ORDER BY pinned DESC, id LIMIT ?", *only.values, limit)
    if len(found) < limit:
        return found, len(found)
    return found, store.value(f"SELECT count(*) FROM items WHERE {clause}", *only.values)
