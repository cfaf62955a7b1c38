"""Find the files behind a path, in a folder, a zip or a gzip, and recognise each one's format by its content."""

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
from itertools import chain, islice

from ..errors import AgyMemoryError
from ..hosts import every_host, transcript
from ..hosts.transcript import LoggedTurn, Said
from ..item import POLICIES, Value
from ..records import dig
from ..store import transfer
from ..text import secrets
from . import histories, jsonl, lines, other_tools, table
from .histories import is_history
from .intake import Located
from .lines import HEAD

# Transcripts unpack to 5 to 30 times their size; a bomb to a thousand times or more.
MOST_GROWTH = 200
FREE_BYTES = 20_000_000  # what an archive of any size may unpack to
MOST_MEMBERS = 100_000
MOST_NESTING = 2  # archives inside one another

MARKDOWN = (".md", ".markdown")
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonl.gz", ".json.gz", ".jsonl.zst", ".zip")
_TABLES = (".csv", ".tsv")
_FOREIGN_FOLDERS = {".git", "node_modules", "__MACOSX"}
_NOTES_IN_JSON = "core"  # the part of a Markdown memory folder that is JSON
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError)


class ArchiveError(AgyMemoryError):
    """Report an archive that is damaged, or beyond a limit."""


@dataclass(frozen=True)
class Input:
    name: str  # its path, which may go on inside an archive
    stream: io.BufferedReader
    is_named: bool  # by the user; a file that was only found may be of any other format
    depth: int = 0


def files_in(folder: str, encoding: str) -> list[str]:
    """Return the files in a folder that may hold conversations or records."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _FOREIGN_FOLDERS]
        if os.path.basename(parent) != _NOTES_IN_JSON:
            found += [os.path.join(parent, name) for name in names if name.lower().endswith(_SUFFIXES)]
        pages = (os.path.join(parent, name) for name in names if name.lower().endswith(MARKDOWN))
        found += [page for page in pages if not os.path.islink(page) and is_history(page, encoding)]
    return in_import_order(filter(os.path.isfile, found))


def has_notes(folder: str, encoding: str) -> bool:
    """Tell whether it is a Markdown memory folder, or holds one."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _FOREIGN_FOLDERS]
        suffixes = (*MARKDOWN, ".json") if os.path.basename(parent) == _NOTES_IN_JSON else MARKDOWN
        notes = (os.path.join(parent, name) for name in names if name.lower().endswith(suffixes))
        if not all(is_history(note, encoding) for note in notes):
            return True
    return False


def in_import_order(paths: Iterable[str]) -> list[str]:
    """Put lists of prompts after the transcripts that they repeat, and leave out agy's shortened copy."""
    given = set(paths)
    shortened = {it.removesuffix("_full.jsonl") + ".jsonl" for it in given if it.endswith("transcript_full.jsonl")}
    return sorted(given - shortened, key=lambda path: (path.endswith("history.jsonl"), path))


