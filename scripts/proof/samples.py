"""Provide a well-formed input of each format that we read, for the checks to spoil and to stretch."""

from __future__ import annotations

import json
from pathlib import Path

from _agy_memory.hosts.host import Host
from _agy_memory.interfaces.mcp.tools import TOOLS
from _agy_memory.item import Record, Value

from .common import shapes
from .noise import SENTENCES

WHEN = "2026-03-01T10:00:00Z"
TURNS = [(SENTENCES[0], SENTENCES[7]), (SENTENCES[1], "Noted.")]
_ENGINE_DETAILS = {"_message": "m1", "_conversations": "a b", "_asked": "yes", "_merged": ["old"], "_imported_at": "1"}
_PAST = [{"text": "The NAS is at 10.0.0.4", "updated_at": "2025-03-01T10:00:00Z", "source": "model"}]
RECORDS: list[Record] = [
    {"kind": "forgotten", "hash": "0" * 64, "at": WHEN},
    {"kind": "fact", "id": "nas.ip", "text": "The NAS is at 10.0.0.5", "keywords": "storage", "updated_at": WHEN}
    | {"revisions": _PAST, "conflicts": [{"text": "It is at 10.0.0.9", "at": WHEN}], "details": _ENGINE_DETAILS},
    {"kind": "fact", "text": "Answer briefly", "category": "preference", "pinned": True, "importance": 0.9},
    {"kind": "episode", "id": "move", "title": "NAS move", "text": "The NAS moves", "status": "active", "at": WHEN}
    | {"details": {"period": "spring", "stance": "hopeful", "entities": "Ann"}},
    {"kind": "decision", "id": "db", "title": "Which NAS database", "text": "Postgres", "status": "failure"}
    | {"details": {"alternatives": ["MySQL"], "reasoning": "simpler", "lesson": "Measure"}},
    {"kind": "event", "category": "error", "text": "The NAS backup failed", "session": "s1", "project": "app"}
    | {"details": {"files": ["a.py"], "resolution": "Restarted"}},
    {"kind": "procedure", "id": "nas/restore", "title": "Restore", "text": "# NAS\n1. Stop it", "confidence": 0.5},
    {"kind": "entity", "id": "jellyfin", "text": "Jellyfin is a media server", "agent": "claude"},
    {"kind": "message", "id": "m1", "session": "s1", "speaker": "user", "at": WHEN, "text": SENTENCES[0]},
    {"kind": "link", "source": "jellyfin", "relation": "hosted_on", "target": "nas.ip"},
]
CSV = """My facts
id,fact,category,tags,date,importance,pinned,room
nas.ip,"The NAS is at 10.0.0.5, in the ""rack"" there",infra,storage,31.12.2025 10:30 pm,80%,yes,cellar
tabs,Use tabs,preference,,8 May 2026,high,no,
"""
FRONT_MATTER = """---
title: "Restore the NAS"
tags: [nas, 'back up']
confidence: 0.8
created: 2026-03-01
aliases:
  - storage
summary: >
  Two lines
  in one
---
"""
NOTE = f"""{FRONT_MATTER}# NAS

## 10:30 - Decision: use ZFS
**Type:** decision
**Tags:** nas, zfs
**Importance:** high
- **IP**: 10.0.0.5, see [[Jellyfin]] and [the plan](plan.md) #infra
  - [ ] replace the disk
1. Stop it

| Host | Port |
|---|---|
| nas | 445 |

```sh
# no heading
```
<!-- a comment -->
> A quote
"""
NOTE_NAMES = ["MEMORY.md", "nas.md", "memory/2026-03-01.md", "procedural/nas/restore.md", "learnings/nas.md"]
TOML = """# Codex
model = "o\\u00e9"
when = 2026-03-01 10:00:00Z
list = [1, 'two', { a.b = true }, \"\"\"long \\
  text\"\"\"]
[[profiles]]
name = '''x'''
[mcp_servers.memory]
command = "agy-memory"
args = ["mcp", "--db", "x.db"]
env = { AGY_MEMORY_DB = "x.db" }
[hooks.state."a:b"]
trusted_hash = "c"
"""
_HOOK = {"type": "command", "command": "agy-memory hook claude Stop --db x.db --llm none", "timeout": 10}
_HOOKS = {"Stop": [{"matcher": "*", "hooks": [_HOOK]}, _HOOK]}
_SERVER = {"command": "agy-memory", "args": ["mcp", "--db", "x.db"], "env": {"AGY_MEMORY_DB": "x.db"}}
SETTINGS = {"mcpServers": {"memory": _SERVER, "other": {"command": "x"}}, "hooks": _HOOKS, "agy-memory": _HOOKS}
REPLY = {
    "title": "The move",
    "summary": "The NAS has moved.",
    "notes": [
        {"kind": kind, "id": kind, "text": SENTENCES[0], "quote": SENTENCES[0], "cues": "storage", "files": ["a.py"]}
        | {"always": True, "scope": "global", "until": "2099-01-01"}
        for kind in ("fact", "episode", "rule", "todo")
    ],
    "open": ["Label it."],
    "retire": ["db"],
    "closed": ["open1", "todo1"],
    "private": [2],
    "links": [{"source": "fact", "relation": "part_of", "target": "episode"}],
}
_ANSWER = {"content": json.dumps(REPLY)}
SERVED = {  # what the three kinds of server reply, in one
    "message": _ANSWER,
    "choices": [{"message": _ANSWER, "finish_reason": "stop"}],
    "content": [{"type": "text", "text": _ANSWER["content"]}],
    **dict.fromkeys(("done_reason", "stop_reason"), "stop"),
}
PAGE_ARGUMENTS: Record = {"id": "db", "n": 2, "to": 1, "offset": 0, "page": 0, "budget": 500, "messages": False}
PAGE_ARGUMENTS |= {"kind": "fact", "status": "success", "since": "last year", "until": WHEN, "other": "move"}
PAGE_ARGUMENTS |= dict.fromkeys(("lapsed", "overview", "dry_run"), False)
PAGE_ARGUMENTS |= {"query": "NAS", "prompt": "NAS", "fields": {"text": "New", "pinned": True, "importance": 0.5}}
_STATELESS = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}


