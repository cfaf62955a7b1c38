"""Explicit writes: what the user or the agent says to store or change.

They are global unless given a `project`. Each returns the record as it now stands. `fields` are any further fields
of a record, such as `category`, `keywords`, `importance` or `pinned`; those that are omitted keep their values.
"""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, UsageError
from ..item import POLICIES, TRUST, Item, Record, Value
from ..project import GLOBAL
from ..store import links, rows
from .base import Base, counted, sound


class Writing(Base):
    def add(self, id: str, fact: str, **fields: Value) -> Record:
        """Store a fact under a topic key. A value that was there becomes a revision."""
        return self._put("fact", id, fact, fields)

    def add_episode(self, id: str, topic: str, title: str, narrative: str, **fields: Value) -> Record:
        """Store a running story. It also takes `period`, `status`, `entities` and `stance`."""
        fields = {"category": topic, "title": title} | fields
        return self._put("episode", id, narrative, fields, details=("period", "entities", "stance"))

    def add_learning(self, id: str, insight: str, **fields: Value) -> Record:
        """Store a lesson. It also takes `context`: when the lesson applies."""
        return self._put("learning", id, insight, fields, details=("context",))

    def update(self, id: str, *, project: str | None = None, **fields: Value) -> Record:
        """Change fields of an item of any kind."""
        from ..records import to_record

        if fixed := fields.keys() & {"kind", "at", "updated_at"}:
            raise UsageError(f"{min(fixed)} cannot be changed. Store a new item instead.")
        if all(value is None for value in fields.values()):
            raise UsageError("Nothing to change. Give a field, such as --text or --category.")
        with self._store.reading():
            self._item(id, project)  # a mistyped key creates no file
        with self._store.writing():
            item = self._item(id, project)
            return to_record(self._write(fields | {"kind": item.kind, "id": item.id, "project": item.project}))

    def revert(self, id: str, *, to: int | None = None, project: str | None = None) -> Record:
        """Make the last revision, or the one numbered `to`, the current value. The present one becomes a revision."""
        from ..records import to_record
        from ..store import items, revisions

        with self._store.writing() as store:
            item = self._item(id, project)
            pasts = revisions.of(store, item)
            number = len(pasts) if to is None else counted(to, "to", 10**9)
            if not 0 < number <= len(pasts):
                raise AgyMemoryError(f"{id!r} has {len(pasts)} earlier values. `show --history` lists them.")
            past = revisions.as_item(item, pasts[number - 1]).but(updated_at=max(clock.now(), item.updated_at + 1e-6))
            return to_record(items.replace(store, item, past)[0])

    def link(self, source: str, target: str, relation: str, *, project: str | None = None) -> Record:
        """Relate two keys. An unknown one becomes an entity, in `project` if that is given."""
        from ..records import as_key, check

        given = {"source": source, "relation": relation, "target": target}
        source, relation, target = (check(name, value, as_key) for name, value in given.items())
        with self._store.writing() as store:
            home = GLOBAL if project is None else self._scope(project)
            start, end = (
                rows.find(store, key, self._scope(project)) or links.end(store, key, home) for key in (source, target)
            )
            links.add(store, start, relation, end)
        return {"kind": "link", "source": source, "relation": relation, "target": target}

    def unlink(self, source: str, target: str, relation: str | None = None, *, project: str | None = None) -> int:
        """Remove one relation, or all between the two keys in both directions. Returns how many links went."""
        with self._store.writing() as store:
            start, end = (rows.find(store, sound(key, "key"), self._scope(project)) for key in (source, target))
            return links.remove(store, start, end, sound(relation or "", "relation")) if start and end else 0

    def _put(self, kind: str, key: str, text: str, fields: Record, details: tuple[str, ...] = ()) -> Record:
        from ..records import to_record

        if text is None or key is None:
            raise UsageError(f"A new {kind} needs an id and a text. Give both.")
        named = {name: value for name in details if (value := fields.pop(name, None)) is not None}
        if named:
            fields["details"] = (fields.get("details") or {}) | named
        project = GLOBAL if fields.get("project") is None else self._scope(fields["project"])
        return to_record(self._write(fields | {"kind": kind, "id": key, "text": text, "project": project}))

    def _write(self, fields: Record) -> Item:
        """Every explicit write of an item passes here."""
        from ..records import checked
        from ..store import items

        fields = checked(fields)
        statuses = POLICIES[fields["kind"]].statuses
        if statuses and fields.get("status", statuses[0]) not in statuses:
            raise UsageError(f"status: {fields['status']!r} is unknown. Use one of {', '.join(statuses)}.")
        with self._store.writing() as store:
            if old := rows.exactly(store, fields["id"], fields["project"]):
                fields = _restated(old, fields) | fields
            return items.put(store, fields)[0]


def _restated(old: Item, fields: Record) -> Record:
    """What follows from the user stating an item's text: it is their word now, and a story is running again."""
    if "text" not in fields:
        return {}
    implied: Record = {"source": "", "confidence": 1.0} if old.source in TRUST else {}
    return (
        implied | {"status": "active"} if old.kind == "episode" and old.status in ("cooling", "historic") else implied
    )
