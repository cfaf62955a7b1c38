"""Keeping the file sound."""

from __future__ import annotations

from .. import clock
from ..item import Record
from .base import Base, counted

Records = list[Record]


class Upkeep(Base):
    def status(self) -> Record:
        """Counts, size and growth, and the state of the queue, cache, vectors, backups and the last `optimize`."""
        from ..llm import embedding
        from ..upkeep import status

        return status.figures(self._store, embedding.configured(), clock.now())

    def _to_review(self, limit: int = 100) -> Records:
        """Proposed values, and the possible conflicts and duplicates that the last `optimize` found."""
        from ..upkeep import review

        with self._store.reading() as store:
            return review.waiting(store, counted(limit, "limit", 10_000))

    def _dismiss(self, id: str, other: str | None = None, project: str | None = None) -> None:
        """Keep an item as it is, against the values proposed for it or beside the `other` item."""
        from ..store import items, links
        from ..upkeep import review

        with self._store.writing() as store:
            if other is None:
                items.clear_conflicts(store, self._item(id, project))
            else:
                links.add(store, self._item(id, project), review.DISTINCT, self._item(other, project))
