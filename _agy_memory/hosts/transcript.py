"""Define what all hosts' transcripts come to: what was said and done, and how that pairs into turns."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator

from .. import clock
from ..action import Action
from ..errors import UsageError
from ..item import ASSISTANT, USER, Value
from ..records import decoded, dig, string

LONGEST_TAIL = 16_000_000  # bytes in which a hook looks for a turn or a compaction
RECENT = 1_000_000  # the same for the entry of a command that has just ended
_COMMAND = r"/[\w:-]+(?:\s|$)|!"  # a slash command or a shell line, but not /srv/backup
_PASTE = r"\[Pasted text #(\d{1,9})[^\]]{0,40}\]"
_MOST_PASTES = 100
_LEAST_MILLISECONDS = 1e11  # as seconds, this would be in the year 5138


class Said:
    """Hold one message. The arguments may be any JSON value: what is of the wrong type counts as missing."""

    def __init__(self, speaker: str, text: Value, at: Value, session: Value = "", folder: Value = "") -> None:
        self.speaker, self.text, self.at = speaker, text_of(text).strip(), moment(at)
        self.session, self.folder = string(session), string(folder)
        self.branch = ""
        self.rewinds_to = 0.0  # of a prompt: the time of the first prompt that the user took back before it
        self.is_dated = True  # else `at` is only when its transcript was last written
        self.is_aside = False  # the user said it through a tool, in the middle of a turn


class Did(Said):
    """Hold an edit or a command of the agent, among the messages."""

    def __init__(self, action: Action, at: Value, session: Value = "") -> None:
        super().__init__(ASSISTANT, "", at, session)
        self.action = action


class LoggedTurn:
    """Hold a prompt and all of its answer. Either may be empty, and a time that is unknown is 0."""

    def __init__(self, first: Said) -> None:
        self.user = first.text if first.speaker != ASSISTANT else ""
        self.speaker = first.speaker if self.user else USER  # of the prompt
        self.replies = [first.text] if first.text and not self.user else []
        self.at, self.replied_at, self.session, self.folder = first.at, first.at, first.session, first.folder
        self.branch, self.is_dated, self.rewinds_to = first.branch, first.is_dated, first.rewinds_to
        self.is_aside = first.is_aside
        self.actions: list[Did] = []

    @property
    def assistant(self) -> str:
        return "\n\n".join(self.replies)


def turns(messages: Iterable[Said]) -> Iterator[LoggedTurn]:
    """Pair messages into turns, each within its conversation. A prompt without words only ends the turn before it."""
    current = None
    for said in messages:
        if current and (said.speaker != ASSISTANT or said.session not in ("", current.session)):
            yield current
            current = None
        if isinstance(said, Did):
            current = current or LoggedTurn(said)
            current.actions.append(said)
        elif said.text and not current:
            current = LoggedTurn(said)
        elif said.text and current and [said.text] != current.replies[-1:]:  # some hosts log the last reply twice
            current.replies.append(said.text)
            current.replied_at, current.branch = said.at, said.branch or current.branch
    if current:
        yield current


def unpacked(value: Value) -> Value:
    """Return the value that a text holds as JSON. Anything else stays as it is."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith(("{", "[", '"')) else value
    except (ValueError, RecursionError):
        return value


def text_of(content: Value) -> str:
    """Return the words of a text or a list of blocks, without tool calls, their results, images and thoughts."""
    if not isinstance(content, list):
        return string(content)
    spoken = (block for block in content if dig(block, "type") in (None, "text", "Text") and not dig(block, "thought"))
    return "\n".join(filter(None, (string(block) or string(dig(block, "text")) for block in spoken)))


def moment(value: Value) -> float:
    """Read ISO 8601, or seconds or milliseconds since 1970. Return 0 for anything else."""
    try:
        is_milliseconds = isinstance(value, (int, float)) and value > _LEAST_MILLISECONDS
        return clock.parse(value / 1000 if is_milliseconds else value)
    except (UsageError, OverflowError):
        return 0.0


def tail(path: str, length: int) -> bytes:
    """Return the end of a transcript; nothing if there is none."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - length, 0))
        return file.read()


def entries_in(data: bytes, holding: bytes = b"") -> Iterator[Value]:
    """Yield the values of those lines that hold some bytes."""
    for line in data.split(b"\n"):
        try:
            if holding in line:
                yield json.loads(decoded(line, "A line", is_strict=False))
        except (ValueError, RecursionError):  # the first line is cut, and the last may still be being written
            continue


def read_history(entries: Iterable[Value], path: str) -> Iterator[Said]:
    """Yield the prompts in a history.jsonl, which outlasts the transcripts."""
    for entry in entries:
        typed = string(_either(entry, "display", "text"))
        if not re.match(_COMMAND, typed):
            at, session = _either(entry, "timestamp", "ts"), _either(entry, "sessionId", "conversationId", "session_id")
            yield Said(USER, _with_pastes(typed, entry), at, session, _either(entry, "project", "workspace"))


def _either(entry: Value, *names: str) -> Value:
    return next(filter(None, (dig(entry, name) for name in names)), None)


def _with_pastes(typed: str, entry: Value) -> str:
    def pasted(mark: re.Match[str]) -> str:
        return string(dig(entry, "pastedContents", mark[1], "content")) or mark[0]

    return re.sub(_PASTE, pasted, typed, count=_MOST_PASTES)
