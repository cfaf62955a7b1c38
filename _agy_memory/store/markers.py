"""Forget markers: hashes by which a later import knows what must not come back."""

from __future__ import annotations

from .. import clock
from ..item import Record
from ..records import digest
from .database import Store

_RETIRED = "retired:"  # starts such a marker's hash
SESSIONS = "\0"  # stands for the project in a conversation's marker; no project has this name


def marker(key: str, project: str) -> str:
    """Only the key is hashed: a hash of a short text, such as a PIN, could be reversed by trying."""
    # A turn's key is unique by itself, and a later import may take the turn for another project's.
    return digest("forgotten", "" if key.startswith("message.") else project, key)


def mark(store: Store, hashed: str, at: float) -> bool:
    """Says whether this is news."""
    sql = "INSERT INTO forgotten VALUES (?, ?) ON CONFLICT (hash) DO UPDATE SET at = excluded.at WHERE excluded.at > at"
    return bool(store.run(sql, hashed, at).rowcount)


def retire(store: Store, key: str, project: str, at: float) -> None:
    mark(store, _retired(marker(key, project)), at)


def forgotten_at(store: Store, key: str, project: str, *, restoring: bool = False) -> float | None:
    """When the key was last forgotten or, unless one is `restoring` an exported item, retired."""
    if not store.value("SELECT 1 FROM forgotten"):  # spares most stores the hashing
        return None
    hashed = marker(key, project)
    sql = "SELECT max(at) FROM forgotten WHERE hash IN (?, ?)"
    at: float | None = store.value(sql, hashed, hashed if restoring else _retired(hashed))
    return at


def bars(store: Store, key: str, project: str, stated: float | None, *, restoring: bool = False) -> bool:
    """Whether a value for this key, stated then (None: at no known time), is one that was forgotten."""
    at = forgotten_at(store, key, project, restoring=restoring)
    return at is not None and (stated is None or stated <= at)


def bars_session(store: Store, session: str, stated: float | None) -> bool:
    """Whether what was said then in this conversation was forgotten with it, even if it had not been stored yet."""
    return bool(session) and bars(store, f"session {session}", SESSIONS, stated)


def exported(store: Store) -> list[Record]:
    found = store.all("SELECT hash, at FROM forgotten WHERE instr(hash, ?) != 1 ORDER BY hash", _RETIRED)
    return [{"kind": "forgotten", "hash": hashed, "at": clock.iso(at)} for hashed, at in found]


def is_marker(text: str) -> bool:
    digits = text.removeprefix(_RETIRED)
    return len(digits) == (64 if digits == text else 20) and not digits.strip("0123456789abcdef")


def _retired(hashed: str) -> str:
    return _RETIRED + hashed[:20]  # short, because there is one for every pruned item
