"""Lists what is stored: an item with what stands around it, items by filters, and a conversation turn by turn."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ..item import ASSISTANT, QUOTE, SAID_IN, Item, Record
from ..records import count_argument, to_record
from ..store import conversations, links, read, revisions, transfer, usage
from ..store.database import Store
from ..store.read import Filter
from . import pipeline, quoting

MOST_AROUND = 50  # turns on each side of a message
MOST_SEARCHED = 200  # hits, for the conversations that they lie in
LONGEST_REASON = 200  # bytes
_ROUNDING = 1e-6  # seconds by which a revision's date may be off


def one(store: Store, item: Item, seen_from: str, *, history: bool, around: int | None) -> Record:
    """An item's record with its links and conflicts, and on request its revisions and the turns around it."""
    record = transfer.whole_record(store, item) | {"links": links.of(store, item, seen_from)}
    if item.is_note:
        record |= {"quote": item.details[QUOTE], "turn": item.details[SAID_IN]}
    if around is not None:
        turns = conversations.turns_around(store, item, count_argument(around, "around", MOST_AROUND, least=0))
        record["turns"] = [to_record(message) for message in turns]
    revisions = record.pop("revisions", [])
    return record | {"revisions": revisions} if history else record


def newest(store: Store, only: Filter, limit: int, offset: int) -> list[Record]:
    """The records of items, then on the first page those of their links. The edits of a file say `why`."""
    items = [item for item in read.newest(store, only, limit, offset) if not item.is_placeholder]
    for item in items if "file" in only.conditions else ():
        if item.is_logged_action and (prompt := conversations.prompt_before(store, item)):
            item.details["why"] = quoting.of_prompt(prompt.text, {}, LONGEST_REASON)
    return [*map(to_record, items), *([] if offset else links.every(store, only, limit, mentions=False))]


def conversations_about(store: Store, query: str, only: Filter) -> list[str]:
    """Return the conversations whose digest has all words of a query, then those in which `search` finds most."""
    hits, words = pipeline.search(store, query, only, MOST_SEARCHED, is_browsing=True), query.casefold().split()
    with store.reading():
        told = [name for name, text in conversations.digest_texts(store) if all(it in text.casefold() for it in words)]
        names = dict.fromkeys([*reversed(told), *(hit.item.session for hit in hits if hit.item.session)])
        known = [name for name in names if conversations.number_of(store, name)]
        return [
            name for name in known if only.conditions.get("project") in (None, conversations.address(store, name)[1])
        ]


ALL = -1  # as SQLite takes a limit


class PastTurn(NamedTuple):
    prompt: Item | None
    reply: Item | None
    actions: list[Item]
    given: dict[int, tuple[Item, Item]]  # by row, each as it was then and as it is now


def turns_of(store: Store, session: str, limit: int, offset: int = 0) -> list[PastTurn]:
    """A page of the turns, oldest first. What was given for a prompt that is not stored yet is a last turn."""
    turns = _paired(conversations.first_messages(store, session, ALL))
    starts = [message.at for turn in turns if (message := turn.prompt or turn.reply)]
    turns.append(PastTurn(None, None, [], {}))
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
    states = [*revisions.states(store, item), item]
    if shown:
        return next((state for state in states if state.updated_at > shown - _ROUNDING), item)
    return next((state for state in reversed(states) if state.updated_at <= at), states[0])


def _paired(messages: list[Item]) -> list[PastTurn]:
    turns: list[PastTurn] = []
    for message in messages:
        if message.speaker != ASSISTANT:
            turns.append(PastTurn(message, None, [], {}))
        elif turns and not turns[-1].reply:
            turns[-1] = turns[-1]._replace(reply=message)
        else:
            turns.append(PastTurn(None, message, [], {}))
    return turns


def _running_at(starts: list[float], at: float) -> int:
    return max(bisect_right(starts, at) - 1, 0)
