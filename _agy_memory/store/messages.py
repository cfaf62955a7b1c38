"""Finds the messages that may be the same turn as one that is about to be stored."""

from __future__ import annotations

from ..item import Item
from . import rows
from .database import Store


def keys_from(store: Store, start: str) -> set[str]:
    """The keys that begin with `start`, in any project."""
    return set(store.column("SELECT id FROM items WHERE id >= ? AND id < ?", start, f"{start}~"))


def near(store: Store, start: str, at: float, reach: float) -> list[Item]:
    """The messages whose key begins with `start` and whose time is within `reach` seconds, nearest first."""
    clause = "id >= ? AND id < ? AND +kind = 'message' AND abs(at - ?) <= ? ORDER BY abs(at - ?), n"
    return rows.where(store, clause, start, f"{start}~", at, reach, at)
