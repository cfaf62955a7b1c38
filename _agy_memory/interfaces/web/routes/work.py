"""The routes that look back on the work: the timeline, insights, and conversations with what memory did for them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .... import action, clock
from ....errors import AgyMemoryError
from ....item import ASSISTANT, DRAWN, KNOWLEDGE_KINDS, OUTCOMES, SAID_IN, Item, Record
from ....recall import handover, listing, period_brief, quoting, revisit
from ....recall.hit import Context
from ....results import Session
from ....store import conversations as talks
from ....store import read, reports, revisions, usage
from ....store.database import Store
from ....text import inert
from ....upkeep import pausing
from .. import shapes
from .visit import PAGE, Route, Visit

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
    """Newest first. An `overview` adds decisions and their outcomes, and has routine steps only by their category."""
    only, end = visit.filter(project=project), clock.parse(until) if until else float("inf")
    limit, with_routine = offset + PAGE + 1, category is not None or not overview
    with visit.store.reading() as store:
        happened = only.also(kind="event", category=category)
        found = reports.last_happened(store, happened, end, limit, with_routine=with_routine)
        moments = [_Moment(event.at, event.category, event) for event in found]
        if overview and category in (None, DECISION):
            moments = _with_decisions(store, moments, only, end, limit)
    entries = [shapes.card(item) | {"at": clock.iso(at), "type": type} for at, type, item in moments[offset:]]
    return shapes.page(entries, PAGE)


def conversations(visit: Visit, offset: int = 0, project: str | None = None, query: str = "") -> Record:
    """Return the last active first, or those that fit a query best, with the `projects` and any pauses."""
    fitting = listing.conversations_about(visit.store, query, visit.filter(project=project)) if query.strip() else None
    with visit.store.reading() as store:
        names = talks.newest(store, project, PAGE + 1, offset) if fitting is None else fitting[offset:][: PAGE + 1]
        listed = [_about(store, each) for name in names for each in talks.listed(store, read.Filter(session=name), 1)]
        beside = {"projects": talks.projects(store), "paused": pausing.listed(store)}
    return shapes.page(listed, PAGE) | beside


def session_of(visit: Visit, n: int) -> str:
    with visit.store.reading() as store:
        return talks.numbered(store, n)


def insights(visit: Visit, project: str, days: int) -> list[Record]:
    """Return the sections of `brief --since` that have something to tell."""
    now = clock.now()
    with visit.store.showing() as store:
        found = period_brief.sections_of(store, read.Filter(visit.place(project)), now - days * clock.DAY, now)
        return [
            {"title": title, "total": len(entries), "entries": list(map(_insight, entries[:PAGE]))}
            for title, entries in found.items()
            if entries
        ]


def conversation(visit: Visit, session: str, offset: int = 0) -> Record:
    """A page of its turns, with its handover and the knowledge that it left."""
    with visit.store.reading() as store:
        if not (listed := talks.listed(store, read.Filter(session=session), 1)):
            raise AgyMemoryError("This conversation is no longer stored. It was forgotten or pruned.")
        about, found = _about(store, listed[0]), listing.turns_of(store, session, PAGE + 1, offset)
        has_story = talks.last_messages(store, session, 1) or talks.last_actions(store, session, 1)
        with store.showing():
            told = (
                handover.Story(store, session, read.Filter(visit.place(about["project"]))).fields() if has_story else {}
            )
        return shapes.page([_turn(store, turn) for turn in found], PAGE) | {
            "about": about,
            "handover": told,
            "learned": list(map(shapes.card, talks.stored_in(store, session, KNOWLEDGE_KINDS, PAGE))),
        }


def _with_decisions(store: Store, moments: list[_Moment], only: read.Filter, end: float, limit: int) -> list[_Moment]:
    """The newest of the moments and of those at which something was decided, or turned out."""
    for decision in read.fetch(store, reports.decided_by(store, only, end)):
        if len(moments) == limit and decision.updated_at < moments[-1].at:
            break  # the others were last changed even earlier
        own = [moment for moment in _moments_of(store, decision) if moment.at <= end]
        retelling = f"{decision.details.get(SAID_IN)}{DRAWN}{DECISION}"  # the event that the same message gave
        others = [moment for moment in moments if moment.item.id != retelling]
        moments = sorted(others + own, key=lambda moment: (-moment.at, moment.type != OUTCOME))[:limit]
    return moments


def _moments_of(store: Store, decision: Item) -> Iterator[_Moment]:
    """When each choice under its key was made, and when it got the outcome that it has now."""
    states = [*revisions.states(store, decision), decision]
    # A later pin or edit repeats the status, and is no new outcome.
    since = {key: next(run).updated_at for key, run in groupby(states, lambda state: (state.text, state.status))}
    for text, choice in {choice.text: choice for choice in revisit.choices(store, decision)}.items():
        first = next(state for state in states if state.text == text)
        yield _Moment(decision.at if first is states[0] else first.updated_at, DECISION, choice)
        if choice.status in OUTCOMES:
            yield _Moment(since[text, choice.status], OUTCOME, choice)


def _about(store: Store, session: Session) -> Record:
    opening = inert.cut_at_word(session["opening"], LONGEST_OPENING)
    return {**session, "opening": opening, "n": talks.number_of(store, session["session"])}


def _insight(entry: Item | Context) -> Record:
    """Return an item's card, or a line with the row of what it tells of and any command that it proposes."""
    if isinstance(entry, Item):
        return shapes.card(entry)
    line, _, command = entry.text.removeprefix("• ").partition("\n  ")
    told = line.rpartition(" [")[0] if line.endswith("]") else line
    return {
        "line": told,
        "command": command,
        "n": entry.hits[0].item.n,
        "is_in_a_turn": bool(entry.hits[0].item.session),
    }


def _turn(store: Store, turn: listing.PastTurn) -> Record:
    steps = list(map(_step, turn.actions))
    listed = [step for at, step in enumerate(steps) if at < MOST_STEPS or step["failed"]]
    known = usage.of(store, list(turn.given))
    return {
        "prompt": turn.prompt and _said(turn.prompt),
        "reply": turn.reply and _said(turn.reply),
        "steps": listed,
        "unlisted_steps": len(steps) - len(listed),
        "given": [_given(*states) | {"utility": known.get(n, ([], 0.0))[1]} for n, states in turn.given.items()],
    }


def _given(then: Item, now: Item) -> Record:
    """Return a memory's card as the agent was given it, with the words that it has `now` if they differ."""
    return shapes.card(now) | {
        "text": shapes.excerpt(then.text),
        "now": shapes.excerpt(now.text) * (then.text != now.text),
    }


def _said(message: Item) -> Record:
    """A long prompt by its start, and a long reply by what it concludes."""
    text = inert.cut_at_word(message.text, LONGEST_SAID)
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
