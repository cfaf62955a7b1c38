"""Explicit writes of what happened and what was chosen: events, decisions and their outcomes."""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, UsageError
from ..item import Item, Record
from ..recall import revisit
from ..records import as_key, check, checked, hex_hash, text_argument, to_record
from ..store import links, read, usage
from ..store.database import Store
from ..store.gate import Writer
from . import decision_lessons, explicit

# What an outcome says of the items that a decision rested on.
REWARDS = {"success": 1.0, "partial": 0.3, "failure": -1.0}
MOST_INVOLVED = 40


def add_event(store: Store, key: str | None, summary: str, fields: Record, by: Writer) -> Record:
    """Store an event, whose type is its `category`. The record of an error lists `similar` earlier ones."""
    category, summary, now = check("type", fields["category"], as_key), text_argument(summary, "summary"), clock.now()
    fields = fields | {"files": _texts(fields.get("files"), "files")}
    with store.reading():
        only = read.Filter(fields["project"] or by.project)
        similar = revisit.earlier_errors(store, summary, now, only) if category == "error" else []
    key = f"event.{hex_hash(category, summary, now)[:12]}" if key is None else key
    record = to_record(explicit.add(store, "event", key, summary, fields, by))
    others = [hit.record | {"outdated": True} if "outdated" in hit.signals else hit.record for hit in similar]
    others = [other for other in others if other["id"] != record["id"]]
    return record | {"similar": others} if others else record


def add_decision(store: Store, key: str, chosen: str, fields: Record, by: Writer) -> Item:
    """Store a pending choice. Another choice under the same key does not inherit the reasons."""
    checked({"id": key, "text": chosen})
    with store.writing():
        old = read.exactly(store, text_argument(key, "id"), fields["project"])
        unsaid = None if old and old.text == chosen else ""
        reasons = {
            "context": text_argument(fields["context"], "context"),
            "alternatives": _texts(fields["alternatives"], "alternatives") or unsaid,
            "reasoning": unsaid if fields["reasoning"] is None else text_argument(fields["reasoning"], "reasoning"),
        }
        return explicit.add(store, "decision", key, chosen, fields | reasons | {"lesson": "", "status": "pending"}, by)


def outcome(store: Store, decision: Item, status: str, lesson: str | None, by: Writer) -> Record:
    """Close a decision. The record names, as `learning`, the item that its lesson became."""
    if text_argument(status, "status") not in REWARDS:
        raise UsageError(f"status: {status!r:.60} is no outcome. Use one of {', '.join(REWARDS)}.")
    if decision.kind != "decision":
        fix = "Close it with `update --resolution`." if decision.kind == "event" else "Change it with `update`."
        raise AgyMemoryError(f"{decision.id!r} is of kind {decision.kind}, and only a decision has an outcome. {fix}")
    with store.writing():
        old = read.afresh(store, decision)
        details = {"lesson": text_argument(lesson, "lesson")} if lesson else None
        address = {"kind": old.kind, "id": old.id, "project": old.project}
        new = explicit.put(store, address | {"status": status, "details": details}, by)
        if status != old.status:
            if old.status in REWARDS:
                usage.take_back_reward(store, _involved(store, old), REWARDS[old.status])
            usage.reward(store, _involved(store, new), REWARDS[status])
        return to_record(new) | ({"learning": _learn_from(store, new, by).id} if lesson else {})


def _learn_from(store: Store, decision: Item, by: Writer) -> Item:
    """Store its lesson as a learning."""
    fields = {
        "kind": "learning",
        "id": decision_lessons.key_of(store, decision),
        "project": decision.project,
        "session": decision.session,
        "text": decision.details["lesson"],
        "details": {"context": decision.details.get("context", "")},
    }
    links.add(store, learning := explicit.put(store, fields, by), links.LEARNED_FROM, decision)
    return learning


def _involved(store: Store, decision: Item) -> list[Item]:
    """Return what an outcome rates: what the decision rested on. A failure spares it and its lessons as the warning."""
    linked = links.neighbours(store, decision.n, MOST_INVOLVED)
    grounds = read.numbered(
        store, [n for n, relation, _ in linked if relation not in (links.LEARNED_FROM, links.MENTIONS)]
    )
    return [*grounds, decision] if REWARDS[decision.status] > 0 else grounds


def _texts(given: object, name: str) -> list[str] | None:
    """One text or several as a list, and none as None."""
    if given is None:
        return None
    several = given if isinstance(given, (list, tuple)) else [given]
    return [text_argument(text, name) for text in several] or None
