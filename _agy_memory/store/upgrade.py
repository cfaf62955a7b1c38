"""Brings a file of the legacy engine, or of an earlier format, to the present one."""

from __future__ import annotations

import os
import time

from ..errors import notice
from ..item import LOGGED, WITHHELD, Item
from ..records import from_json, to_json, upgraded
from ..text.terms import Terms
from . import backups, conversations, endings, index, legacy, markers, read, revisions, schema, state
from .database import Store

AT_A_TIME = 200  # items whose terms one transaction renews; a hook may be waiting for it
PAUSE = 0.01  # seconds between two, longer than a waiting writer sleeps


def from_format(store: Store, version: int, *, backs_up: bool) -> None:
    """Upgrade the file, in a transaction of its own, which stands even if the write that caused it is refused."""

    backup = backups.create(store.path, "upgrade") if backs_up and version != schema.EMPTY else ""
    migrate(store, version)
    if version == schema.LEGACY:
        legacy.absorb(store)
        state.put(store, state.ADOPTED, True)
    catch_up(store)
    store.settle()
    store.run("COMMIT")
    if os.stat(store.path).st_uid == os.geteuid():
        for file in filter(os.path.exists, (store.path, f"{store.path}-wal", f"{store.path}-shm")):
            os.chmod(file, 0o600)
    if backup:
        notice(f"{store.path} now has this version's format. The file as it was is kept at {backup}")


def migrate(store: Store, version: int) -> None:
    """Change the tables, and fill what format 1002 has added, inside the caller's transaction."""
    schema.migrate(store.connection, version)
    if version >= schema.FIRST_VERSION:
        fill_columns(store)
        _tell_conversations_apart(store)


def fill_columns(store: Store) -> None:
    """Give each item and revision its origin, end and branch."""
    columns = ("origin", "branch", "expires", "ended", "ended_at")
    update = f"UPDATE items SET details = ?, {', '.join(f'{name} = ?' for name in columns)} WHERE n = ?"
    earlier = (
        "SELECT n, kind, source, category, session, speaker, details FROM items WHERE source != '' OR details != '{}'"
    )
    for n, *values, details in store.all(earlier):
        fields = dict(zip(("kind", "source", "category", "session", "speaker"), values, strict=True))
        item = Item(**upgraded(fields | {"details": from_json(details)}))
        store.run(update, to_json(item.details), *(getattr(item, name) for name in columns), n)
    for item in read.where(store, "n IN (SELECT item FROM revisions)"):
        pasts = revisions.states(store, item)
        store.run("DELETE FROM revisions WHERE item = ?", item.n)
        revisions.keep(store, item, pasts)


def _tell_conversations_apart(store: Store) -> None:
    """Give each conversation its row. Of those that shared an id, the first keeps it as its name."""
    spoken = f"session != '' AND (kind = 'message' OR category = 'action' AND source = '{LOGGED}')"
    sql = f"SELECT session, agent, project, max(at) FROM items WHERE {spoken} GROUP BY 1, 2, 3 ORDER BY min(n)"
    for session, host, project, at in store.all(sql):
        if (name := conversations.enter(store, host, project, session, at)) != session:
            theirs = "session = ? AND session != '' AND agent = ? AND project = ?"
            store.run(f"UPDATE items SET session = ? WHERE {theirs}", name, session, host, project)
            for each in (session, name):
                rows = [item.n for item in conversations.first_messages(store, each, -1)]
                store.run_many("UPDATE items SET position = ? WHERE n = ?", enumerate(rows, 1))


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
            endings.end(store, conversations.whole_turns(store, [item]), WITHHELD, item.at)
        if store.run("DELETE FROM replaced WHERE item = ?", item.n).rowcount:
            revisions.note_replaced(store, item, [past["text"] for past in revisions.of(store, item)])
    state.put(store, schema.STALE, numbers[-1] - 1 if len(numbers) == limit else 0)
