"""Writes what the user stated to the key that it belongs under."""

from __future__ import annotations

from ..item import Item
from ..store.database import Store


def learn(store: Store, message: Item) -> list[tuple[Item, str]]:
    return []


def preview(store: Store, message: Item) -> list[tuple[Item, str]]:
    return []
