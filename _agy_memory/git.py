"""Read commits and trees from a repository's own files, to tell whether a branch's work has arrived in another."""

from __future__ import annotations

import mmap
import os
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice

MOST_COMMITS = 500  # that are walked back from HEAD
MOST_COMPARED, MOST_FILES = 50, 5  # the first commits after a branch's last one, and the files which that changed
_NAME = 20  # bytes of an object's name; a repository that uses SHA-256 is not read
_OFFSET_DELTA, _NAMED_DELTA = 6, 7


class Objects:
    """Read the objects below a git folder, loose or packed. One that is missing raises LookupError."""

    def __init__(self, repository: str) -> None:
        self._folder, self._read = os.path.join(repository, "objects"), dict[bytes, bytes]()

    def has_arrived(self, tip: str, head: str) -> bool:
        """Tell whether a commit is in another's history, or what it changed is: after a squash or a rebase."""
        tree, parents, made_at = self._commit(last := bytes.fromhex(tip))
        later = dict(islice(self._history(bytes.fromhex(head), made_at), MOST_COMMITS))
        if last in later:
            return True
        changed = list(islice(self._changes(tree, self._commit(parents[0])[0] if parents else b""), MOST_FILES))
        first = list(later.values())[-MOST_COMPARED:] if changed else []
        return any(2 * sum(self._at(its, path) == blob for path, blob in changed) >= len(changed) for its in first)

    def _history(self, head: bytes, since: int) -> Iterator[tuple[bytes, bytes]]:
        """Yield the commits since a time with their trees, nearest first."""
        waiting, seen = [head], {head}
        for name in waiting:
            tree, parents, made_at = self._commit(name)
            if made_at >= since:
                yield name, tree
                waiting += [parent for parent in parents if parent not in seen]
                seen.update(parents)

    def _commit(self, name: bytes) -> tuple[bytes, list[bytes], int]:
        """Return a commit's tree, its parents and its time."""
        headers = [line.split() for line in self._object(name).partition(b"\n\n")[0].split(b"\n") if line[:1].isalpha()]
        tree, *parents = (bytes.fromhex(words[1].decode()) for words in headers if words[0] in (b"tree", b"parent"))
        return tree, parents, next(int(words[-2]) for words in headers if words[0] == b"committer")

    def _tree(self, name: bytes) -> dict[bytes, bytes]:
        """Return a tree's objects by name. That of a folder ends in a slash."""
        data, entries, at = self._object(name) if name else b"", {}, 0
        while at < len(data):
            mode, _, file = data[at : (end := data.index(0, at))].partition(b" ")
            entries[file + b"/" * (mode == b"40000")], at = data[end + 1 : end + 1 + _NAME], end + 1 + _NAME
        return entries

    def _changes(self, tree: bytes, before: bytes) -> Iterator[tuple[list[bytes], bytes]]:
        """Yield the path and the new object of each file in which two trees differ; no object if it was removed."""
        new, old = self._tree(tree), self._tree(before)
        for file in (file for file in new | old if new.get(file) != old.get(file)):
            if file.endswith(b"/"):
                yield from (([file, *path], it) for path, it in self._changes(new.get(file, b""), old.get(file, b"")))
            else:
                yield [file], new.get(file, b"")

    def _at(self, tree: bytes, path: list[bytes]) -> bytes:
        for step in path:
            tree = self._tree(tree).get(step, b"")
        return tree

    def _object(self, name: bytes) -> bytes:
        if name not in self._read:
            if os.path.isfile(loose := os.path.join(self._folder, name.hex()[:2], name.hex()[2:])):
                self._read[name] = zlib.decompress(_mapped(loose)).partition(b"\0")[2]
            else:
                self._read[name] = self._unpacked(*self._place(name))
        return self._read[name]

    @cached_property
    def _packs(self) -> list[tuple[mmap.mmap, mmap.mmap]]:
        folder = os.path.join(self._folder, "pack")
        stems = (f"{folder}/{file[:-4]}" for file in os.listdir(folder) if file.endswith(".idx"))
        return [(_mapped(f"{stem}.idx"), _mapped(f"{stem}.pack")) for stem in stems]

    def _place(self, name: bytes) -> tuple[mmap.mmap, int]:
        """Return an object's pack and its offset. An index has 1,032 bytes, then names, checksums and offsets."""
        for index, pack in self._packs:
            count = int.from_bytes(index[1_028:1_032], "big")
            at = bisect_left(range(count), name, key=partial(_name_in, index))
            if at < count and _name_in(index, at) == name:
                start = 1_032 + (_NAME + 4) * count + 4 * at
                return pack, int.from_bytes(index[start : start + 4], "big")
        raise LookupError(name.hex())

    def _unpacked(self, pack: mmap.mmap, offset: int) -> bytes:
        kind, at, base = pack[offset] >> 4 & 7, _after_number(pack, offset), None
        if kind == _OFFSET_DELTA:
            distance, end = -1, _after_number(pack, at)
            for byte in pack[at:end]:
                distance = (distance + 1) << 7 | byte & 127
            base, at = self._unpacked(pack, offset - distance), end
        elif kind == _NAMED_DELTA:
            base, at = self._object(pack[at : at + _NAME]), at + _NAME
        stream, data = zlib.decompressobj(), b""
        while not stream.eof and at < len(pack):
            data, at = data + stream.decompress(pack[at : at + 4_096]), at + 4_096
        return data if base is None else _patched(base, data)


def _name_in(index: mmap.mmap, place: int) -> bytes:
    return index[1_032 + _NAME * place : 1_032 + _NAME * (place + 1)]


def _patched(base: bytes, delta: bytes) -> bytes:
    """Apply a delta: after two sizes, each instruction inserts its own bytes or copies a range of the base."""
    at, parts = _after_number(delta, _after_number(delta, 0)), []
    while at < len(delta):
        code, at, numbers = delta[at], at + 1, 0
        if code < 128:
            parts.append(delta[at : (at := at + code)])
            continue
        for place in (place for place in range(7) if code >> place & 1):
            numbers, at = numbers | delta[at] << 8 * place, at + 1
        start, length = numbers & 0xFFFF_FFFF, numbers >> 32 or 0x10000
        parts.append(base[start : start + length])
    return b"".join(parts)


def _after_number(data: bytes | mmap.mmap, at: int) -> int:
    """Return where a number ends whose bytes have their top bit set, but for the last."""
    while data[at] & 128:
        at += 1
    return at + 1


def _mapped(path: str) -> mmap.mmap:
    with open(path, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
