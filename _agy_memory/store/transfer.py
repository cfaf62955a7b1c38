"""Export and import: the whole store as records, and records merged into it. A second import changes nothing."""

from __future__ import annotations

import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from ..errors import AgyMemoryError
from ..files import create_private
from ..item import HISTORY, POLICIES, Detail, Item, Key, Record, Source, Value, without
from ..project import EVERY
from ..records import ends_of, hex_hash, to_record
from ..text import compare
from . import conversations, forget, index, links, markers, pauses, read, revisions, schema, write
from .caller import Caller
from .database import PAUSE, Store, connect, explain
from .forget import REMOVED, adopt_markers
from .gate import Writer
from .opening import File, scratch

BATCH = 2_000  # records a transaction; small enough that other writers wait a fraction of a second
BATCH_CHARACTERS = 1_000_000
# The kinds of record that are no items. The first is also an outcome.
FORGOTTEN, LINK, PAUSED, CONVERSATION = OTHER_KINDS = "forgotten", "link", "pause", "conversation"

_ENDS = ("source", "target")
Thing = TypeVar("Thing")


def export(store: Store) -> Iterator[Record]:
    """Yield markers, pauses and conversations, then items in the order of storing, then links, all of one moment."""
    with store.reading():
        yield from markers.exported(store)
        yield from pauses.exported(store)
        yield from conversations.exported(store)
        yield from (whole_record(store, item) for item in read.walk(store))
        yield from links.every(store, read.ALL)


def export_for(caller: Caller, filters: Record, with_conversations: bool) -> Iterator[Record]:
    """Yield everything, or what passes a caller's filters. Of a project, that is by default only its knowledge."""
    with File(caller.store.path) as store:  # its own connection, so that the caller may write between two records
        if not filters:
            yield from export(store)
            return
        only = caller.filter({"project": EVERY} | filters)
        is_whole = with_conversations or "project" not in filters
        yield from export_some(store, only if is_whole else read.without_history(only))


def export_some(store: Store, only: read.Filter) -> Iterator[Record]:
    """Yield the items that pass a filter and the gate out, without past or quotation, and the links among them."""
    with store.showing():
        keys = set[Key]()
        for item in read.walk(store, only):
            keys.add((item.id, item.project))
            yield to_record(item.but(details=without(item.details, Detail.QUOTE)))
        yield from (link for link in links.every(store, only) if keys.issuperset(ends_of(link)))


def whole_record(store: Store, item: Item) -> Record:
    attached = {"revisions": revisions.of(store, item), "conflicts": write.conflicts(store, item)}
    return to_record(item) | {name: records for name, records in attached.items() if records}


def stated_at(record: Record) -> float | None:
    """Return when a record's text was stated; None if it does not say."""
    moment: float | None = record.get("updated_at", record.get("at"))
    return moment and Item(updated_at=moment, details=record.get("details", {})).stated_at


def merge_all(store: Store, records: Iterable[Record], count: Callable[[str, str], None], by: Writer) -> None:
    """Merge checked records in batches, the markers first, and `count` each outcome. A removal makes a scrub due."""
    adopted: dict[str, float] = {}
    added = removed = 0
    blocked: list[Record] = []
    moved: dict[Key, str] = {}  # the keys that records got in place of their own
    for are_markers, group in groupby(records, lambda record: record["kind"] == FORGOTTEN):
        if are_markers:
            listed = list(group)
            adopted = {record["hash"]: record["at"] for record in listed}
            removed = adopt_markers(store, listed, count)
            continue
        for batch in batches(group, lambda record: len(record.get("text", ""))):
            with store.writing():
                outcomes = [(record["kind"], _merge(store, record, by, adopted, moved)) for record in batch]
            for record, (kind, outcome) in zip(batch, outcomes, strict=True):
                added += outcome == write.ADDED
                if (kind, outcome) == (LINK, FORGOTTEN):
                    blocked.append(record)
                count(kind, outcome)
    for end in _drop_loose_ends(store, blocked):
        removed += 1
        count(end.kind, REMOVED)
    if not removed:
        tidy_after(store, added)


def batches(things: Iterable[Thing], characters: Callable[[Thing], int], most: int = BATCH) -> Iterator[list[Thing]]:
    """Yield as much as one transaction should write, with a pause between two batches."""
    batch, size = list[Thing](), 0
    for thing in things:
        batch.append(thing)
        size += characters(thing)
        if len(batch) == most or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
            time.sleep(PAUSE)
    if batch:
        yield batch


def tidy_after(store: Store, added: int) -> None:
    """Merge the index after an import. That costs what the whole store costs, so only a large import pays for it."""
    if added >= BATCH:
        with store.writing():
            if added * 4 > sum(count for count, _ in index.totals(store).values()):
                index.merge_all(store)


