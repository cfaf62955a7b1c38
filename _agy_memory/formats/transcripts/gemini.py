"""Transcripts of Gemini CLI: a log of changes to a list of messages, or in older files the list itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ...item import Value
from .speech import ASSISTANT, USER, Said, dig, listed, string, text_of

_SPEAKERS = {"user": USER, "gemini": ASSISTANT}


def is_header(value: Value) -> bool:
    return bool(dig(value, "sessionId")) and ("projectHash" in value or "startTime" in value)


def read(entries: Iterable[Value], path: str) -> Iterator[Said]:
    header: Value = None
    messages: dict[str, Said] = {}
    for entry in entries:
        header = header or (entry if is_header(entry) else None)
        _apply(entry, messages)
    if dig(header, "kind") != "subagent":
        session, folder = string(dig(header, "sessionId")), _project_root(path)
        for said in messages.values():
            if said.speaker and not said.text.startswith("<session_context>"):
                said.session, said.folder = session, folder
                yield said


def _apply(entry: Value, messages: dict[str, Said]) -> None:
    if (target := string(dig(entry, "$rewindTo"))) in messages:
        while messages.popitem()[0] != target:
            pass
    for message in (entry, *listed(dig(entry, "messages")), *listed(dig(entry, "$set", "messages"))):
        if dig(message, "type"):
            speaker = _SPEAKERS.get(string(message["type"]), "")
            key = string(message.get("id")) or f"#{len(messages)}"
            # `displayContent` is the prompt as typed, without the files that it names.
            content = message.get("displayContent") or message.get("content")
            messages[key] = Said(speaker, content, message.get("timestamp"))
    for update in listed(dig(entry, "$patch", "updates")):
        if (said := messages.get(string(dig(update, "id")))) and "content" in update:
            said.text = text_of(update["content"]).strip()
    for key in listed(dig(entry, "$patch", "removeIds")):
        messages.pop(string(key), None)


def _project_root(path: str) -> str:
    note = os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root")
    if not os.path.isfile(note):
        return ""
    with open(note, encoding="utf-8", errors="replace") as file:
        return file.readline(4_096).strip()
