"""Tells a file's format by its content, and reads it as records or as conversations."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ..errors import AgyMemoryError
from ..hosts import every_host, transcript
from ..hosts.transcript import LoggedTurn, Said, dig
from ..item import POLICIES, Value
from ..store import transfer
from ..text import secrets
from . import chats, histories, jsonl, lines, other_tools, table
from .intake import Located
from .sources import ArchiveError, Source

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
    """For a file that the user did not name, this is no failure."""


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
    ("ChatGPT export", "chatgpt", chats.is_chatgpt, chats.read_chatgpt),
    ("Claude.ai export", "claude.ai", chats.is_claude, chats.read_claude),
]


def content_of(source: Source, encoding: str) -> Records | Conversations:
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


def _json(located: Iterator[Located], source: Source) -> Records | Conversations:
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
                    entries = _sound(chain(seen, located), content)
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


def _sound(located: Iterable[Located], content: Conversations) -> Iterator[Value]:
    """A damaged line costs only itself."""
    try:
        for _, value in located:
            if not isinstance(value, AgyMemoryError):
                yield value
            elif not isinstance(value, jsonl.CutOffError):
                content.damage = content.damage or value
    except AgyMemoryError as error:
        content.failure = error


def _database(source: Source) -> Iterator[Located]:
    with tempfile.TemporaryDirectory() as folder:
        path = source.name
        if source.depth or not os.path.isfile(path):
            with open(path := os.path.join(folder, "database"), "wb") as copy:
                shutil.copyfileobj(source.stream, copy)
        for number, record in enumerate(transfer.records_of(path), 1):
            yield f"record {number}", record


def _hosts_database(source: Source) -> Conversations | None:
    """The conversations in a host's own file, which is known by the query that it can answer."""
    for host in (host for host in every_host() if host.query and os.path.isfile(source.name)):
        if transfer.can_answer(source.name, host.query):
            content = Conversations(f"{host.title} transcript", host.name)
            rows = ((source.name, row) for row in transfer.rows_of(source.name, host.query))
            content.turns = transcript.turns(host.read(_sound(rows, content), source.name))
            return content
    return None
