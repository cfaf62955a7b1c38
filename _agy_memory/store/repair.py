"""Check the file's pages, give unused ones back, and read what is left of a damaged file into a new one.

SQLite gives up on a whole file whose first page is damaged, and on all rows below a damaged inner page. So `salvage`
reads the items from the pages themselves, by the file format (https://www.sqlite.org/fileformat2.html), and knows them
by their shape. Deleted rows do not come back that way, because they were overwritten.
"""

from __future__ import annotations

import json
import os
import sqlite3
import struct
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from typing import BinaryIO

from ..errors import AgyMemoryError
from ..item import COLUMNS, ENDS, Item, Value
from ..records import checked, upgraded
from . import changes, links, markers, pauses, read, revisions, schema, state, write
from .database import Store, connect, placeholders

WORTH_VACUUM = 0.25  # the share of the file that must be unused
SMALLEST_GAIN = 1_000_000  # bytes
CHECKPOINT_PATIENCE = 5.0  # seconds

# Their rows cannot be known by their shape: on the page, a link looks like its reverse in the index.
_READ_BY_SQLITE = ("links", "usage", "queue", "project_names", "conversations", "branches", "handed", "changes")
_ADDED_BY_1002 = ("origin", "learned_in", "branch", "expires", "ended", "ended_at")
_COLUMNS_BY_COUNT = {len(names): names for names in (COLUMNS, [it for it in COLUMNS if it not in _ADDED_BY_1002])}

_NUMBER = (int, float)  # SQLite stores a whole REAL as an integer
_MARKER = (str, _NUMBER, str)  # that of format 1000 has no reason
_PAUSE = (str, str, _NUMBER, _NUMBER, str, str, str, _NUMBER)  # that of format 1001 has the first four
_STATE = (str, str, _NUMBER, str)
_REVISION = (int, _NUMBER, str)
_CONFLICT = (int, str, str, _NUMBER)

# The rest of the state is made anew. An import's bookmark, for one, would pass over the turns that were lost.
_LASTING_STATE = (state.SALT, state.SYNC, state.SECRETS, state.ADOPTED, state.EXPORTS)

_TABLE_LEAF, _INDEX_LEAF, _INDEX_INNER = 13, 10, 2  # the kinds of page that hold rows
_SIZES = [2**power for power in range(9, 16)]
_USUAL_SIZE = 4096
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_MOST_COLUMNS = 64


def damage(store: Store) -> str:
    """Return SQLite's first complaint about the file's pages; empty if it has none."""
    verdict = store.value("PRAGMA integrity_check(1)")
    return "" if verdict == "ok" else " ".join(verdict.split())


def orphans(store: Store, *, remove: bool = False) -> int:
    """Count or remove the rows that refer to a missing item, as they do after a DELETE in the sqlite3 shell."""
    total = 0
    for table, columns in schema.REFERENCES.items():
        lost = f"FROM {table} WHERE " + " OR ".join(f"{column} NOT IN (SELECT n FROM items)" for column in columns)
        total += store.run(f"DELETE {lost}").rowcount if remove else store.value(f"SELECT count(*) {lost}")
    return total


def vacuum_pays(store: Store) -> bool:
    free, pages, size = (store.value(f"PRAGMA {name}") for name in ("freelist_count", "page_count", "page_size"))
    return bool(free >= pages * WORTH_VACUUM and free * size >= SMALLEST_GAIN)


def empty_wal(store: Store) -> bool:
    """Leave no earlier page in the WAL, and tell whether that worked. A long read by another process prevents it."""
    deadline = time.monotonic() + CHECKPOINT_PATIENCE
    while time.monotonic() < deadline:
        is_copied = store.checkpoint()
        before = _wal_salt(store.path)
        with store.writing():
            store.run(f"PRAGMA user_version = {schema.VERSION}")  # any write starts a WAL over that is all copied
        if is_copied and _wal_salt(store.path) != before:
            return True
        time.sleep(0.02)
    return False


def _wal_salt(path: str) -> bytes:
    """Return the part of a WAL's header that changes whenever it starts over."""
    with open(f"{os.path.realpath(path)}-wal", "rb") as wal:
        return wal.read(24)[16:]


