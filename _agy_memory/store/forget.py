"""Forget means gone: from every table, from the bytes of the file, and from later imports."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import cache

from .. import clock
from ..errors import BusyError
from ..item import ASSISTANT, COLUMNS, DRAWN, HISTORY, REPLY, REWRITTEN, TRUST, Item, Record
from . import conversations, index, links, markers, project_names, queue, read, revisions, state, write
from .database import Store
from .links import PROMOTED_FROM

REMOVED = "removed"

CHECKPOINT_PATIENCE = 5.0  # seconds
_SCRUB_DUE = "scrub_due"


def adopt_markers(store: Store, adopted: list[Record], count: Callable[[str, str], None]) -> int:
    """Forget here what another machine has. Returns how many items lost a value; `scrub` is then due.

    `count` hears each kind and outcome. The markers are stored in the transaction that acts on them, so one that is
    known needs no second look.
    """
    with store.reading():
        news = {each["hash"]: each for each in adopted if _is_news(each["at"], markers.marked_at(store, each["hash"]))}
        keys = store.run("SELECT n, id, project FROM items") if news else []
        names = cache(lambda project: [project, *project_names.former(store, project)])
        hashes = ((n, markers.of_item(key, name)) for n, key, project in keys for name in names(project))
        marked = {n: news[hashed]["at"] for n, hashed in hashes if hashed in news}
    losers: list[Item] = []
    if news:
        with store.writing():
            for hashed, each in news.items():
                markers.mark(store, hashed, min(each["at"], clock.now() + clock.SKEW), each.get("reason", markers.ITEM))
            for n, at in marked.items():
                losers += [item for item in read.numbered(store, [n]) if _forget_until(store, item, at)]
            for item in _of_forgotten_sessions(store):
                erase(store, item, item.updated_at)
                losers.append(item)
    for each in adopted:
        count("marker", write.ADDED if each["hash"] in news else write.UNCHANGED)
    for item in losers:
        count(item.kind, REMOVED)
    return len(losers)


def _is_news(at: float, known: float | None) -> bool:
    return known is None or (known < at and not clock.is_ahead(at))


def erase(store: Store, item: Item, at: float) -> list[Item]:
    """Returns it with all that the engine had made of it alone. Call `scrub` after the commit."""
    if not read.numbered(store, [item.n]):  # it went with another
        return []
    queue.drop_origin(store, item)
    linked, copies = [n for n, _, _ in links.neighbours(store, item.n, 10_000)], _copies(store, item)
    _unteach(store, item, at)
    write.remove(store, item)
    for key in (item.id, *item.merged_keys):
        if not read.exactly(store, key, item.project):
            markers.mark(store, markers.of_item(key, item.project), max(at, item.stated_at))
    if item.kind == "message":
        store.run("DELETE FROM conflicts WHERE at = ?", item.at)  # what was proposed on its word has its time
    if item.kind == "message" and item.speaker != ASSISTANT and item.source in TRUST:
        markers.mark(store, markers.of_turn(item.text, item.at), max(at, item.at), markers.TURN)
    drop_traces(store)
    return [item, *drop_loose_ends(store, linked), *(each for copy in copies for each in erase(store, copy, at))]


def drop_loose_ends(store: Store, numbers: list[int]) -> list[Item]:
    """Remove those of the items that only stood for an end of forgotten links."""
    ends = [end for end in read.numbered(store, numbers) if end.is_placeholder]
    loose = [end for end in ends if not links.neighbours(store, end.n, 1)]
    for end in loose:
        write.remove(store, end)
    return loose


def lessons_of(store: Store, decision: Item) -> list[Item]:
    """The learnings that `outcome` made of a decision's lessons, and nobody has rewritten since."""
    learned = "n IN (SELECT source FROM links WHERE target = ? AND relation = ?) AND instr(id, ?) = 1"
    lessons = read.where(store, learned, decision.n, links.LEARNED_FROM, f"{decision.id}.lesson")
    taught = [past.details.get("lesson") for past in _states(store, decision)]
    return [lesson for lesson in lessons if lesson.text in taught and REWRITTEN not in lesson.details]


def touched_by(store: Store, session: str) -> list[Item]:
    """The items that have, or once had, a value from a conversation."""
    past = "SELECT item FROM revisions WHERE json_extract(record, '$.session') = ?"
    present = "SELECT n FROM items WHERE session = ? AND session != ''"
    return read.where(store, f"n IN ({present} UNION {past}) ORDER BY n", session, session)


