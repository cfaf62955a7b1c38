"""Write what the user or the agent asks for by key: items, changes, links, events, decisions and outcomes."""

from __future__ import annotations

from .. import clock
from ..config import setting
from ..errors import AgyMemoryError, UsageError, notice
from ..formats.markdown import syntax
from ..item import FREE_TEXTS, KNOWLEDGE, OUTCOMES, POLICIES, Detail, End, Item, Origin, Record, trust
from ..project import GLOBAL
from ..recall import revisit
from ..records import as_key, check, checked, count_argument, hex_hash, text_argument, to_record
from ..store import gate, links, read, revisions, usage, withdrawal, write
from ..store.caller import Caller
from ..store.database import Store
from ..store.gate import THE_USER, Writer
from ..text import compare, secrets

VERDICTS = ("confirm", "helpful", "unhelpful")  # what `update` takes besides fields


class Conflict(AgyMemoryError):
    """Report that a value may not replace the one that is stored, and waits for review."""


def add(caller: Caller, kind: str, key: str, text: str, fields: Record) -> Record:
    """Store an item, and return its record. The fields that its kind keeps among the details go there."""
    if text is None or key is None:
        raise UsageError(f"A new {kind} needs an id and a text. Give both.")
    fields = _with_details(fields, POLICIES[kind].details) | {"kind": kind, "id": key, "text": text}
    fields["project"], by = caller.home(fields.get("project")), caller.writer
    if isinstance(session := fields.get("session"), str):
        gate.check_not_paused(caller.store, by, session=session)
        fields["session"] = caller.session(session)
    item = put(caller.store, fields, by, restates=True)
    if item.project == GLOBAL and is_projects_key(caller.store, item.id, by.project):
        notice(f"{item.id!r} is now global, but this project's own value wins here. `--project .` replaces that.")
    return to_record(item)


def is_projects_key(store: Store, key: str, project: str) -> bool:
    """Tell whether a project has its own item of that key."""
    with store.reading():
        return project != GLOBAL and read.by_key(store, text_argument(key, "id"), project) is not None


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
        old = read.by_key(store, fields["id"], fields["project"])
        vouches = confirms or "text" in fields
        if old and not gate.blocking_item(store, fields, by):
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
    texts = [f"{item.id}: " * (name == "text") + fields.get(name, "") for name in FREE_TEXTS]
    texts += [f"{name}: {value}" for name, value in fields.get("details", {}).items()]
    for kind, _, _ in [] if by.is_foreign else secrets.find("\n".join(texts))[:1]:
        notice(f"{fields['id']!r} seems to hold a secret ({kind}). It is stored as given; forget removes it.")
    return item


def _after_writing(store: Store, old: Item | None, item: Item, by: Writer, *, vouches: bool) -> None:
    if old and vouches:
        usage.use(store, [item], clock.now())
        if not by.is_foreign:
            write.clear_conflicts(store, item)
    if old:
        _keep_lesson_in_step(store, old, item, by)
    else:
        usage.note_written(store, item)
    if item.kind == "entity":
        links.add_earlier_mentions(store, item)
    withdrawal.share_expiry(store, item, old.expires if old else None)


def update(store: Store, item: Item, fields: Record, by: Writer) -> Record:
    """Change some fields of an item, confirm it, or rate it. The expiry "never" puts back one that was ended."""
    confirm, helpful, unhelpful = (bool(fields.pop(name, False)) for name in VERDICTS)
    if fixed := fields.keys() & {"kind", "at", "updated_at", "origin", "ended", "ended_at"}:
        raise UsageError(f"{min(fixed)} cannot be changed. Store a new item instead.")
    if helpful and unhelpful:
        raise UsageError("An item is either helpful or unhelpful. Give one of the two.")
    fields = {name: value for name, value in fields.items() if value is not None}
    if not (fields or confirm or helpful or unhelpful):
        raise UsageError("Nothing to change. Give a field, such as --text or --category.")
    with store.writing():
        item = read.reload(store, item)
        gate.check_not_paused(store, by)
        if item.ended and fields.get("expires") == "never":
            item, _ = withdrawal.put_back(store, item), fields.pop("expires")
        if fields or confirm:
            item = put(store, _with_details(fields, ("resolution",)) | item.address, by, confirms=confirm)
        if helpful or unhelpful:
            usage.reward(store, [item], 1 if helpful else -1)
    return to_record(item)


