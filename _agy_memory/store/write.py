"""Write items, by one path: one key, one value, with its past."""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, notice
from ..item import (
    COLUMNS,
    ENOUGH_CONVERSATIONS,
    FIELDS,
    HISTORY,
    POLICIES,
    STANDING_CATEGORIES,
    TIMES,
    Detail,
    Item,
    Origin,
    Record,
    Source,
    Value,
    trust,
)
from ..records import to_json
from ..text.cues import is_about_this_machine
from . import changes, conversations, gate, index, links, markers, read, revisions, schema, state, usage
from .database import Store, placeholders
from .gate import Writer
from .read import by_key

ADDED, UPDATED, UNCHANGED = "added", "updated", "unchanged"
OUTDATED = "outdated"  # a newer value was there, so this one became a revision
CONFLICT = "conflict"  # a more trusted value was there, so this one waits for review

_CONTENT = tuple(name for name in FIELDS if name not in (*TIMES, "details"))
_STATEMENT = {"text", "title", "status", "details"}  # a write without these only pins, rates or files an item
_WRITE = f"INSERT OR REPLACE INTO items ({', '.join(COLUMNS)}) VALUES ({placeholders(COLUMNS)})"


def link_end(store: Store, key: str, project: str, by: Writer) -> Item:
    """Return the item that a link's end names. An unknown key becomes an entity, which any kind may fill later."""

    placeholder = {"kind": "entity", "id": key, "project": project, "text": key, "source": Source.LINK}
    return read.find(store, key, project) or put(store, placeholder, Writer(by.origin, by.project))[0]


def put(store: Store, fields: Record, by: Writer, *, is_copy: bool = False) -> tuple[Item, str]:
    """Write checked fields to their key, through the gate. Return the item as it now stands, and what happened.

    Omitted fields keep their values. Details merge by name, and an empty one is removed. The value dates from
    `updated_at`, else from `at`, else from now, and `replace` decides whether it stands. The item is linked to the
    entities that it names, unless it `is_copy` from an export, which brings its own links.
    """
    fields = gate.admit(store, fields, by)
    if "text" in fields and not is_copy and by.origin != Origin.FILE:
        machine = state.machine(store) if is_about_this_machine(fields["text"]) else ""
        fields = fields | {"details": fields.get("details", {}) | {Detail.MACHINE: machine}}
    if fields.get("kind") != "message":  # a turn's time tells it from its repeat
        fields = _without_future_times(fields)
    said = fields.get("updated_at", fields.get("at"))
    if (held := gate.blocking_item(store, fields, by)) and held.kind == fields.get("kind", held.kind):
        return held, propose(store, held, fields, clock.now() if said is None else said)
    old = by_key(store, fields["id"], fields.get("project", ""))
    if held and not old and by.origin != Origin.FILE:
        old = held  # it is of another kind, and must not be hidden either
    elif held and not old:
        return put(store, fields | {"id": f"{fields['id']}.{fields['kind']}"}, by)
    if old is None or (old.is_placeholder and fields.get("source") != old.source):
        item, outcome = _add(store, fields, old, clock.now() if said is None else said), ADDED
    elif fields.get("kind", old.kind) != old.kind:
        raise AgyMemoryError(
            f"The key {old.id!r} holds {'an' if old.kind[0] == 'e' else 'a'} {old.kind}, so it cannot take this "
            f"{fields['kind']}. Choose another key, or forget that one first."
        )
    else:
        item, outcome = replace(store, old, _changed(old, fields, said))
    if outcome in (ADDED, UPDATED) and not is_copy:
        links.add_mentions(store, item)
    return item, outcome


def propose(store: Store, held: Item, fields: Record, at: float) -> str:
    """Keep for review a value that may not replace an item's. One that is older, or the same, changes nothing."""
    if fields.get("text", held.text) == held.text or at < held.stated_at:
        return UNCHANGED
    add_conflict(store, held, fields["text"], fields.get("source") or fields["origin"], at)
    return CONFLICT


def replace(store: Store, old: Item, new: Item) -> tuple[Item, str]:
    """Let one of two states of an item stand. The other becomes a revision or, if it is the newer, a conflict."""
    new = new.but(id=old.id)  # it may have come by a key that was merged away
    if _content(new) == _content(old):
        if new.stated_at > old.stated_at:  # said again: an older statement must not win later
            return adjust(store, old, **vars(stated(old, new.stated_at))), UNCHANGED
        return old, UNCHANGED
    is_later = new.updated_at >= old.updated_at or clock.is_ahead(old.updated_at)
    wins = is_later if new.text == old.text else gate.prevails(new, old)
    wins = wins and not (new.updated_at <= old.updated_at and revisions.has(store, new))
    winner, loser = (new, old) if wins else (old, new)
    current = _with_losers_origin_and_pin(winner, loser)
    if vars(current) != vars(old):
        _write(store, current, old)
        if current.text != old.text:
            links.drop_made_from(store, old)
        links.drop_stale_mentions(store, old, current)
        revisions.drop_copy(store, current)
    if current.text != old.text:
        clear_conflicts(store, current)
    if loser.text != winner.text and loser.stated_at > winner.stated_at and not gate.prevails(loser, winner):
        add_conflict(store, current, loser.text, loser.source or loser.origin, loser.stated_at)
        return current, UPDATED if wins else CONFLICT
    is_news = _content(loser) != _content(current) and revisions.keep(store, current, [loser])
    return current, UPDATED if wins and vars(current) != vars(old) else OUTDATED if is_news else UNCHANGED


