"""Stores past conversations like live turns, with their own times, and the events that they tell of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ..formats.recognise import Conversations
from ..formats.transcripts.speech import ASSISTANT
from ..item import TRANSCRIPT, Item, Record
from ..llm.own import is_own_prompt
from ..project import project_of
from ..records import MAX_NAME, as_text
from ..store import forgetting, items, queue, rows
from ..store.database import Store
from ..store.transfer import FORGOTTEN
from . import events
from .turn import Stored, Turn, store_turn

TURN = "turn"
_QUEUED = "_queued"  # the detail of a message that an import has handed to a model


@dataclass
class PastTurn:
    turn: Turn
    events: list[events.Event]


def turns_of(content: Conversations, providers: str) -> Iterator[Turn]:
    """Not yet cleaned. A turn without a time takes that of the one before it, so that every import gives the same."""
    project_at = lru_cache(maxsize=None)(_project_at)
    at, unnamed = 0.0, ""
    for each in content.exchanges:
        at = each.at or at
        if content.has_replies and not unnamed:
            unnamed = f"{content.agent}-{at}"  # for a transcript that does not name its conversation
        if not is_own_prompt(each.user):
            origin = each.session or unnamed, project_at(each.folder), content.agent
            yield Turn(each.user, each.assistant, *origin, at, each.replied_at, TRANSCRIPT, providers)


def _project_at(folder: str) -> str:
    """What cannot be a folder here, such as a path of Windows, is a project's name as it stands."""
    return project_of(as_text(folder[:MAX_NAME])) if folder.startswith("/") else folder


def prepared(turn: Turn) -> PastTurn:
    """The slow part, for before the transaction. May raise UsageError."""
    turn = turn.cleaned()
    return PastTurn(turn, events.events_in(turn.user, turn.assistant))


def keep(store: Store, past: PastTurn, *, is_prompt_only: bool) -> list[tuple[str, str]]:
    """Store a turn inside the caller's transaction. Returns each kind of thing that it held, with what happened."""
    turn = past.turn
    if not turn.user and not turn.assistant:
        return []
    if forgetting.bars_session(store, turn.session, turn.at):
        return [(TURN, FORGOTTEN)]
    if is_prompt_only and any(last.speaker == ASSISTANT for last in rows.last_messages(store, turn.session, 10)):
        return [(TURN, items.UNCHANGED)]  # the conversation is known from a better source, with other times
    stored = store_turn(store, turn)
    if turn.providers:
        _queue_once(store, stored, turn.providers)
    outcomes = [(TURN, stored.outcome), *((item.kind, outcome) for item, outcome in stored.learned)]
    for event in past.events:
        message = stored.assistant if event.speaker == ASSISTANT else stored.user
        if message and (outcome := _keep_event(store, event, message, is_answered=bool(stored.assistant))):
            outcomes.append(("event", outcome))
    return outcomes


def _queue_once(store: Store, stored: Stored, providers: str) -> None:
    """Also a turn that was imported before, without a model."""
    if stored.user and _QUEUED not in stored.user.details:
        queue.add(store, stored.user, stored.assistant, providers)
        items.adjust(store, stored.user, details=stored.user.details | {_QUEUED: "yes"})


def _keep_event(store: Store, event: events.Event, message: Item, *, is_answered: bool) -> str:
    """Its key continues the message's, so that it is stored once and forgotten with it. Empty if it is no news."""
    key = f"{message.id}.event.{event.type}"
    # The reply may have been forgotten, and the resolution must not bring its words back.
    resolved: Record = {"details": {"resolution": event.resolution}} if event.resolution and is_answered else {}
    if known := rows.exactly(store, key, message.project):
        if not resolved or "resolution" in known.details:
            return ""
        items.adjust(store, known, details=known.details | resolved["details"])
        return items.UPDATED
    if forgetting.bars(store, key, message.project, None):
        return ""
    fields: Record = {name: getattr(message, name) for name in ("project", "session", "agent", "at")}
    fields |= {"kind": "event", "id": key, "category": event.type, "text": event.text, "source": TRANSCRIPT}
    return items.put(store, fields | resolved | {"importance": events.IMPORTANCE[event.type]})[1]
