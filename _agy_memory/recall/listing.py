"""Lists what is stored: an item with what stands around it, items by filters, and a conversation turn by turn."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ..item import ASSISTANT, QUOTE, SAID_IN, Item, Record
from ..records import count_argument, to_record
from ..store import conversations, links, read, transfer, usage
from ..store.database import Store
from ..store.read import Filter
from . import quoting

MOST_AROUND = 50  # turns on each side of a message
LONGEST_REASON = 200  # bytes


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


ALL = -1  # as SQLite takes a limit


class Turn(NamedTuple):
    prompt: Item | None
    reply: Item | None
    actions: list[Item]
    given: list[Item]  # as they stand now


def turns_of(store: Store, session: str, limit: int, offset: int = 0) -> list[Turn]:
    """A page of the turns, oldest first. What was given for a prompt that is not stored yet is a last turn."""
    turns = _paired(conversations.first_messages(store, session, ALL))
    starts = [message.at for turn in turns if (message := turn.prompt or turn.reply)]
    turns.append(Turn(None, None, [], []))
    actions = sorted(conversations.last_actions(store, session, ALL), key=lambda event: event.at)
    acted = {event.at for event in actions}
    for event in actions:
        turns[_running_at(starts, event.at)].actions.append(event)
    handed = usage.handed(store, session)
    items = {item.n: item for item in read.fetch(store, list({n for _, n in handed}))}
    for at, n in handed:
        # A hint has the time of its action. Anything else was given before its prompt was noted.
        given = turns[_running_at(starts, at) if at in acted else bisect_left(starts, at)].given
        given += [items[n]] if n in items and items[n] not in given else []
    return [turn for turn in turns if any(turn)][offset : offset + limit]


def _paired(messages: list[Item]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        if message.speaker != ASSISTANT:
            turns.append(Turn(message, None, [], []))
        elif turns and not turns[-1].reply:
            turns[-1] = turns[-1]._replace(reply=message)
        else:
            turns.append(Turn(None, message, [], []))
    return turns


def _running_at(starts: list[float], at: float) -> int:
    return max(bisect_right(starts, at) - 1, 0)
