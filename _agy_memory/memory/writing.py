"""Explicit writes: what the user or the agent says to store or change.

They are global unless given a `project`. Each returns the record as it now stands. `fields` are any further fields
of a record, such as `category`, `keywords`, `importance` or `pinned`; those that are omitted keep their values.
"""

from __future__ import annotations

from .. import clock
from ..config import setting
from ..errors import AgyMemoryError, UsageError, notice
from ..item import KNOWLEDGE, POLICIES, TRUST, Item, Record, Value
from ..project import GLOBAL
from ..store import links, read, revisions, write
from .base import Base, counted, sound


class ExplicitWrites(Base):
    """The one way in for all explicit writes."""

    def _home(self, project: str | None) -> str:
        return GLOBAL if project is None else self._scope(project)

    def _put_item(self, kind: str, key: str, text: str, fields: Record, details: tuple[str, ...] = ()) -> Record:
        """`details` names those of the fields that are kept among the item's details."""
        from ..records import to_record

        if text is None or key is None:
            raise UsageError(f"A new {kind} needs an id and a text. Give both.")
        address = {"kind": kind, "id": key, "project": self._home(fields.get("project"))}
        item = self._write(_with_details(fields, details) | address | {"text": text})
        if item.project == GLOBAL and self._is_projects_key(item.id):
            notice(f"{item.id!r} is now global, but this project's own value wins here. `--project .` replaces that.")
        return to_record(item)

    def _is_projects_key(self, key: str) -> bool:
        """Whether the current project has its own item of that key."""
        with self._store.reading() as store:
            return self._project != GLOBAL and read.exactly(store, sound(key, "id"), self._project) is not None

    def _write(self, fields: Record, *, confirms: bool = False) -> Item:
        from ..records import checked
        from ..store import usage

        fields = checked(fields)
        statuses = POLICIES[fields["kind"]].statuses
        if statuses and fields.get("status", statuses[0]) not in statuses:
            raise UsageError(f"status: {fields['status']!r} is unknown. Use one of {', '.join(statuses)}.")
        with self._store.writing() as store:
            old = read.exactly(store, fields["id"], fields["project"])
            vouches = confirms or "text" in fields
            if old:
                fields = _implied(old, fields, confirms=confirms) | fields
            if old is None or any(getattr(old, name) != value for name, value in fields.items()):
                fields = checked({"agent": setting("AGY_MEMORY_AGENT")}) | fields
            item = write.put(store, fields)[0]
            if old and vouches:
                write.clear_conflicts(store, item)
                usage.use(store, [item], clock.now())
            elif not old:
                usage.note_written(store, item)
            if item.kind == "entity":
                links.add_earlier_mentions(store, item)
        if warning := secret_warning(fields):
            notice(warning)
        return item


