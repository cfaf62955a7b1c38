"""Judges what earlier rules have made by today's. An item that fails stays stored, stops leading, and awaits review."""

from __future__ import annotations

from ...item import ASKED, DOUBTED, NOWHERE, ORIGIN, PROMOTED, RULES, STANDING_CATEGORIES, USER, Item, Record
from ...store import read, write
from ...store.database import Store
from ...text import compare, cues
from ...text.words import content_terms
from .extraction import extract
from .learning import EDITION
from .statements import PREFERENCE, Statement

CONFIDENCE = 0.5  # of an item that fails


def leading(store: Store) -> None:
    """Judge the items that lead every prompt, inside the caller's transaction. `optimize` sees to the others."""
    for item in read.made_by_earlier_rules(store, only_standing=True):
        write.adjust(store, item, **judged(store, item))


def judged(store: Store, item: Item) -> Record:
    """The fields that an item has once it is judged. Without its message, its own text stands for what was said."""
    origins = read.holders_of_key(store, str(item.details.get(ORIGIN, "")))
    message = origins[0] if origins else Item(text=item.text, speaker=USER)
    details = item.details | {RULES: EDITION}
    said = extract(message.text).statements if message.speaker == USER and not cues.is_markup(message.text) else []
    same = next((statement for statement in said if _would_make(statement, item)), None)
    if same and same.nature == PREFERENCE and message.project and not (item.project or same.holds_everywhere):
        return {"details": details | {DOUBTED: message.project}}
    if same or item.pinned or (not origins and ASKED in details):
        return {"details": details}
    details.pop(PROMOTED, None)
    return {"details": details | {DOUBTED: NOWHERE}, "confidence": min(item.confidence, CONFIDENCE)}


def _would_make(statement: Statement, item: Item) -> bool:
    """A rule must be all of the statement. A fact may have taken only its value."""
    ours, theirs = content_terms(statement.text), content_terms(item.text)
    if item.category in STANDING_CATEGORIES:
        return compare.similarity(tuple(ours), tuple(theirs)) >= compare.SIMILAR
    return 2 * len(set(ours) & set(theirs)) >= len(set(ours))
