"""Where each host keeps its transcripts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from glob import escape, glob

from ...errors import UsageError
from ...hosts.table import HOSTS
from ...item import Value
from .. import jsonl, sources
from . import agy
from .speech import Said, dig, string

_PATTERNS = {  # below the host's folder
    "agy": ["antigravity*/brain/*/.system_generated/logs/transcript*.jsonl"],
    "claude": ["projects/*/*.jsonl", "history.jsonl"],
    "gemini": ["tmp/*/chats/session-*.json", "tmp/*/chats/session-*.jsonl"],
    "codex": ["sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*"],
}


def transcripts_of(host: str) -> list[str]:
    if host not in _PATTERNS:
        raise UsageError(f"{host!r:.60} is no host. Use one of {', '.join(_PATTERNS)}.")
    folder = escape(HOSTS[host].folder)
    found = (path for pattern in _PATTERNS[host] for path in glob(os.path.join(folder, pattern), recursive=True))
    return sources.in_order(filter(os.path.isfile, found))


def read_agy(steps: Iterable[Value], path: str) -> Iterator[Said]:
    """agy's transcripts name no folder. Its list of prompts, beside `brain`, does."""
    history = os.path.join(path.rpartition("/brain/")[0], "history.jsonl")
    is_there = "/brain/" in path and os.path.isfile(history)
    workspaces = _workspaces(history, os.stat(history).st_mtime_ns) if is_there else {}
    for said in agy.read(steps, path):
        said.folder = workspaces.get(said.session, "") if said.session else ""
        yield said


@lru_cache(maxsize=1)
def _workspaces(history: str, version: int) -> dict[str, str]:
    with open(history, "rb") as file:
        return {string(dig(entry, "conversationId")): string(dig(entry, "workspace")) for _, entry in jsonl.read(file)}
