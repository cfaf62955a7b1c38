"""Explicit writes: the items, changes and links that the user or the agent asks for by key."""

from __future__ import annotations

from .. import clock
from ..config import setting
from ..errors import AgyMemoryError, UsageError, notice
from ..item import DOUBTED, ENDED, EXPIRES, KNOWLEDGE, OUTCOMES, POLICIES, TRUST, UNDONE, Item, Record, trust
from ..project import GLOBAL
from ..records import as_key, check, checked, count_argument, text_argument
from ..store import endings, links, read, revisions, usage, write
from ..store.database import Store
from ..text import secrets
from . import decision_lessons


def add(store: Store, kind: str, key: str, text: str, fields: Record, here: str) -> Item:
    """Store an item in the `project` of its fields. Those that its kind keeps among the details go there."""
    if text is None or key is None:
        raise UsageError(f"A new {kind} needs an id and a text. Give both.")
    item = put(store, _with_details(fields, POLICIES[kind].details) | {"kind": kind, "id": key, "text": text})
    if item.project == GLOBAL and is_projects_key(store, item.id, here):
        notice(f"{item.id!r} is now global, but this project's own value wins here. `--project .` replaces that.")
    return item


def is_projects_key(store: Store, key: str, project: str) -> bool:
    """Whether a project has its own item of that key."""
    with store.reading():
        return project != GLOBAL and read.exactly(store, text_argument(key, "id"), project) is not None


def put(store: Store, fields: Record, *, confirms: bool = False) -> Item:
    """Check and write fields that have a kind, an id and a project. Those that are omitted keep their values."""
    fields = checked(fields)
    statuses = POLICIES[fields["kind"]].statuses
    if statuses and fields.get("status", statuses[0]) not in statuses:
        raise UsageError(f"status: {fields['status']!r} is unknown. Use one of {', '.join(statuses)}.")
    with store.writing():
        old = read.exactly(store, fields["id"], fields["project"])
        vouches = confirms or "text" in fields
        if old:
            fields = _implied(old, fields, confirms=confirms) | fields
            fields |= _revived(store, old, fields, vouches=vouches)
        if old is None or any(getattr(old, name) != value for name, value in fields.items()):
            fields = checked({"agent": setting("AGY_MEMORY_AGENT")}) | fields
        item, outcome = write.put(store, fields)
        if outcome == write.CONFLICT:
            notice(f"{item.id!r} keeps its value, which has a more trusted source. This one waits for review.")
        elif old and vouches:
            write.clear_conflicts(store, item)
            usage.use(store, [item], clock.now())
        elif not old:
            usage.note_written(store, item)
        if old:
            decision_lessons.follow(store, old, item)
        if item.kind == "entity":
            links.add_earlier_mentions(store, item)
    if warning := secret_warning(fields):
        notice(warning)
    return item


def update(
    store: Store, item: Item, fields: Record, *, confirm: bool = False, helpful: bool = False, unhelpful: bool = False
) -> Item:
    """Change some fields of an item, confirm it, or rate it."""
    if fixed := fields.keys() & {"kind", "at", "updated_at"}:
        raise UsageError(f"{min(fixed)} cannot be changed. Store a new item instead.")
    if helpful and unhelpful:
        raise UsageError("An item is either helpful or unhelpful. Give one of the two.")
    changes = confirm or any(value is not None for value in fields.values())
    if not (changes or helpful or unhelpful):
        raise UsageError("Nothing to change. Give a field, such as --text or --category.")
    with store.writing():
        item = read.afresh(store, item)
        if changes:
            address = {"kind": item.kind, "id": item.id, "project": item.project}
            item = put(store, _with_details(fields, ("resolution",)) | address, confirms=confirm)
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
            past = past.but(pinned=item.pinned, source="" if trust(past) < trust(item) else past.source)
        elif item.kind == "decision" and past.status == "pending" and item.status in OUTCOMES:
            past = past.but(details=past.details | {UNDONE: True})
        reverted = write.replace(store, item, past)[0]
        links.add_mentions(store, reverted)
        decision_lessons.follow(store, item, reverted, is_undone=True)
    return reverted


def link(store: Store, source: str, relation: str, target: str, seen_from: str, home: str) -> Record:
    """Relate two keys. An unknown one becomes an entity of the project `home`."""
    given = {"source": source, "relation": relation, "target": target}
    source, relation, target = (check(name, value, as_key) for name, value in given.items())
    with store.writing():
        known = {key: read.find(store, key, seen_from) for key in (source, target)}
        start, end = (known[key] or write.link_end(store, key, home) for key in (source, target))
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


def secret_warning(fields: Record) -> str:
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


def _revived(store: Store, old: Item, fields: Record, *, vouches: bool) -> Record:
    """The details after a write. An item that is stated or confirmed, or gets another date, is current again."""
    given, cleared = fields.get("details", {}), [DOUBTED] * vouches + [UNDONE] * ("status" in fields)
    if EXPIRES in given or (vouches and old.has_ended(clock.now())):
        endings.resume(store, old)
        cleared += [EXPIRES, ENDED]
    return {"details": dict.fromkeys(gone, "") | given} if (gone := old.details.keys() & cleared) else {}


def _implied(old: Item, fields: Record, *, confirms: bool) -> Record:
    """What follows from a write to an item: a stated or confirmed text is the user's word, and a story runs again."""
    implied: Record = {"text": old.text} if old.is_placeholder or confirms else {}  # any change fills a placeholder
    if old.source in TRUST and (confirms or "text" in fields):
        implied |= {"source": "", "confidence": 1.0}
    if confirms:
        implied["confidence"] = 1.0
    if old.layer == KNOWLEDGE and fields.get("text", old.text) != old.text:
        implied["session"] = ""  # forgetting that conversation must not take the new value
    if old.kind == "episode" and old.status in ("cooling", "historic"):
        implied["status"] = "active"
    return implied
