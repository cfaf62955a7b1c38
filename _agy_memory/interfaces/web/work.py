"""Answer the views of past work: the timeline, insights, and conversations with what memory did for them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ... import action, clock
from ...errors import AgyMemoryError
from ...item import ASSISTANT, EXCERPT_INFIX, KNOWLEDGE_KINDS, OUTCOMES, Detail, Item, Record
from ...recall import brief, lookup, period_brief, quoting, revisit
from ...recall.hit import Context
from ...results import Session
from ...store import conversations as talks
from ...store import read, reports, revisions, usage
from ...store.database import Store
from ...text import display
from ...upkeep import privacy
from . import shapes
from .access import PAGE, Route, Visit

LONGEST_SAID, LONGEST_OPENING = 600, 180  # bytes
MOST_STEPS = 100  # of one turn, besides those that failed
DECISION, OUTCOME = "decision", "outcome"


class _Moment(NamedTuple):
    at: float
    type: str
    item: Item  # as it was then


def events(
    visit: Visit,
    offset: int = 0,
    category: str | None = None,
    project: str | None = None,
    until: str | None = None,
    overview: bool = False,
) -> Record:
    """Return events, newest first. An `overview` adds decisions and outcomes, and leaves out routine steps."""
    only, end = visit.filter(project=project), clock.parse(until) if until else float("inf")
    limit, with_routine = offset + PAGE + 1, category is not None or not overview
    with visit.store.reading() as store:
        events = only.also(kind="event", category=category, happened_by=end, is_routine=None if with_routine else False)
        moments = [_Moment(event.at, event.category, event) for event in read.newest(store, events, limit)]
        if overview and category in (None, DECISION):
            moments = _with_decisions(store, moments, only, end, limit)
    entries = [shapes.card(item) | {"at": clock.iso(at), "type": type} for at, type, item in moments[offset:]]
    return shapes.page(entries, PAGE)


def conversations(visit: Visit, offset: int = 0, project: str | None = None, query: str = "") -> Record:
    """Return conversations, the last active or the best for a query first, with the `projects` and any pauses."""
    fitting = lookup.conversations_about(visit.store, query, visit.filter(project=project)) if query.strip() else None
    with visit.store.reading() as store:
        names = talks.newest(store, project, PAGE + 1, offset) if fitting is None else fitting[offset:][: PAGE + 1]
        listed = [_about(store, each) for name in names for each in talks.listed(store, read.Filter(session=name), 1)]
        beside = {"projects": talks.projects(store), "paused": privacy.running_pauses(store)}
    return shapes.page(listed, PAGE) | beside


def session_of(visit: Visit, n: int) -> str:
    with visit.store.reading() as store:
        return talks.name_of_number(store, n)


def insights(visit: Visit, project: str, days: int) -> list[Record]:
    """Return the sections of `brief --since` that are not empty."""
    now = clock.now()
    with visit.store.showing() as store:
        found = period_brief.sections_of(store, read.Filter(visit.place(project)), now - days * clock.DAY, now)
        return [
            {"title": title, "total": len(entries), "entries": list(map(_insight, entries[:PAGE]))}
            for title, entries in found.items()
            if entries
        ]


def conversation(visit: Visit, session: str, offset: int = 0) -> Record:
    """Return a page of a conversation's turns, with its handover and the knowledge that it left."""
    with visit.store.reading() as store:
        if not (listed := talks.listed(store, read.Filter(session=session), 1)):
            raise AgyMemoryError("This conversation is no longer stored. It was forgotten or pruned.")
        about, found = _about(store, listed[0]), lookup.turns_of(store, session, PAGE + 1, offset)
        has_story = talks.last_messages(store, session, 1) or talks.last_actions(store, session, 1)
        only = read.Filter(visit.place(about["project"]))
        with store.showing():
            handover = brief.Story(store, session, only, brief.FOREVER).fields() if has_story else {}
        return shapes.page([_turn(store, turn) for turn in found], PAGE) | {
            "about": about,
            "handover": handover,
            "learned": list(map(shapes.card, talks.stored_in(store, session, KNOWLEDGE_KINDS, PAGE))),
        }


