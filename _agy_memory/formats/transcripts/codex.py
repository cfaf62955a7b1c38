"""Transcripts of Codex. Only its events are read: its response items repeat them, among text that nobody typed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...item import Value
from .speech import ASSISTANT, USER, Said, dig, string

# By an event's type, or that of its completed item: the speaker, and the field that holds the words.
_SPOKEN = {
    "UserMessage": (USER, "content"),
    "task_complete": (ASSISTANT, "last_agent_message"),
    "user_message": (USER, "message"),
    "agent_message": (ASSISTANT, "message"),
}


def is_entry(value: Value) -> bool:
    return dig(value, "type") in ("session_meta", "event_msg", "response_item") and "payload" in value


def read(entries: Iterable[Value], path: str) -> Iterator[Said]:
    meta = None  # the first: a forked conversation goes on to quote its parent's
    for entry in entries:
        payload = dig(entry, "payload")
        if dig(entry, "type") == "session_meta":
            meta = meta or payload
        elif dig(entry, "type") == "event_msg" and not dig(meta, "source", "subagent"):
            event = dig(payload, "item") if dig(payload, "type") == "item_completed" else payload
            if spoken := _SPOKEN.get(string(dig(event, "type"))):
                speaker, field = spoken
                yield Said(speaker, event.get(field), entry.get("timestamp"), dig(meta, "id"), dig(meta, "cwd"))
