"""Helpers that are not fixtures."""

import json
import os
import subprocess
import sys
import time
from datetime import datetime, timezone
from pathlib import Path

from _agy_memory.store import usage

ROOT = Path(__file__).resolve().parent.parent
# Where .ci/install puts outside programs. It is read at import, before a test replaces HOME.
TOOLS = Path(os.environ.get("TOOLS") or Path.home() / ".cache" / "agy-memory-ci")


def fact(key, text, **fields):
    return {"kind": "fact", "id": key, "text": text, **fields}


def message(key, text, session="s1", speaker="user", at="2026-03-01T10:00:00Z", **fields):
    return {"kind": "message", "id": key, "text": text, "session": session, "speaker": speaker, "at": at, **fields}


def link(source, relation, target):
    return {"kind": "link", "source": source, "relation": relation, "target": target}


def ids(hits):
    return [hit.id for hit in getattr(hits, "hits", hits)]


def mcp_exchange(*lines):
    """Sends messages, or raw bytes, to a real server process, and returns its replies."""
    sent = b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in lines)
    done = subprocess.run(
        [sys.executable, ROOT / "agy_memory_mcp_stdio.py"], input=sent, capture_output=True, timeout=300
    )
    assert (done.returncode, b"A bug stopped" in done.stderr) == (0, False), done.stderr
    return [json.loads(line) for line in done.stdout.split(b"\n") if line]


def mcp_call(tool, **arguments):
    """The text of a tool's result, and whether it is an error."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    result = mcp_exchange(request)[0]["result"]
    return result["content"][0]["text"], result["isError"]


def usage_of(memory, key, project=None):
    """How often an item was used, and its utility."""
    with memory._store.reading() as store:
        n = memory._caller.item(key, project).n
        uses, utility = usage.of(store, [n]).get(n, ([], 0))
    return sum(weight for _, weight in uses), utility


def days_ago(days):
    return datetime.fromtimestamp(time.time() - days * 86_400, timezone.utc).isoformat()


def conversation(session, age, *turns, **fields):
    """The records of a conversation of `age` days ago. Its messages have the keys SESSION.0, SESSION.1 and so on."""
    said = [(speaker, text) for turn in turns for speaker, text in zip(("user", "assistant"), turn, strict=True)]
    return [
        message(f"{session}.{n}", text, session, speaker, days_ago(age - n / 1_000), **fields)
        for n, (speaker, text) in enumerate(said)
    ]