def _with_decisions(store: Store, moments: list[_Moment], only: read.Filter, end: float, limit: int) -> list[_Moment]:
    """Return the newest of the moments and of those at which something was decided, or turned out."""
    for decision in read.fetch(store, reports.rows(store, only.also(kind="decision", happened_by=end))):
        if len(moments) == limit and decision.updated_at < moments[-1].at:
            break  # the others were last changed even earlier
        own = [moment for moment in _moments_of(store, decision) if moment.at <= end]
        excerpt = f"{decision.details.get(Detail.SAID_IN)}{EXCERPT_INFIX}{DECISION}"  # an event from the same message
        others = [moment for moment in moments if moment.item.id != excerpt]
        moments = sorted(others + own, key=lambda moment: (-moment.at, moment.type != OUTCOME))[:limit]
    return moments


def _moments_of(store: Store, decision: Item) -> Iterator[_Moment]:
    """Yield when each choice under a decision's key was made, and when it got the outcome that it has now."""
    states = revisions.with_present(store, decision)
    # A later pin or edit repeats the status, and is no new outcome.
    since = {key: next(run).updated_at for key, run in groupby(states, lambda state: (state.text, state.status))}
    for text, choice in {choice.text: choice for choice in revisit.choices(store, decision)}.items():
        first = next(state for state in states if state.text == text)
        yield _Moment(decision.at if first is states[0] else first.updated_at, DECISION, choice)
        if choice.status in OUTCOMES:
            yield _Moment(since[text, choice.status], OUTCOME, choice)


def _about(store: Store, session: Session) -> Record:
    opening = display.cut_at_word(session["opening"], LONGEST_OPENING)
    return {**session, "opening": opening, "n": talks.number_of(store, session["session"])}


def _insight(entry: Item | Context) -> Record:
    """Return an item's card, or a line with the row that it is about and any command that it proposes."""
    if isinstance(entry, Item):
        return shapes.card(entry)
    line, _, command = entry.text.removeprefix("• ").partition("\n  ")
    text, item = line.rpartition(" [")[0] if line.endswith("]") else line, entry.hits[0].item
    return {"line": text, "command": command, "n": item.n, "is_in_a_turn": bool(item.session)}


def _turn(store: Store, turn: lookup.ListedTurn) -> Record:
    steps = list(map(_step, turn.actions))
    listed = [step for at, step in enumerate(steps) if at < MOST_STEPS or step["failed"]]
    known = usage.of(store, list(turn.given))
    return {
        "prompt": turn.prompt and _said(turn.prompt),
        "reply": turn.reply and _said(turn.reply),
        "steps": listed,
        "unlisted_steps": len(steps) - len(listed),
        "given": [_given(*states) | {"utility": known[n][1]} for n, states in turn.given.items()],
    }


def _given(then: Item, now: Item) -> Record:
    """Return a memory's card as the agent was given it, with the words that it has `now` if they differ."""
    changed = shapes.excerpt(now.text) if then.text != now.text else ""
    return shapes.card(now) | {"text": shapes.excerpt(then.text), "now": changed}


def _said(message: Item) -> Record:
    """Return a long prompt by its start, and a long reply by what it concludes."""
    text = display.cut_at_word(message.text, LONGEST_SAID)
    if text != message.text and message.speaker == ASSISTANT:
        text = quoting.of_reply(message.text, {}, LONGEST_SAID) or text
    return shapes.card(message) | {"text": text, "is_whole": text == message.text}


def _step(event: Item) -> Record:
    done = action.from_event(event)
    return {
        "n": event.n,
        "text": shapes.excerpt(done.command or event.text.partition(action.FAILED)[0]),
        "failed": done.outcome == action.FAILURE,
        "error": shapes.excerpt(done.error),
        "resolution": shapes.detail(event, "resolution"),
        "repeats": event.repeats,
    }


ROUTES: list[Route] = [events, conversations, session_of, conversation, insights]