def json_files() -> dict[str, list[Value]]:
    """Return the values of a file of each format."""
    built, at = shapes("transcripts"), 1_772_359_200
    paste = {"pastedContents": {"1": {"content": "a log"}}, "project": "/work/app", "sessionId": "s1"}
    mem0 = {"id": "1", "memory": "Likes tea", "categories": ["food"], "created_at": WHEN, "metadata": {"a": 1}}
    return {
        "records": RECORDS,
        **{f"{host} transcript": getattr(built, host)(TURNS[:1]) for host in ("agy", "claude", "gemini", "codex")},
        "ChatGPT export": [built.chatgpt(TURNS[:1])],
        "Claude.ai export": [built.claude_ai(TURNS)],
        "prompt history": [{"display": f"{SENTENCES[2]} [Pasted text #1 +2 lines]", "timestamp": at * 1000} | paste],
        "mem0": [{"results": [mem0], "relations": [{"source": "ann", "relationship": "likes", "target": "tea"}]}],
        "memory graph": [
            {"type": "entity", "name": "Ann", "entityType": "person", "observations": ["Likes tea"]},
            {"type": "relation", "from": "Ann", "to": "Bob", "relationType": "knows"},
        ],
    }


def payload(host: Host, transcript: Path) -> Record:
    """Return a payload with every field that any of the host's hooks reads."""
    values: Record = {"session": "s1", "folder": str(transcript.parent), "transcript": str(transcript), "invocation": 0}
    values |= {"prompt": SENTENCES[0], "reply": SENTENCES[7], "source": "compact", "tool": [*host.tools, "run"][0]}
    values |= {"arguments": {"command": "git commit -m 'Fix it' && pytest -q", "file_path": "a.py"}}
    sent: Record = {}
    for field, path in host.fields.items():
        *parents, name = path.removesuffix(".0").split(".")
        holder, value = sent, values.get(field, "Exit code 1\nError: no such file")
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = [value] if path.endswith(".0") else value
    return sent


def requests() -> list[Record]:
    """Make a request for each method, and for each tool one with all its arguments and one with those that it needs."""
    by_type: dict[type, Value] = {str: "nas.ip", int: 3, float: 0.5, bool: True, list: ["nas"], dict: {"a": 1}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in _STATELESS.items()}
    calls: list[tuple[str, Record]] = [("initialize", {"protocolVersion": "2025-06-18"}), ("tools/list", {})]
    calls += [("server/discover", {"_meta": meta})]
    for tool in TOOLS:
        for arguments in (tool.arguments, [each for each in tool.arguments if each.required]):
            given = {each.name: by_type[each.type] for each in arguments if each.name not in ("since", "until")}
            for each in filter(lambda each: each.choices, arguments):
                given[each.name] = [each.choices[0]] if each.type is list else each.choices[0]
            calls.append(("tools/call", {"name": tool.name, "arguments": given}))
    return [{"jsonrpc": "2.0", "id": 1, "method": method, "params": params} for method, params in calls]
