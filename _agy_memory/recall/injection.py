"""What an agent is given before a prompt and at the start of a context, and the note that it was."""

from __future__ import annotations

import time

from .. import clock
from ..clock import DAY
from ..item import HISTORY, KNOWLEDGE, STANDING_CATEGORIES
from ..project import GLOBAL
from ..records import count_argument, text_argument
from ..store import pauses, read, usage
from ..store.database import Store
from ..store.read import Filter
from ..text import inert, shell
from . import pipeline
from .context import DEFAULT_BUDGET, do_all_lead, is_given, within_budget
from .hit import Context, Hit
from .prompt import Prompt
from .query import IN_CONTEXT, Query
from .relevance import Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..llm.embedding import Function

DEADLINE = 0.75  # seconds that a prompt waits for an embedder
SHORTEST_ENTRY = 30  # bytes
COUNTS_AGAIN = DAY / 2  # so most prompts write nothing, and a busy day cannot lift an item


def prefetch(
    store: Store,
    typed: str,
    only: Filter,
    *,
    budget: int = DEFAULT_BUDGET,
    session: str = "",
    name: str = "",
    only_new: bool = False,
    peek: bool = False,
    now: float | None = None,
    embed: Function | None = None,
) -> Context:
    """The standing items and the hits that are relevant to a prompt, as text within the budget.

    `session` is the id that the conversation has with its host, and `name` ours for it, if the caller knows that.
    """
    prompt = Prompt(text_argument(typed, "query"), clock.now() if now is None else now)
    budget, given_id = count_argument(budget, "budget", 10**9), text_argument(session, "session")
    if prompt.is_trivial and not prompt.asks_for_recap:
        return Context("", [], [])
    meaning = pipeline.meaning_of(store, prompt, embed, DEADLINE, only.seen_from, given_id)
    started, now, only = time.perf_counter(), prompt.now, only.also(current=prompt.now)
    with store.showing(now):
        session = name or (given_id and read.session_meant(store, given_id, only.seen_from))
        peek = peek or pauses.holds_now(store, only.seen_from, given_id)  # nothing is noted during a pause
        query = pipeline.understand(store, prompt, session, only)
        selection = pipeline.recall(store, query, only, meaning)
        given = usage.given(store, session, now - IN_CONTEXT) if only_new else {}
        work = _of_the_work(store, query, only, budget // 2, given)
        given |= {hit.item.n: hit.item.updated_at for hit in work.hits}
        room = budget - inert.size(work.text) - 2 * bool(work.text)
        text, shown = within_budget(*_standing(store, only, room, selection), selection.shown, room, given)
    shown += work.hits
    matched = [hit for hit in selection.shown if not hit.left_out and hit.item.layer == KNOWLEDGE]
    due = [hit.item for hit in matched if hit in shown and now - hit.last_used > COUNTS_AGAIN]

    def note() -> None:
        usage.use(store, due, now, usage.INJECTED)
        usage.note_latency(store, 1000 * (time.perf_counter() - started))
        if session:
            usage.note_handed(store, session, [hit.item for hit in shown], now)
            usage.note_given(store, session, [hit.item for hit in matched if not hit.via], now, matched=True)

    if not peek and (due or (session and (shown or matched))):
        store.if_free(note)
    near_misses = [hit for hit in selection.shown if hit.left_out] + selection.near_misses
    return Context("\n\n".join(filter(None, (text, work.text))), shown, near_misses)


def standing(store: Store, only: Filter, budget: int) -> Context:
    """The standing items, for a context that is empty."""
    with store.showing():
        return Context(*within_budget(*_standing(store, only.also(current=clock.now()), budget), [], budget, {}), [])


def _of_the_work(store: Store, query: Query, only: Filter, budget: int, given: dict[int, float]) -> Context:
    """What a prompt about the work itself needs: what was done lately, how a thing is run here, or an error's fix."""
    prompt, found = query.prompt, Context("", [], [])
    if prompt.asks_for_recap:
        from . import handover

        period = (prompt.periods[0].start, prompt.periods[0].end) if prompt.periods else handover.FOREVER
        own = "" if query.chat.is_new or prompt.periods else query.chat.session
        found = handover.told(handover.stories(store, only, (only.seen_from, GLOBAL), period, own), budget)
    elif purposes := prompt.asks_how_to:
        from . import hints

        found = hints.for_purposes(store, purposes, only)
    elif query.totals[HISTORY][0] and shell.error_lines(prompt.text):
        from . import hints

        found = hints.for_failure(store, prompt.text, only, query.chat)
    return Context("", [], []) if is_given(found.hits, given) or inert.size(found.text) > budget else found


def _standing(store: Store, only: Filter, budget: int, selection: Selection | None = None) -> tuple[list[Hit], int]:
    """As many as could fit, and the number of the others. If some must go, those that fit the prompt stay."""
    items, total = read.standing(store, only, budget // (2 * SHORTEST_ENTRY) + 1)
    hits = [Hit(item) for item in items]
    if selection and (total > len(hits) or not do_all_lead(hits, budget)):
        matched = (hit.item for hit in selection.shown + selection.near_misses)
        fitting = {item.n: Hit(item) for item in matched if item.category in STANDING_CATEGORIES}
        if fitting:
            leading = read.standing(store, only.also(row=tuple(fitting)), len(fitting))[0]
            first = [hit for hit in hits if hit.item.pinned] + [fitting[item.n] for item in leading]
            hits = list({hit.item.n: hit for hit in first + hits}.values())
    return hits, total - len(hits)
