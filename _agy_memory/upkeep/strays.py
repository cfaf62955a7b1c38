"""Memories that are not yet items: turns that found the file locked, and rows that the legacy program has written."""

from __future__ import annotations

from ..capture import spool
from ..item import Record
from ..store import legacy
from ..store.database import Store


def count(store: Store) -> Record:
    with store.reading():
        return {"spooled": len(spool.waiting(store.path)), "legacy_rows": len(legacy.read(store))}


def collect(store: Store) -> Record:
    found = count(store)
    spool.replay(store)
    if found["legacy_rows"]:
        with store.writing():
            legacy.absorb(store)
    return found
