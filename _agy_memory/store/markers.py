"""Forget markers: hashes by which a later import knows what must not come back. Each has a reason."""

from __future__ import annotations

from .. import clock
from ..item import Record
from ..records import digest
from .database import Store

ITEM, CONVERSATION = "item", "conversation"  # the user had it forgotten
# `optimize` merged it away or pruned it. Such a marker stays on this machine, and yields to an export or an archive:
# it only keeps the same conversation, read again, from storing the item anew.
RETIRED = "retired"
REASONS = (ITEM, CONVERSATION, RETIRED)
_SHORT = 20  # characters of a RETIRED marker's hash, since there is one for every pruned item


def of_item(key: str, project: str) -> str:
    """The hash for an item. Only its key goes in: that of a short text, such as a PIN, could be reversed by trying."""
    # A turn's key is unique by itself, and a later import may take the turn for another project's.
    return digest("forgotten", "" if key.startswith("message.") else project, key)


def of_conversation(session: str) -> str:
    """The hash for a conversation. Exports hold it, so its form is fixed."""
    return digest("forgotten", "\0", f"session {session}")


def mark(store: Store, hashed: str, at: float, reason: str = ITEM) -> None:
    sql = "INSERT INTO forgotten VALUES (?, ?, ?) ON CONFLICT (hash) DO UPDATE SET at = max(at, excluded.at)"
    store.run(sql, hashed[:_SHORT] if reason == RETIRED else hashed, at, reason)


def retire(store: Store, key: str, project: str, at: float) -> None:
    mark(store, of_item(key, project), at, RETIRED)


def marked_at(store: Store, hashed: str) -> float | None:
    at: float | None = store.value("SELECT at FROM forgotten WHERE hash = ?", hashed)
    return at


def forgotten_at(store: Store, key: str, project: str, *, restoring: bool = False) -> float | None:
    """When the key was last forgotten or, unless one is `restoring` an exported item, retired."""
    if not _any(store):
        return None
    hashed = of_item(key, project)
    sql = "SELECT max(at) FROM forgotten WHERE hash IN (?, ?)"
    at: float | None = store.value(sql, hashed, hashed if restoring else hashed[:_SHORT])
    return at


def bars(store: Store, key: str, project: str, stated: float | None, *, restoring: bool = False) -> bool:
    """Whether a value for this key, stated then (None: at no known time), is one that was forgotten."""
    return _precedes(stated, forgotten_at(store, key, project, restoring=restoring))


def bars_session(store: Store, session: str, stated: float | None) -> bool:
    """Whether what was said then in this conversation was forgotten with it, even if it had not been stored yet."""
    return bool(session) and _any(store) and _precedes(stated, marked_at(store, of_conversation(session)))


def exported(store: Store) -> list[Record]:
    found = store.all("SELECT hash, at, reason FROM forgotten WHERE reason != ? ORDER BY hash", RETIRED)
    return [
        {"kind": "forgotten", "hash": hashed, "at": clock.iso(at)} | ({} if reason == ITEM else {"reason": reason})
        for hashed, at, reason in found
    ]


def salvage(store: Store, hashed: str, at: float, reason: str = ITEM) -> None:
    """Keep a row from a damaged file, of either format, if it is a marker."""
    digits = hashed.removeprefix(f"{RETIRED}:")
    if len(digits) in (_SHORT, 64) and not digits.strip("0123456789abcdef") and reason in REASONS:
        mark(store, digits, at, RETIRED if len(digits) == _SHORT else reason)


def _any(store: Store) -> bool:
    """Whether there is a marker at all, which spares most stores the hashing."""
    return bool(store.value("SELECT 1 FROM forgotten"))


def _precedes(stated: float | None, marked: float | None) -> bool:
    return marked is not None and (stated is None or stated <= marked)
