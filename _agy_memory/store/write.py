"""The one path by which items are written: one key, one value, with its past."""

from __future__ import annotations

import json

from .. import clock
from ..errors import AgyMemoryError
from ..item import COLUMNS, FIELDS, HISTORY, LINKED, POLICIES, STANDING_CATEGORIES, TIMES, Item, Record, Value, trust
from . import index, links, markers, read, revisions, schema, usage
from .database import Store, marks
from .read import exactly

ADDED, UPDATED, UNCHANGED = "added", "updated", "unchanged"
OUTDATED = "outdated"  # a newer value was there, so this one became a revision
CONFLICT = "conflict"  # a more trusted value was there, so this one waits for review

_CONTENT = tuple(name for name in FIELDS if name not in TIMES)
_WRITE = f"INSERT OR REPLACE INTO items ({', '.join(COLUMNS)}) VALUES ({marks(COLUMNS)})"
MERGED = "_merged"  # the detail that lists the keys which an item has absorbed


def link_end(store: Store, key: str, project: str) -> Item:
    """The item that a link's end names. An unknown key becomes an entity, which any kind may fill later."""

    placeholder = {"kind": "entity", "id": key, "project": project, "text": key, "source": LINKED}
    return read.find(store, key, project) or put(store, placeholder)[0]


def put(store: Store, fields: Record, *, guarded: bool = False, is_copy: bool = False) -> tuple[Item, str]:
    """Write checked fields to their key. Returns the item as it now stands, and what happened.

    Omitted fields keep their values. Details merge by name, and an empty one is removed. The value dates from
    `updated_at`, else from `at`, else from now, and the newest stays current in whatever order they arrive.
    With `guarded`, a text does not replace one from a more trusted source. The item is linked to the entities that it
    names, unless it `is_copy` from an export, which brings its own links.
    """
    item, outcome = _put(store, fields, guarded=guarded)
    if outcome in (ADDED, UPDATED) and not is_copy:
        links.add_mentions(store, item)
    return item, outcome


def replace(store: Store, old: Item, new: Item) -> tuple[Item, str]:
    """Let the newer of two states of an item stand, and keep the other as a revision."""
    if all(getattr(old, name) == getattr(new, name) for name in _CONTENT):
        if new.updated_at > old.updated_at:  # said again: an older statement must not win later
            store.run("UPDATE items SET updated_at = ? WHERE n = ?", new.updated_at, old.n)
        return (new if new.updated_at > old.updated_at else old), UNCHANGED
    if new.updated_at < old.updated_at or (new.updated_at == old.updated_at and revisions.has(store, new)):
        return old, OUTDATED if revisions.keep(store, old, [new]) else UNCHANGED
    _write(store, new, old)
    revisions.keep(store, new, [old])
    links.drop_stale_mentions(store, old, new)
    if new.text != old.text:
        clear_conflicts(store, new)
    return new, UPDATED


def adjust(store: Store, item: Item, **fields: Value) -> Item:
    """Change fields by the engine's own doing, such as aging: no revision, and the item's times stay."""
    _write(store, changed := item.but(**fields), item)
    return changed


def remove(store: Store, item: Item) -> None:
    """Delete an item and all that refers to it. `forgetting.forget` also sees that it stays gone."""
    index.remove(store, item)
    store.run("DELETE FROM items WHERE n = ?", item.n)
    for table, columns in schema.REFERENCES.items():
        for column in columns:
            store.run(f"DELETE FROM {table} WHERE {column} = ?", item.n)


def conflicts(store: Store, item: Item) -> list[Record]:
    rows = store.all("SELECT text, source, at FROM conflicts WHERE item = ? ORDER BY at", item.n)
    return [{"text": text, "source": source, "at": clock.iso(at)} for text, source, at in rows]


def add_conflict(store: Store, item: Item, text: str, source: str, at: float) -> None:
    if not store.value("SELECT 1 FROM conflicts WHERE item = ? AND text = ?", item.n, text):
        store.run("INSERT INTO conflicts VALUES (?, ?, ?, ?)", item.n, text, source, at)


def clear_conflicts(store: Store, item: Item) -> None:
    store.run("DELETE FROM conflicts WHERE item = ?", item.n)


def dispute(store: Store, held: Item, proposed: Item) -> str:
    if proposed.updated_at < held.updated_at:
        return UNCHANGED  # the user has spoken since
    add_conflict(store, held, proposed.text, proposed.source, proposed.updated_at)
    return CONFLICT