def revert(store: Store, item: Item, to: int | None) -> Record:
    """Make the last revision, or the one numbered `to`, the current value."""
    with store.writing():
        item = read.reload(store, item)
        pasts = revisions.states(store, item)
        number = len(pasts) if to is None else count_argument(to, "to", 10**9)
        if not pasts:
            raise AgyMemoryError(f"{item.id!r} has no earlier value. `forget` removes it, and `update` corrects it.")
        if number > len(pasts):
            raise AgyMemoryError(f"{item.id!r} has {len(pasts)} earlier values. `show --history` lists them.")
        past = write.stated(pasts[number - 1], max(clock.now(), item.updated_at + 1e-6))
        if past.text != item.text:  # the user vouches for that text, and asked for no other change
            source = "" if trust(past) < trust(item) else past.source
            past = past.but(pinned=item.pinned, origin=Origin.USER, source=source)
        elif item.kind == "decision" and past.status == "pending" and item.status in OUTCOMES:
            past = past.but(details=past.details | {Detail.UNDONE: True})
        if item.ended and item.ended != End.TAKEN_BACK:  # an edit does not put it back
            past = past.but(ended=item.ended, ended_at=item.ended_at)
        reverted = write.replace(store, item, past)[0]
        withdrawal.share_expiry(store, reverted, item.expires)
        links.add_mentions(store, reverted)
        _keep_lesson_in_step(store, item, reverted, THE_USER, is_undone=True)
    return to_record(reverted)


def link(caller: Caller, source: str, relation: str, target: str, project: str | None) -> Record:
    """Relate two keys. An unknown one becomes an entity, of the project if one is given."""
    store, seen_from, home, by = caller.store, caller.project(project), caller.home(project), caller.writer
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


def _with_details(fields: Record, names: tuple[str, ...]) -> Record:
    named = {name: fields[name] for name in names if fields.get(name) is not None}
    details = checked({"details": fields.get("details")}).get("details", {}) | named
    return {name: value for name, value in fields.items() if name not in names} | {"details": details or None}


def _revived(store: Store, old: Item, fields: Record, by: Writer) -> tuple[Item, Record]:
    """Return an item that is stated anew, and its fields. An agent does not undo a withdrawal by repeating it."""
    is_same = compare.says_the_same(old.text, fields["text"])
    if old.ended and is_same:
        old = old if by.is_foreign else withdrawal.put_back(store, old)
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
    if "status" in fields and Detail.UNDONE in old.details:
        fields = fields | {"details": {Detail.UNDONE: ""} | fields.get("details", {})}
    return implied | fields


# What an outcome says of the items that a decision rested on.
REWARDS = {"success": 1.0, "partial": 0.3, "failure": -1.0}
MOST_INVOLVED = 40


def add_event(caller: Caller, key: str | None, category: str, summary: str, fields: Record) -> Record:
    """Store an event, whose type is its category. The record of an error lists `similar` earlier ones."""
    category, summary, now = check("type", category, as_key), text_argument(summary, "summary"), clock.now()
    fields = {"keywords": fields.pop("tags", None), "files": fields.pop("file", None)} | fields
    fields |= {"category": category, "files": _texts(fields["files"], "files")}
    only = read.Filter(caller.home(fields.get("project")) or caller.project())
    with caller.store.reading() as store:
        similar = revisit.earlier_errors(store, summary, now, only) if category == "error" else []
    key = f"event.{hex_hash(category, summary, now)[:12]}" if key is None else key
    record = add(caller, "event", key, summary, fields)
    others = [hit.record | {"outdated": True} if "outdated" in hit.signals else hit.record for hit in similar]
    others = [other for other in others if other["id"] != record["id"]]
    return record | {"similar": others} if others else record


def add_procedure(caller: Caller, key: str, title: str | None, text: str, fields: Record) -> Record:
    """Store an article. Its front matter gives the fields that the caller does not."""
    written = syntax.fields_of(text_argument(text, "text")) | {"category": syntax.category_of(text_argument(key, "id"))}
    given = {name: value for name, value in (fields | {"title": title}).items() if value is not None}
    return add(caller, "procedure", key, written.pop("text"), written | given)


def add_decision(caller: Caller, key: str, chosen: str, fields: Record) -> Record:
    """Store a pending choice. Another choice under the same key does not inherit the reasons."""
    checked({"id": key, "text": chosen})
    fields["alternatives"] = fields.pop("alternative", fields["alternatives"])  # as the command's flag is called
    home = caller.home(fields.get("project"))
    with caller.store.writing() as store:
        old = read.by_key(store, text_argument(key, "id"), home)
        unsaid = None if old and old.text == chosen else ""
        reasons = {
            "context": text_argument(fields["context"], "context"),
            "alternatives": _texts(fields["alternatives"], "alternatives") or unsaid,
            "reasoning": unsaid if fields["reasoning"] is None else text_argument(fields["reasoning"], "reasoning"),
        }
        return add(caller, "decision", key, chosen, fields | reasons | {"lesson": "", "status": "pending"})


