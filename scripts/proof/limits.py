"""Check that input beyond each stated limit is refused at once, by a message that names it, and nothing is stored."""

from __future__ import annotations

import gzip
import json
import os
from collections.abc import Callable
from pathlib import Path

from _agy_memory.errors import AgyMemoryError
from _agy_memory.hosts import host_named
from _agy_memory.hosts.settings import JsonFile, TomlFile
from agy_memory import Memory

from .common import Outcome, quietly, within
from .parsers import call_hook, call_server, write, zipped

PATIENCE = 20  # seconds of processor time
_DEEP = b"[" * 200_000
_RECORD = b'{"kind": "fact", "text": "x"}\n'


def run(folder: Path, seed: int, rounds: int) -> Outcome:
    outcome = Outcome()
    with Memory(folder / "limits.db") as memory:
        for name, (words, exceed) in _cases(memory, folder / "input").items():
            with outcome.trying(name), within(PATIENCE), quietly():
                try:
                    answer = str(exceed())
                except AgyMemoryError as error:
                    answer = str(error)
                assert words in answer and len(answer) < 1_000, answer
                assert not list(memory.export_records()), "something was stored"
                outcome.figures["refusals"] += 1
    return outcome


def _cases(memory: Memory, file: Path) -> dict[str, tuple[str, Callable[[], object]]]:
    """List, by name, what the refusal must say and how to provoke it."""

    def imported(content: bytes, suffix: str = "", size: int = 0) -> object:
        path = write(file.with_suffix(suffix), content)
        os.truncate(path, size or len(content))  # a hole takes no room
        return memory.import_path(path, own=True)

    def bomb() -> bytes:
        """Pack a gigabyte in a megabyte: members of a gzip file simply follow each other."""
        return gzip.compress(_RECORD) + gzip.compress(b" " * 10**7) * 100

    nested = json.loads('{"a":' * 33 + "1" + "}" * 33)
    return {
        "a text": ("limit of 16,000,000", lambda: memory.add("key", "x" * 16_000_001)),
        "a turn": ("limit of 16,000,000", lambda: memory.sync_turn("x" * 16_000_001)),
        "a key": ("limit of 4,096", lambda: memory.add("k" * 4_097, "x")),
        "nested details": ("more than 32 deep", lambda: memory.add("key", "x", details=nested)),
        "details": ("limit of 16,000,000", lambda: memory.add("key", "x", details={"a": ["x" * 10**6] * 16})),
        "a filter": ("limit of 200", lambda: memory.list(category=["infra"] * 201)),
        "a line": ("100,000,000 characters", lambda: imported(_RECORD, size=100_000_100)),
        "an element": ("100,000,000 characters", lambda: imported(b'[{"text": "', size=100_000_100)),
        "a CSV cell": ("line 2", lambda: imported(b"id,fact\nkey," + b"x" * 16_000_001)),
        "a Markdown file": ("500,000,000 bytes", lambda: imported(b"# Note", ".md", 500_000_001)),
        "nested JSON": ("too deep", lambda: imported(_RECORD + _DEEP + b"\n")),
        "a long number": ("line 2", lambda: imported(_RECORD + b"9" * 100_000 + b"\n")),
        "a zip bomb": ("200 times its size", lambda: imported(zipped({"a.json": b" " * 50_000_000}))),
        "a gzip bomb": ("200 times its size", lambda: imported(bomb())),
        "a bomb in a zip": ("200 times its size", lambda: imported(zipped({"a.json.gz": bomb()}))),
        "nested archives": ("more than 2 deep", lambda: imported(gzip.compress(gzip.compress(gzip.compress(_RECORD))))),
        "files in a zip": ("100,000 files", lambda: imported(zipped(dict.fromkeys(map(str, range(100_001)), b"")))),
        "an MCP message": ("32,000,000 bytes", lambda: call_server(b"x" * 32_000_001, memory)),
        "a nested MCP message": ("not JSON", lambda: call_server(_DEEP, memory)),
        "a hook's input": (
            "64,000,000 bytes",
            lambda: call_hook(host_named("claude"), "Stop", bytes(64_000_001), memory),
        ),
        "a hook's nested input": ("no JSON object", lambda: call_hook(host_named("claude"), "Stop", _DEEP, memory)),
        "nested JSON settings": ("too deep", lambda: JsonFile(str(write(file, _DEEP)))),
        "nested TOML settings": ("too deep", lambda: TomlFile(str(write(file, b"a = " + _DEEP)))),
        "a TOML key": ("100 parts", lambda: TomlFile(str(write(file, b"a." * 100 + b"a = 1")))),
    }
