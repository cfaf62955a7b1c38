"""Commands that move memories in and out in bulk."""

from __future__ import annotations

import sys

from ...formats import jsonl, lines
from ...item import Record
from ...memory import Memory
from ..arguments import Argument, Command
from . import MOVE


def _import(memory: Memory, path: str) -> Record:
    with open(sys.stdin.fileno() if path == "-" else path, "rb") as file:
        return memory._import(jsonl.parse(lines.as_text_stream(file)))


def _export(memory: Memory) -> None:
    sys.stdout.writelines(map(jsonl.to_line, memory.export_records()))


def _show_counts(counts: Record, values: Record) -> str:
    return "Imported: " + (", ".join(f"{count} {outcome}" for outcome, count in counts.items()) or "nothing")


IMPORT = Command(
    "import",
    "Merge a file into memory; doing it twice changes nothing",
    Argument("path", "a file of JSON Lines, or - for standard input", required=True, positional=True),
    examples=["import memory.jsonl"],
    run=_import,
    show=_show_counts,
)
EXPORT = Command("export", "Print everything as JSON Lines", examples=["export > memory.jsonl"], run=_export)
COMMANDS = {MOVE: [IMPORT, EXPORT]}
