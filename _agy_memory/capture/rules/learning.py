"""Writes what the rules found in a turn: each statement to the key that it belongs under, its links and events."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from ... import clock
from ...item import (
    ASKED,
    CONVERSATIONS,
    DRAWN,
    ENOUGH_CONVERSATIONS,
    FROM_USER,
    INFERRED,
    LINKED,
    PACKAGE,
    SAID_IN,
    STANDING_CATEGORIES,
    TAKEN_BACK,
    TRANSCRIPT,
    WITHHELD,
    Item,
    Record,
    trust,
)
from ...project import GLOBAL
from ...store import conversations, endings, links, markers, read, usage, write
from ...store.database import Store
from ...store.gate import THE_USER, Writer
from ...text.words import content_terms
from . import comparison, timing, wording
from .comparison import Comparison
from .events import IMPORTANCE, TODO, Event
from .extraction import Extracted, Relation
from .statements import DECISION, PREFERENCE, Statement, limit_of

ASKED_CONFIDENCE, CONFIDENCE = 0.95, 0.8
MOST_LINKS = 200


def learn(store: Store, message: Item, found: Extracted, origin: str = FROM_USER) -> list[tuple[Item, str]]:
    """Store what a user's message stated. Returns each item that it touched, and what happened to it."""
    learned = [_write(store, fields, old) for fields, old in _changes(store, message, found.statements, origin)]
    for relation in found.relations:
        _link(store, message, relation)
    return learned + [episode for name in found.finished for episode in _resolve(store, message, name)]


def preview(store: Store, message: Item, found: Extracted, origin: str) -> list[tuple[Item, str]]:
    """What `learn` would do to the items of the statements, without a write."""
    return [_unwritten(fields, old) for fields, old in _changes(store, message, found.statements, origin)]


def keep_event(store: Store, event: Event, message: Item, *, is_answered: bool) -> list[tuple[Item, str]]:
    """Store an event unless it is no news. Its key continues the message's, so that it is forgotten with it."""
    key = message.id + DRAWN + event.type
    # The reply may have been forgotten, and the resolution must not bring its words back.
    resolved: Record = {"details": {"resolution": event.resolution}} if event.resolution and is_answered else {}
    if known := read.exactly(store, key, message.project):
        if not resolved or "resolution" in known.details:
            return []
        return [(write.adjust(store, known, details=known.details | resolved["details"]), write.UPDATED)]
    if markers.bars(store, key, message.project, None) or message.has_ended(clock.now()):
        return []
    fields: Record = {name: getattr(message, name) for name in ("project", "session", "agent", "at", "source")}
    text = timing.dated(event.text, message.at) if event.type == TODO else event.text
    fields |= {"kind": "event", "id": key, "category": event.type, "text": text, "importance": IMPORTANCE[event.type]}
    return [write.put(store, fields | resolved, Writer(message.origin))]


def _changes(store: Store, message: Item, said: list[Statement], origin: str) -> Iterator[tuple[Record, Item | None]]:
    """The fields to write, and the item that is there. A restatement has no text."""
    for statement in said:
        found = comparison.holders(store, statement, message.project, str(message.details.get(PACKAGE, "")))
        if len(found) == 1:
            is_known = Comparison(statement, found[0]).is_restatement() and not found[0].has_ended(message.at)
            fields = (_restated if is_known else _updated)(statement, message, found[0])
        elif statement.only_updates or (found and statement.is_change and not statement.is_asked):
            continue
        else:
            fields = _placed(store, statement, message)
        if "text" in fields:
            fields["text"] = timing.dated(fields["text"], message.at)
            fields["origin"] = INFERRED if message.source == TRANSCRIPT else FROM_USER
            if origin != FROM_USER and fields["category"] in STANDING_CATEGORIES:  # it may be a script's
                fields["project"] = message.project
                if not message.project or (found and found[0].project != message.project):
                    fields["origin"] = origin
            fields["learned_in"] = "" if fields["project"] else message.project
        is_barred = markers.bars(store, fields["id"], fields["project"], message.at)
        if not (is_barred or markers.bars_text(store, statement.text, message.at)):
            yield fields, read.exactly(store, fields["id"], fields["project"])


def _unwritten(fields: Record, old: Item | None) -> tuple[Item, str]:
    if old is None:
        return Item(**fields), write.ADDED
    return old.but(**fields), write.UPDATED if "text" in fields else write.UNCHANGED


def _write(store: Store, fields: Record, old: Item | None) -> tuple[Item, str]:
    if old and "text" not in fields:
        usage.use(store, [old], fields["updated_at"])
        return write.adjust(store, old, **fields), write.UNCHANGED
    item, outcome = write.put(store, fields, Writer(fields["origin"]))
    if old and outcome == write.UPDATED and old.text != item.text:
        _withhold_origin(store, old, item)
    return item, outcome


def _withhold_origin(store: Store, old: Item, new: Item) -> None:
    """A rule or a taste that has turned must not come back as the message that said it, and little else."""
    has_turned = comparison.held(old).claim.is_negated != comparison.held(new).claim.is_negated or bool(new.ended)
    for message in read.holders_of_key(store, str(old.details.get(SAID_IN, ""))):
        if (has_turned or old.category in STANDING_CATEGORIES) and len(message.text) <= 3 * len(old.text):
            endings.end(store, conversations.whole_turns(store, [message]), WITHHELD, new.updated_at)


