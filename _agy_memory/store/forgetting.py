"""Forget means gone: from every table, from the bytes of the file, and from later imports.

What `optimize` merges away or prunes is only retired. Its marker stays on this machine, and yields to an export or
an archive: it just keeps the same conversation, read again, from storing the item anew.
"""

from __future__ import annotations

import time

from .. import clock
from ..errors import BusyError
from ..item import COLUMNS, HISTORY, REPLY, Item, Record
from ..records import digest
from . import conversations, items, links, queue, revisions, rows, soundness, state
from .database import Store

CHECKPOINT_PATIENCE = 5.0  # seconds
MERGED = "_merged"  # the detail that lists the keys which an item has absorbed
PROMOTED_FROM = "promoted_from"  # the relation from knowledge to the entry of history that it repeats
_RETIRED = "retired:"  # starts such a marker's hash
_SESSIONS = "\0"  # stands for the project in a conversation's marker; no project has this name
_DRAWN = ".event."  # follows a message's key in the keys of the events that quote it
_SCRUB_DUE = "scrub_due"


def marker(key: str, project: str) -> str:
    """Only the key is hashed: a hash of a short text, such as a PIN, could be reversed by trying."""
    # A turn's key is unique by itself, and a later import may take the turn for another project's.
    return digest("forgotten", "" if key.startswith("message.") else project, key)


def forget(store: Store, item: Item, at: float) -> None:
    """Call `scrub` after the commit."""
    queue.drop_origin(store, item)
    linked, copies = [n for n, _, _ in links.neighbours(store, item.n, 10_000)], _copies(store, item)
    _unteach(store, item, at)
    items.remove(store, item)
    for key in (item.id, *absorbed_keys(item)):
        if not rows.exactly(store, key, item.project):
            mark(store, marker(key, item.project), max(at, item.updated_at))
    drop_loose_ends(store, linked)
    for copy in copies:
        forget(store, copy, at)
    if item.kind == "message":  # what was proposed on its word has its time
        store.run("DELETE FROM conflicts WHERE at = ?", item.at)
    _drop_traces(store)


def drop_loose_ends(store: Store, numbers: list[int]) -> list[Item]:
    """Remove those of the items that only stood for an end of forgotten links."""
    ends = [end for end in rows.numbered(store, numbers) if end.is_placeholder]
    loose = [end for end in ends if not links.neighbours(store, end.n, 1)]
    for end in loose:
        items.remove(store, end)
    return loose


def lessons_of(store: Store, decision: Item) -> list[Item]:
    """The learnings that `outcome` made of a decision's lessons, and nobody has rewritten since."""
    learned = "n IN (SELECT source FROM links WHERE target = ? AND relation = ?) AND instr(id, ?) = 1"
    lessons = rows.where(store, learned, decision.n, links.LEARNED_FROM, f"{decision.id}.lesson")
    taught = [past.details.get("lesson") for past in _states(store, decision)]
    return [lesson for lesson in lessons if lesson.text in taught]


def touched_by(store: Store, session: str) -> list[Item]:
    """The items that have, or once had, a value from a conversation."""
    past = "SELECT item FROM revisions WHERE json_extract(record, '$.session') = ?"
    present = "SELECT n FROM items WHERE session = ? AND session != ''"
    return rows.where(store, f"n IN ({present} UNION {past}) ORDER BY n", session, session)


def forget_session(store: Store, session: str, at: float) -> tuple[list[Item], list[Item]]:
    """Returns the items that went, and those that only lost the conversation's values and keep their others."""
    gone, kept = [], []
    for item in touched_by(store, session):
        if others := [past for past in _states(store, item) if past.session != session]:
            kept.append(_keep_only(store, item, others, at))
        else:
            forget(store, item, at)
            gone.append(item)
    store.run("DELETE FROM recalled WHERE session = ?", session)
    mark(store, marker(f"session {session}", _SESSIONS), max([at, *(item.updated_at for item in gone)]))
    _drop_traces(store)
    return gone, kept


def scrub(store: Store) -> bool:
    """Rewrite the file and empty its WAL, so that no deleted byte is left. Takes as long as copying the file.

    Returns False if another process kept part of the old content in use. The scrub then stays due.
    """
    try:
        with store.writing():
            due = state.get(store, _SCRUB_DUE)
            soundness.merge_all(store)
        store.outside_transaction("VACUUM")  # secure_delete misses the stale copies that moving a row leaves
        if not _empty_wal(store):
            return False
        with store.writing():
            if state.get(store, _SCRUB_DUE) == due:  # else another process has forgotten more meanwhile
                state.put(store, _SCRUB_DUE, 0)
    except BusyError:
        return False
    return True


def insist_on_scrub(store: Store) -> None:
    if not scrub(store):
        raise BusyError("Another process keeps forgotten text in use in the file. Try again when that has finished.")


def is_scrub_due(store: Store) -> bool:
    return bool(state.get(store, _SCRUB_DUE))


