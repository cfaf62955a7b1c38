"""Decodes the rows on every page of an SQLite file, without SQLite and without trusting any page. For `salvage`."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

from ..item import Value

_TABLE_LEAF, _INDEX_LEAF, _INDEX_INNER = 13, 10, 2  # the kinds of page that hold rows
_SIZES = [2**power for power in range(9, 16)]
_USUAL_SIZE = 4096
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_MOST_COLUMNS = 64


class _Pages:
    """The file as its last commit left it: a page in the WAL hides that in the file."""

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


def rows(path: str) -> Iterator[tuple[int, list[Value]]]:
    """Each row's rowid, or 0 if it has none, and its values."""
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
    """What does not fit on the page goes on in a chain of others."""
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
    """The number, and the place after it. Those of nine bytes are beyond anything that we store."""
    number = 0
    for place in range(at, at + 8):
        number = number << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return number, place + 1
    raise ValueError("the number is too long")
