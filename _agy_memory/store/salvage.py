"""Reads what is left of a damaged file into a new one.

SQLite gives up on a whole file whose first page is damaged, and on all rows below a damaged inner page. So the items
are read from the pages themselves, by the file format (https://www.sqlite.org/fileformat2.html), and known by their
shape. Deleted rows do not come back that way, because they were overwritten.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from ..errors import AgyMemoryError
from ..item import COLUMNS, Item, Value
from ..records import checked
from . import forgetting, items, pages, revisions, rows, soundness
from .connection import connect
from .database import Store, marks

# Their rows cannot be known by their shape: on the page, a link looks like its reverse in the index.
_READ_BY_SQLITE = ("links", "usage", "queue")

_NUMBER = (int, float)  # SQLite stores a whole REAL as an integer
_MARKER = (str, _NUMBER)
_REVISION = (int, _NUMBER, str)
_CONFLICT = (int, str, str, _NUMBER)


def salvage(path: str, target: Store) -> int:
    """Fill an empty store, and return the number of items. This process must not have `path` open."""
    newest: dict[tuple[str, str], Item] = {}
    others = []
    for rowid, values in pages.rows(path):
        if len(values) != len(COLUMNS):
            if _is_wanted(values):
                others.append(values)
        elif item := _item(rowid, values):
            rival = newest.get((item.id, item.project))
            if rival is None or item.updated_at >= rival.updated_at:
                newest[item.id, item.project] = item
    with target.writing():
        found = {item.n: item for item in newest.values()}
        for item in found.values():
            items.adjust(target, item)
        for values in others:
            _attach(target, found, values)
        for table in _READ_BY_SQLITE:
            for row in _rows(path, table):
                target.run(f"INSERT OR IGNORE INTO {table} VALUES ({marks(row)})", *row)
        soundness.orphans(target, remove=True)
        return rows.count(target)


def _item(rowid: int, values: list[Value]) -> Item | None:
    fields = dict(zip(COLUMNS, values, strict=True))
    position = fields.pop("position")
    if fields.pop("n") is not None or None in fields.values() or not isinstance(position, int) or rowid < 1:
        return None
    try:
        return Item(**checked(fields | {"details": json.loads(fields["details"])}), n=rowid, position=position)
    except (AgyMemoryError, ValueError, TypeError, RecursionError):  # a row that is damaged itself
        return None


def _is_wanted(values: list[Value]) -> bool:
    return any(_fits(values, shape) for shape in (_MARKER, _REVISION, _CONFLICT))


def _fits(values: list[Value], shape: tuple[Value, ...]) -> bool:
    return len(values) == len(shape) and all(map(isinstance, values, shape))


def _attach(store: Store, found: dict[int, Item], values: list[Value]) -> None:
    if _fits(values, _MARKER):
        if forgetting.is_marker(values[0]):
            forgetting.mark(store, *values)
    elif item := found.get(values[0]):
        if _fits(values, _CONFLICT):
            items.add_conflict(store, item, *values[1:])
        elif past := _revision(item, values[2]):
            revisions.keep(store, item, [past])


def _revision(item: Item, packed: str) -> Item | None:
    try:
        record = json.loads(packed)
        return revisions.as_item(item, record) if isinstance(record, dict) and "text" in record else None
    except (AgyMemoryError, ValueError, RecursionError):  # a link has the same shape
        return None


def _rows(path: str, table: str) -> Iterator[tuple[Value, ...]]:
    """From both ends, each up to the damage."""
    for direction in ("ASC", "DESC"):
        try:
            with closing(connect(path)) as connection:
                connection.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file that is cut short
                yield from connection.execute(f"SELECT * FROM {table} ORDER BY 1 {direction}")
        except (sqlite3.Error, UnicodeError):
            continue