def stated(item: Item, at: float) -> Item:
    """Return the item with its text stated at that time."""
    return item.but(updated_at=at, details=_merged(item.details, {Detail.STATED_AT: ""}))


def confirm(store: Store, item: Item, message: Item, origin: str) -> Item:
    """Note that a message has said again what an item holds. The item gains its origin, if that is more trusted."""
    hashes = dict.fromkeys([*str(item.details.get(Detail.CONVERSATIONS, "")).split(), conversations.hash_of(message)])
    at = max(item.updated_at, clock.now() if clock.is_ahead(message.at) else message.at)
    usage.use(store, [item], at)
    details = item.details | {Detail.CONVERSATIONS: " ".join(list(hashes)[:ENOUGH_CONVERSATIONS])}
    origin = max(item.origin, origin, key=Origin.TRUST.__getitem__)
    return adjust(store, item, details=details, updated_at=at, origin=origin)


def adjust(store: Store, item: Item, **fields: Value) -> Item:
    """Change fields by the engine's own doing, such as aging: no revision, and the item's times stay."""
    _write(store, changed := item.but(**fields), item)
    return changed


def remove(store: Store, item: Item) -> None:
    """Delete an item and all that refers to it. `forget.erase` also sees that it stays gone."""
    index.remove(store, item)
    store.run("DELETE FROM items WHERE n = ?", item.n)
    for table, columns in schema.REFERENCES.items():
        for column in columns:
            store.run(f"DELETE FROM {table} WHERE {column} = ?", item.n)


def free_key(store: Store, key: str, project: str) -> None:
    """Let a key that was merged away name an item of its own again."""
    store.run("DELETE FROM former_keys WHERE id = ? AND project = ?", key, project)


def conflicts(store: Store, item: Item) -> list[Record]:
    rows = store.all("SELECT text, source, at FROM conflicts WHERE item = ? ORDER BY at", item.n)
    return [{"text": text, "source": source, "at": clock.iso(at)} for text, source, at in rows]


def add_conflict(store: Store, item: Item, text: str, source: str, at: float) -> None:
    if not store.value("SELECT 1 FROM conflicts WHERE item = ? AND text = ?", item.n, text):
        store.run("INSERT INTO conflicts VALUES (?, ?, ?, ?)", item.n, text, source, at)


def clear_conflicts(store: Store, item: Item) -> None:
    store.run("DELETE FROM conflicts WHERE item = ?", item.n)


def merge(store: Store, keeper: Item, twin: Item, now: float, text: str | None = None) -> Item:
    """Make two items one. The keeper takes the twin's key, links, past and uses, and the twin itself as a revision.

    Of an agent's routine step only the count is kept, so that repeating one takes no more room.
    """
    for end, other in (("source", "target"), ("target", "source")):
        store.run(f"UPDATE OR IGNORE links SET {end} = ? WHERE {end} = ? AND {other} != ?", keeper.n, twin.n, keeper.n)
    for table in () if twin.is_logged_action else ("revisions", "conflicts", "replaced"):
        store.run(f"UPDATE OR IGNORE {table} SET item = ? WHERE item = ?", keeper.n, twin.n)
    for at, weight in usage.of(store, [twin.n])[twin.n][0]:
        usage.use(store, [keeper], at, weight)
    remove(store, twin)
    if twin.id != keeper.id:
        changes.note(store, changes.REMOVAL, twin.id, twin.project, keeper.id, is_gone=True)
    links.note_all(store, keeper)
    merged = adjust(store, keeper, **_joined(keeper, twin), text=text or keeper.text)
    if not twin.is_logged_action:
        markers.retire(store, twin.id, twin.project, max(now, twin.updated_at))
        twin = twin.but(details=_merged(twin.details, {Detail.MERGED: ""}))
        revisions.keep(store, merged, [twin] if merged.text == keeper.text else [twin, keeper])
    return merged


def _add(store: Store, fields: Record, placeholder: Item | None, moment: float) -> Item:
    defaults = POLICIES[fields["kind"]].defaults | {"at": moment, "updated_at": moment}
    item = Item(**defaults | fields | {"details": _merged({}, fields.get("details", {}))})
    item.n = placeholder.n if placeholder else 0
    if item.session and (item.kind == "message" or item.is_logged_action):
        item.session = conversations.note_active(store, item.agent, item.project, item.session, item.at)
    if item.kind == "message" and item.session:
        last = "SELECT max(position) FROM items WHERE session = ? AND session != ''"
        item.position = (store.value(last, item.session) or 0) + 1
    _write(store, item, placeholder)
    return item


