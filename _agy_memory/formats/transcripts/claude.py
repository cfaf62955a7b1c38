"""Transcripts of Claude Code: an entry a line, in projects/FOLDER/SESSION.jsonl."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...item import Value
from .speech import ASSISTANT, USER, Said, dig

_NOT_CONVERSATION = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# What the program writes in the user's name.
_COMMAND = ("<command-name>", "<command-message>")
_NOT_TYPED = ("<local-command-", "<bash-", "<task-notification>", "[Request interrupted by user")


def is_entry(value: Value) -> bool:
    is_bookkeeping = dig(value, "type") in ("summary", "file-history-snapshot")
    has_message = dig(value, "type") in (USER, ASSISTANT) and dig(value, "message", "content") is not None
    return is_bookkeeping or has_message or bool(dig(value, "sessionId") and dig(value, "type"))


def read(entries: Iterable[Value], path: str) -> Iterator[Said]:
    folder = None  # the first: the agent's own `cd` does not move a conversation to another project
    for entry in entries:
        if dig(entry, "type") not in (USER, ASSISTANT) or any(map(entry.get, _NOT_CONVERSATION)):
            continue
        if dig(entry, "origin", "kind") not in (None, "human") or dig(entry, "message", "model") == "<synthetic>":
            continue
        folder = folder or entry.get("cwd")
        content = dig(entry, "message", "content")
        said = Said(entry["type"], content, entry.get("timestamp"), entry.get("sessionId"), folder)
        if said.speaker == USER and said.text.startswith(_COMMAND):
            yield Said(USER, "", said.at)
        elif said.text and (said.speaker == ASSISTANT or not said.text.startswith(_NOT_TYPED)):
            yield said
