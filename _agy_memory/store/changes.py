"""Keep the journal of what `sync` must pass on, once a folder is set.

A row names a thing and holds none of its text. Rows of removals, links and digests stay after they are sent: they have
no date of their own, so the row shows which of two machines' changes came last.
"""

from __future__ import annotations

from .. import clock
from ..item import Item
from ..records import to_json
from .database import Store
from .state import SYNC

# What a row names, in the order in which changes are applied. `rest` holds what its id and project do not.
KINDS = ("forgotten", "project", "conversation", "item", "removal", "link")
MARKER, PROJECT, CONVERSATION, ITEM, REMOVAL, LINK = KINDS

Name = tuple[str, str, str, str]  # kind, id, project, rest

_PUT = "INSERT OR REPLACE INTO changes (kind, id, project, rest, at, is_gone, is_unsent)"
_NAMED = "kind = ? AND id = ? AND project = ? AND rest = ?"


def note(store: Store, kind: str, key: str, project: str = "", rest: str = "", *, is_gone: bool = False) -> None:
    """Note a change of this machine's, inside the transaction that makes it."""
    if not store.is_applying_sync:
        sql = f"{_PUT} SELECT ?, ?, ?, ?, ?, ?, 1 FROM state WHERE session = '' AND name = '{SYNC}'"
        store.run(sql, kind, key, str(project), rest, clock.now(), is_gone)


def note_link(store: Store, source: Item, relation: str, target: Item, *, is_gone: bool = False) -> None:
    note(store, LINK, source.id, source.project, to_json([relation, target.id, target.project]), is_gone=is_gone)


def note_everything(store: Store, but_relation: str) -> None:
    """Make all that is stored due for a new folder."""
    store.run("UPDATE changes SET is_unsent = 1")
    put = _PUT.replace("OR REPLACE", "OR IGNORE")
    store.run(f"{put} SELECT '{MARKER}', hash, '', '', 0, 0, 1 FROM forgotten")
    store.run(f"{put} SELECT '{CONVERSATION}', name, '', '', 0, 0, 1 FROM conversations")
    store.run(f"{put} SELECT '{ITEM}', id, project, '', 0, 0, 1 FROM items ORDER BY n")
    ends = "FROM links JOIN items AS one ON one.n = links.source JOIN items AS other ON other.n = links.target"
    sql = f"SELECT one.id, one.project, relation, other.id, other.project {ends} WHERE relation != ?"
    found = store.all(sql, but_relation)
    store.run_many(f"{put} VALUES ('{LINK}', ?, ?, ?, 0, 0, 1)", ((*row[:2], to_json(row[2:])) for row in found))


def unsent(store: Store, limit: int) -> dict[int, Name]:
    """Return the oldest changes that are not sent, by row."""
    found = store.all("SELECT n, kind, id, project, rest FROM changes WHERE is_unsent ORDER BY n LIMIT ?", limit)
    return {n: (kind, key, project, rest) for n, kind, key, project, rest in found}


def note_sent(store: Store, rows: list[int]) -> None:
    store.run_many(f"DELETE FROM changes WHERE n = ? AND kind IN {ITEM, MARKER}", ((n,) for n in rows))
    store.run_many("UPDATE changes SET is_unsent = 0 WHERE n = ?", ((n,) for n in rows))


def last(store: Store, name: Name) -> tuple[float, bool] | None:
    """Return when a thing last changed and whether it went then; None if that is not known."""
    return next(iter(store.all(f"SELECT at, is_gone FROM changes WHERE {_NAMED}", *name)), None)


def adopt(store: Store, name: Name, at: float, is_gone: bool) -> bool:
    """Note another machine's change, and tell whether it is the last that is known."""
    if (known := last(store, name)) and known >= (at, is_gone):
        return False
    store.run(f"{_PUT} VALUES (?, ?, ?, ?, ?, ?, 0)", *name, at, is_gone)
    return True


def removed_at(store: Store, key: str, project: str) -> float:
    """Return when an item was last pruned or merged away; 0 if it never was."""
    sql = f"SELECT max(at) FROM changes WHERE kind = '{REMOVAL}' AND id = ? AND project = ?"
    return float(store.value(sql, key, project) or 0)


def every(store: Store) -> list[Name]:
    return store.all("SELECT kind, id, project, rest FROM changes")


def drop(store: Store, names: list[Name]) -> None:
    store.run_many(f"DELETE FROM changes WHERE {_NAMED}", names)
