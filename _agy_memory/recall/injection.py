"""Put together what an agent is given before a prompt and at the start of a context, and note that it was."""

from __future__ import annotations

import time

from .. import clock
from ..clock import DAY
from ..item import HISTORY, KNOWLEDGE, STANDING_CATEGORIES, TYPE_CHECKING, End
from ..project import GLOBAL
from ..records import count_argument, text_argument
from ..store import pauses, read, revisions, usage
from ..store.database import Store
from ..store.read import Filter
from ..text import display, shell
from . import pipeline
from .context import DEFAULT_BUDGET, Checkout, all_fit, entry, is_given, within_budget
from .hit import Context, Hit, section
from .prompt import Prompt
from .query import IN_CONTEXT, Query
from .relevance import Selection

if TYPE_CHECKING:
    from ..llm.embedding import Function

DEADLINE = 0.75  # seconds that a prompt waits for an embedder
SHORTEST_ENTRY = 30  # bytes
CHANGED, DUE = "[💡 Changed since you were given it]", "[📋 Open todos]"
MOST_CHANGES, MOST_TODOS, LONGEST_ENTRY = 5, 100, 380  # the last in bytes
COUNTS_AGAIN = DAY / 2  # so most prompts write nothing, and a busy day cannot lift an item


def prefetch(
    store: Store,
    typed: str,
    only: Filter,
    budget: int = DEFAULT_BUDGET,
    session: str | None = None,
    name: str = "",
    only_new: bool = False,
    peek: bool = False,
    now: object = None,
    embed: Function | None = None,
) -> Context:
    """Return the standing items and the hits that are relevant to a prompt, as text within the budget.

    `session` is the id that the conversation has with its host, and `name` ours for it, if the caller knows that.
    """
    prompt = Prompt(text_argument(typed, "query"), now := clock.parse_or_now(now))
    budget, given_id = count_argument(budget, "budget", 10**9), text_argument(session or "", "session")
    is_idle = prompt.is_trivial and not prompt.asks_for_recap
    is_paused = pauses.holds_now(store, only.seen_from, given_id)  # then no embedder is asked, and nothing is noted
    meaning = None if is_idle or is_paused else pipeline.meaning_of(store, prompt, embed, DEADLINE)
    started, only = time.perf_counter(), only.also(current=now)
    with store.reading():
        session = name or (given_id and read.session_meant(store, given_id, only.seen_from, may_be_short=False))
        changed = _changes(store, session, now) if only_new else Context()
        with store.showing(now):
            given = usage.given(store, session, now - IN_CONTEXT) if only_new else {}
            checkout = Checkout(store, only.seen_from)
            extras = [changed, _reminders(store, prompt, only, session)]
            selection, text, shown = Selection([], []), "", list[Hit]()
            if not is_idle:
                query = pipeline.understand(store, prompt, session, only)
                selection = pipeline.recall(store, query, only, meaning)
                selection.shown[:0] = pipeline.recall_elsewhere(store, prompt, only)
                extras.append(_recap_or_hint(store, query, only, budget // 2, given))
            extras = [extra for extra in extras if extra.text and display.size(extra.text) <= budget // 2]
            while (room := budget - sum(display.size(extra.text) + 2 for extra in extras)) < 0:
                extras.pop()
            given |= {hit.item.n: hit.item.updated_at for extra in extras for hit in extra.hits}
            if not is_idle:
                leading, unread = _standing(store, only, room, selection)
                text, shown = within_budget(leading, unread, selection.shown, room, given, checkout)
    handed = shown + [hit for extra in extras for hit in extra.hits]
    matched = [hit for hit in selection.shown if not hit.left_out and hit.item.layer == KNOWLEDGE]
    due = [hit.item for hit in matched if hit in shown and now - hit.last_used > COUNTS_AGAIN]

    def note() -> None:
        usage.use(store, due, prompt.now, usage.INJECTED)
        checkout.branches.save()
        usage.note_latency(store, 1000 * (time.perf_counter() - started))
        if session:
            usage.note_handed(store, session, [hit.item for hit in handed], prompt.now)
            usage.note_given(store, session, [hit.item for hit in matched if not hit.via], prompt.now, matched=True)

    if not (peek or is_paused) and (due or checkout.branches.has_news or (session and (handed or matched))):
        store.try_write_now(note)
    near_misses = [hit for hit in selection.shown if hit.left_out] + selection.near_misses
    current = [hit for hit in handed if not hit.item.has_ended(now)]
    return Context("\n\n".join(filter(None, (text, *(extra.text for extra in extras)))), current, near_misses)


def standing(store: Store, only: Filter, budget: int) -> Context:
    """Return the standing items, for a context that is empty."""
    with store.showing():
        leading, unread = _standing(store, only.also(current=clock.now()), budget)
        return Context(*within_budget(leading, unread, [], budget, {}, Checkout(store, only.seen_from)))


def _changes(store: Store, session: str, now: float) -> Context:
    """Return what another conversation has changed or ended since this one was given it."""
    lines, hits = [], []
    for item, given_at in usage.changed_since_given(store, session)[:MOST_CHANGES]:
        if item.has_ended(now):  # what the user withdrew is not to be said again
            text = f"{display.escaped(item.text, LONGEST_ENTRY)} " * (item.ended == End.TAKEN_BACK)
            day = clock.local_day(item.ended_at or now)
            lines.append(f"• No longer holds: {text}[{display.escaped(item.id)}, {day}]")
        elif any(it.updated_at >= given_at and it.text != item.text for it in revisions.states(store, item)):
            lines.append(entry(Hit(item), LONGEST_ENTRY))
        else:
            continue
        hits.append(Hit(item))
    return section(CHANGED, lines, hits)


def _reminders(store: Store, prompt: Prompt, only: Filter, session: str) -> Context:
    """Return the todos of today, once a day in a conversation, or all that are open if the prompt asks for them."""
    today, todos = clock.local_day(prompt.now), read.open_events(store, only.also(category="todo"), 0, MOST_TODOS)
    had = usage.given(store, session, clock.end_of_day(prompt.now, -1)) if todos and session else {}
    due = [it for it in todos if it.details.get("day") == today and it.n not in had]
    hits = [Hit(todo) for todo in (todos if todos and prompt.asks_for_todos else due)[:MOST_CHANGES]]
    return section(DUE, [entry(hit, LONGEST_ENTRY) for hit in hits], hits)


def _recap_or_hint(store: Store, query: Query, only: Filter, budget: int, given: dict[int, float]) -> Context:
    """Return what a prompt about the work itself needs: a recap, how a thing is run here, or an error's fix."""
    prompt, found = query.prompt, Context()
    if prompt.asks_for_recap:
        from . import brief

        period = (prompt.periods[0].start, prompt.periods[0].end) if prompt.periods else brief.FOREVER
        own = "" if query.chat.is_new or prompt.periods else query.chat.session
        found = brief.handover_text(brief.last_stories(store, only, (only.seen_from, GLOBAL), period, own), budget)
    elif purposes := prompt.asks_how_to:
        from . import hints

        found = hints.for_purposes(store, purposes, only)
    elif query.totals[HISTORY][0] and shell.error_lines(prompt.text):
        from . import hints

        found = hints.for_failure(store, prompt.text, only, query.chat)
    return Context() if is_given(found.hits, given) or display.size(found.text) > budget else found


def _standing(store: Store, only: Filter, budget: int, selection: Selection | None = None) -> tuple[list[Hit], int]:
    """Return the standing items that may fit, and how many others there are. Those that match the prompt stay."""
    items, total = read.standing(store, only, budget // (2 * SHORTEST_ENTRY) + 1)
    hits = [Hit(item) for item in items]
    if selection and (total > len(hits) or not all_fit(hits, budget)):
        matched = (hit.item for hit in selection.shown + selection.near_misses)
        fitting = {item.n: Hit(item) for item in matched if item.category in STANDING_CATEGORIES}
        if fitting:
            leading = read.standing(store, only.also(row=tuple(fitting)), len(fitting))[0]
            first = [hit for hit in hits if hit.item.pinned] + [fitting[item.n] for item in leading]
            hits = list({hit.item.n: hit for hit in first + hits}.values())
    return hits, total - len(hits)
