"""Brings a file of the legacy engine, or of an earlier format, to the present one."""

from __future__ import annotations

import os
import time

from ..errors import notice
from ..item import WITHHELD
from ..text.terms import Terms
from . import backups, endings, index, legacy, markers, read, revisions, schema, state
from .database import Store

AT_A_TIME = 200  # items whose terms one transaction renews; a hook may be waiting for it
PAUSE = 0.01  # seconds between two, longer than a waiting writer sleeps


def from_format(store: Store, version: int) -> None:
    """Upgrade the file, in a transaction of its own, which stands even if the write that caused it is refused."""

    backup = "" if version == schema.EMPTY else backups.create(store.path, "upgrade")
    schema.migrate(store.connection, version)
    if version == schema.LEGACY:
        legacy.absorb(store)
    catch_up(store)
    store.settle()
    store.run("COMMIT")
    if os.stat(store.path).st_uid == os.geteuid():
        for file in filter(os.path.exists, (store.path, f"{store.path}-wal", f"{store.path}-shm")):
            os.chmod(file, 0o600)
    if backup:
        notice(f"{store.path} now has this version's format. The file as it was is kept at {backup}")


def is_unfinished(store: Store) -> bool:
    with store.reading():
        return bool(state.get(store, schema.STALE))


def finish(store: Store) -> None:
    """Renew all that is left, letting other writers in between."""
    while is_unfinished(store):
        with store.writing(durable=False):
            catch_up(store)
        time.sleep(PAUSE)


def catch_up(store: Store, limit: int = AT_A_TIME) -> None:
    """Renew the terms of the newest items that an earlier format indexed. Until then, recall uses the old ones."""
    if not (last := state.get(store, schema.STALE)):
        return
    numbers = store.column("SELECT n FROM items WHERE n <= ? ORDER BY n DESC LIMIT ?", last, limit)
    for item, _, packed in index.fetch(store, numbers, read.ALL):
        if Terms(item).packed != packed:
            index.reindex(store, item.n)
        # The first format only marked a message that had outlived the item which it stated.
        if item.kind == "message" and markers.bars(store, f"{item.id} promoted", item.project, None):
            endings.end(store, endings.with_partners(store, [item]), WITHHELD, item.at)
        if store.run("DELETE FROM replaced WHERE item = ?", item.n).rowcount:
            revisions.note_replaced(store, item, [past["text"] for past in revisions.of(store, item)])
    state.put(store, schema.STALE, numbers[-1] - 1 if len(numbers) == limit else 0)
