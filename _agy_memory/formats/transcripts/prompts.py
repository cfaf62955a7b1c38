"""The history.jsonl of Claude Code, agy or Codex: what the user typed, which outlasts the transcripts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...item import Value
from .speech import USER, Said, dig, string

_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)|!")  # a slash command or a shell line, but not /srv/backup
_PASTE = re.compile(r"\[Pasted text #(\d{1,9})[^\]]{0,40}\]")
_MOST_PASTES = 100


def is_claude(value: Value) -> bool:
    return dig(value, "display") is not None and "timestamp" in value and not is_agy(value)


def is_agy(value: Value) -> bool:
    return dig(value, "display") is not None and "workspace" in value


def is_codex(value: Value) -> bool:
    return all(dig(value, name) is not None for name in ("session_id", "ts", "text"))


def read(entries: Iterable[Value], path: str) -> Iterator[Said]:
    for entry in entries:
        typed = string(_either(entry, "display", "text"))
        if not _COMMAND.match(typed):
            at, session = _either(entry, "timestamp", "ts"), _either(entry, "sessionId", "conversationId", "session_id")
            yield Said(USER, _with_pastes(typed, entry), at, session, _either(entry, "project", "workspace"))


def _either(entry: Value, *names: str) -> Value:
    return next(filter(None, (dig(entry, name) for name in names)), None)


def _with_pastes(typed: str, entry: Value) -> str:
    def pasted(mark: re.Match[str]) -> str:
        return string(dig(entry, "pastedContents", mark[1], "content")) or mark[0]

    return _PASTE.sub(pasted, typed, count=_MOST_PASTES)
