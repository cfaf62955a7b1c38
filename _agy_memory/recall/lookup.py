"""Answer a caller who asks: `search`, `show`, `list`, `revisit` and `brief`, and a conversation turn by turn."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from .. import clock
from ..errors import UsageError
from ..item import POLICIES, Detail, Item, Record, Value
from ..llm.embedding import Function
from ..llm.reranking import Reranker
from ..project import EVERY
from ..records import count_argument, text_argument, to_record
from ..store import conversations, links, pauses, read, revisions, transfer, usage
from ..store.caller import Caller, moment, page
from ..store.database import Store
from ..store.read import Filter
from . import brief, pipeline, quoting, revisit
from .hit import Context, Hit
from .prompt import Prompt

MOST_AROUND = 50  # turns on each side of a message

MOST_HITS = 10_000
MOST_SEARCHED = 200  # hits, for the conversations that they lie in
LONGEST_REASON = 200  # bytes
_ROUNDING = 1e-6  # seconds by which a revision's date may be off


def search(
    caller: Caller,
    query: str,
    limit: int,
    now: object,
    embed: Function | None,
    rerank: Reranker | None,
    filters: Record,
) -> list[Hit]:
    """Return the best hits that pass the filters. Outside any project, all projects are searched."""
    only = caller.filter(filters if caller.here or filters.get("project") is not None else filters | {"project": EVERY})
    prompt = Prompt(text_argument(query, "query"), clock.parse_or_now(now))
    return pipeline.search(caller.store, prompt, only, count_argument(limit, "limit", MOST_HITS), embed, rerank)


def by_kind(hits: list[Hit]) -> dict[str, list[Hit]]:
    return {kind: members for kind in POLICIES if (members := [hit for hit in hits if hit.kind == kind])}


def show(caller: Caller, key: str, project: str | None, history: bool, around: int | None, peek: bool) -> Record:
    """Return an item's record with its links and conflicts, and on request its revisions and the turns around it."""
    with caller.store.reading() as store:
        item = caller.item(key, project)
        record = transfer.whole_record(store, item) | {"links": links.of(store, item, caller.project(project))}
        if item.is_note:
            record |= {"quote": item.details[Detail.QUOTE], "turn": item.details[Detail.SAID_IN]}
        if around is not None:
            turns = conversations.turns_around(store, item, count_argument(around, "around", MOST_AROUND, least=0))
            record["turns"] = [to_record(message) for message in turns]
    if not (peek or pauses.holds_now(store, caller.project())):
        store.try_write_now(lambda: usage.use(store, [item], clock.now()))
    revisions = record.pop("revisions", [])
    return record | {"revisions": revisions} if history else record


def records(caller: Caller, filters: Record, limit: int | None, offset: int) -> list[Record]:
    """Return the records of items, then on the first page those of their links. The edits of a file say `why`."""
    only, (limit, offset) = read.without_history(caller.filter(filters)), page(limit, offset)
    with caller.store.reading() as store:
        items = [item for item in read.newest(store, only, limit, offset) if not item.is_placeholder]
        for item in items if "file" in only.conditions else ():
            if item.is_logged_action and (prompt := conversations.prompt_before(store, item)):
                item.details["why"] = quoting.of_prompt(prompt.text, {}, LONGEST_REASON)
        return [*map(to_record, items), *([] if offset else links.every(store, only, limit, mentions=False))]


def sessions(caller: Caller, filters: Record, limit: int | None, offset: int) -> list[Value]:
    with caller.store.reading() as store:
        return conversations.listed(store, caller.filter(filters), *page(limit, offset))


def experience(caller: Caller, situation: str, limit: int, project: str | None) -> dict[str, list[Hit]]:
    situation, limit = text_argument(situation, "situation"), count_argument(limit, "limit", 100)
    with caller.store.showing() as store:
        return revisit.revisit(store, situation, clock.now(), Filter(caller.project(project)), limit)


def summary(
    caller: Caller, budget: int, project: str | None, session: str | None, since: Value, now: object
) -> Context:
    """Return the brief of a project, of one conversation, or of the time since a day."""
    if session and since is not None:
        raise UsageError("Give either --session or --since.")
    only, budget = Filter(caller.project(project)), count_argument(budget, "budget", 10**9)
    with caller.store.showing(now := clock.parse_or_now(now)) as store:
        if since is not None:
            from . import period_brief

            sections = period_brief.sections_of(store, only, moment(since), now)
            return brief.within_budget(store, sections, only.also(current=now), budget, chronicle=next(iter(sections)))
        if session:
            return brief.of_session(store, caller.session(session, project), only, budget)
        return brief.of_project(store, only, now, budget)


def conversations_about(store: Store, query: str, only: Filter) -> list[str]:
    """Return the conversations whose digest has all words of a query, then those in which `search` finds most."""
    hits, words = pipeline.search_as_typed(store, query, only, MOST_SEARCHED), query.casefold().split()
    with store.reading():
        digests = conversations.digest_texts(store)
        digested = [name for name, text in digests if all(word in text.casefold() for word in words)]
        names = dict.fromkeys([*reversed(digested), *(hit.item.session for hit in hits if hit.item.session)])
        projects = {it: conversations.address(store, it)[1] for it in names if conversations.number_of(store, it)}
        return [name for name, project in projects.items() if only.conditions.get("project") in (None, project)]


ALL = -1  # as SQLite takes a limit


class ListedTurn(NamedTuple):
    prompt: Item | None
    reply: Item | None
    actions: list[Item]
    given: dict[int, tuple[Item, Item]]  # by row, each as it was then and as it is now


def turns_of(store: Store, session: str, limit: int, offset: int = 0) -> list[ListedTurn]:
    """Return a page of the turns, oldest first. What was given for a prompt that is not stored yet is a last turn."""
    messages = conversations.first_messages(store, session, ALL)
    turns = [ListedTurn(prompt, reply, [], {}) for prompt, reply in brief.in_turns(messages)]
    starts = [message.at for turn in turns if (message := turn.prompt or turn.reply)]
    turns.append(ListedTurn(None, None, [], {}))
    actions = sorted(conversations.last_actions(store, session, ALL), key=lambda event: event.at)
    acted = {event.at for event in actions}
    for event in actions:
        turns[_running_at(starts, event.at)].actions.append(event)
    handed = usage.handed(store, session)
    items = {item.n: item for item in read.fetch(store, list({n for _, n, _ in handed}))}
    for at, n, shown in handed:
        # A hint has the time of its action. Anything else was given before its prompt was noted.
        given = turns[_running_at(starts, at) if at in acted else bisect_left(starts, at)].given
        if n in items and n not in given:
            given[n] = _as_given(store, items[n], at, shown), items[n]
    return [turn for turn in turns if any(turn)][offset : offset + limit]


def _as_given(store: Store, item: Item, at: float, shown: float) -> Item:
    """Return an item in the state of the date `shown`, or where that was not noted, in that of the time `at`."""
    states = revisions.with_present(store, item)
    if shown:
        return next((state for state in states if state.updated_at > shown - _ROUNDING), item)
    return next((state for state in reversed(states) if state.updated_at <= at), states[0])


def _running_at(starts: list[float], at: float) -> int:
    return max(bisect_right(starts, at) - 1, 0)
