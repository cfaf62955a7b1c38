"""One conversation turn by turn: what was asked and answered, what the agent did, and what it was given."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ..item import ASSISTANT, Item
from ..store import conversations, read, usage
from ..store.database import Store

ALL = -1  # as SQLite takes a limit


class Turn(NamedTuple):
    prompt: Item | None
    reply: Item | None
    actions: list[Item]
    given: list[Item]  # as they stand now


def of_session(store: Store, session: str, limit: int, offset: int = 0) -> list[Turn]:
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
