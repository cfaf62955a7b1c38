"""Explicit writes: the items, changes and links that the user or the agent asks for by key."""

from __future__ import annotations

from .. import clock
from ..config import setting
from ..errors import AgyMemoryError, UsageError, notice
from ..item import (
    FROM_USER,
    KNOWLEDGE,
    OUTCOMES,
    POLICIES,
    TAKEN_BACK,
    UNDONE,
    Item,
    Record,
    trust,
)
from ..project import GLOBAL
from ..records import as_key, check, checked, count_argument, text_argument
from ..store import endings, gate, links, read, revisions, usage, write
from ..store.database import Store
from ..store.gate import THE_USER, Writer
from ..text import compare, secrets
from . import decision_lessons


class Conflict(AgyMemoryError):
    """A value may not replace the one that is stored, and waits for review."""


def add(store: Store, kind: str, key: str, text: str, fields: Record, by: Writer) -> Item:
    """Store an item in the `project` of its fields. Those that its kind keeps among the details go there."""
    if text is None or key is None:
        raise UsageError(f"A new {kind} needs an id and a text. Give both.")
    fields = _with_details(fields, POLICIES[kind].details) | {"kind": kind, "id": key, "text": text}
    if isinstance(session := fields.get("session"), str):
        gate.check_not_paused(store, by, session=session)
        fields["session"] = read.session_meant(store, session, by.project)
    item = put(store, fields, by, restates=True)
    if item.project == GLOBAL and is_projects_key(store, item.id, by.project):
        notice(f"{item.id!r} is now global, but this project's own value wins here. `--project .` replaces that.")
    return item


def is_projects_key(store: Store, key: str, project: str) -> bool:
    """Whether a project has its own item of that key."""
    with store.reading():
        return project != GLOBAL and read.exactly(store, text_argument(key, "id"), project) is not None


def put(store: Store, fields: Record, by: Writer, *, confirms: bool = False, restates: bool = False) -> Item:
    """Check and write fields that have a kind, an id and a project. Those that are omitted keep their values.

    An item that has ended stays so, unless the write `restates` it. Raise Conflict if the gate keeps the old value.
    """
    fields = checked(fields)
    statuses = POLICIES[fields["kind"]].statuses
    if statuses and fields.get("status", statuses[0]) not in statuses:
        raise UsageError(f"status: {fields['status']!r} is unknown. Use one of {', '.join(statuses)}.")
    with store.writing():
        fields = gate.confined(fields, by)
        old = read.exactly(store, fields["id"], fields["project"])
        vouches = confirms or "text" in fields
        if old and not gate.in_the_way(store, fields, by):
            if restates:
                old, fields = _revived(store, old, fields, by)
            fields = _implied(old, fields, by, confirms=confirms, restates=restates)
        if old is None or any(getattr(old, name) != value for name, value in fields.items()):
            fields = checked({"agent": setting("AGY_MEMORY_AGENT")}) | fields
        item, outcome = write.put(store, fields, by)
        if outcome != write.CONFLICT:
            _after_writing(store, old, item, by, vouches=vouches)
    if outcome == write.CONFLICT:
        raise Conflict(
            f"{item.id!r} is {'pinned' if item.pinned else 'a rule of the user'}, so it keeps its value. "
            f"Yours waits for the user's review, in `agy-memory ui` or `agy-memory show {item.id}`. Tell them."
        )
    if not by.is_foreign and (warning := _secret_warning(fields)):
        notice(warning)
    return item


def _after_writing(store: Store, old: Item | None, item: Item, by: Writer, *, vouches: bool) -> None:
    if old and vouches:
        usage.use(store, [item], clock.now())
        if not by.is_foreign:
            write.clear_conflicts(store, item)
    if old:
        decision_lessons.follow(store, old, item, by)
    else:
        usage.note_written(store, item)
    if item.kind == "entity":
        links.add_earlier_mentions(store, item)
    endings.share_expiry(store, item, old.expires if old else None)


def update(
    store: Store,
    item: Item,
    fields: Record,
    by: Writer,
    *,
    confirm: bool = False,
    helpful: bool = False,
    unhelpful: bool = False,
) -> Item:
    """Change some fields of an item, confirm it, or rate it. The expiry "never" first puts back one that was ended."""
    if fixed := fields.keys() & {"kind", "at", "updated_at", "origin", "ended", "ended_at"}:
        raise UsageError(f"{min(fixed)} cannot be changed. Store a new item instead.")
    if helpful and unhelpful:
        raise UsageError("An item is either helpful or unhelpful. Give one of the two.")
    fields = {name: value for name, value in fields.items() if value is not None}
    if not (fields or confirm or helpful or unhelpful):
        raise UsageError("Nothing to change. Give a field, such as --text or --category.")
    with store.writing():
        item = read.afresh(store, item)
        gate.check_not_paused(store, by)
        if item.ended and fields.get("expires") == "never":
            item, _ = endings.put_back(store, item), fields.pop("expires")
        if fields or confirm:
            address = {"kind": item.kind, "id": item.id, "project": item.project}
            item = put(store, _with_details(fields, ("resolution",)) | address, by, confirms=confirm)
        if helpful or unhelpful:
            usage.reward(store, [item], 1 if helpful else -1)
    return item


