"""Getting memories out."""

from __future__ import annotations

from datetime import datetime

from .. import clock
from ..config import setting
from ..item import KNOWLEDGE_KINDS, Record, Value
from ..recall import injection, pipeline
from ..recall.context import DEFAULT_BUDGET
from ..recall.hit import Context, Hit
from ..recall.query import Query
from ..store import links, rows, usage
from .base import Base, counted, present, sound

MOST_HITS = 10_000
MOST_ROWS = 2**62
PREFETCH_DEADLINE, SEARCH_DEADLINE = 0.75, 3.0  # seconds that recall waits for an embedder

Hits = list[Hit]  # inside the class, `list` is the method
Records = list[Record]


class Recalling(Base):
    def prefetch(
        self,
        prompt: str,
        *,
        budget: int = DEFAULT_BUDGET,
        project: str | None = None,
        session: str | None = None,
        agent: str | None = None,
        only_new: bool = False,
        peek: bool = False,
        now: datetime | None = None,
    ) -> Context:
        """The few memories that matter for a prompt, or none, as text of at most `budget` bytes.

        With a `session`, its recent turns give the prompt a subject, and `only_new` leaves out what it was given
        before. With `agent`, only what that agent wrote counts. With `peek`, nothing counts as used or given.
        """
        query = _query(prompt, now, session or "")
        only = rows.Filter(self._scope(project), agent=None if agent is None else sound(agent, "agent"))
        budget = counted(budget, "budget", 10**9)
        self._understand(query, PREFETCH_DEADLINE)
        return injection.prefetch(self._store, query, only, budget, only_new=only_new, peek=peek)

    def search(self, query: str, limit: int = 10, now: datetime | None = None, **filters: Value) -> Hits:
        """The best hits of any kind, however weak, best first. It takes the filters of `list`."""
        parsed, only, limit = _query(query, now), self._filter(filters), counted(limit, "limit", MOST_HITS)
        self._understand(parsed, SEARCH_DEADLINE)
        with self._store.reading() as store:
            return pipeline.search(store, parsed, only, limit)

    def show(self, id: str, *, history: bool = False, project: str | None = None, peek: bool = False) -> Record:
        """An item's record with its `links`, any `conflicts`, and on request its `revisions`, oldest first.

        This counts as a use of the item, unless it is only a `peek`.
        """
        from ..store.transfer import whole_record

        with self._store.reading() as store:
            item = self._item(id, project)
            record = whole_record(store, item) | {"links": links.of(store, item, self._scope(project))}
        if not peek:
            store.if_free(lambda: usage.use(store, [item], clock.now()))
        revisions = record.pop("revisions", [])
        return record | {"revisions": revisions} if history else record

    def list(self, *, limit: int | None = None, **filters: Value) -> Records:
        """Records of items, newest first, then of their links; at most `limit` of each.

        Filters: kind, category, tag, status, project (`*` for all), session, agent, file, since, until.
        History is left out unless a filter asks for it.
        """
        from ..records import to_record

        only, most = self._listed(filters), MOST_ROWS if limit is None else counted(limit, "limit", MOST_ROWS)
        with self._store.reading() as store:
            items = [to_record(item) for item in rows.newest(store, only, most) if not item.is_placeholder]
            return items + links.every(store, only, most, mentions=False)

    def _opening(self, session: str, budget: int = DEFAULT_BUDGET) -> Context:
        return injection.opening(self._store, session, rows.Filter(self._project), budget, clock.now())

    def _understand(self, query: Query, deadline: float) -> None:
        if self._embed is not None or setting("AGY_MEMORY_EMBED", "none") != "none":
            from ..recall.similarity import understand

            query.meaning = understand(self._store, query, self._embed, deadline)

    def _listed(self, filters: Record) -> rows.Filter:
        only = self._filter(filters)
        return only if only.conditions.keys() & {"kind", "session", "file"} else only.also(kind=KNOWLEDGE_KINDS)


def _query(text: str, now: datetime | None, session: str = "") -> Query:
    return Query(sound(text, "query"), present(now), sound(session, "session"))
