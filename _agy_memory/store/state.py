"""Small named values that are not memories: counters, and when a job last ran. They must hold no user's text."""

from __future__ import annotations

import json

from ..item import Value
from .database import Store


def get(store: Store, name: str, default: Value = None) -> Value:
    packed = store.value("SELECT value FROM state WHERE name = ?", name)
    return default if packed is None else json.loads(packed)


def put(store: Store, name: str, value: Value) -> None:
    store.run("INSERT OR REPLACE INTO state VALUES (?, ?)", name, json.dumps(value))
