"""Removing memories for good."""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, UsageError, notice
from ..item import Item, Record
from .base import Base, sound


class Forgetting(Base):
    def forget(
        self, id: str | None = None, *, messages: bool = False, session: str | None = None, project: str | None = None
    ) -> Record:
        """Remove an item with its past and its links, or a whole conversation, for good. Rewrites the whole file.

        With `messages`, those that stated the item go too. Returns the keys that were `forgotten`, those `reverted` to
        a value from outside the conversation, those of the `messages` that still state the item, and the number of
        `backups` and archives, which are left as they are.
        """
        from ..capture import spool
        from ..store import backups, forget

        if (id is None) == (not session):
            raise UsageError("Name either an item's key or a --session.")
        spool.collect_strays(self._store)  # they would be out of reach
        with self._store.reading():
            self._doomed(id, session, project)  # a mistyped name creates no file
        with self._store.writing() as store:
            doomed = self._doomed(id, session, project)
            if session:
                outcome = (*forget.erase_conversation(store, sound(session, "session"), clock.now()), list[Item]())
            else:
                outcome = self._forget_item(doomed[0], with_messages=messages)
        if not forget.scrub(self._store):
            notice("Another process is using the file, so traces may stay in it until the next `agy-memory optimize`.")
        keys = ([item.id for item in group] for group in outcome)
        named: Record = dict(zip(("forgotten", "reverted", "messages"), keys, strict=True))
        return named | {"backups": len(backups.copies(self.path))}

    def _stating(self, id: str, project: str | None = None) -> list[Record]:
        """The messages that `forget` would take along."""
        from ..records import to_record
        from ..store import forget

        with self._store.reading() as store:
            return [to_record(message) for message in forget.messages_stating(store, self._item(id, project))]

    def _doomed(self, key: str | None, session: str | None, project: str | None) -> list[Item]:
        from ..store import forget, scratch

        if key is not None:
            return [self._item(key, project)]
        name = sound(session, "session")
        if (found := forget.touched_by(self._store, name)) or scratch.holds(self._store, name):
            return found
        raise AgyMemoryError(f"Nothing is stored from the session {session!r:.200}. Check its name.")

    def _forget_item(self, item: Item, *, with_messages: bool) -> tuple[list[Item], list[Item], list[Item]]:
        from ..store import forget

        said, now = forget.messages_stating(self._store, item), clock.now()
        gone = [item, *forget.lessons_of(self._store, item)]
        gone, left = (gone + said, []) if with_messages else (gone, said)
        for doomed in gone:
            forget.erase(self._store, doomed, now)
        for message in left:
            forget.spend(self._store, message, now)
        return gone, [], left