def _metered(read: Callable[[int], bytes], on_read: Callable[[int], None]) -> io.BufferedReader:
    """Return a stream whose start can be looked at in full, even on a pipe, and that reports how much is read."""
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
    """Open one file, and the archives in it, within one allowance. `on_read` is called whenever a part was read."""

    def __init__(self, file: io.BufferedReader, on_read: Callable[[], None]) -> None:
        self._file, self._on_read = file, on_read
        self._packed = self._unpacked = 0

    def sources(self, name: str, *, is_named: bool) -> Iterator[Input]:
        return self._opened(Input(name, _metered(self._file.read, self._count_packed), is_named))

    def _opened(self, source: Input) -> Iterator[Input]:
        start = source.stream.peek(4)
        if not start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b")):
            yield source
        elif source.depth == MOST_NESTING:
            raise ArchiveError(f"it nests archives more than {MOST_NESTING} deep. Unpack it first.")
        elif start.startswith(b"\x1f\x8b"):
            stream = _metered(gzip.GzipFile(fileobj=source.stream).read, self._count_unpacked)
            yield from self._opened(replace(source, stream=stream, depth=source.depth + 1))
        elif source.depth == 0 and self._file.seekable():
            self._packed = self._file.seek(0, os.SEEK_END)
            yield from self._members(source, self._file)
        else:
            with tempfile.TemporaryFile() as copy:  # a zip's index is at its end
                shutil.copyfileobj(source.stream, copy)
                yield from self._members(source, copy)

    def _members(self, source: Input, file: io.BufferedIOBase) -> Iterator[Input]:
        try:
            with zipfile.ZipFile(file) as archive:
                for member in self._wanted(archive):
                    name = f"{source.name}/{member.filename}"
                    with archive.open(member) as opened:
                        stream = _metered(opened.read, self._count_unpacked)
                        yield from self._opened(Input(name, stream, is_named=False, depth=source.depth + 1))
        except (*_DAMAGE, NotImplementedError, ValueError) as error:
            raise _damaged(error) from error

    def _wanted(self, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
        if len(archive.infolist()) > MOST_MEMBERS:
            raise ArchiveError(f"it holds more than {MOST_MEMBERS:,} files. Unpack it, and import the folder.")
        names = [name for name in in_import_order(archive.namelist()) if _FOREIGN_FOLDERS.isdisjoint(name.split("/"))]
        # Tables beside JSON are no facts: a chat export holds the files that its user uploaded.
        usual, tables = ([name for name in names if name.lower().endswith(ends)] for ends in (_SUFFIXES, _TABLES))
        members = [archive.getinfo(name) for name in usual or tables]
        if not all(0 <= member.header_offset < archive.start_dir for member in members):
            raise zipfile.BadZipFile("a file lies outside it")
        # Python unpacks the other methods without a bound on memory.
        if any(each.flag_bits & 1 or each.compress_type not in (0, zipfile.ZIP_DEFLATED) for each in members):
            raise ArchiveError("it is encrypted, or packed by an unusual method. Unpack it, and import the folder.")
        self._check_growth(sum(member.file_size for member in members))
        return members

    def _count_packed(self, size: int) -> None:
        self._packed += size
        self._on_read()

    def _count_unpacked(self, size: int) -> None:
        self._check_growth(size)
        self._unpacked += size
        self._on_read()

    def _check_growth(self, size: int) -> None:
        if self._unpacked + size > FREE_BYTES + MOST_GROWTH * self._packed:
            raise ArchiveError(f"it unpacks to more than {MOST_GROWTH} times its size. Unpack it, if you trust it.")


def _damaged(error: Exception) -> ArchiveError:
    return ArchiveError(f"the archive is damaged or cut off ({error}). Copy or download it again.")


_MOST_LOOKED_AT = 50  # values; a transcript may open with bookkeeping of a type that is new to us
_ZSTANDARD, _SQLITE = b"\x28\xb5\x2f\xfd", b"SQLite format 3\0"


@dataclass
class Records:
    format: str
    located: Iterable[Located]


@dataclass
class Conversations:
    format: str
    agent: str
    turns: Iterable[LoggedTurn] = ()
    # Known once `turns` has been read:
    damage: AgyMemoryError | None = None  # the first line that was passed over
    failure: AgyMemoryError | None = None  # what ended the reading early

    @property
    def has_replies(self) -> bool:
        return not self.format.endswith("history")


class UnknownFormatError(AgyMemoryError):
    """Report a file of no known format. For one that the user did not name, this is no failure."""


def _is_ours(value: Value) -> bool:
    return dig(value, "kind") in (*POLICIES, *transfer.OTHER_KINDS)


_RECORDS: list[tuple[str, Callable[[Value], bool], Callable[[Iterable[Located]], Iterable[Located]]]] = [
    ("agy-memory records", _is_ours, iter),
    ("MCP memory graph", other_tools.is_graph, other_tools.read_graph),
    ("mem0 export", other_tools.is_mem0, other_tools.read_mem0),
]
# The format, the agent that its messages are tagged with, the test of one value, and the reader.
_CONVERSATIONS: list[tuple[str, str, Callable[[Value], bool], Callable[[Iterable[Value], str], Iterable[Said]]]] = [
    *(
        (f"{host.title} {sort}", host.name, fits, read)
        for host in every_host()
        for sort, fits, read in (
            ("history", host.is_history, transcript.read_history),
            ("transcript", host.is_transcript, host.read),
        )
    ),
    ("ChatGPT export", "chatgpt", other_tools.is_chatgpt, other_tools.read_chatgpt),
    ("Claude.ai export", "claude.ai", other_tools.is_claude, other_tools.read_claude),
]


def content_of(source: Input, encoding: str) -> Records | Conversations:
    stream = source.stream
    if stream.peek(16).startswith(_SQLITE):
        return _hosts_database(source) or Records("database", _database(source))
    if stream.peek(4).startswith(_ZSTANDARD):
        raise UnknownFormatError("it is packed with Zstandard. Unpack it with `zstd -d` first.")
    lines.check_start(stream, encoding)
    if not (start := lines.first_lines(stream, encoding)):
        return Records("empty file", ())
    if name := histories.format_of(start, source.name):
        agent, messages = histories.read(name, lines.whole_text(stream, encoding), source.name)
        return Conversations(name, agent, transcript.turns(messages))
    if histories.home_of(source.name):
        raise UnknownFormatError("it lies among SpecStory's histories, but holds no conversation.")
    if jsonl.is_json(start):
        return _json(jsonl.read(stream, encoding), source)
    if header := table.header_of(start):
        rows = table.read(stream, encoding, *header)
        return Records("CSV", ((place, secrets.redact_all(row)) for place, row in rows))
    raise UnknownFormatError(
        "it holds no JSON records, and no column headed fact or text. Give a table a header such as id,fact,category."
    )


def _json(located: Iterator[Located], source: Input) -> Records | Conversations:
    seen: list[Located] = []
    try:
        for place, value in islice(located, _MOST_LOOKED_AT):
            seen.append((place, value))
            for name, fits, read_records in _RECORDS:
                if fits(value):
                    return Records(name, read_records(jsonl.strictly(chain(seen, located))))
            for name, agent, fits, read_messages in _CONVERSATIONS:
                if fits(value):
                    content = Conversations(name, agent)
                    entries = _readable_values(chain(seen, located), content)
                    content.turns = transcript.turns(read_messages(entries, os.path.abspath(source.name)))
                    return content
        first = next(jsonl.strictly(seen), None)
    except ArchiveError:
        raise
    except AgyMemoryError as error:
        raise UnknownFormatError(str(error)) from error
    if not first:
        return Records("empty file", ())
    place, value = first
    if source.is_named and (not isinstance(value, dict) or value.keys() & {"kind", "text", "relation"}):
        return Records("agy-memory records", jsonl.strictly(chain(seen, located)))  # their check says what is amiss
    shape = f"an object with {', '.join(islice(value, 5)) or 'nothing':.100}" if isinstance(value, dict) else "this"
    raise UnknownFormatError(f"{place}: {shape} is of no known format. A record of ours needs a kind and a text.")


def _readable_values(located: Iterable[Located], content: Conversations) -> Iterator[Value]:
    """Yield the values that could be read. A damaged line costs only itself."""
    try:
        for _, value in located:
            if not isinstance(value, AgyMemoryError):
                yield value
            elif not isinstance(value, jsonl.CutOffError):
                content.damage = content.damage or value
    except AgyMemoryError as error:
        content.failure = error


def _database(source: Input) -> Iterator[Located]:
    with tempfile.TemporaryDirectory() as folder:
        path = source.name
        if source.depth or not os.path.isfile(path):
            with open(path := os.path.join(folder, "database"), "wb") as copy:
                shutil.copyfileobj(source.stream, copy)
        for number, record in enumerate(transfer.records_of(path), 1):
            yield f"record {number}", record


def _hosts_database(source: Input) -> Conversations | None:
    """Return the conversations in a host's own file, which is known by the query that it can answer."""
    for host in (host for host in every_host() if host.query and os.path.isfile(source.name)):
        if transfer.can_answer(source.name, host.query):
            content = Conversations(f"{host.title} transcript", host.name)
            rows = ((source.name, row) for row in transfer.rows_of(source.name, host.query))
            content.turns = transcript.turns(host.read(_readable_values(rows, content), source.name))
            return content
    return None
