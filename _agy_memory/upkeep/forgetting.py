"""`forget`: an item or a whole conversation goes for good, and the file is rewritten."""

from __future__ import annotations

from .. import clock
from ..capture import spool
from ..errors import AgyMemoryError, notice
from ..item import Item
from ..results import Forgotten
from ..store import backups, forget, read, state
from ..store.database import Store


def item(store: Store, doomed: Item, *, with_messages: bool) -> Forgotten:
    with store.writing():
        doomed = read.afresh(store, doomed)
        said, now = forget.messages_stating(store, doomed), clock.now()
        gone = [doomed, *forget.lessons_of(store, doomed)]
        gone, left = (gone + said, []) if with_messages else (gone, said)
        for each in gone:
            forget.erase(store, each, now)
        for message in left:
            forget.spend(store, message, now)
    return _scrubbed(store, gone, [], left)


def conversation(store: Store, session: str) -> Forgotten:
    with store.reading():  # a mistyped name creates no file
        if not forget.touched_by(store, session) and not state.knows(store, session):
            raise AgyMemoryError(f"Nothing is stored from the session {session!r:.200}. Check its name.")
    with store.writing():
        gone, reverted = forget.erase_conversation(store, session, clock.now())
    return _scrubbed(store, gone, reverted, [])


def _scrubbed(store: Store, gone: list[Item], reverted: list[Item], left: list[Item]) -> Forgotten:
    spool.drop_notes(store.path)
    if not forget.scrub(store):
        notice("Another process is using the file, so traces may stay in it until the next `agy-memory optimize`.")
    return {
        "forgotten": [each.id for each in gone],
        "reverted": [each.id for each in reverted],
        "messages": [each.id for each in left],
        "backups": len(backups.copies(store.path)),
    }
