"""Keep forget markers: hashes, each with a reason, by which a later import knows what must not come back."""

from __future__ import annotations

from functools import lru_cache

from .. import clock
from ..item import HISTORY, KNOWLEDGE, Record
from ..records import hex_hash
from ..text import identifiers
from ..text.secrets import fingerprint
from ..text.words import content_terms, words_with_parts
from . import changes, checkouts
from .database import Store, placeholders

ITEM, CONVERSATION, PROJECT = "item", "conversation", "project"  # the user had it forgotten
# `optimize` merged it away or pruned it. Such a marker stays on this machine, and yields to an export or an archive:
# it only keeps the same conversation, read again, from storing the item anew.
RETIRED = "retired"
# These go with a forgotten item or prompt, so that it comes back under no other key.
VALUE, TURN = "value", "turn"
REASONS = (ITEM, CONVERSATION, PROJECT, RETIRED, VALUE, TURN)
NEAR = 8  # terms between a subject and its value
_MINUTE = 60
_SHORT = 20  # characters of a RETIRED marker's hash, since there is one for every pruned item


def of_item(key: str, project: str) -> str:
    """Return the hash for an item. Only its key goes in: that of a short text, such as a PIN, could be reversed."""
    # A turn's key is unique by itself, and a later import may take the turn for another project's.
    return hex_hash("forgotten", "" if key.startswith("message.") else project, key)


def of_conversation(session: str) -> str:
    """Return the hash for a conversation. Exports hold it, so its form is fixed."""
    return hex_hash("forgotten", "\0", f"session {session}")


def of_project(project: str) -> str:
    return hex_hash("forgotten", "\0", f"project {project}")


def of_turn(prompt: str, at: float) -> str:
    """Return the hash for a prompt in any conversation: a fork has its parent's turns and times under its own name."""
    return hex_hash("forgotten turn", int(at // _MINUTE), fingerprint(prompt, "turn"))


@lru_cache(maxsize=20_000)
def of_value(subject: str, value: str = "") -> str:
    """Return the hash for a subject's term, alone or with the term of its value."""
    return hex_hash("forgotten value", subject, value and fingerprint(value, subject))


def of_address(term: str) -> str:
    """Return the hash for an address, which identifies its subject without naming it."""
    return of_value(" address", term)


def mark(store: Store, hashed: str, at: float, reason: str = ITEM) -> None:
    sql = "INSERT INTO forgotten VALUES (?, ?, ?) ON CONFLICT (hash) DO UPDATE SET at = max(at, excluded.at)"
    store.run(sql, hashed[:_SHORT] if reason == RETIRED else hashed, at, reason)
    if reason != RETIRED:
        changes.note(store, changes.MARKER, hashed)


def retire(store: Store, key: str, project: str, at: float) -> None:
    mark(store, of_item(key, project), at, RETIRED)


def rewind(store: Store, said_at: float) -> None:
    """Date the markers that a wrong clock put in the future before a new turn, or they would bar all until then."""
    if store.value("SELECT 1 FROM forgotten WHERE at > ?", ahead := clock.now() + clock.SKEW):
        # If it is the present clock that is wrong, the last message is later than it, and the markers stay as late.
        last = store.value("SELECT max(at) FROM items WHERE kind = 'message'") or 0
        store.run("UPDATE forgotten SET at = ? WHERE at > ?", max(said_at - 1e-3, last), max(ahead, last))


def marked_at(store: Store, hashed: str) -> float | None:
    at: float | None = store.value("SELECT at FROM forgotten WHERE hash = ?", hashed)
    return at


def forgotten_at(store: Store, key: str, project: str, *, restoring: bool = False) -> float | None:
    """Return when a key was last forgotten or, unless one is `restoring` an exported item, retired."""
    if not _any(store):
        return None
    hashes = [of_item(key, name) for name in (project, *checkouts.former_names(store, project))]
    hashes += [] if restoring else [hashed[:_SHORT] for hashed in hashes]
    at: float | None = store.value(f"SELECT max(at) FROM forgotten WHERE hash IN ({placeholders(hashes)})", *hashes)
    return at


def blocks_key(store: Store, key: str, project: str, stated: float | None, *, restoring: bool = False) -> bool:
    """Tell whether a value for this key, stated then (None: at no known time), is one that was forgotten."""
    return _precedes(stated, forgotten_at(store, key, project, restoring=restoring))


def blocks_session(store: Store, session: str, stated: float | None, project: str = "") -> bool:
    """Tell whether what was said then was forgotten with its conversation or project, even if not stored by then."""
    if not _any(store):
        return False
    names = [project, *checkouts.former_names(store, project)] if project else []
    hashes = [of_conversation(session)] * bool(session) + list(map(of_project, names))
    return any(_precedes(stated, marked_at(store, hashed)) for hashed in hashes)


def blocks_turn(store: Store, prompt: str, at: float) -> bool:
    """Tell whether this prompt was said at about this time in a conversation that has lost it."""
    hashes = (of_turn(prompt, at + step * _MINUTE) for step in (-1, 0, 1))
    return _any(store) and any(_precedes(at, marked_at(store, hashed)) for hashed in hashes)


def blocks_text(store: Store, text: str, stated: float | None, layer: str = KNOWLEDGE) -> bool:
    """Tell whether a text that was stated then gives a value, about its subject, that was forgotten since.

    In history an address counts by itself. Knowledge may give the same address to something else.
    """
    sql = f"SELECT hash FROM forgotten WHERE reason = '{VALUE}' AND at >= ?"
    if not (marked := set(store.column(sql, float("-inf") if stated is None else stated))):
        return False
    addresses = [it.term for it in words_with_parts(text) if not it.term.isalnum() and identifiers.is_address(it.term)]
    if any(of_address(each) in marked for each in addresses * (layer == HISTORY) + identifiers.phone_numbers(text)):
        return True
    terms = content_terms(text)
    subjects = {term for term in set(terms) if of_value(term) in marked}
    around = ((term, terms[max(at - NEAR, 0) : at + NEAR + 1]) for at, term in enumerate(terms) if term in subjects)
    return any(marked & {of_value(subject, value), of_address(value)} for subject, values in around for value in values)


def exported(store: Store, hashed: str = "") -> list[Record]:
    """Return the records of all markers that travel, or of the one with a hash."""
    test = "=" if hashed else ">"
    sql = f"SELECT hash, at, reason FROM forgotten WHERE reason != ? AND hash {test} ? ORDER BY hash"
    found = store.all(sql, RETIRED, hashed)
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
    """Tell whether there is a marker at all, which spares most stores the hashing."""
    return bool(store.value("SELECT 1 FROM forgotten"))


def _precedes(stated: float | None, marked: float | None) -> bool:
    return marked is not None and (stated is None or stated <= marked)
