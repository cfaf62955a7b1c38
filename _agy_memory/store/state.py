"""Small named values that are no memories: counters, when a job last ran, and what a conversation's hooks share.

Those of a `session` may quote any item, so `forget` removes them. The others must hold no user's text.
"""

from __future__ import annotations

from ..clock import DAY, now
from ..item import Value
from ..records import from_json, to_json
from .database import Store

KEPT = 14 * DAY  # of a conversation


def get(store: Store, name: str, default: Value = None, *, session: str = "") -> Value:
    packed = store.value("SELECT value FROM state WHERE session = ? AND name = ?", session, name)
    return default if packed is None else from_json(packed)


def put(store: Store, name: str, value: Value, *, session: str = "") -> None:
    store.run("INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?)", session, name, now(), to_json(value))


def remove(store: Store, name: str, *, session: str = "") -> None:
    store.run("DELETE FROM state WHERE session = ? AND name = ?", session, name)


def knows(store: Store, session: str) -> bool:
    return bool(session and store.value("SELECT 1 FROM state WHERE session = ?", session))


def drop_conversations(store: Store, before: float = float("inf")) -> None:
    store.run("DELETE FROM state WHERE session != '' AND at < ?", before)
