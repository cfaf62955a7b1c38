"""Removing memories for good."""

from __future__ import annotations

from .. import clock
from ..errors import notice
from ..item import Item, Record
from ..store import rows
from .base import Base


class Forgetting(Base):
    def forget(self, id: str, *, project: str | None = None) -> Record:
        """Remove an item, its past and its links for good; no import brings it back. Rewrites the whole file."""
        with self._store.reading():
            item = self._item(id, project)
        self._forget([item])
        return {"forgotten": [item.id]}

    def _forget(self, doomed: list[Item]) -> None:
        from ..store import forgetting

        with self._store.writing() as store:
            for item in doomed:
                for current in filter(None, [rows.exactly(store, item.id, item.project)]):
                    forgetting.forget(store, current, clock.now())
        if not forgetting.scrub(self._store):
            notice("Another process is using the file, so traces may stay in it until the next `agy-memory optimize`.")