def outcome(store: Store, decision: Item, status: str, lesson: str | None, by: Writer) -> Record:
    """Close a decision. The record names, as `learning`, the item that its lesson became."""
    if text_argument(status, "status") not in REWARDS:
        raise UsageError(f"status: {status!r:.60} is no outcome. Use one of {', '.join(REWARDS)}.")
    if decision.kind != "decision":
        fix = "Close it with `update --resolution`." if decision.kind == "event" else "Change it with `update`."
        raise AgyMemoryError(f"{decision.id!r} is of kind {decision.kind}, and only a decision has an outcome. {fix}")
    with store.writing():
        old = read.reload(store, decision)
        details = {"lesson": text_argument(lesson, "lesson")} if lesson else None
        new = put(store, old.address | {"status": status, "details": details}, by)
        if status != old.status:
            if old.status in REWARDS:
                usage.take_back_reward(store, _involved(store, old), REWARDS[old.status])
            usage.reward(store, _involved(store, new), REWARDS[status])
        return to_record(new) | ({"learning": _learn_from(store, new, by).id} if lesson else {})


def _learn_from(store: Store, decision: Item, by: Writer) -> Item:
    """Store its lesson as a learning."""
    fields = decision.address | {"kind": "learning", "id": _lesson_key(store, decision)}
    fields |= {"session": decision.session, "text": decision.details["lesson"]}
    fields["details"] = {"context": decision.details.get("context", "")}
    links.add(store, learning := put(store, fields, by), links.LEARNED_FROM, decision)
    return learning


def _involved(store: Store, decision: Item) -> list[Item]:
    """Return what an outcome rates: what the decision rested on. A failure spares it and its lessons as the warning."""
    linked = links.neighbours(store, decision.n, MOST_INVOLVED)
    grounds = read.by_rows(store, [n for n, name, _ in linked if name not in (links.LEARNED_FROM, links.MENTIONS)])
    return [*grounds, decision] if REWARDS[decision.status] > 0 else grounds


def _texts(given: object, name: str) -> list[str] | None:
    """Return one text or several as a list, and none as None."""
    if given is None:
        return None
    several = given if isinstance(given, (list, tuple)) else [given]
    return [text_argument(text, name) for text in several] or None


MOST_LINKS = 200


def _lesson_key(store: Store, decision: Item) -> str:
    """Return the key of its lesson. Each try has its own, so that a later success does not erase a warning."""
    number = sum(choice.status in OUTCOMES for choice in revisit.choices(store, decision)[:-1]) + 1
    return f"{decision.id}.lesson-{number}" if number > 1 else f"{decision.id}.lesson"


def _keep_lesson_in_step(store: Store, old: Item, new: Item, by: Writer, *, is_undone: bool = False) -> None:
    """Change a lesson after its decision's copy of it has changed, and the reverse.

    A choice that is tried again loses its lesson and keeps the learning. An outcome that `is_undone`, or is corrected
    without a new lesson, loses both.
    """
    if new.kind == "learning" and new.text != old.text:
        for decision in _linked(store, new, "decision"):
            if decision.details.get("lesson") == old.text:
                write.put(store, decision.address | {"details": {"lesson": new.text}}, by)
                write.adjust(store, new, details=new.details | {Detail.REWRITTEN: True})
    elif new.kind == "decision" and (lesson := new.details.get("lesson")) != old.details.get("lesson"):
        own = _lesson_key(store, new)
        for learning in _linked(store, new, "learning"):
            if learning.id == own and lesson:
                if learning.ended == End.TAKEN_BACK:
                    withdrawal.put_back(store, learning)
                write.put(store, learning.address | {"text": str(lesson), "details": {Detail.REWRITTEN: ""}}, by)
            elif (is_undone or new.status in OUTCOMES) and learning.id == own:
                withdrawal.end(store, [learning], End.TAKEN_BACK, clock.now())


def _linked(store: Store, item: Item, kind: str) -> list[Item]:
    rows = [n for n, relation, _ in links.neighbours(store, item.n, MOST_LINKS) if relation == links.LEARNED_FROM]
    return read.by_rows(store, rows, read.Filter(kind=kind))
