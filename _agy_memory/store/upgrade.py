"""Brings a file of the legacy engine, or of an earlier format, to the present one."""

from __future__ import annotations

import os

from ..errors import notice
from ..text.terms import Terms
from . import backups, index, legacy, read, revisions, schema, state
from .database import Store

FIRST_RENEWED = 1_000  # items whose terms an upgrade renews at once; a hook may be waiting for it


def from_format(store: Store, version: int) -> None:
    """Upgrade the file, in a transaction of its own, which stands even if the write that caused it is refused."""

    backup = "" if version == schema.EMPTY else backups.create(store.path, "upgrade")
    schema.migrate(store.connection, version)
    if version == schema.LEGACY:
        legacy.absorb(store)
    catch_up(store, FIRST_RENEWED)
    store.settle()
    store.run("COMMIT")
    if os.stat(store.path).st_uid == os.geteuid():
        for file in filter(os.path.exists, (store.path, f"{store.path}-wal", f"{store.path}-shm")):
            os.chmod(file, 0o600)
    if backup:
        notice(f"{store.path} now has this version's format. The file as it was is kept at {backup}")


def catch_up(store: Store, limit: int) -> None:
    """Renew the terms of the newest items that an earlier format indexed. Until then, recall uses the old ones."""
    if not (last := state.get(store, schema.STALE)):
        return
    numbers = store.column("SELECT n FROM items WHERE n <= ? ORDER BY n DESC LIMIT ?", last, limit)
    for item, _, packed in index.fetch(store, numbers, read.ALL):
        if Terms(item).packed != packed:
            index.reindex(store, item.n)
        if store.run("DELETE FROM replaced WHERE item = ?", item.n).rowcount:
            revisions.note_replaced(store, item, [past["text"] for past in revisions.of(store, item)])
    state.put(store, schema.STALE, numbers[-1] - 1 if len(numbers) == limit else 0)
