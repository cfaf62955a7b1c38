"""Moves what has proved to matter from history into knowledge, and marks the knowledge that leads `MEMORY.md`.

From a message only the user's own plain statements count, and from events only those that were recorded on purpose:
never an order, a paste or the assistant's word.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from .. import clock
from ..capture.rules import statements, subjects
from ..capture.rules.languages import ENGLISH, GERMAN
from ..capture.rules.learning import conversation_of
from ..capture.rules.sentences import LONGEST_TYPED
from ..item import (
    ASKED,
    CONVERSATIONS,
    ENOUGH_CONVERSATIONS,
    INFERRED,
    KNOWLEDGE_KINDS,
    LINKED,
    LOGGED,
    PROMOTED,
    STATED,
    TRANSCRIPT,
    TRUST,
    Item,
    Record,
)
from ..store import forget, links, markers, read, reports, write
from ..store.database import Store
from ..store.read import Filter
from ..text.keys import generated
from . import review
from .run import Run

IMPORTANT = 0.8
MOST_WITNESSES = 10  # conversations that are looked at for one sentence
CONFIDENCE = 0.7

_NO_INFLUENCE = (links.MENTIONS, links.LEARNED_FROM, review.DISTINCT)  # any other link of a decision shaped it
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|\n")

Proposal = tuple[Record, list[Item]]  # a new item's fields, and the entries of history that it comes from


def promote(run: Run) -> Record:
    with run.store.reading() as store:
        shaped = reports.linked_with(store, "decision", _NO_INFLUENCE)
    proposals = [*_from_messages(run.store, shaped), *_from_events(run.store, shaped)]
    with run.store.reading() as store:
        news = [proposal for proposal in proposals if _is_new(store, *proposal)]
    created = run.each(news, lambda proposal: _create(run, *proposal, shaped))
    reasons = ((item, _reason(item, shaped)) for item in read.walk(run.store, Filter(kind=KNOWLEDGE_KINDS)))
    changes = [(item, reason) for item, reason in reasons if reason != item.details.get(PROMOTED, "")]
    marked = run.adjust((item, {"details": item.details | {PROMOTED: reason}}) for item, reason in changes if reason)
    run.adjust((item, {"details": _unmarked(item)}) for item, reason in changes if not reason)
    return {"from_history": created, "marked": marked}


def _reason(item: Item, shaped: dict[int, int]) -> str:
    reasons = {
        "asked": item.details.get(ASKED),
        "repeated": len(str(item.details.get(CONVERSATIONS, "")).split()) >= ENOUGH_CONVERSATIONS,
        "important": item.importance > IMPORTANT and item.source not in (INFERRED, LOGGED),
        "decisive": item.n in shaped and item.source not in (INFERRED, LOGGED, LINKED),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _unmarked(item: Item) -> Record:
    return {name: value for name, value in item.details.items() if name != PROMOTED}


def _from_events(store: Store, shaped: dict[int, int]) -> Iterator[Proposal]:
    for event in read.walk(store, Filter(kind="event")):
        if event.source not in TRUST and event.category != "action" and _reason(event, shaped):
            is_lesson = event.category == "learning"  # any other holds only for its day
            text = event.text if is_lesson else f"{event.text} ({clock.local_day(event.at)})"
            fields = {"kind": "learning" if is_lesson else "fact", "source": event.source, "keywords": event.keywords}
            yield _fields(event.text, [event]) | fields | {"text": text}, [event]


def _from_messages(store: Store, shaped: dict[int, int]) -> Iterator[Proposal]:
    """The rules have seen the turns that came by a hook or a transcript, and their items are only marked."""
    said = defaultdict[str, list[tuple[str, Item]]](list)
    for message in read.fetch(store, _worth_reading(store, shaped)):
        with store.reading():
            sentences = [] if forget.is_spent(store, message) else statements.assertions(message.text)
        for sentence in sentences:
            said[_plain(sentence)].append((sentence, message))
    for sightings in said.values():
        sentence, messages = sightings[-1][0], [message for _, message in sightings]
        if any(message.source in (STATED, TRANSCRIPT) for message in messages) and statements.statements(sentence):
            continue
        asked = (found for message in messages for found in statements.statements(message.text) if found.is_asked)
        conversations = list(dict.fromkeys(map(conversation_of, messages)))[:ENOUGH_CONVERSATIONS]
        is_asked = any(_plain(found.text) == _plain(sentence) for found in asked)
        details = {ASKED: "yes" if is_asked else "", CONVERSATIONS: " ".join(conversations)}
        source = STATED if messages[-1].source == STATED else TRANSCRIPT
        fields = _fields(sentence, messages) | {"source": source, "confidence": CONFIDENCE, "details": details}
        if _reason(Item(**fields), {}) or any(message.n in shaped for message in messages):
            yield fields, messages


def _worth_reading(store: Store, shaped: dict[int, int]) -> list[int]:
    """A quick first choice among the user's messages, because the rules take too long to read them all every night."""
    chosen, witnesses = set[int](), defaultdict[int, dict[str, int]](dict)
    for message in read.walk(store, Filter(kind="message", speaker="user")):
        text = message.text[:LONGEST_TYPED]
        may_ask = message.source not in (STATED, TRANSCRIPT) and any(
            language.remember.within(text) for language in (ENGLISH, GERMAN)
        )
        if may_ask or _reason(message, shaped):
            chosen.add(message.n)
        conversation = conversation_of(message)
        for sentence in _SENTENCE_END.split(text):
            if sentence.count(" ") > 1 and len(seen := witnesses[hash(_plain(sentence))]) < MOST_WITNESSES:
                seen[conversation] = message.n
    return sorted(chosen.union(*(seen.values() for seen in witnesses.values() if len(seen) >= ENOUGH_CONVERSATIONS)))


def _fields(text: str, origins: list[Item]) -> Record:
    last = max(origins, key=lambda origin: origin.at)
    return {
        "kind": "fact",
        "id": generated("fact", text, _plain(text)),
        "text": text,
        "project": last.project if all(origin.project == last.project for origin in origins) else "",
        "importance": max(origin.importance for origin in origins),
        **{name: getattr(last, name) for name in ("agent", "session", "at")},
    }


def _is_new(store: Store, fields: Record, origins: list[Item]) -> bool:
    """Knowledge on the same subject stands: it may be a later value."""
    key, homes = fields["id"], {"", *(origin.project for origin in origins)}
    if read.holders_of_key(store, key) or any(markers.bars(store, key, home, fields["at"]) for home in homes):
        return False
    return origins[0].kind == "event" or not subjects.holder(store, fields["text"], fields["project"])


def _create(run: Run, fields: Record, origins: list[Item], shaped: dict[int, int]) -> bool:
    if not run.are_unchanged(*origins) or read.holders_of_key(run.store, fields["id"]):
        return False
    item = write.put(run.store, fields)[0]
    for origin in origins:
        links.add(run.store, item, links.PROMOTED_FROM, origin)
    for decision in read.numbered(run.store, [shaped[origin.n] for origin in origins if origin.n in shaped]):
        links.add(run.store, item, "shaped", decision)
        shaped[item.n] = decision.n
    return True


def _plain(sentence: str) -> str:
    return " ".join(sentence.lower().split()).rstrip(".!")
