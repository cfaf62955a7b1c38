"""What an agent is given before a prompt and at the start of a context, and the note that it was."""

from __future__ import annotations

import time

from .. import clock
from ..clock import DAY
from ..item import HISTORY, KNOWLEDGE, STANDING_CATEGORIES, TAKEN_BACK
from ..project import GLOBAL
from ..records import count_argument, text_argument
from ..store import pauses, read, revisions, usage
from ..store.database import Store
from ..store.read import Filter
from ..text import inert, shell
from . import pipeline
from .checkout import Checkout
from .context import DEFAULT_BUDGET, do_all_lead, entry, is_given, within_budget
from .hit import Context, Hit
from .prompt import Prompt
from .query import IN_CONTEXT, Query
from .relevance import Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..llm.embedding import Function

DEADLINE = 0.75  # seconds that a prompt waits for an embedder
SHORTEST_ENTRY = 30  # bytes
CHANGED, DUE = "[💡 Changed since you were given it]", "[📋 Open todos]"
NOTHING = Context("", [], [])
MOST_CHANGES, MOST_TODOS, LONGEST_ENTRY = 5, 100, 380  # the last in bytes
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
    is_idle = prompt.is_trivial and not prompt.asks_for_recap
    meaning = None if is_idle else pipeline.meaning_of(store, prompt, embed, DEADLINE, only.seen_from, given_id)
    started, now, only = time.perf_counter(), prompt.now, only.also(current=prompt.now)
    with store.reading():
        session = name or (given_id and read.session_meant(store, given_id, only.seen_from, may_be_short=False))
        changed = _changes(store, session, now) if only_new else NOTHING
        with store.showing(now):
            peek = peek or pauses.holds_now(store, only.seen_from, given_id)  # nothing is noted during a pause
            given = usage.given(store, session, now - IN_CONTEXT) if only_new else {}
            checkout = Checkout(store, only.seen_from)
            extras = [changed, _reminders(store, prompt, only, session)]
            selection, text, shown = Selection([], []), "", list[Hit]()
            if not is_idle:
                query = pipeline.understand(store, prompt, session, only)
                selection = pipeline.recall(store, query, only, meaning)
                selection.shown[:0] = pipeline.recall_elsewhere(store, prompt, only)
                extras.append(_of_the_work(store, query, only, budget // 2, given))
            extras = [extra for extra in extras if extra.text and inert.size(extra.text) <= budget // 2]
            while sum(inert.size(extra.text) + 2 for extra in extras) > budget:
                extras.pop()
            given |= {hit.item.n: hit.item.updated_at for extra in extras for hit in extra.hits}
            if not is_idle:
                room = budget - sum(inert.size(extra.text) + 2 for extra in extras)
                text, shown = within_budget(
                    *_standing(store, only, room, selection), selection.shown, room, given, checkout
                )
    handed = shown + [hit for extra in extras for hit in extra.hits]
    matched = [hit for hit in selection.shown if not hit.left_out and hit.item.layer == KNOWLEDGE]
    due = [hit.item for hit in matched if hit in shown and now - hit.last_used > COUNTS_AGAIN]

    def note() -> None:
        usage.use(store, due, now, usage.INJECTED)
        checkout.branches.save()
        usage.note_latency(store, 1000 * (time.perf_counter() - started))
        if session:
            usage.note_handed(store, session, [hit.item for hit in handed], now)
            usage.note_given(store, session, [hit.item for hit in matched if not hit.via], now, matched=True)

    if not peek and (due or checkout.branches.has_news or (session and (handed or matched))):
        store.if_free(note)
    near_misses = [hit for hit in selection.shown if hit.left_out] + selection.near_misses
    current = [hit for hit in handed if not hit.item.has_ended(now)]
    return Context("\n\n".join(filter(None, (text, *(extra.text for extra in extras)))), current, near_misses)


def standing(store: Store, only: Filter, budget: int) -> Context:
    """The standing items, for a context that is empty."""
    with store.showing():
        return Context(
            *within_budget(
                *_standing(store, only.also(current=clock.now()), budget),
                [],
                budget,
                {},
                Checkout(store, only.seen_from),
            ),
            [],
        )


def _changes(store: Store, session: str, now: float) -> Context:
    """Return what another conversation has changed or ended since this one was given it."""
    lines, hits = [], []
    for item, given_at in usage.changed_since_given(store, session)[:MOST_CHANGES]:
        if item.has_ended(now):  # what the user withdrew is not to be said again
            told = f"{inert.cut(inert.entry(item.text), LONGEST_ENTRY)} " * (item.ended == TAKEN_BACK)
            lines.append(f"• No longer holds: {told}[{inert.entry(item.id)}, {clock.local_day(item.ended_at or now)}]")
        elif any(it.updated_at >= given_at and it.text != item.text for it in revisions.states(store, item)):
            lines.append(entry(Hit(item), LONGEST_ENTRY))
        else:
            continue
        hits.append(Hit(item))
    return Context("\n".join([CHANGED, *lines]), hits, []) if lines else NOTHING


def _reminders(store: Store, prompt: Prompt, only: Filter, session: str) -> Context:
    """Return the todos of today, once a day in a conversation, or all that are open if the prompt asks for them."""
    today, todos = clock.local_day(prompt.now), read.open_events(store, only.also(category="todo"), 0, MOST_TODOS)
    had = usage.given(store, session, clock.end_of_day(prompt.now, -1)) if todos and session else {}
    due = [it for it in todos if it.details.get("day") == today and it.n not in had]
    hits = [Hit(todo) for todo in (todos if todos and prompt.asks_for_todos else due)[:MOST_CHANGES]]
    return Context("\n".join([DUE, *(entry(hit, LONGEST_ENTRY) for hit in hits)]), hits, []) if hits else NOTHING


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
