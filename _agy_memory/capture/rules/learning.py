"""Writes what the user stated to the key that it belongs under."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from ...clock import local_day
from ...item import ASKED, CONVERSATIONS, ENOUGH_CONVERSATIONS, ORIGIN, TRANSCRIPT, Item, Record, trust
from ...project import GLOBAL
from ...records import digest
from ...store import markers, read, usage, write
from ...store.database import Store
from ...text.values import CHOICES
from . import subjects, wording
from .comparison import Comparison
from .languages import Phrases
from .statements import DECISION, PREFERENCE, Statement, statements

ASKED_CONFIDENCE, CONFIDENCE = 0.95, 0.8

# Said in a project, and of no one person, these are that project's.
_SOFTWARE = Phrases(f"""api, tests?, build, ci, branch, commits?, code, linter, formatter, migrations?, schema,
    endpoint, frontend, backend, pipeline, releases?, dependenc(?:y|ies), module, framework, library, database,
    datenbank, dev server, config, deploy(?:s|ments?)?, {CHOICES["packages"].replace(" ", ", ")}""")
_ONE_PERSON = Phrases("i, my, me, ich, mein\\w*, mir, mich")


def learn(store: Store, message: Item, said: list[Statement]) -> list[tuple[Item, str]]:
    """Store the statements of a user's message. Returns each item that it touched, and what happened to it."""
    return [_write(store, fields, old) for fields, old in _changes(store, message, said)]


def preview(store: Store, message: Item) -> list[tuple[Item, str]]:
    """What `learn` would return, without a write."""
    return [_unwritten(fields, old) for fields, old in _changes(store, message, statements(message.text))]


def _changes(store: Store, message: Item, said: list[Statement]) -> Iterator[tuple[Record, Item | None]]:
    """The fields to write, and the item that is there. A restatement has no text."""
    for statement in said:
        found = subjects.holders(store, statement, message.project)
        if len(found) == 1:
            is_known = Comparison(statement, found[0]).is_restatement()
            fields = (_restated if is_known else _updated)(statement, message, found[0])
        elif statement.only_updates or (found and statement.is_change and not statement.is_asked):
            continue
        else:
            fields = _stated(statement, message) | _placed(store, statement, message)
        if not markers.bars(store, fields["id"], fields["project"], message.at):
            yield fields, read.exactly(store, fields["id"], fields["project"])


def _unwritten(fields: Record, old: Item | None) -> tuple[Item, str]:
    if old is None:
        return Item(**fields), write.ADDED
    return old.but(**fields), write.UPDATED if "text" in fields else write.UNCHANGED


def _write(store: Store, fields: Record, old: Item | None) -> tuple[Item, str]:
    if old is None or "text" in fields:
        return write.put(store, fields)
    usage.use(store, [old], fields["updated_at"])
    return write.adjust(store, old, **fields), write.UNCHANGED


def _stated(statement: Statement, message: Item) -> Record:
    details = {ORIGIN: message.id, ASKED: "yes" if statement.is_asked else "", CONVERSATIONS: conversation_of(message)}
    fields: Record = {name: getattr(message, name) for name in ("source", "agent", "session", "at")}
    return fields | {"confidence": ASKED_CONFIDENCE if statement.is_asked else CONFIDENCE, "details": details}


def _updated(statement: Statement, message: Item, old: Item) -> Record:
    """What is said of "this repository" makes an exception to a global item, under the same key."""
    project = message.project if statement.is_local else old.project
    fields: Record = _stated(statement, message) | {"kind": old.kind, "id": old.id, "project": project}
    if old.kind == "decision":  # another choice has other reasons, and no outcome yet
        fields["details"] |= dict.fromkeys(("alternatives", "reasoning", "lesson"), "")
        fields["status"] = "pending"
    return fields | {"category": old.category, "text": wording.updated_text(statement, old)}


def _restated(statement: Statement, message: Item, old: Item) -> Record:
    conversations = dict.fromkeys([*str(old.details.get(CONVERSATIONS, "")).split(), conversation_of(message)])
    details = old.details | {CONVERSATIONS: " ".join(list(conversations)[:ENOUGH_CONVERSATIONS])}
    details |= {ASKED: "yes"} if statement.is_asked else {}
    fields = {"id": old.id, "project": old.project, "details": details, "updated_at": max(old.updated_at, message.at)}
    if message.source != TRANSCRIPT and trust(old) < trust(message):  # it is the user's own word now
        fields |= {"source": message.source, "confidence": max(old.confidence, CONFIDENCE)}
    return fields


def conversation_of(message: Item) -> str:
    """As a short hash. Turns without a conversation count as one a day."""
    return digest(message.session or local_day(message.at))[:8]


def _placed(store: Store, statement: Statement, message: Item) -> Record:
    """A new item, under a key that is free both here and globally."""
    project = message.project if _is_about_project(statement) else GLOBAL
    stem = wording.new_key(statement)
    keys = (stem if number == 1 else f"{stem}.{number}" for number in count(1))
    key = next(key for key in keys if not read.find(store, key, message.project))
    kind = "decision" if statement.nature == DECISION else "fact"
    category = PREFERENCE if statement.nature == PREFERENCE else "general"
    return {"kind": kind, "id": key, "project": project, "category": category, "text": wording.new_text(statement)}


def _is_about_project(statement: Statement) -> bool:
    if statement.is_local:
        return True
    is_shared = statement.nature != PREFERENCE and not _ONE_PERSON.within(statement.text)
    return is_shared and (statement.nature == DECISION or bool(_SOFTWARE.within(statement.text)))