def data_version(store: Store) -> object:
    """Return a value that changes when another connection commits."""
    with store.reading():
        return store.value("PRAGMA data_version")


def salvage(path: str, target: Store) -> int:
    """Fill an empty store, and return the number of items. This process must not have `path` open."""
    newest: dict[tuple[str, str], Item] = {}
    pasts = []
    for rowid, values in _page_rows(path):
        if _fits(values, _REVISION) or _fits(values, _CONFLICT):
            pasts.append(values)
        elif len(values) in _COLUMNS_BY_COUNT and (item := _item(rowid, values)):
            rival = newest.get((item.id, item.project))
            if rival is None or item.updated_at >= rival.updated_at:
                newest[item.id, item.project] = item
    with target.writing():
        found = {item.n: item for item in newest.values()}
        for item in found.values():
            write.adjust(target, item)
        for values in (values for values in pasts if values[0] in found):
            _attach(target, found[values[0]], values)
        for table in _READ_BY_SQLITE:
            columns = target.column("SELECT name FROM pragma_table_info(?)", table)
            for row in _rows(path, table):  # an earlier format lacks the last columns
                names = ", ".join(columns[: len(row)])
                target.run(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({placeholders(row)})", *row)
        orphans(target, remove=True)
        salvage_safeguards(path, target)
        if syncing := state.get(target, state.SYNC):  # what was received, or was still to be sent, may be lost
            state.put(target, state.SYNC, syncing | {"read": {}})
            changes.note_everything(target, links.MENTIONS)
        return read.count(target)


def salvage_safeguards(path: str, target: Store) -> None:
    """Copy the forget markers, the pauses and the lasting state. This process must not have `path` open."""
    with target.writing():
        for _, values in _page_rows(path):
            if _fits(values, _PAUSE[:4]) and values[2] <= values[3]:  # an event's index row ends in its row number
                scope, name, began, ended = values
                values = [scope, name, max(began, 0), ended, "*" * (scope != pauses.PROJECT), "", "", 0]
            if _fits(values, _MARKER) or _fits(values, _MARKER[:2]):
                markers.salvage(target, *values)
            elif _fits(values, _PAUSE) and values[0] in pauses.SCOPES:
                pauses.adopt(target, pauses.Pause(*values))
            elif _fits(values, _STATE) and values[1] in _LASTING_STATE:
                with suppress(ValueError):  # a row that is damaged itself
                    state.put(target, values[1], json.loads(values[3]), session=values[0])


def _item(rowid: int, values: list[Value]) -> Item | None:
    fields = dict(zip(_COLUMNS_BY_COUNT[len(values)], values, strict=True))
    fields = {name: value for name, value in fields.items() if value is not None or name not in ENDS}
    position = fields.pop("position")
    if fields.pop("n") is not None or None in fields.values() or not isinstance(position, int) or rowid < 1:
        return None
    try:
        fields["details"] = json.loads(fields["details"])
        return Item(**upgraded(checked(fields)), n=rowid, position=position)
    except (AgyMemoryError, ValueError, TypeError, RecursionError):  # a row that is damaged itself
        return None


def _fits(values: list[Value], shape: tuple[Value, ...]) -> bool:
    return len(values) == len(shape) and all(map(isinstance, values, shape))


def _attach(store: Store, item: Item, values: list[Value]) -> None:
    if _fits(values, _CONFLICT):
        write.add_conflict(store, item, *values[1:])
    elif past := _revision(item, values[2]):
        revisions.keep(store, item, [past])


def _revision(item: Item, packed: str) -> Item | None:
    try:
        record = json.loads(packed)
        return revisions.as_item(item, record) if isinstance(record, dict) and "text" in record else None
    except (AgyMemoryError, ValueError, RecursionError):  # a link has the same shape
        return None


def _rows(path: str, table: str) -> Iterator[tuple[Value, ...]]:
    """Yield a table's rows from both ends, each up to the damage."""
    for direction in ("ASC", "DESC"):
        try:
            with closing(connect(path)) as connection:
                connection.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file that is cut short
                yield from connection.execute(f"SELECT * FROM {table} ORDER BY 1 {direction}")
        except (sqlite3.Error, UnicodeError):
            continue


class _Pages:
    """Read the file as its last commit left it: a page in the WAL hides that in the file."""

    def __init__(self, file: BinaryIO, wal: BinaryIO | None) -> None:
        stated = int.from_bytes(file.read(18)[16:], "big")
        self.size = stated if stated in _SIZES else _USUAL_SIZE
        self.count = os.fstat(file.fileno()).st_size // self.size
        self._places = {number: (file, (number - 1) * self.size) for number in range(1, self.count + 1)}
        if wal:
            self._overlay(wal)

    def __getitem__(self, number: int) -> bytes:
        file, offset = self._places[number]
        return os.pread(file.fileno(), self.size, offset)

    def numbers(self) -> list[int]:
        return [number for number in sorted(self._places) if 1 < number <= self.count]

    def _overlay(self, wal: BinaryIO) -> None:
        salt, uncommitted = wal.read(32)[16:24], {}
        while len(frame := wal.read(24 + self.size)) == 24 + self.size and frame[8:16] == salt:
            number, count = struct.unpack_from(">II", frame)
            uncommitted[number] = (wal, wal.tell() - self.size)
            if count:
                self._places |= uncommitted
                self.count, uncommitted = count, {}


def _page_rows(path: str) -> Iterator[tuple[int, list[Value]]]:
    """Yield each row's rowid, or 0 if it has none, and its values."""
    with ExitStack() as files:
        wal = files.enter_context(open(f"{path}-wal", "rb")) if os.path.exists(f"{path}-wal") else None
        pages = _Pages(files.enter_context(open(path, "rb")), wal)
        for number in pages.numbers():
            page = pages[number]
            if page[0] in (_TABLE_LEAF, _INDEX_LEAF, _INDEX_INNER):
                yield from _cells(pages, page)


def _cells(pages: _Pages, page: bytes) -> Iterator[tuple[int, list[Value]]]:
    first = 12 if page[0] == _INDEX_INNER else 8
    for pointer in range(first, min(first + 2 * int.from_bytes(page[3:5], "big"), len(page)), 2):
        try:
            at = int.from_bytes(page[pointer : pointer + 2], "big") + (4 if page[0] == _INDEX_INNER else 0)
            length, at = _varint(page, at)
            rowid, at = _varint(page, at) if page[0] == _TABLE_LEAF else (0, at)
            yield rowid, _values(_payload(pages, page, at, length))
        except (LookupError, ValueError, struct.error):
            continue  # a damaged cell, whose neighbours may be whole


def _payload(pages: _Pages, page: bytes, at: int, length: int) -> bytes:
    """Return a cell's content. What does not fit on its page goes on in a chain of others."""
    least = (pages.size - 12) * 32 // 255 - 23
    most = pages.size - 35 if page[0] == _TABLE_LEAF else (pages.size - 12) * 64 // 255 - 23
    local = length if length <= most else least + (length - least) % (pages.size - 4)
    local = local if local <= most else least
    payload, following, seen = bytearray(page[at : at + local]), page[at + local : at + local + 4], set()
    while len(payload) < length:
        if following in seen:
            raise ValueError("the chain is a loop")
        seen.add(following)
        overflow = pages[int.from_bytes(following, "big")]
        following = overflow[:4]
        payload += overflow[4:]
    return bytes(payload[:length])


def _values(payload: bytes) -> list[Value]:
    start, at = _varint(payload, 0)
    values: list[Value] = []
    end = start
    while at < start and len(values) < _MOST_COLUMNS:
        kind, at = _varint(payload, at)
        length = (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else _INTEGER_BYTES.get(kind, 0)
        values.append(_value(kind, payload[end : end + length]))
        end += length
    if end != len(payload):
        raise ValueError("the row is not as long as it says")
    return values


def _value(kind: int, data: bytes) -> Value:
    if kind >= 12:
        return data.decode() if kind % 2 else data
    if kind == 7:
        return struct.unpack(">d", data)[0]
    return int.from_bytes(data, "big", signed=True) if kind in _INTEGER_BYTES else _CONSTANTS[kind]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Return the number, and the place after it. Those of nine bytes are beyond anything that we store."""
    number = 0
    for place in range(at, at + 8):
        number = number << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return number, place + 1
    raise ValueError("the number is too long")