def merge(store: Store, keeper: Item, twin: Item, now: float, text: str | None = None) -> Item:
    """The keeper takes the twin's links, past and uses, and the twin itself as a revision."""
    for end, other in (("source", "target"), ("target", "source")):
        store.run(f"UPDATE OR IGNORE links SET {end} = ? WHERE {end} = ? AND {other} != ?", keeper.n, twin.n, keeper.n)
    for table in ("revisions", "conflicts", "replaced"):
        store.run(f"UPDATE OR IGNORE {table} SET item = ? WHERE item = ?", keeper.n, twin.n)
    for at, weight in usage.of(store, [twin.n]).get(twin.n, ([], 0.0))[0]:
        usage.use(store, [keeper], at, weight)
    remove(store, twin)
    markers.retire(store, twin.id, twin.project, max(now, twin.updated_at))
    merged = adjust(store, keeper, **_joined(keeper, twin), text=text or keeper.text)
    revisions.keep(store, merged, [twin] if merged.text == keeper.text else [twin, keeper])
    return merged


def absorbed_keys(item: Item) -> list[str]:
    keys = item.details.get(MERGED)
    return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []


def _put(store: Store, fields: Record, *, guarded: bool) -> tuple[Item, str]:
    stated = fields.get("updated_at", fields.get("at"))
    old = exactly(store, fields["id"], fields.get("project", ""))
    if old is None or (old.is_placeholder and fields.get("source") != old.source):
        return _add(store, fields, old, clock.now() if stated is None else stated), ADDED
    if fields.get("kind", old.kind) != old.kind:
        raise AgyMemoryError(
            f"The key {old.id!r} holds {'an' if old.kind[0] == 'e' else 'a'} {old.kind}, so it cannot take this "
            f"{fields['kind']}. Choose another key, or forget that one first."
        )
    moment = max(clock.now(), old.updated_at) if stated is None else stated
    details = _merged(old.details, fields["details"]) if "details" in fields else old.details
    new = old.but(**fields | {"details": details, "at": min(old.at, fields.get("at", old.at)), "updated_at": moment})
    if guarded and trust(new) < trust(old):
        if new.text != old.text:
            return old, dispute(store, old, new)
        new = new.but(source=old.source, confidence=old.confidence)
    return replace(store, old, new)


def _add(store: Store, fields: Record, placeholder: Item | None, moment: float) -> Item:
    defaults = POLICIES[fields["kind"]].defaults | {"at": moment, "updated_at": moment}
    item = Item(**defaults | fields | {"details": _merged({}, fields.get("details", {}))})
    item.n = placeholder.n if placeholder else 0
    if item.kind == "message" and item.session:
        last = "SELECT max(position) FROM items WHERE session = ? AND session != ''"
        item.position = (store.value(last, item.session) or 0) + 1
    _write(store, item, placeholder)
    return item


def _write(store: Store, item: Item, old: Item | None) -> None:
    if old:
        index.remove(store, old)
    if old and (old.title, old.speaker, old.text) != (item.title, item.speaker, item.text):
        _drop_vector(store, old)
    details = json.dumps(item.details, ensure_ascii=False) if item.details else "{}"
    row = {"n": item.n or None, "details": details}
    item.n = store.run(_WRITE, *(row[name] if name in row else getattr(item, name) for name in COLUMNS)).lastrowid or 0
    index.add(store, item)
    links.register_names(store, item, old)


def _merged(details: Record, changes: Record) -> Record:
    return {name: value for name, value in (details | changes).items() if value != ""}


def _joined(keeper: Item, twin: Item) -> Record:
    keys = list(dict.fromkeys([*absorbed_keys(keeper), twin.id, *absorbed_keys(twin)]))
    tags = (tag.strip() for item in (keeper, twin) for tag in item.keywords.split(","))
    keywords = keeper.keywords if twin.keywords == keeper.keywords else ", ".join(dict.fromkeys(filter(None, tags)))
    fields: Record = {
        "keywords": keywords,
        "source": max(keeper, twin, key=trust).source,
        "details": twin.details | keeper.details | {MERGED: keys},
        **{name: max(getattr(keeper, name), getattr(twin, name)) for name in ("importance", "confidence", "pinned")},
        # A moment later than both, so that an export from before the merge does not undo it.
        "updated_at": round(max(keeper.updated_at, twin.updated_at) + 1e-6, 6),
    }
    if keeper.layer == HISTORY:
        return fields | {"details": fields["details"] | {"repeats": len(keys) + 1}}
    leads = twin.category in STANDING_CATEGORIES and trust(twin) >= trust(keeper)
    category = twin.category if leads or keeper.category == "general" else keeper.category
    return fields | {"at": min(keeper.at, twin.at), "category": category}


def _drop_vector(store: Store, item: Item) -> None:
    """Leave a gap, which the next fill closes."""
    if store.run("DELETE FROM vectors WHERE item = ?", item.n).rowcount:
        store.run("DELETE FROM signs WHERE block = ?", item.n // schema.BLOCK)