def _write(store: Store, item: Item, old: Item | None) -> None:
    if old:
        index.remove(store, old)
    is_reworded = old and (old.title, old.speaker, old.text) != (item.title, item.speaker, item.text)
    if is_reworded and store.run("DELETE FROM vectors WHERE item = ?", item.n).rowcount:  # the next fill closes the gap
        store.run("DELETE FROM signs WHERE block = ?", item.n // schema.BLOCK)
    row = {"n": item.n or None, "details": to_json(item.details) if item.details else "{}"}
    item.n = store.run(_WRITE, *(row[name] if name in row else getattr(item, name) for name in COLUMNS)).lastrowid or 0
    index.add(store, item)
    changes.note(store, changes.ITEM, item.id, item.project)
    links.register_names(store, item, old)
    if Detail.MERGED in item.details and not item.is_logged_action:
        former = ((key, item.project, item.n) for key in item.merged_keys)
        store.run_many("INSERT OR REPLACE INTO former_keys VALUES (?, ?, ?)", former)


def _merged(details: Record, newer: Record) -> Record:
    return {name: value for name, value in (details | newer).items() if value != ""}


def _joined(keeper: Item, twin: Item) -> Record:
    keys = list(dict.fromkeys([*keeper.merged_keys, twin.id, *twin.merged_keys]))
    tags = (tag.strip() for item in (keeper, twin) for tag in item.keywords.split(","))
    keywords = keeper.keywords if twin.keywords == keeper.keywords else ", ".join(dict.fromkeys(filter(None, tags)))
    details = twin.details | keeper.details | {Detail.MERGED: "" if twin.is_logged_action else keys}
    # A moment later than both, so that an export from before the merge does not undo it.
    updated_at = round(max(keeper.updated_at, twin.updated_at) + 1e-6, 6)
    fields: Record = {
        "keywords": keywords,
        **{name: getattr(max(keeper, twin, key=trust), name) for name in ("source", "origin")},
        **{name: max(getattr(keeper, name), getattr(twin, name)) for name in ("importance", "confidence", "pinned")},
        "updated_at": updated_at,
    }
    if keeper.layer == HISTORY:
        return fields | {"details": _merged(details, _counted_together(keeper, twin))}
    leads = twin.category in STANDING_CATEGORIES and trust(twin) >= trust(keeper)
    category = twin.category if leads or keeper.category == "general" else keeper.category
    details[Detail.STATED_AT] = max(keeper.stated_at, twin.stated_at) if Detail.STATED_AT in details else ""
    return fields | {"at": min(keeper.at, twin.at), "category": category, "details": _merged(details, {})}


def _counted_together(keeper: Item, twin: Item) -> Record:
    """Return how often an event happened. A twin from within the keeper's time has come back from another machine."""
    first, its_first = (each.details.get(Detail.FIRST_AT, each.at) for each in (keeper, twin))
    is_counted = Detail.FIRST_AT in keeper.details and first <= its_first and twin.at < keeper.at
    repeats = keeper.repeats + (0 if is_counted else twin.repeats)
    return {Detail.REPEATS: repeats, Detail.FIRST_AT: min(first, its_first)}


def _changed(old: Item, fields: Record, said: float | None) -> Item:
    """Return the item as a write would leave it."""
    now = clock.now()
    moment = said if said is not None else now if clock.is_ahead(old.updated_at) else max(now, old.updated_at)
    text_from = {Detail.STATED_AT: old.stated_at if _STATEMENT.isdisjoint(fields) else ""}
    details = _merged(old.details | text_from, fields.get("details", {}))
    return old.but(**fields | {"details": details, "at": min(old.at, fields.get("at", old.at)), "updated_at": moment})


def _content(item: Item) -> list[Value]:
    return [_merged(item.details, {Detail.STATED_AT: ""}), *(getattr(item, name) for name in _CONTENT)]


def _with_losers_origin_and_pin(winner: Item, loser: Item) -> Item:
    """Return the state that stands, with what the other adds: a more trusted origin, or a later pin or rating."""
    kept = winner.but()
    if keys := list(dict.fromkeys(winner.merged_keys + loser.merged_keys)):
        kept.details = kept.details | {Detail.MERGED: keys}
    if loser.text == winner.text:
        if trust(loser) > trust(winner) and winner.kind != "message" and loser.is_rule >= winner.is_rule:
            kept.source, kept.origin, kept.confidence = loser.source, loser.origin, loser.confidence
            kept.learned_in = loser.learned_in
    elif Detail.STATED_AT in loser.details and loser.updated_at > winner.updated_at:
        kept.pinned, kept.importance, kept.updated_at = loser.pinned, loser.importance, loser.updated_at
        kept.details = kept.details | {Detail.STATED_AT: winner.stated_at}
    return kept


def _without_future_times(fields: Record) -> Record:
    """Return fields in which a time in the future counts as now, or nothing could replace their value."""
    ahead = [name for name in TIMES if name in fields and clock.is_ahead(fields[name])]
    if ahead:
        day = clock.local_day(fields[ahead[0]])
        notice(f"{fields['id']!r:.100} is dated {day}, in the future. It counts as of now.")
    return fields | dict.fromkeys(ahead, clock.now())
