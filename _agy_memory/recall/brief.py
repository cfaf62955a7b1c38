"""Where things stand, or where one conversation stands, as text within a budget."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from ..clock import DAY
from ..item import HISTORY, KNOWLEDGE_KINDS, OUTCOMES, SETTLED, Item
from ..project import parents_of
from ..store import conversations, index, read
from ..store.database import Store
from ..store.read import Filter
from ..text import advice, inert
from . import context, handover, quoting, relevance, revisit
from .checkout import Checkout
from .hit import Context, Hit

ERRORS_STAY_OPEN = 14 * DAY  # an error that nobody has closed by then is history
SAID_STAYS_PENDING = 7 * DAY  # nobody has promised an outcome for a decision that was merely mentioned
HANDOVER_SHARE = 0.7  # of the budget, if anything else is to be told
TURNS = 20
MOST_ENTRIES = 200  # of one section
SHORTEST_SHARE, LONGEST_SHARE = 220, 700  # bytes of one entry

_TURNS = "Last turns"
_NOTE = "• ({} left out for lack of room; list and search find them)"

# By title, the items or ready lines in the order in which they earn a place.
Sections = Mapping[str, Sequence[Item | Context]]


def of_project(store: Store, only: Filter, now: float, budget: int, without: str = "", cleared: str = "") -> Context:
    """The handover from the last conversations other than `without`, then what was done lately and what is open."""
    only = only.also(current=now)
    midnight = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    yesterday = (midnight - timedelta(days=1)).timestamp()
    todos, *still_open = open_work(store, only, now).items()
    sections = dict([todos, ("Done since yesterday", concluded(store, only, yesterday, now)), *still_open])
    stories = handover.stories(store, only, (only.seen_from,), (handover.FOREVER[0], now), without, cleared)
    stories = stories or handover.stories(store, only, parents_of(only.seen_from), (handover.FOREVER[0], now), without)
    work = handover.told(stories, int(budget * HANDOVER_SHARE) if any(sections.values()) else budget)
    rest = within_budget(store, sections, only, budget - inert.size(work.text) - 2 * bool(work.text))
    return Context("\n\n".join(filter(None, (work.text, rest.text))), work.hits + rest.hits, [])


def concluded(store: Store, only: Filter, since: float, now: float) -> list[Item]:
    """The choices that got their outcome since a time, then the events that happened or were resolved."""
    closed = [
        choice
        for decision in read.newest(store, only.also(kind="decision", since=since), MOST_ENTRIES)
        for choice in reversed(revisit.choices(store, decision))
        if choice.updated_at >= since
        and (choice.status in OUTCOMES or (choice.status, choice.text) == (SETTLED, decision.text))
    ]
    return closed + read.done(store, only, since, min(since, now - ERRORS_STAY_OPEN), MOST_ENTRIES)


def open_work(store: Store, only: Filter, now: float) -> dict[str, list[Item]]:
    """By title, what still waits for an end."""
    return {
        "Open todos": read.open_events(store, only.also(category="todo"), handover.FOREVER[0], MOST_ENTRIES),
        "Pending decisions": read.pending_decisions(store, only, now - SAID_STAYS_PENDING, MOST_ENTRIES),
        "Active episodes": read.newest(store, only.also(kind="episode", status="active"), MOST_ENTRIES),
        "Open errors": read.open_events(store, only.also(category="error"), now - ERRORS_STAY_OPEN, MOST_ENTRIES),
    }


def of_session(store: Store, session: str, only: Filter, budget: int) -> Context:
    """Return a conversation's task with its limits, its last turns, its actions, and what it stored."""
    last = conversations.last_messages(store, session, 2 * TURNS)
    sections: Sections = {
        "Task": _task(store, session, only, last[-4:]),
        _TURNS: last[::-1],
        "Actions": _telling(conversations.stored_in(store, session, ("event",), 5 * MOST_ENTRIES)),
        "Stored in this conversation": conversations.stored_in(store, session, KNOWLEDGE_KINDS, MOST_ENTRIES),
    }
    return within_budget(store, sections, only, budget, chronicle=_TURNS)