def records_of(path: str) -> Iterator[Record]:
    """Yield all that a database of ours or of the legacy engine holds."""
    with _only_read(path) as source:
        is_legacy = _version(source, path) == schema.LEGACY
        with _copy(source) as store:
            # A legacy file's placeholders are made on reading, and would pass for newer than any forgetting.
            unwanted = ("entity", Source.LINK) if is_legacy else None
            yield from (each for each in export(store) if (each["kind"], each.get("source")) != unwanted)


def rows_of(path: str, query: str) -> Iterator[tuple[Value, ...]]:
    """Yield what another program's database answers."""
    with _only_read(path) as source:
        yield from source.execute(query)


def can_answer(path: str, query: str) -> bool:
    """Tell whether a database has the tables and columns of a query."""
    try:
        return bool(list(rows_of(path, f"EXPLAIN {query}")))
    except AgyMemoryError:  # if it is damaged, reading it as one of ours says so
        return False


@contextmanager
def _only_read(path: str) -> Iterator[sqlite3.Connection]:
    path = os.path.realpath(path)
    # Closing an ordinary connection would fold the WAL into the file, and a read-only one would leave a new WAL.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") or os.path.exists(f"{path}-journal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True)) as source:
            yield source
    except sqlite3.Error as error:
        raise explain(error, path) from error


@contextmanager
def scratch_copy(store: Store) -> Iterator[Store]:
    """Yield a store that holds the same, and is thrown away."""
    with ExitStack() as afterwards:
        with store.reading():
            copy = afterwards.enter_context(_copy(store.connection))
        yield copy


def _merge(store: Store, record: Record, by: Writer, adopted: dict[str, float], moved: dict[Key, str]) -> str:
    if record["kind"] == LINK:
        ends = {end: moved[key] for end, key in zip(_ENDS, ends_of(record), strict=True) if key in moved}
        return _merge_link(store, record | ends, by)
    if record["kind"] == CONVERSATION and (by.is_foreign or _may_repeat_forgotten(store, record)):
        record |= {"title": "", "summary": "", "open": [], "read_to": 0}
    if record["kind"] == CONVERSATION:
        return write.ADDED if conversations.adopt(store, record) else write.UNCHANGED
    if record["kind"] == PAUSED:
        return write.ADDED if pauses.adopt(store, pauses.from_record(record)) else write.UNCHANGED
    if record.get("session") and (record["kind"] == "message" or Item(**record).is_logged_action):
        address = record.get("agent", ""), record.get("project", ""), record["session"]
        record["session"] = conversations.name_of(store, *address)
    pasts, conflicts = record.pop("revisions", []), record.pop("conflicts", [])
    key, project, stated = record["id"], record.get("project", ""), stated_at(record)
    forgotten_at = markers.forgotten_at(store, key, project, restoring="updated_at" in record)
    is_forgotten = forgotten_at is not None and (stated is None or stated <= forgotten_at)
    if not is_forgotten and "updated_at" not in record:
        is_forgotten = markers.blocks_text(store, record["text"], stated, POLICIES[record["kind"]].layer)
    if is_forgotten or markers.blocks_session(store, record.get("session", ""), stated, project):
        return FORGOTTEN
    if machine := record.get("details", {}).get(Detail.MACHINE):
        record["id"] = moved[key, project] = _key_on(store, str(machine), key, project)
        key = record["id"]
    if (old := read.by_key(store, key, project)) and _only_share_a_key(store, old, record, pasts):
        if record["at"] > old.at:
            record["id"] = moved[key, project] = _second_key(key, record["at"])
        else:
            write.adjust(store, old, id=_second_key(key, old.at))
    item, outcome = _merge_item(store, record, by)
    if pasts:
        states = [revisions.as_item(item, {"updated_at": item.at} | past) for past in pasts]
        # A machine that knows of the forgetting has only kept what may be kept.
        if forgotten_at is not None and adopted.get(markers.of_item(key, project)) != forgotten_at:
            states = [past for past in states if past.stated_at > forgotten_at]
        revisions.keep(store, item, [past for past in states if to_record(past) != to_record(item)])
    for conflict in conflicts if outcome in (write.ADDED, write.UPDATED) else ():
        write.add_conflict(store, item, conflict["text"], conflict.get("source", ""), conflict.get("at", item.at))
    return outcome


def _may_repeat_forgotten(store: Store, conversation: Record) -> bool:
    text = str(conversations.Digest(conversation["title"], conversation["summary"], conversation["open"]))
    is_gone = markers.blocks_session(store, conversation["session"], None, conversation["project"])
    return is_gone or markers.blocks_text(store, text, None, HISTORY)


def take_digest(store: Store, record: Record) -> None:
    """Let a conversation's checked record stand, as it is the later of two, unless its digest has read less."""
    name = conversations.name_of(store, record["agent"], record["project"], record["session"])
    is_behind = conversations.is_read(store, Item(session=name, position=record["read_to"] + 1))
    if not is_behind and not _may_repeat_forgotten(store, record):
        conversations.keep_digest(store, name, conversations.Digest(record["title"], record["summary"], record["open"]))


