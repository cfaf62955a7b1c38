"""One conversation turn by turn: what was asked and answered, what the agent did, and what it was given."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ..item import ASSISTANT, Item
from ..store import conversations, read, usage
from ..store.database import Store

HINT_DELAY = 5.0  # seconds after an action within which its hook hands over a hint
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
    acted = [event.at for event in actions]
    for event in actions:
        turns[_running_at(starts, event.at)].actions.append(event)
    handed = usage.handed(store, session)
    items = {item.n: item for item in read.fetch(store, list({n for _, n in handed}))}
    for at, n in handed:
        given = turns[_served_at(starts, acted, at)].given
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


def _served_at(starts: list[float], acted: list[float], at: float) -> int:
    """The turn for which something was given. Recall comes before its prompt is noted, and a hint after its action."""
    following, done = bisect_left(starts, at), bisect_right(acted, at)
    until_prompt = starts[following] - at if following < len(starts) else HINT_DELAY
    is_hint = done and at - acted[done - 1] < min(until_prompt, HINT_DELAY)
    return _running_at(starts, acted[done - 1]) if is_hint else following