def _task(store: Store, session: str, only: Filter, last: list[Item]) -> list[Context]:
    """Return the prompt that set a conversation its task, and the later sentences that order or forbid something."""
    messages = conversations.first_messages(store, session, 10 * MOST_ENTRIES)
    prompts = [it for it in messages if it.speaker == "user" and it.n not in [each.n for each in last]]
    task = next(filter(handover.names_a_task, prompts), None)
    said = [(task, quoting.in_brief(task.text, LONGEST_SHARE))] if task else []
    said += [
        (it, inert.entry(rule))
        for it in prompts
        for rule in advice.rules_in(it.text)
        if not said or rule not in said[0][1]
    ]
    current = (pair for pair in said if relevance.if_current(store, *pair, only))
    return [Context(f"• {text}", [Hit(prompt)], []) for prompt, text in current]


def _telling(events: list[Item]) -> list[Item]:
    """Each once, and mere commands last."""
    newest: dict[str, Item] = {}
    for event in events:
        newest.setdefault(event.text, event)
    ordered = sorted(newest.values(), key=lambda event: event.category == "action" and "files" not in event.details)
    return ordered[:MOST_ENTRIES]


def within_budget(store: Store, sections: Sections, only: Filter, budget: int, chronicle: str = "") -> Context:
    """The sections fill the budget in turns, so that a long one cannot crowd out the others.

    What gets a place under the title `chronicle` is told in the order of time.
    """
    total = sum(map(len, sections.values()))
    share = min(max(budget // max(total, 1), SHORTEST_SHARE), LONGEST_SHARE)
    room, checkout = budget - inert.size(_NOTE) - 20, Checkout(store, only.seen_from)
    kept: dict[str, list[Context]] = {title: [] for title in sections}
    for place in range(max(map(len, sections.values()))):
        for title, items in sections.items():
            if len(kept[title]) == place < len(items):  # a section ends at its first entry that does not fit
                told = (
                    line
                    if isinstance(line := items[place], Context)
                    else _entry(store, Hit(line), only, share, checkout)
                )
                if (cost := inert.size(told.text if place else f"\n\n{_heading(title)}{told.text}") + 1) <= room:
                    kept[title].append(told)
                    room -= cost
    kept.get(chronicle, []).sort(key=lambda told: (told.hits[0].item.at, told.hits[0].item.position))
    hits = [hit for entries in kept.values() for told in entries for hit in told.hits]
    parts = [[_heading(title), *(told.text for told in entries)] for title, entries in kept.items() if entries]
    text = "\n\n".join("\n".join(lines) for lines in parts)
    if missing := total - sum(map(len, kept.values())):
        is_capped = any(len(items) >= MOST_ENTRIES for items in sections.values())
        text += "\n" + _NOTE.format(f"{missing}{' or' if is_capped else ''} more")
    return Context(inert.cut(text.lstrip(), budget), hits, [])


def _heading(title: str) -> str:
    return f"[📋 {title}]"


def _entry(store: Store, hit: Hit, only: Filter, share: int, checkout: Checkout) -> Context:
    item = hit.item
    if item.kind == "message":  # the order says what a key and a time would
        text = inert.cut(f"• {inert.entry(f'{item.speaker}: {item.text[:share]}')}", share)
    else:  # a long key or title leaves no room in a share
        text = context.entry(hit, share, checkout) or context.entry(hit, 2 * LONGEST_SHARE, checkout)
    if item.layer == HISTORY:
        for indexed in index.fetch(store, [item.n], read.ALL):
            if fact := relevance.replaced_by(store, Hit(*indexed), only):
                text += f" [gives a former value of {inert.cut(inert.entry(fact), 300)}]"
    return Context(text, [hit], [])