def _only_share_a_key(store: Store, old: Item, record: Record, pasts: list[Record]) -> bool:
    """Tell whether two machines each made this key for a thing of their own: "my car is red", "my car is a Tesla"."""
    are_learned = Detail.SAID_IN in old.details and Detail.SAID_IN in record.get("details", ())
    if not are_learned or record.get("at", old.at) == old.at:
        return False
    ours, theirs = ({each["text"] for each in states} for states in (revisions.of(store, old), pasts))
    have_no_common_text = {old.text, *ours}.isdisjoint({record["text"], *theirs})
    return have_no_common_text and not compare.share_a_sort(old.text, record["text"])


def _second_key(key: str, first_stored: float) -> str:
    """Return the key of the later one. Both machines come to the same."""
    return f"{key}.{hex_hash(first_stored)[:6]}"


def _key_on(store: Store, machine: str, key: str, project: str) -> str:
    """Return the key for what was said of one machine. Where another has used that key, each keeps its own value."""
    plain = key.removesuffix(f"@{machine}")
    held = read.by_key(store, plain, project)
    if held and held.details.get(Detail.MACHINE) == machine:
        return plain
    return f"{plain}@{machine}" if held and Detail.MACHINE in held.details and held.layer != HISTORY else key


def _merge_item(store: Store, fields: Record, by: Writer) -> tuple[Item, str]:
    """Merge an item. A record with `updated_at` is a whole state, whose omissions are blank; any other is a write."""
    old = read.by_key(store, fields["id"], fields.get("project", ""))
    if old and Item(**fields).is_placeholder:
        return old, write.UNCHANGED
    if "updated_at" not in fields:
        if old and (outcome := _if_known(store, old, fields)):
            return old, outcome
        source = {"source": ""} if old and old.is_recorded else {}
        return write.put(store, source | fields, by)
    if old and old.kind == fields["kind"] and not old.is_placeholder:
        kept = {"n": old.n, "position": old.position, "at": min(old.at, fields.get("at", old.at))}
        details = {name: value for name, value in fields.get("details", {}).items() if value != ""}  # as in any write
        new = Item(**fields | kept | {"details": details})
        if new.updated_at == old.updated_at and _as_stated(new) == _as_stated(old):
            return old, write.UNCHANGED
        return write.replace(store, old, new)
    return write.put(store, {"category": "", "status": ""} | fields, by, is_copy=True)


def _as_stated(item: Item) -> Record:
    """Return its fields without what upkeep changes as time passes: each machine does that for itself."""
    status = "active" if item.status in ("cooling", "historic") else item.status
    confidence = 1.0 if item.is_recorded else item.confidence
    return to_record(item.but(status=status, details=without(item.details, Detail.PROMOTED), confidence=confidence))


def _if_known(store: Store, old: Item, fields: Record) -> str:
    """Return the outcome of a write that a file has made before, so that a second import revives no old value."""
    stated = stated_at(fields)
    if fields["text"] == old.text:
        written = fields | {"details": old.details | fields.get("details", {})}
        return write.UNCHANGED if stated is None and vars(old.but(**written)) == vars(old) else ""
    if old.source == Source.NOTE and old.details.get(Detail.FILE, "") == fields.get("details", {}).get(Detail.FILE):
        return ""  # its own file has gone back to an earlier text
    sql = "SELECT 1 FROM revisions WHERE item = ? AND updated_at >= ? AND json_extract(record, '$.text') = ?"
    if not store.value(sql, old.n, float("-inf") if stated is None else stated, fields["text"]):
        return ""
    return write.OUTDATED if stated is None else write.UNCHANGED


def _merge_link(store: Store, record: Record, by: Writer) -> str:
    ends = ends_of(record)
    if any(markers.blocks_key(store, *end, None) and not read.find(store, *end) for end in ends):
        return FORGOTTEN
    source, target = (write.link_end(store, *end, by) for end in ends)
    return write.ADDED if links.add(store, source, record["relation"], target) else write.UNCHANGED


def _drop_loose_ends(store: Store, blocked: list[Record]) -> list[Item]:
    """Remove the entities that only forgotten links had named. An export from before a `forget` holds them."""
    if not blocked:
        return []
    with store.writing():
        ends = {item.n for link in blocked for end in ends_of(link) if (item := read.find(store, *end))}
        if gone := [loose for n in ends for loose in forget.drop_loose_ends(store, [n])]:
            forget.drop_traces(store)
        return gone


def _version(source: sqlite3.Connection, path: str) -> int:
    is_ours = source.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID
    if not is_ours and not source.execute("SELECT 1 FROM pragma_table_info('memories') WHERE name = 'fact'").fetchone():
        raise AgyMemoryError("it is another program's database. Export its table as CSV, and import that.")
    return schema.version_of(source, path)


@contextmanager
def _copy(source: sqlite3.Connection) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(prefix="agy-memory-") as folder:
        create_private(path := os.path.join(folder, "memory.db"))
        with closing(connect(path)) as target:
            source.backup(target)
        with closing(scratch(path)) as store:
            yield store