def erase_conversation(store: Store, session: str, at: float) -> tuple[list[Item], list[Item]]:
    """Returns the items that went, and those that only lost the conversation's values and keep their others."""
    gone, kept = [], []
    for item in touched_by(store, session):
        if not read.numbered(store, [item.n]):  # it went with another
            continue
        if others := [past for past in _states(store, item) if past.session != session]:
            kept.append(_keep_only(store, item, others, at))
        else:
            gone += erase(store, item, at)
    for table in ("recalled", "handed", "state"):
        store.run(f"DELETE FROM {table} WHERE session = ?", session)
    markers.mark(
        store, markers.of_conversation(session), max([at, *(item.updated_at for item in gone)]), markers.CONVERSATION
    )
    drop_traces(store)
    return gone, kept


def scrub(store: Store) -> bool:
    """Rewrite the file and empty its WAL, so that no deleted byte is left. Takes as long as copying the file.

    Returns False if another process kept part of the old content in use. The scrub then stays due.
    """
    try:
        with store.writing():
            due = state.get(store, _SCRUB_DUE)
            index.merge_all(store)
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


def _forget_until(store: Store, item: Item, at: float) -> bool:
    """A value that was stated after the forgetting stays, without its past. Says whether anything went."""
    if item.stated_at <= at:
        erase(store, item, at)
        return True
    if not store.run("DELETE FROM revisions WHERE item = ? AND updated_at <= ?", item.n, at).rowcount:
        return False
    store.run("DELETE FROM replaced WHERE item = ?", item.n)
    revisions.note_replaced(store, item, [past["text"] for past in revisions.of(store, item)])
    return True


def _of_forgotten_sessions(store: Store) -> Iterator[Item]:
    """This machine may hold more of a conversation than the one that forgot it."""
    for session in store.column("SELECT DISTINCT session FROM items WHERE session != ''"):
        if markers.bars_session(store, session, None):
            for item in read.where(store, "session = ? AND session != '' ORDER BY n DESC", session):
                if item.layer == HISTORY and markers.bars_session(store, session, item.updated_at):
                    yield item


def _copies(store: Store, entry: Item) -> list[Item]:
    """What the engine has made of an entry of history by quoting it, and nobody has changed since."""
    if entry.layer != HISTORY:
        return []
    starts = (entry.id + DRAWN, entry.id.removesuffix(REPLY) + DRAWN + "error")  # an error quotes the reply too
    keys = {key for start in starts for key in conversations.keys_from(store, start)}
    events = (read.exactly(store, key, entry.project) for key in sorted(keys))
    promoted = "n IN (SELECT source FROM links WHERE target = ? AND relation = ?)"
    unchanged = "NOT EXISTS (SELECT 1 FROM revisions WHERE item = n)"
    return [*filter(None, events), *read.where(store, f"{promoted} AND {unchanged}", entry.n, PROMOTED_FROM)]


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
    for decision in read.where(store, teaches, lesson.n, links.LEARNED_FROM):
        texts, states = [past.text for past in _states(store, lesson)], _states(store, decision)
        quoting = [past for past in states if past.details.get("lesson") in texts]
        for past in quoting:
            past.details = {name: value for name, value in past.details.items() if name != "lesson"}
        if quoting:
            _keep_only(store, decision, states, at)


def _states(store: Store, item: Item) -> list[Item]:
    """Copies of the item as it was and as it is, oldest first."""
    return [*revisions.states(store, item), item.but()]


def _keep_only(store: Store, item: Item, states: list[Item], at: float) -> Item:
    """The last of the states stands. It counts as stated after the marker, which bars the others from imports."""
    at = max(at, item.updated_at)
    revisions.drop(store, item)
    for table in ("conflicts", "vectors"):
        store.run(f"DELETE FROM {table} WHERE item = ?", item.n)
    current = write.adjust(store, item, **_whole(write.stated(states[-1], round(at + 1e-3, 6))))
    revisions.keep(store, current, states[:-1])
    markers.mark(store, markers.of_item(item.id, item.project), at)
    return current


def _whole(item: Item) -> Record:
    return {name: getattr(item, name) for name in COLUMNS}


def drop_traces(store: Store) -> None:
    """At the commit, remove all that may quote an item, and note that a scrub is due."""

    def drop() -> None:
        for table in ("cache", "signs"):  # they may hold traces of any item, and all can be made again
            store.run(f"DELETE FROM {table}")
        state.drop_quotations(store)
        queue.clear_errors(store)
        state.put(store, _SCRUB_DUE, clock.now())

    store.deferred["traces"] = drop