def mark(store: Store, hashed: str, at: float) -> bool:
    """Says whether this is news."""
    sql = "INSERT INTO forgotten VALUES (?, ?) ON CONFLICT (hash) DO UPDATE SET at = excluded.at WHERE excluded.at > at"
    return bool(store.run(sql, hashed, at).rowcount)


def retire(store: Store, key: str, project: str, at: float) -> None:
    mark(store, _retired(marker(key, project)), at)


def forgotten_at(store: Store, key: str, project: str, *, restoring: bool = False) -> float | None:
    """When the key was last forgotten or, unless one is `restoring` an exported item, retired."""
    if not store.value("SELECT 1 FROM forgotten"):  # spares most stores the hashing
        return None
    hashed = marker(key, project)
    sql = "SELECT max(at) FROM forgotten WHERE hash IN (?, ?)"
    at: float | None = store.value(sql, hashed, hashed if restoring else _retired(hashed))
    return at


def bars(store: Store, key: str, project: str, stated: float | None, *, restoring: bool = False) -> bool:
    """Whether a value for this key, stated then (None: at no known time), is one that was forgotten."""
    at = forgotten_at(store, key, project, restoring=restoring)
    return at is not None and (stated is None or stated <= at)


def bars_session(store: Store, session: str, stated: float | None) -> bool:
    """Whether what was said then in this conversation was forgotten with it, even if it had not been stored yet."""
    return bool(session) and bars(store, f"session {session}", _SESSIONS, stated)


def markers(store: Store) -> list[Record]:
    found = store.all("SELECT hash, at FROM forgotten WHERE instr(hash, ?) != 1 ORDER BY hash", _RETIRED)
    return [{"kind": "forgotten", "hash": hashed, "at": clock.iso(at)} for hashed, at in found]


def is_marker(text: str) -> bool:
    digits = text.removeprefix(_RETIRED)
    return len(digits) == (64 if digits == text else 20) and not digits.strip("0123456789abcdef")


def absorbed_keys(item: Item) -> list[str]:
    keys = item.details.get(MERGED)
    return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []


def _copies(store: Store, entry: Item) -> list[Item]:
    """What the engine has made of an entry of history by quoting it, and nobody has changed since."""
    if entry.layer != HISTORY:
        return []
    starts = (entry.id + _DRAWN, entry.id.removesuffix(REPLY) + _DRAWN + "error")  # an error quotes the reply too
    keys = {key for start in starts for key in conversations.keys_from(store, start)}
    events = (rows.exactly(store, key, entry.project) for key in sorted(keys))
    promoted = "n IN (SELECT source FROM links WHERE target = ? AND relation = ?)"
    unchanged = "NOT EXISTS (SELECT 1 FROM revisions WHERE item = n)"
    return [*filter(None, events), *rows.where(store, f"{promoted} AND {unchanged}", entry.n, PROMOTED_FROM)]


def _empty_wal(store: Store) -> bool:
    """SQLite waits for readers, but not for another checkpoint, which any write after a VACUUM starts."""
    deadline = time.monotonic() + CHECKPOINT_PATIENCE
    while store.outside_transaction("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.02)
    return True


def _unteach(store: Store, lesson: Item, at: float) -> None:
    """A decision keeps a copy of its lesson."""
    teaches = "kind = 'decision' AND n IN (SELECT target FROM links WHERE source = ? AND relation = ?)"
    for decision in rows.where(store, teaches, lesson.n, links.LEARNED_FROM):
        texts, states = [past.text for past in _states(store, lesson)], _states(store, decision)
        quoting = [past for past in states if past.details.get("lesson") in texts]
        for past in quoting:
            past.details = {name: value for name, value in past.details.items() if name != "lesson"}
        if quoting:
            _keep_only(store, decision, states, at)


def _states(store: Store, item: Item) -> list[Item]:
    """Copies of the item as it was and as it is, oldest first."""
    return [*revisions.states(store, item), item.but()]


def _retired(hashed: str) -> str:
    return _RETIRED + hashed[:20]  # short, because there is one for every pruned item


def _keep_only(store: Store, item: Item, states: list[Item], at: float) -> Item:
    """The last of the states stands. It counts as stated after the marker, which bars the others from imports."""
    at = max(at, item.updated_at)
    for table in ("revisions", "replaced", "conflicts", "vectors"):
        store.run(f"DELETE FROM {table} WHERE item = ?", item.n)
    current = items.adjust(store, item, **_whole(states[-1]) | {"updated_at": round(at + 1e-3, 6)})
    revisions.keep(store, current, states[:-1])
    mark(store, marker(item.id, item.project), at)
    return current


def _whole(item: Item) -> Record:
    return {name: getattr(item, name) for name in COLUMNS}


def _drop_traces(store: Store) -> None:
    def drop() -> None:
        for table in ("cache", "scratch", "signs"):  # they may hold traces of any item, and all can be made again
            store.run(f"DELETE FROM {table}")
        queue.clear_errors(store)
        state.put(store, _SCRUB_DUE, clock.now())

    store.deferred["traces"] = drop
