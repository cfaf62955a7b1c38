"""Bring a file of the legacy engine, or of an earlier format, to the present one."""

from __future__ import annotations

import os

from ..errors import notice
from ..item import End, Item, Source
from ..records import from_json, to_json, upgraded
from ..text.terms import Terms
from . import backups, conversations, index, legacy, markers, read, revisions, schema, state, withdrawal
from .database import Store

AT_A_TIME = 200  # items whose terms one transaction renews; a hook may be waiting for it


def from_format(store: Store, version: int, *, backs_up: bool) -> None:
    """Upgrade the file, in a transaction of its own, which stands even if the write that caused it is refused."""

    backup = backups.create(store.path, "upgrade") if backs_up and version != schema.EMPTY else ""
    migrate(store, version)
    if version == schema.LEGACY:
        legacy.absorb(store)
        state.put(store, state.ADOPTED, True)
    catch_up(store)
    store.finish_deferred()
    store.run("COMMIT")
    if os.stat(store.path).st_uid == os.geteuid():
        for file in filter(os.path.exists, (store.path, f"{store.path}-wal", f"{store.path}-shm")):
            os.chmod(file, 0o600)
    if backup:
        notice(f"{store.path} now has this version's format. The file as it was is kept at {backup}")


def migrate(store: Store, version: int) -> None:
    """Change the tables and fill their new columns, inside the caller's transaction."""
    schema.migrate(store.connection, version)
    if schema.FIRST_VERSION <= version < 1002:
        fill_columns(store)
        _separate_conversations(store)


def fill_columns(store: Store) -> None:
    """Give each item and revision its origin, end and branch."""
    columns = ("origin", "branch", "expires", "ended", "ended_at")
    update = f"UPDATE items SET details = ?, {', '.join(f'{name} = ?' for name in columns)} WHERE n = ?"
    read_from = ("kind", "source", "category", "session", "speaker")
    earlier = f"SELECT n, {', '.join(read_from)}, details FROM items WHERE source != '' OR details != '{{}}'"
    for n, *values, details in store.all(earlier):
        fields = dict(zip(read_from, values, strict=True))
        item = Item(**upgraded(fields | {"details": from_json(details)}))
        store.run(update, to_json(item.details), *(getattr(item, name) for name in columns), n)
    for item in read.where(store, "n IN (SELECT item FROM revisions)"):
        pasts = revisions.states(store, item)
        store.run("DELETE FROM revisions WHERE item = ?", item.n)
        revisions.keep(store, item, pasts)


def _separate_conversations(store: Store) -> None:
    """Give each conversation its row. Of those that shared an id, the first keeps it as its name."""
    spoken = f"session != '' AND (kind = 'message' OR category = 'action' AND source = '{Source.LOG}')"
    sql = f"SELECT session, agent, project, max(at) FROM items WHERE {spoken} GROUP BY 1, 2, 3 ORDER BY min(n)"
    for session, host, project, at in store.all(sql):
        if (name := conversations.note_active(store, host, project, session, at)) != session:
            theirs = "session = ? AND session != '' AND agent = ? AND project = ?"
            store.run(f"UPDATE items SET session = ? WHERE {theirs}", name, session, host, project)
            for each in (session, name):
                rows = [item.n for item in conversations.first_messages(store, each, -1)]
                store.run_many("UPDATE items SET position = ? WHERE n = ?", enumerate(rows, 1))


def is_unfinished(store: Store) -> bool:
    return bool(state.fetch(store, schema.STALE))


def finish(store: Store) -> None:
    """Renew all that is left, letting other writers in between."""
    if is_unfinished(store):
        store.repeat(catch_up, durable=False)


def catch_up(store: Store, limit: int = AT_A_TIME) -> bool:
    """Renew the terms of the newest items that an earlier format indexed, and tell whether more may be left."""
    if not (last := state.get(store, schema.STALE)):
        return False
    numbers = store.column("SELECT n FROM items WHERE n <= ? ORDER BY n DESC LIMIT ?", last, limit)
    for item, _, packed in index.fetch(store, numbers, read.ALL):
        if Terms(item).packed != packed:
            index.reindex(store, item.n)
        # The first format only marked a message that had outlived the item which it stated.
        if item.kind == "message" and markers.blocks_key(store, f"{item.id} promoted", item.project, None):
            withdrawal.end(store, conversations.whole_turns(store, [item]), End.WITHHELD, item.at)
        if store.value("SELECT 1 FROM replaced WHERE item = ?", item.n):
            revisions.renew_replaced(store, item)
    state.put(store, schema.STALE, numbers[-1] - 1 if len(numbers) == limit else 0)
    return len(numbers) == limit
