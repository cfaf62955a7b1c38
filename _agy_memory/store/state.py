"""Keep small named values that are no memories: counters, when a job last ran, and what hooks share.

Those of a `session` may quote any item, so `forget` goes through them. The others hold no user's text.
"""

from __future__ import annotations

import os
from zlib import crc32

from ..clock import DAY, now
from ..item import Value
from ..records import from_json, to_json
from .database import Store

KEPT = 14 * DAY  # of a conversation
MOST_SECRETS, MOST_LISTED = 200, 20
ADOPTED = "adopted"  # set if the file was the legacy engine's
SYNC = "sync"  # the folder of `sync`, and how far each machine's files are read
EXPORTS = "exports"  # the folders to which Markdown was exported
VISITS = "visits"  # by the hash of a project, the last row and the time when the page last showed it
PROMPTS = "prompts"  # those of a conversation that wait for the end of their turn
HINTS = "hints"  # text for a conversation that its host did not take yet
NOTICES = "notices"  # what its user has yet to be told

COMPACTED = "compacted"  # when a conversation's context was last emptied
SALT = "salt"  # made with the file
SECRETS = "secrets"  # the fingerprints of those that a conversation has seen


def get(store: Store, name: str, default: Value = None, *, session: str = "") -> Value:
    packed = store.value("SELECT value FROM state WHERE session = ? AND name = ?", session, name)
    return default if packed is None else from_json(packed)


def fetch(store: Store, name: str, default: Value = None, *, session: str = "") -> Value:
    """Return a value like `get`, for a caller that holds no transaction."""
    with store.reading():
        return get(store, name, default, session=session)


def put(store: Store, name: str, value: Value, *, session: str = "") -> None:
    store.run("INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?)", session, name, now(), to_json(value))


def remove(store: Store, name: str, *, session: str = "") -> None:
    store.run("DELETE FROM state WHERE session = ? AND name = ?", session, name)


def knows(store: Store, session: str) -> bool:
    return bool(session and store.value("SELECT 1 FROM state WHERE session = ?", session))


def drop_conversations(store: Store, before: float) -> None:
    store.run("DELETE FROM state WHERE session != '' AND at < ?", before)


def add(store: Store, name: str, value: Value, *, session: str = "") -> None:
    """Add to a list, which keeps each value once and only the last few."""
    others = [each for each in get(store, name, [], session=session) if each != value]
    put(store, name, [*others, value][-MOST_LISTED:], session=session)


def of_all(store: Store, name: str) -> dict[str, Value]:
    """Return, by conversation, what each keeps under a name."""
    found = store.all("SELECT session, value FROM state WHERE session != '' AND name = ?", name)
    return {session: from_json(packed) for session, packed in found}


def add_secrets(store: Store, session: str, fingerprints: list[str]) -> None:
    if session and fingerprints:
        known = get(store, SECRETS, [], session=session)
        put(store, SECRETS, list(dict.fromkeys(known + fingerprints))[-MOST_SECRETS:], session=session)


def machine(store: Store) -> str:
    """Return a name for this database on this computer. A copy of the file in another folder has another."""
    folder, name = os.path.split(os.path.realpath(store.path))
    place = os.stat(folder).st_ino if os.path.isdir(folder) else 0
    return f"{crc32(f'{get(store, SALT)} {name} {place}'.encode(errors='replace')):08x}"
