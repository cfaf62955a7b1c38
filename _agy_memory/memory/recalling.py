"""Getting memories out."""

from __future__ import annotations

from datetime import datetime

from .. import clock
from ..config import setting
from ..item import KNOWLEDGE_KINDS, Record, Value
from ..recall import injection, pipeline, weights
from ..recall.context import DEFAULT_BUDGET
from ..recall.hit import Context, Hit
from ..recall.prompt import Prompt
from ..recall.query import Query
from ..store import conversations, links, read, usage
from .base import Base, counted, present, sound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..recall.meaning import Meaning

MOST_HITS = 10_000
MOST_AROUND = 50  # turns on each side of a message
LONGEST_REASON = 200  # bytes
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
        parsed, session = Prompt(sound(prompt, "query"), present(now)), sound(session or "", "session")
        only = read.Filter(self._scope(project), agent=None if agent is None else sound(agent, "agent"))
        budget = counted(budget, "budget", 10**9)
        meaning = self._meaning(parsed, PREFETCH_DEADLINE)
        return injection.prefetch(
            self._store, parsed, only, budget, session=session, meaning=meaning, only_new=only_new, peek=peek
        )

    def search(self, query: str, limit: int = 10, now: datetime | None = None, **filters: Value) -> Hits:
        """The best hits of any kind, however weak, best first. It takes the filters of `list`."""
        prompt, only = Prompt(sound(query, "query"), present(now)), self._filter(filters)
        limit, meaning = counted(limit, "limit", MOST_HITS), self._meaning(prompt, SEARCH_DEADLINE)
        with self._store.reading() as store:
            return pipeline.search(store, Query(store, prompt), only, limit, weights.ANY, meaning)

    def show(
        self,
        id: str,
        *,
        history: bool = False,
        around: int | None = None,
        project: str | None = None,
        peek: bool = False,
    ) -> Record:
        """An item's record with its `links`, any `conflicts`, and on request its `revisions`, oldest first.

        With `around`, its `turns` are the messages of so many turns before and after it in its conversation.
        This counts as a use of the item, unless it is only a `peek`.
        """
        from ..records import to_record
        from ..store.transfer import whole_record

        with self._store.reading() as store:
            item = self._item(id, project)
            record = whole_record(store, item) | {"links": links.of(store, item, self._scope(project))}
            if around is not None:
                turns = conversations.turns_around(store, item, counted(around, "around", MOST_AROUND, least=0))
                record["turns"] = [to_record(message) for message in turns]
        if not peek:
            store.if_free(lambda: usage.use(store, [item], clock.now()))
        revisions = record.pop("revisions", [])
        return record | {"revisions": revisions} if history else record

    def list(self, *, limit: int | None = None, offset: int = 0, **filters: Value) -> Records:
        """Records of items, newest first, then of their links; at most `limit` of each, after the first `offset` items.

        Filters: kind, category, tag, status, project (`*` for all), session, agent, file, since, until.
        History is left out unless a filter asks for it. With `file`, each edit says `why`: the prompt behind it.
        """
        from ..recall.quoting import of_prompt
        from ..records import to_record

        only, most = self._listed(filters), MOST_ROWS if limit is None else counted(limit, "limit", MOST_ROWS)
        with self._store.reading() as store:
            items = [
                item
                for item in read.newest(store, only, most, counted(offset, "offset", MOST_ROWS, least=0))
                if not item.is_placeholder
            ]
            for item in items if "file" in only.conditions else ():
                if item.is_logged_action and (prompt := conversations.prompt_before(store, item)):
                    item.details["why"] = of_prompt(prompt.text, {}, LONGEST_REASON)
            return [*map(to_record, items), *([] if offset else links.every(store, only, most, mentions=False))]

    def _dig(self, text: str, limit: int, filters: Record) -> Hits:
        prompt, only = Prompt(sound(text, "query"), clock.now()), self._filter(filters)
        meaning = self._meaning(prompt, SEARCH_DEADLINE)
        with self._store.reading() as store:
            return pipeline.dig(store, Query(store, prompt), only, limit, meaning)

    def _opening(self, session: str, budget: int = DEFAULT_BUDGET) -> Context:
        return injection.opening(self._store, session, read.Filter(self._project), budget, clock.now())

    def _meaning(self, prompt: Prompt, deadline: float) -> Meaning | None:
        if self._embed is None and setting("AGY_MEMORY_EMBED", "none") == "none":
            return None
        from ..recall.meaning import understand

        return understand(self._store, prompt, self._embed, deadline)

    def _listed(self, filters: Record) -> read.Filter:
        only = self._filter(filters)
        return only if only.conditions.keys() & {"kind", "session", "file"} else only.also(kind=KNOWLEDGE_KINDS)
