"""Turns that wait for a model. An entry names its two messages and holds no text, so it goes when they do."""

from __future__ import annotations

from typing import NamedTuple

from ..item import SAID_IN, Item
from ..results import QueueFigures
from . import read
from .database import Store

BACKOFF = (60, 300, 1_800, 7_200)  # seconds to wait after each failure; one more, and the turn is set aside
_ACTIVE = f"attempts <= {len(BACKOFF)}"
_DUE = f"{_ACTIVE} AND not_before <= ?"


class Entry(NamedTuple):
    n: int
    user: Item
    reply: Item | None
    providers: str
    attempts: int


def add(store: Store, user: Item, reply: Item | None, providers: str) -> None:
    """In the transaction that stores the messages. A turn that already waits is replaced: its reply has grown."""
    if providers:
        store.run("DELETE FROM queue WHERE item = ? AND providers = ?", user.n, providers)
        store.run("INSERT INTO queue (item, reply, providers) VALUES (?, ?, ?)", user.n, reply and reply.n, providers)


def due_for(store: Store, now: float) -> list[str]:
    """The providers that turns are due for, those of the oldest new turn first."""
    sql = f"SELECT providers FROM queue WHERE {_DUE} GROUP BY providers ORDER BY min(attempts) > 0, min(n)"
    return store.column(sql, now)


def next_batch(store: Store, providers: str, now: float, limit: int) -> list[Entry]:
    """The oldest new turn with those that follow it in its conversation; else one that failed before, alone."""
    due = f"providers = ? AND {_DUE}"
    first = _entries(store, f"{due} AND attempts = 0 ORDER BY queue.n LIMIT 1", providers, now)
    if not first:
        return _entries(store, f"{due} ORDER BY queue.n LIMIT 1", providers, now)
    user, alike = first[0].user, "attempts = 0 AND session = ? AND project = ? AND agent = ?"
    values = (providers, now, user.session, user.project, user.agent, limit)
    return _entries(store, f"{due} AND {alike} ORDER BY queue.n LIMIT ?", *values)


def holds(store: Store, entry: Entry) -> bool:
    """Whether it still waits as it was read. It may have been forgotten or replaced, or the file restored."""
    return [_content(found) for found in _entries(store, "queue.n = ?", entry.n)] == [_content(entry)]


def finish(store: Store, entry: Entry) -> None:
    """In the transaction that applies the model's reply, so that it is applied exactly once."""
    store.run("DELETE FROM queue WHERE n = ?", entry.n)


def fail(store: Store, entry: Entry, error: str, now: float) -> None:
    retry = now + BACKOFF[min(entry.attempts, len(BACKOFF) - 1)]
    store.run("UPDATE queue SET attempts = attempts + 1, not_before = ?, error = ? WHERE n = ?", retry, error, entry.n)


def postpone(store: Store, providers: str, error: str, until: float) -> None:
    """Let all turns for these providers wait, without counting it against any of them."""
    sql = f"UPDATE queue SET not_before = ?, error = ? WHERE providers = ? AND {_DUE}"
    store.run(sql, until, error, providers, until)


def hasten(store: Store) -> None:
    """End every wait. Turns that were set aside stay so."""
    store.run("UPDATE queue SET not_before = 0")


def take_back(store: Store) -> int:
    """Give each turn that was set aside one more try. Returns how many those were."""
    return store.run(f"UPDATE queue SET attempts = {len(BACKOFF)}, not_before = 0 WHERE NOT {_ACTIVE}").rowcount


def drop_origin(store: Store, item: Item) -> None:
    """For `forget`: from the turn that stated the item, a model would bring it back under another key."""
    origin = str(item.details.get(SAID_IN, ""))
    store.run("DELETE FROM queue WHERE item IN (SELECT n FROM items WHERE id = ?)", origin)


def drop_messages(store: Store, messages: list[Item]) -> None:
    """No model is to read what has left recall."""
    store.run_many("DELETE FROM queue WHERE item = ?", ((message.n,) for message in messages))


def clear_errors(store: Store) -> None:
    """For `forget`: a provider's complaint may quote the prompt."""
    store.run("UPDATE queue SET error = ''")


def figures(store: Store) -> QueueFigures:
    waiting, total = store.all(f"SELECT total({_ACTIVE}), count(*) FROM queue")[0]
    error = store.value(f"SELECT error FROM queue WHERE error != '' ORDER BY {_ACTIVE} DESC, n DESC LIMIT 1")
    return {"waiting": int(waiting), "set_aside": total - int(waiting), "last_error": error or ""}


def _entries(store: Store, clause: str, *values: object) -> list[Entry]:
    sql = f"SELECT queue.n, item, reply, providers, attempts FROM queue JOIN items ON items.n = item WHERE {clause}"
    found = store.all(sql, *values)
    messages = {item.n: item for item in read.numbered(store, [n for row in found for n in row[1:3]])}
    return [Entry(n, messages[user], messages.get(reply), *rest) for n, user, reply, *rest in found]


def _content(entry: Entry) -> object:
    return entry.providers, [(item.id, item.text) for item in (entry.user, entry.reply) if item]