def revert(store: Store, item: Item, to: int | None) -> Item:
    """Make the last revision, or the one numbered `to`, the current value."""
    with store.writing():
        item = read.afresh(store, item)
        pasts = revisions.states(store, item)
        number = len(pasts) if to is None else count_argument(to, "to", 10**9)
        if not pasts:
            raise AgyMemoryError(f"{item.id!r} has no earlier value. `forget` removes it, and `update` corrects it.")
        if number > len(pasts):
            raise AgyMemoryError(f"{item.id!r} has {len(pasts)} earlier values. `show --history` lists them.")
        past = write.stated(pasts[number - 1], max(clock.now(), item.updated_at + 1e-6))
        if past.text != item.text:  # the user vouches for that text, and asked for no other change
            past = past.but(
                pinned=item.pinned, origin=FROM_USER, source="" if trust(past) < trust(item) else past.source
            )
        elif item.kind == "decision" and past.status == "pending" and item.status in OUTCOMES:
            past = past.but(details=past.details | {UNDONE: True})
        if item.ended and item.ended != TAKEN_BACK:  # an edit does not put it back
            past = past.but(ended=item.ended, ended_at=item.ended_at)
        reverted = write.replace(store, item, past)[0]
        endings.share_expiry(store, reverted, item.expires)
        links.add_mentions(store, reverted)
        decision_lessons.follow(store, item, reverted, THE_USER, is_undone=True)
    return reverted


def link(store: Store, source: str, relation: str, target: str, seen_from: str, home: str, by: Writer) -> Record:
    """Relate two keys. An unknown one becomes an entity of the project `home`."""
    given = {"source": source, "relation": relation, "target": target}
    source, relation, target = (check(name, value, as_key) for name, value in given.items())
    if by.is_foreign:
        source, relation, target = map(secrets.redact, (source, relation, target))
    with store.writing():
        gate.check_not_paused(store, by, home)
        known = {key: read.find(store, key, seen_from) for key in (source, target)}
        start, end = (known[key] or write.link_end(store, key, home, by) for key in (source, target))
        for one, other in ((start, end), (end, start)):
            links.remove(store, one, other, links.MENTIONS)  # a stated relation says more
        links.add(store, start, relation, end)
        for key, entity in ((source, start), (target, end)):
            if not known[key]:
                links.add_earlier_mentions(store, entity)
    return {"kind": "link", "source": source, "relation": relation, "target": target}


def unlink(store: Store, source: str, relation: str | None, target: str, seen_from: str) -> int:
    with store.writing():
        start, end = (read.find(store, text_argument(key, "key"), seen_from) for key in (source, target))
        return links.remove(store, start, end, text_argument(relation or "", "relation")) if start and end else 0


def _secret_warning(fields: Record) -> str:
    """What to tell whoever stores a secret on purpose; empty if the fields hold none."""
    told = [fields.get(name, "") for name in ("text", "title", "keywords")]
    told += [f"{name}: {value}" for name, value in fields.get("details", {}).items()]
    for kind, _, _ in secrets.find("\n".join(told)):
        return f"{fields['id']!r} seems to hold a secret ({kind}). It is stored as given; forget removes it."
    return ""


def _with_details(fields: Record, names: tuple[str, ...]) -> Record:
    named = {name: fields[name] for name in names if fields.get(name) is not None}
    details = checked({"details": fields.get("details")}).get("details", {}) | named
    return {name: value for name, value in fields.items() if name not in names} | {"details": details or None}


def _revived(store: Store, old: Item, fields: Record, by: Writer) -> tuple[Item, Record]:
    """Return an item that is stated anew, and the fields for that.

    An agent does not undo a withdrawal by repeating it.
    """
    is_same = compare.says_the_same(old.text, fields["text"])
    if old.ended and is_same:
        old = old if by.is_foreign else endings.put_back(store, old)
    elif old.ended:
        fields = fields | {"ended": "", "ended_at": None}
    has_expired = old.expires is not None and old.expires <= clock.now()
    return old, {"expires": None} | fields if has_expired else fields


def _implied(old: Item, fields: Record, by: Writer, *, confirms: bool, restates: bool) -> Record:
    """Return the fields with what follows from them: a stated text is its writer's own, and a story runs again."""
    implied: Record = {"text": old.text} if old.is_placeholder or confirms else {}  # any change fills a placeholder
    is_new_text = fields.get("text", old.text) != old.text
    if old.is_recorded and (confirms or "text" in fields):
        implied |= {"source": "", "confidence": 1.0}
    if confirms:
        implied["confidence"] = 1.0
    if old.layer == KNOWLEDGE and (is_new_text or (restates and not by.is_foreign)):
        implied["session"] = ""  # forgetting that conversation must not take it
    if old.kind == "episode" and old.status in ("cooling", "historic"):
        implied["status"] = "active"
    if old.kind == "decision" and old.status in OUTCOMES and fields.get("status", old.status) != old.status:
        fields = fields | {"details": {"lesson": ""} | fields.get("details", {})}  # it was that of another outcome
    if "status" in fields and UNDONE in old.details:
        fields = fields | {"details": {UNDONE: ""} | fields.get("details", {})}
    return implied | fields