def _stated(statement: Statement, message: Item) -> Record:
    details: Record = {
        SAID_IN: message.id,
        ASKED: "yes" if statement.is_asked else "",
        CONVERSATIONS: conversations.hash_of(message),
    }
    limit = limit_of(statement.claim, is_rule=statement.nature == PREFERENCE)
    expires = limit and timing.end_of(limit, message.at)
    fields: Record = {name: getattr(message, name) for name in ("source", "agent", "session", "at")}
    fields |= {"expires": expires or None, "ended": "", "ended_at": None}
    return fields | {"confidence": ASKED_CONFIDENCE if statement.is_asked else CONFIDENCE, "details": details}


def _updated(statement: Statement, message: Item, old: Item) -> Record:
    """A repository's rule, and what is said of "this repository", makes an exception to a global item under its key."""
    is_exception = statement.nature == PREFERENCE and not (statement.holds_everywhere or statement.is_change)
    project = message.project if statement.is_local or is_exception else old.project
    fields: Record = _stated(statement, message) | {"kind": old.kind, "id": old.id, "project": project}
    if old.kind == "decision":  # another choice has other reasons, and no outcome yet
        fields["details"] |= dict.fromkeys(("alternatives", "reasoning", "lesson"), "")
        fields["status"] = "pending"
    if statement.claim.is_withdrawal and old.category in STANDING_CATEGORIES:
        fields |= {"ended": TAKEN_BACK, "ended_at": message.at}
    text = wording.updated_text(statement, old)
    keywords = wording.keywords(statement.claim, text, old.keywords)
    return fields | {"category": old.category, "text": text, "keywords": keywords}


def _restated(statement: Statement, message: Item, old: Item) -> Record:
    hashes = dict.fromkeys([*str(old.details.get(CONVERSATIONS, "")).split(), conversations.hash_of(message)])
    details = old.details | {CONVERSATIONS: " ".join(list(hashes)[:ENOUGH_CONVERSATIONS])}
    details |= {ASKED: "yes"} if statement.is_asked else {}
    said_at = clock.now() if clock.is_ahead(message.at) else message.at
    fields = {"id": old.id, "project": old.project, "details": details, "updated_at": max(old.updated_at, said_at)}
    if message.source != TRANSCRIPT and trust(old) < trust(message):  # it is the user's own word now
        fields |= {"source": message.source, "origin": FROM_USER, "confidence": max(old.confidence, CONFIDENCE)}
    return fields


def _placed(store: Store, statement: Statement, message: Item) -> Record:
    """A new item, under a key that is free both here and globally."""
    project = GLOBAL if statement.holds_everywhere else message.project
    stem = wording.new_key(statement)
    keys = (stem if number == 1 else f"{stem}.{number}" for number in count(1))
    key = next(key for key in keys if not read.find(store, key, message.project))
    kind = "decision" if statement.nature == DECISION else "fact"
    category = PREFERENCE if statement.nature == PREFERENCE else "general"
    fields = _stated(statement, message)
    fields["details"][PACKAGE] = message.details.get(PACKAGE, "") if project else ""
    return fields | {
        "kind": kind,
        "id": key,
        "project": project,
        "category": category,
        "text": wording.new_text(statement),
        "keywords": wording.keywords(statement.claim, statement.text),
    }


def _link(store: Store, message: Item, relation: Relation) -> None:
    """Relate two things, which become entities unless they are known. A thing is hosted in one place."""
    source, target = (_entity(store, message, name) for name in (relation.source, relation.target))
    if not source or not target or source.n == target.n:
        return
    for n, known, leads_out in links.neighbours(store, source.n, MOST_LINKS):
        if (known, leads_out) == (relation.relation, True) and known == "hosted_on" and message.source != TRANSCRIPT:
            links.remove(store, source, Item(n=n), known)
    links.add(store, source, relation.relation, target)


def _entity(store: Store, message: Item, name: str) -> Item | None:
    if known := links.entity_named(store, name, message.project):
        return known
    key = f"entity.{'-'.join(name.lower().split())}"
    if markers.bars(store, key, message.project, message.at) or read.find(store, key, message.project):
        return None
    fields = {"kind": "entity", "id": key, "project": message.project, "title": name, "text": name, "source": LINKED}
    entity = write.put(store, fields | {"at": message.at, "session": message.session}, Writer(INFERRED))[0]
    links.add_earlier_mentions(store, entity)
    return entity


def _resolve(store: Store, message: Item, name: str) -> list[tuple[Item, str]]:
    """Close the one running story whose key or title has all the words of the name."""
    running = read.Filter(message.project, kind="episode", status=("active", "cooling"), until=message.at + 1)
    terms = set(content_terms(name))
    named = [
        episode
        for episode in read.newest(store, running, MOST_LINKS)
        if terms and terms <= set(content_terms(f"{episode.id.replace('.', ' ')} {episode.title}"))
    ]
    closing = [{"id": it.id, "project": it.project, "status": "resolved", "updated_at": message.at} for it in named]
    return [write.put(store, closing[0], THE_USER)] if len(closing) == 1 else []
