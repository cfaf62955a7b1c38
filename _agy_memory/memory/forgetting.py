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
        from ..store import backups, forgetting
        from ..upkeep import strays

        if (id is None) == (not session):
            raise UsageError("Name either an item's key or a --session.")
        strays.collect(self._store)  # they would be out of reach
        with self._store.reading():
            self._doomed(id, session, project)  # a mistyped name creates no file
        with self._store.writing() as store:
            doomed = self._doomed(id, session, project)
            if session:
                outcome = (*forgetting.forget_session(store, sound(session, "session"), clock.now()), list[Item]())
            else:
                outcome = self._forget_item(doomed[0], with_messages=messages)
        if not forgetting.scrub(self._store):
            notice("Another process is using the file, so traces may stay in it until the next `agy-memory optimize`.")
        keys = ([item.id for item in group] for group in outcome)
        named: Record = dict(zip(("forgotten", "reverted", "messages"), keys, strict=True))
        return named | {"backups": len(backups.copies(self.path))}

    def _stating(self, id: str, project: str | None = None) -> list[Record]:
        """The messages that `forget` would take along."""
        from ..records import to_record
        from ..upkeep import stating

        with self._store.reading() as store:
            return [to_record(message) for message in stating.messages_of(store, self._item(id, project))]

    def _doomed(self, key: str | None, session: str | None, project: str | None) -> list[Item]:
        from ..store import forgetting, scratch

        if key is not None:
            return [self._item(key, project)]
        name = sound(session, "session")
        if (found := forgetting.touched_by(self._store, name)) or scratch.holds(self._store, name):
            return found
        raise AgyMemoryError(f"Nothing is stored from the session {session!r:.200}. Check its name.")

    def _forget_item(self, item: Item, *, with_messages: bool) -> tuple[list[Item], list[Item], list[Item]]:
        from ..store import forgetting
        from ..upkeep import stating

        said, now = stating.messages_of(self._store, item), clock.now()
        gone = [item, *forgetting.lessons_of(self._store, item)]
        gone, left = (gone + said, []) if with_messages else (gone, said)
        for doomed in gone:
            forgetting.forget(self._store, doomed, now)
        for message in left:
            stating.spend(self._store, message, now)
        return gone, [], left
