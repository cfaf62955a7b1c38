"""Take items out of recall and put them back, each with the turns that state it. They stay stored."""

from __future__ import annotations

from ..item import HISTORY, KNOWLEDGE, USER, Detail, End, Item, Value
from ..text.words import content_terms
from . import conversations, index, mentions, queue, read, revisions, write
from .database import Store
from .read import Filter

MOST_CANDIDATES = 50
_LOGGED_APART = 0.5  # seconds by which a hook and a transcript may differ on a prompt
_MOMENT = 1e-6  # seconds; a state that is so much later is not undone by an earlier export


def end(store: Store, items: list[Item], reason: str, at: float) -> list[Item]:
    """End those that have not ended yet. Each keeps its expiry, and their common time ties them together."""
    current = [item for item in items if not item.ended]
    queue.drop_messages(store, current)
    if reason != End.TAKEN_BACK:
        conversations.drop_digests(store, current)
    return [_changed(store, item, ended=reason, ended_at=at) for item in current]


def withdraw(store: Store, item: Item, at: float, reason: str = End.WITHDRAWN) -> None:
    """End an item with the turns that state it, or a message with its whole turn."""
    stating = mentions.turns_stating(store, item) if item.layer == KNOWLEDGE else []
    end(store, [item, *stating] if stating else conversations.whole_turns(store, [item]), reason, at)


def rewind(store: Store, session: str, since: float, until: float) -> None:
    """End the turns that were prompted in a time, as the user took them back. A value that they replaced returns."""
    prompts = conversations.first_messages(store, session, -1, since=since - _LOGGED_APART)
    for prompt in [it for it in prompts if it.speaker == USER and it.at < until - _LOGGED_APART and not it.ended][::-1]:
        for item in conversations.learned_from(store, prompt):
            if pasts := revisions.states(store, item):
                write.replace(store, item, write.stated(pasts[-1], max(until, item.updated_at + _MOMENT)).but(n=item.n))
            else:
                end(store, [item], End.REWOUND, until)
        turn = conversations.turn_with_actions(store, prompt, min(conversations.end_of_turn(store, prompt), until))
        end(store, turn, End.REWOUND, until)


def meant_by(store: Store, words: str, project: str, at: float) -> Item | None:
    """Return the one item that some words clearly mean, such as "my gate code"."""
    terms = set(content_terms(words))
    store.finish_deferred()
    only = Filter(project, until=at + 1, ended="")
    numbers = index.newest_holders(store, KNOWLEDGE, [[term] for term in terms], only, MOST_CANDIDATES) if terms else []
    named = [item for item in read.by_rows(store, numbers) if not item.is_placeholder and item.kind != "procedure"]
    if len(named) > 1:  # "my dentist" is not my sister's dentist
        named = [item for item in named if terms == set(content_terms(mentions.subject_of(item.text)))]
    return named[0] if len(named) == 1 else None


def put_back(store: Store, item: Item) -> Item:
    """Undo `end`, for an item and the turns that ended with it. Its expiry and dates are as they were."""
    together = "ended = ? AND ended_at = ? AND n != ?"
    for entry in read.where(store, together, item.ended, item.ended_at, item.n) if item.ended != End.REMOVED else ():
        if entry.layer == HISTORY or entry.details.get(Detail.SAID_IN) == item.id:
            _changed(store, entry, ended="", ended_at=None)
    return _changed(store, item, ended="", ended_at=None)


def share_expiry(store: Store, item: Item, former: float | None = None) -> None:
    """Let the turns that state an item expire with it. Those that expired with its `former` time follow the change."""
    if item.layer == KNOWLEDGE and (item.expires, former) != (None, None):
        store.finish_deferred()
        for entry in mentions.turns_stating(store, item):
            if entry.expires in (None, former) and entry.expires != item.expires:
                _changed(store, entry, expires=item.expires)


def share_expiries_with(store: Store, session: str, now: float) -> None:
    """Share the expiries of the items that a conversation was given, as its last turn may repeat them."""
    given = "n IN (SELECT item FROM recalled WHERE session = ?) AND expires > ?"
    for item in read.where(store, given, session, now):
        share_expiry(store, item)


def _changed(store: Store, item: Item, **fields: Value) -> Item:
    return write.adjust(store, item, **fields, updated_at=round(item.updated_at + _MOMENT, 6))
