"""What a conversation's hooks keep between calls. It may vanish at any time: `forget` empties it."""

from __future__ import annotations

from ..clock import DAY, now
from ..item import Value
from ..records import from_json, to_json
from .database import Store

KEPT = 14 * DAY


def get(store: Store, session: str, name: str, default: Value = None) -> Value:
    packed = store.value("SELECT value FROM scratch WHERE session = ? AND name = ?", session, name)
    return default if packed is None else from_json(packed)


def holds(store: Store, session: str) -> bool:
    return bool(store.value("SELECT 1 FROM scratch WHERE session = ?", session))


def put(store: Store, session: str, name: str, value: Value) -> None:
    store.run("INSERT OR REPLACE INTO scratch VALUES (?, ?, ?, ?)", session, name, now(), to_json(value))


def remove(store: Store, session: str, name: str) -> None:
    store.run("DELETE FROM scratch WHERE session = ? AND name = ?", session, name)


def prune(store: Store) -> None:
    store.run("DELETE FROM scratch WHERE at < ?", now() - KEPT)