class Writing(ExplicitWrites):
    def add(self, id: str, fact: str, **fields: Value) -> Record:
        """Store a fact under a topic key. A value that was there becomes a revision."""
        return self._put_item("fact", id, fact, fields)

    def add_episode(self, id: str, topic: str, title: str, narrative: str, **fields: Value) -> Record:
        """Store a running story. It also takes `period`, `status`, `entities` and `stance`."""
        fields = {"category": topic, "title": title} | fields
        return self._put_item("episode", id, narrative, fields, details=("period", "entities", "stance"))

    def add_learning(self, id: str, insight: str, **fields: Value) -> Record:
        """Store a lesson. It also takes `context`: when the lesson applies."""
        return self._put_item("learning", id, insight, fields, details=("context",))

    def update(
        self,
        id: str,
        *,
        project: str | None = None,
        confirm: bool = False,
        helpful: bool = False,
        unhelpful: bool = False,
        **fields: Value,
    ) -> Record:
        """Change fields of an item of any kind. It also takes `resolution`, which closes an error or a todo.

        `confirm` makes an extracted or imported item the user's word, and drops what was proposed instead.
        `helpful` and `unhelpful` move it up or down in later recall.
        """
        from ..records import to_record
        from ..store import usage

        if fixed := fields.keys() & {"kind", "at", "updated_at"}:
            raise UsageError(f"{min(fixed)} cannot be changed. Store a new item instead.")
        if helpful and unhelpful:
            raise UsageError("An item is either helpful or unhelpful. Give one of the two.")
        changes = confirm or any(value is not None for value in fields.values())
        if not (changes or helpful or unhelpful):
            raise UsageError("Nothing to change. Give a field, such as --text or --category.")
        with self._store.reading():
            self._item(id, project)  # a mistyped key creates no file
        with self._store.writing() as store:
            item = self._item(id, project)
            if changes:
                address = {"kind": item.kind, "id": item.id, "project": item.project}
                item = self._write(_with_details(fields, ("resolution",)) | address, confirms=confirm)
            if helpful or unhelpful:
                usage.reward(store, [item], 1 if helpful else -1)
            return to_record(item)

    def revert(self, id: str, *, to: int | None = None, project: str | None = None) -> Record:
        """Make the last revision, or the one numbered `to`, the current value. The present one becomes a revision."""
        from ..records import to_record

        with self._store.writing() as store:
            item = self._item(id, project)
            pasts = revisions.of(store, item)
            number = len(pasts) if to is None else counted(to, "to", 10**9)
            if not pasts:
                raise AgyMemoryError(f"{id!r} has no earlier value. `forget` removes it, and `update` corrects it.")
            if not 0 < number <= len(pasts):
                raise AgyMemoryError(f"{id!r} has {len(pasts)} earlier values. `show --history` lists them.")
            past = revisions.as_item(item, pasts[number - 1]).but(updated_at=max(clock.now(), item.updated_at + 1e-6))
            item = write.replace(store, item, past)[0]
            links.add_mentions(store, item)
            return to_record(item)

    def link(self, source: str, target: str, relation: str, *, project: str | None = None) -> Record:
        """Relate two keys. An unknown one becomes an entity, in `project` if that is given."""
        from ..records import as_key, check

        given = {"source": source, "relation": relation, "target": target}
        source, relation, target = (check(name, value, as_key) for name, value in given.items())
        with self._store.writing() as store:
            known = {key: read.find(store, key, self._scope(project)) for key in (source, target)}
            start, end = (known[key] or write.link_end(store, key, self._home(project)) for key in (source, target))
            for one, other in ((start, end), (end, start)):
                links.remove(store, one, other, links.MENTIONS)  # a stated relation says more
            links.add(store, start, relation, end)
            for entity in (each for each in (start, end) if not known[each.id]):
                links.add_earlier_mentions(store, entity)
        return {"kind": "link", "source": source, "relation": relation, "target": target}

    def unlink(self, source: str, target: str, relation: str | None = None, *, project: str | None = None) -> int:
        """Remove one relation, or all between the two keys in both directions. Returns how many links went."""
        with self._store.writing() as store:
            start, end = (read.find(store, sound(key, "key"), self._scope(project)) for key in (source, target))
            return links.remove(store, start, end, sound(relation or "", "relation")) if start and end else 0


def secret_warning(fields: Record) -> str:
    """What to tell whoever stores a secret on purpose; empty if the fields hold none."""
    from ..text import secrets

    told = [fields.get(name, "") for name in ("text", "title", "keywords")]
    told += [f"{name}: {value}" for name, value in fields.get("details", {}).items()]
    for secret in secrets.find("\n".join(told)):
        return f"{fields['id']!r} seems to hold a secret ({secret.kind}). It is stored as given; forget removes it."
    return ""


def _with_details(fields: Record, names: tuple[str, ...]) -> Record:
    from ..records import checked

    named = {name: fields[name] for name in names if fields.get(name) is not None}
    details = checked({"details": fields.get("details")}).get("details", {}) | named
    return {name: value for name, value in fields.items() if name not in names} | {"details": details or None}


def _implied(old: Item, fields: Record, *, confirms: bool) -> Record:
    """What follows from a write to an item: a stated or confirmed text is the user's word, and a story runs again."""
    implied: Record = {"text": old.text} if old.is_placeholder else {}  # any change fills it, and needs a text
    if old.source in TRUST and (confirms or "text" in fields):
        implied |= {"source": "", "confidence": 1.0}
    if confirms:
        implied["confidence"] = 1.0
    if old.layer == KNOWLEDGE and fields.get("text", old.text) != old.text:
        implied["session"] = ""  # forgetting that conversation must not take the new value
    if old.kind == "episode" and old.status in ("cooling", "historic"):
        implied["status"] = "active"
    return implied
