"""The files behind a path: those of a folder, the members of a zip, what gzip packed. Nothing is unpacked by name."""

from __future__ import annotations

import gzip
import io
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from ..errors import AgyMemoryError
from .histories import is_history
from .lines import HEAD

# Transcripts unpack to 5 to 30 times their size; a bomb to a thousand times or more.
MOST_GROWTH = 200
FREE_BYTES = 20_000_000  # what an archive of any size may unpack to
MOST_MEMBERS = 100_000
MOST_NESTING = 2  # archives inside one another

MARKDOWN = (".md", ".markdown")
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonl.gz", ".json.gz", ".jsonl.zst", ".zip")
_TABLES = (".csv", ".tsv")
_FOREIGN_FOLDERS = (".git", "node_modules", "__MACOSX")
_NOTES_IN_JSON = "core"  # the part of a Markdown memory folder that is JSON
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError)


class ArchiveError(AgyMemoryError):
    """It is damaged, or beyond a limit."""


@dataclass(frozen=True)
class Source:
    name: str  # its path, which may go on inside an archive
    stream: io.BufferedReader
    is_named: bool  # by the user; a file that was only found may be of any other format
    depth: int = 0


def below(folder: str, encoding: str) -> list[str]:
    """The files in a folder that may hold conversations or records."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _FOREIGN_FOLDERS]
        if os.path.basename(parent) != _NOTES_IN_JSON:
            found += [os.path.join(parent, name) for name in names if name.lower().endswith(_SUFFIXES)]
        pages = (os.path.join(parent, name) for name in names if name.lower().endswith(MARKDOWN))
        found += [page for page in pages if not os.path.islink(page) and is_history(page, encoding)]
    return in_order(filter(os.path.isfile, found))


def has_notes(folder: str, encoding: str) -> bool:
    """Whether it is a Markdown memory folder, or holds one."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _FOREIGN_FOLDERS]
        suffixes = (*MARKDOWN, ".json") if os.path.basename(parent) == _NOTES_IN_JSON else MARKDOWN
        if any(
            name.lower().endswith(suffixes) and not is_history(os.path.join(parent, name), encoding) for name in names
        ):
            return True
    return False


def in_order(paths: Iterable[str]) -> list[str]:
    """Lists of prompts come after the transcripts that they repeat, and agy's shortened copy is left out."""
    given = set(paths)
    shortened = {
        path.removesuffix("_full.jsonl") + ".jsonl" for path in given if path.endswith("transcript_full.jsonl")
    }
    return sorted(given - shortened, key=lambda path: (path.endswith("history.jsonl"), path))


def _metered(read: Callable[[int], bytes], on_read: Callable[[int], None]) -> io.BufferedReader:
    """A stream whose start can be looked at in full, even on a pipe, and that reports how much is read."""
    return io.BufferedReader(_Metered(read, on_read), HEAD)


class _Metered(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes], on_read: Callable[[int], None]) -> None:
        self._read, self._on_read = read, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            data = self._read(len(buffer))
        except _DAMAGE as error:
            raise _damaged(error) from error
        self._on_read(len(data))
        buffer[: len(data)] = data
        return len(data)


class Unpacker:
    """Opens one file, and the archives in it, within one allowance. `on_read` is called whenever a part was read."""

    def __init__(self, file: io.BufferedReader, on_read: Callable[[], None]) -> None:
        self._file, self._on_read = file, on_read
        self._packed = self._unpacked = 0

    def sources(self, name: str, *, is_named: bool) -> Iterator[Source]:
        return self._opened(Source(name, _metered(self._file.read, self._credit), is_named))

    def _opened(self, source: Source) -> Iterator[Source]:
        start = source.stream.peek(4)
        if not start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b")):
            yield source
        elif source.depth == MOST_NESTING:
            raise ArchiveError(f"it nests archives more than {MOST_NESTING} deep. Unpack it first.")
        elif start.startswith(b"\x1f\x8b"):
            stream = _metered(gzip.GzipFile(fileobj=source.stream).read, self._charge)
            yield from self._opened(replace(source, stream=stream, depth=source.depth + 1))
        elif source.depth == 0 and self._file.seekable():
            self._packed = self._file.seek(0, os.SEEK_END)
            yield from self._members(source, self._file)
        else:
            with tempfile.TemporaryFile() as copy:  # a zip's index is at its end
                shutil.copyfileobj(source.stream, copy)
                yield from self._members(source, copy)

    def _members(self, source: Source, file: io.BufferedIOBase) -> Iterator[Source]:
        try:
            with zipfile.ZipFile(file) as archive:
                for member in self._wanted(archive):
                    name = f"{source.name}/{member.filename}"
                    with archive.open(member) as opened:
                        stream = _metered(opened.read, self._charge)
                        yield from self._opened(Source(name, stream, is_named=False, depth=source.depth + 1))
        except (*_DAMAGE, NotImplementedError, ValueError) as error:
            raise _damaged(error) from error

    def _wanted(self, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
        if len(archive.infolist()) > MOST_MEMBERS:
            raise ArchiveError(f"it holds more than {MOST_MEMBERS:,} files. Unpack it, and import the folder.")
        names = [name for name in in_order(archive.namelist()) if not name.startswith(_FOREIGN_FOLDERS)]
        # Tables beside JSON are no facts: a chat export holds the files that its user uploaded.
        usual, tables = ([name for name in names if name.lower().endswith(ends)] for ends in (_SUFFIXES, _TABLES))
        members = [archive.getinfo(name) for name in usual or tables]
        if not all(0 <= member.header_offset < archive.start_dir for member in members):
            raise zipfile.BadZipFile("a file lies outside it")
        # Python unpacks the other methods without a bound on memory.
        if any(each.flag_bits & 1 or each.compress_type not in (0, zipfile.ZIP_DEFLATED) for each in members):
            raise ArchiveError("it is encrypted, or packed by an unusual method. Unpack it, and import the folder.")
        self._allow(sum(member.file_size for member in members))
        return members

    def _credit(self, size: int) -> None:
        self._packed += size
        self._on_read()

    def _charge(self, size: int) -> None:
        self._allow(size)
        self._unpacked += size
        self._on_read()

    def _allow(self, size: int) -> None:
        if self._unpacked + size > FREE_BYTES + MOST_GROWTH * self._packed:
            raise ArchiveError(
                f"it unpacks to more than {MOST_GROWTH} times its size. If you trust it, unpack it first."
            )


def _damaged(error: Exception) -> ArchiveError:
    return ArchiveError(f"the archive is damaged or cut off ({error}). Copy or download it again.")
