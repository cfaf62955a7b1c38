"""What an agent is given before a prompt, and the note that it was."""

from __future__ import annotations

import time

from ..clock import DAY
from ..item import KNOWLEDGE
from ..store import rows, usage
from ..store.database import Store
from ..store.rows import Filter
from . import pipeline
from .context import within_budget
from .hit import Context, Hit
from .query import Query

SHORTEST_ENTRY = 30  # bytes
COUNTS_AGAIN = DAY / 2  # so most prompts write nothing, and a busy day cannot lift an item


def prefetch(store: Store, query: Query, only: Filter, budget: int, *, only_new: bool, peek: bool) -> Context:
    """The standing items and the relevant hits, as text within the budget."""
    if query.is_trivial:
        return Context("", [], [])
    started = time.perf_counter()
    with store.reading():
        hits, near_misses = pipeline.relevant(store, query, only)
        given = usage.given(store, query.session) if only_new else {}
        text, shown = within_budget(*_standing(store, only, budget), hits, budget, given)
    matched = [hit for hit in hits if not hit.left_out and hit.item.layer == KNOWLEDGE]
    due = [hit.item for hit in matched if hit in shown and query.now - hit.last_used > COUNTS_AGAIN]

    def note() -> None:
        usage.use(store, due, query.now, usage.INJECTED)
        usage.note_latency(store, 1000 * (time.perf_counter() - started))
        if query.session:
            usage.note_given(store, query.session, [hit.item for hit in shown], query.now, matched=False)
            usage.note_given(
                store, query.session, [hit.item for hit in matched if not hit.via], query.now, matched=True
            )

    if not peek and (due or (query.session and (shown or matched))):
        store.if_free(note)
    return Context(text, shown, [hit for hit in hits if hit.left_out] + near_misses)


def opening(store: Store, session: str, only: Filter, budget: int, now: float) -> Context:
    """The standing items, for a conversation whose context is empty: it has just begun, or was compacted."""
    with store.reading():
        text, shown = within_budget(*_standing(store, only, budget), [], budget, {})

    def note() -> None:
        usage.start_afresh(store, session, now)
        usage.note_given(store, session, [hit.item for hit in shown], now, matched=False)

    store.if_free(note)
    return Context(text, shown, [])


def _standing(store: Store, only: Filter, budget: int) -> tuple[list[Hit], int]:
    """As many as could fit, and the number of the others."""
    items, total = rows.standing(store, only, budget // (2 * SHORTEST_ENTRY) + 1)
    return [Hit(item) for item in items], total - len(items)
