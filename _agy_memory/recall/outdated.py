"""A replaced value is never offered as current, not even through an older message that mentions it."""

from __future__ import annotations

from ..store import lookup, rows
from ..store.database import Store
from ..text.words import content_terms
from .hit import Hit

SAME_TURN = 5.0  # seconds: the turn that changed a value often names the old one too
MOST_TERMS = 2_000
NEAR = 12  # words between a former value and its subject; a long reply has any two words somewhere


def replaced_by(store: Store, message: Hit, only: rows.Filter) -> str:
    """The key of an item whose former value the message or event gives; empty if there is none."""
    terms = list(dict.fromkeys(message.body))[:MOST_TERMS]
    former: dict[int, list[str]] = {}
    for n, term in lookup.replaced(store, terms):
        former.setdefault(n, []).append(term)
    kind = "fact" if message.kind == "event" else None  # what came of an earlier choice stays true
    for fact in rows.numbered(store, list(former)[:MOST_TERMS], rows.Filter(only.seen_from, kind=kind)):
        is_distinctive = any(len(term) > 4 and not term.isalpha() for term in former[fact.n])
        subject = set(content_terms(f"{fact.id.replace('.', ' ')} {fact.text}"))
        is_older = message.item.at <= fact.updated_at + SAME_TURN
        if is_distinctive or (is_older and _stand_together(message.body, set(former[fact.n]), subject)):
            return fact.id
    return ""


def _stand_together(terms: list[str], values: set[str], subject: set[str]) -> bool:
    places = (at for at, term in enumerate(terms) if term in values)
    return any(not subject.isdisjoint(terms[max(at - NEAR, 0) : at + NEAR + 1]) for at in places)
