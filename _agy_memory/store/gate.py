"""Guard the way in: decide what each origin may write and replace. Every `write.put` passes this gate.

Trust comes from the way in, which the interface names as a Writer, and never from a field that the writer gives. The
gate out is `read.shown`.
"""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError
from ..item import FREE_TEXTS, KNOWLEDGE, POLICIES, STANDING_CATEGORIES, Detail, Item, Origin, Record, Source, public
from ..project import GLOBAL
from . import pauses, read
from .database import Store

# By origin, the origins of the older values that it may replace. `is_protected` makes two exceptions.
REPLACES = {
    **dict.fromkeys((Origin.USER, Origin.QUOTED, Origin.AGENT), tuple(Origin.TRUST)),
    Origin.INFERRED: (Origin.INFERRED, Origin.FILE, Origin.OUTSIDE),
    Origin.FILE: (Origin.FILE, Origin.OUTSIDE),
    Origin.OUTSIDE: (Origin.OUTSIDE,),
}
_THE_USERS = ("pinned", "origin", "learned_in")  # fields that nobody else sets
_HARMLESS_MARKS = (Detail.FILE, Detail.PACKAGE)
PAUSED = "The user has paused memory, so nothing was stored. Go on without it."


class Writer:
    """Name who writes: the `origin`, and the `project` in which it stands.

    One from outside the engine `is_foreign`: none of its fields is taken on trust. An agent also has its `host`.
    """

    def __init__(self, origin: str, project: str = GLOBAL, *, is_foreign: bool = False, host: str = "") -> None:
        self.origin, self.project, self.is_foreign, self.host = origin, project, is_foreign, host


THE_USER = Writer(Origin.USER)


def admit(store: Store, fields: Record, by: Writer) -> Record:
    """Return checked fields as this writer may store them. Raise if an agent writes during a pause."""
    if by.is_foreign:
        check_not_paused(store, by, fields.get("project", GLOBAL), fields.get("session", ""))
        fields = confined(_without_privileges(redacted(fields), by), by)
    if "text" not in fields:  # a pin or a rating leaves the origin as it is
        return fields
    is_from_here = by.origin != Origin.USER and by.project and not fields.get("project")
    return {"origin": by.origin, "learned_in": str(by.project) if is_from_here else ""} | fields


def check_not_paused(store: Store, by: Writer, target: str = GLOBAL, session: str = "") -> None:
    """Raise if this is an agent, and memory is paused where it stands or where it writes to."""
    if by.is_foreign and by.origin == Origin.AGENT:
        with store.reading():
            if pauses.holds_for_agent(store, by.host, by.project, session) or pauses.holds_now(store, target, session):
                raise AgyMemoryError(PAUSED)


def blocking_item(store: Store, fields: Record, by: Writer) -> Item | None:
    """Return the item that a write would change, or hide in its project, although this writer may not replace it."""
    if by.origin == Origin.USER or POLICIES[fields.get("kind", "fact")].layer != KNOWLEDGE:
        return None
    seen = read.find(store, fields["id"], fields.get("project", GLOBAL))
    return seen if seen and not seen.is_placeholder and not may_replace(by.origin, seen) else None


def may_replace(origin: str, old: Item) -> bool:
    """Tell whether a newer value of this origin may take an item's place."""
    return origin == Origin.USER or (old.origin in REPLACES[origin] and not is_protected(old, origin))


def is_protected(item: Item, origin: str) -> bool:
    """Tell whether an item is pinned, or is the user's rule and this origin is not the user's words."""
    return item.pinned or (item.is_rule and item.origin in (Origin.USER, Origin.QUOTED) and origin != Origin.QUOTED)


def prevails(new: Item, old: Item) -> bool:
    """Tell whether one text of an item stands against another: the newer does, if it may replace the older."""
    is_newer = new.stated_at >= old.stated_at or clock.is_ahead(old.stated_at)
    if old.kind == "message":
        return is_newer
    return may_replace(new.origin, old) if is_newer else not may_replace(old.origin, new)


def redacted(fields: Record) -> Record:
    """Return checked fields without the secrets in their texts."""
    from ..text import secrets

    texts = {name: secrets.redact(fields[name]) for name in FREE_TEXTS if fields.get(name)}
    if secrets.is_password(fields.get("id", ""), fields.get("text", "")):
        texts["text"] = secrets.REDACTED
    details = public(fields.get("details", {}))
    return fields | texts | ({"details": fields["details"] | secrets.redact_all(details)} if details else {})


def _without_privileges(fields: Record, by: Writer) -> Record:
    kept = {name: value for name, value in fields.items() if name not in _THE_USERS}
    if by.origin == Origin.AGENT and kept.get("source") in Source.RECORDED:
        kept["source"] = ""
    if "details" in kept:
        named = kept["details"].items()
        kept["details"] = {name: it for name, it in named if name[:1] != "_" or it == "" or name in _HARMLESS_MARKS}
    return kept


def confined(fields: Record, by: Writer) -> Record:
    """Keep a file's notes, and an agent's rules, in the project where they were written."""
    is_confined = by.origin == Origin.FILE or fields.get("category") in STANDING_CATEGORIES
    return fields | {"project": str(by.project)} if by.is_foreign and is_confined else fields
