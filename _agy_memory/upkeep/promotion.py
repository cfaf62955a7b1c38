"""Moves what has proved to matter from history into knowledge, and marks the knowledge that leads `MEMORY.md`.

Of messages, that is a correction which the user had to repeat, and what the rules find in an imported record that
matters. Of events, it is only those that were recorded on purpose. Being said often promotes nothing by itself.
"""

from __future__ import annotations

from collections.abc import Iterator

from .. import clock
from ..capture.rules import comparison, learning
from ..capture.rules.extraction import NOTHING, Extracted, extract
from ..capture.rules.own_words import LONGEST_TYPED
from ..capture.rules.phrases import ENGLISH, GERMAN
from ..item import (
    ASKED,
    CONVERSATIONS,
    ENOUGH_CONVERSATIONS,
    FROM_USER,
    INFERRED,
    KNOWLEDGE_KINDS,
    LINKED,
    LOGGED,
    MODEL,
    PROMOTED,
    SAID_IN,
    STATED,
    TRANSCRIPT,
    USER,
    Item,
    Record,
)
from ..recall import corrections
from ..store import conversations, links, markers, read, reports, write
from ..store.database import Store
from ..store.gate import Writer
from ..store.read import Filter
from ..text.keys import generated
from . import review
from .run import Run

IMPORTANT = 0.8
CONFIDENCE = 0.7

_NO_INFLUENCE = (links.MENTIONS, links.LEARNED_FROM, review.DISTINCT)  # any other link of a decision shaped it

Proposal = tuple[Record, list[Item]]  # a new item's fields, and the entries of history that it comes from


def promote(run: Run) -> Record:
    with run.store.reading() as store:
        shaped = reports.linked_with(store, "decision", _NO_INFLUENCE)
    proposals = [*_from_corrections(run), *_from_events(run.store, shaped)]
    with run.store.reading() as store:
        news = [proposal for proposal in proposals if _is_new(store, *proposal)]
    created = run.each(news, lambda proposal: _create(run, *proposal, shaped))
    created += run.each(_unread(run, shaped), lambda found: _learn(run, *found, shaped))
    reasons = ((item, _reason(item, shaped)) for item in read.walk(run.store, Filter(kind=KNOWLEDGE_KINDS)))
    changes = [(item, reason) for item, reason in reasons if reason != item.details.get(PROMOTED, "")]
    marked = run.adjust((item, {"details": item.details | {PROMOTED: reason}}) for item, reason in changes if reason)
    run.adjust((item, {"details": _unmarked(item)}) for item, reason in changes if not reason)
    return {"from_history": created, "marked": marked}


def _from_corrections(run: Run) -> Iterator[Proposal]:
    for sentence, messages in corrections.repeated(run.store, Filter(current=run.now), ENOUGH_CONVERSATIONS):
        hashes = " ".join(map(conversations.hash_of, messages[:ENOUGH_CONVERSATIONS]))
        details = {CONVERSATIONS: hashes, SAID_IN: messages[-1].id}
        rule = {"category": "rule", "source": STATED if messages[-1].source == STATED else TRANSCRIPT}
        rule["origin"] = FROM_USER if rule["source"] == STATED else INFERRED
        yield _fields(sentence, messages) | rule | {"confidence": CONFIDENCE, "details": details}, messages


def _unread(run: Run, shaped: dict[int, int]) -> Iterator[tuple[Item, Extracted]]:
    """The messages that came as records, which the rules have not seen, each with what matters in it."""
    for message in read.walk(run.store, Filter(kind="message", speaker=USER, current=run.now)):
        if message.source in (STATED, TRANSCRIPT) or "_read" in message.details:
            continue
        matters, text = _reason(message, shaped), message.text[:LONGEST_TYPED]
        may_ask = any(language.remember.within(text) for language in (ENGLISH, GERMAN))
        stated = extract(message.text).statements if matters or may_ask else []
        if wanted := [each for each in stated if matters or each.is_asked]:
            yield message, NOTHING._replace(statements=wanted)


def _learn(run: Run, message: Item, found: Extracted, shaped: dict[int, int]) -> int:
    if not run.are_unchanged(message):
        return 0
    write.adjust(run.store, message, details=message.details | {"_read": True})
    learned = learning.learn(run.store, message.but(source=TRANSCRIPT), found)
    new = [item for item, outcome in learned if outcome == write.ADDED]
    for item in new:
        _link_to_origins(run.store, item, [message], shaped)
    return len(new)


def _reason(item: Item, shaped: dict[int, int]) -> str:
    reasons = {
        "asked": item.details.get(ASKED),
        "repeated": len(str(item.details.get(CONVERSATIONS, "")).split()) >= ENOUGH_CONVERSATIONS,
        "important": item.importance > IMPORTANT and item.source not in (MODEL, LOGGED),
        "decisive": item.n in shaped and item.source not in (MODEL, LOGGED, LINKED),
    }
    is_out = item.has_ended(clock.now())
    return next((reason for reason, holds in reasons.items() if holds and not is_out), "")


def _unmarked(item: Item) -> Record:
    return {name: value for name, value in item.details.items() if name != PROMOTED}


def _from_events(store: Store, shaped: dict[int, int]) -> Iterator[Proposal]:
    for event in read.walk(store, Filter(kind="event", current=clock.now())):
        if not event.is_recorded and event.category != "action" and _reason(event, shaped):
            is_lesson = event.category == "learning"  # any other holds only for its day
            text = event.text if is_lesson else f"{event.text} ({clock.local_day(event.at)})"
            fields = {
                "kind": "learning" if is_lesson else "fact",
                "source": event.source,
                "origin": event.origin,
                "keywords": event.keywords,
            }
            yield _fields(event.text, [event]) | fields | {"text": text}, [event]


def _fields(text: str, origins: list[Item]) -> Record:
    last = max(origins, key=lambda origin: origin.at)
    return {
        "kind": "fact",
        "id": generated("fact", text, _plain(text)),
        "text": text,
        "project": last.project if all(origin.project == last.project for origin in origins) else "",
        "importance": max(origin.importance for origin in origins),
        **{name: getattr(last, name) for name in ("agent", "session", "at", "learned_in")},
    }


def _is_new(store: Store, fields: Record, origins: list[Item]) -> bool:
    """Knowledge on the same subject stands: it may be a later value."""
    key, homes = fields["id"], {"", *(origin.project for origin in origins)}
    if read.holders_of_key(store, key) or any(markers.bars(store, key, home, fields["at"]) for home in homes):
        return False
    if any(links.has_incoming(store, origin, links.PROMOTED_FROM) for origin in origins):
        return False  # in other words
    return origins[0].kind == "event" or not comparison.holder(store, fields["text"], fields["project"])


def _create(run: Run, fields: Record, origins: list[Item], shaped: dict[int, int]) -> bool:
    if not run.are_unchanged(*origins) or read.holders_of_key(run.store, fields["id"]):
        return False
    _link_to_origins(run.store, write.put(run.store, fields, Writer(fields["origin"]))[0], origins, shaped)
    return True


def _link_to_origins(store: Store, item: Item, origins: list[Item], shaped: dict[int, int]) -> None:
    for origin in origins:
        links.add(store, item, links.PROMOTED_FROM, origin)
    for decision in read.numbered(store, [shaped[origin.n] for origin in origins if origin.n in shaped]):
        links.add(store, item, "shaped", decision)
        shaped[item.n] = decision.n


def _plain(sentence: str) -> str:
    return " ".join(sentence.lower().split()).rstrip(".!")
