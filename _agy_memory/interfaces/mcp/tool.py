"""How a command's arguments become an MCP tool, and how its result is kept to size."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...errors import AgyMemoryError
from ...formats.jsonl import to_line
from ...item import Record, Value
from ...memory import Memory
from ...store import pauses, project_names
from ...store.database import Store
from ...text import inert
from ..arguments import Argument, validated

MAX_RESULT = 24_000  # bytes; Claude Code warns at 10,000 tokens
ROOM = MAX_RESULT - 1_000  # for records; the rest is for names and notes
MAX_FIELD = 2_000  # bytes of one text among several

READS = {"readOnlyHint": True}
WRITES = {"destructiveHint": False}  # a replaced value stays as a revision
DESTROYS = {"destructiveHint": True}
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


class Served(NamedTuple):
    """What a server works on: the Python API, and for what that does not offer, the store and the current project."""

    memory: Memory
    store: Store
    place: str

    @property
    def project(self) -> str:
        """Its name may change while the server runs."""
        return project_names.known(self.store, self.place)


class Tool:
    def __init__(
        self, name: str, description: str, effect: Record, run: Callable[..., str], *arguments: Argument
    ) -> None:
        self.name, self.description, self.effect, self.run, self.arguments = name, description, effect, run, arguments

    def definition(self) -> Record:
        """It uses only the part of JSON Schema that every vendor's API takes."""
        schema: Record = {"type": "object", "properties": {each.name: _property(each) for each in self.arguments}}
        if required := [argument.name for argument in self.arguments if argument.required]:
            schema["required"] = required
        annotations = self.effect | {"openWorldHint": False}
        return {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": annotations}

    def call(self, served: Served, given: Record) -> str:
        if self.effect is WRITES and pauses.holds_now(served.store, served.project):
            raise AgyMemoryError("The user has paused memory, so nothing was stored. Go on without it.")
        # Models fill optional arguments with "", which must not erase what is stored.
        optional = {argument.name for argument in self.arguments if not argument.required}
        given = {name: value for name, value in given.items() if value != "" or name not in optional}
        return inert.cut(self.run(served, **validated(self.arguments, given, lambda each: each.name)), MAX_RESULT)


def as_json(groups: dict[str, list[Record]], notes: list[str]) -> str:
    """Lists of records as one JSON object within MAX_RESULT. They fill it in turns, and `note` says what was cut."""
    kept: Record = {name: [] for name in groups}
    room, missing = ROOM, 0
    for place in range(max(map(len, groups.values()), default=0)):
        for name, records in groups.items():
            for record in map(shortened, records[place : place + 1]):
                if (size := inert.size(to_line(record)) + 1) <= room:
                    kept[name].append(record)
                    room -= size
                else:
                    missing += 1
    if missing:
        notes = [*notes, f"{missing} more did not fit. Ask for less at a time."]
    return to_line(kept | ({"note": " ".join(notes)} if notes else {})).rstrip()


def shortened(value: Value, limit: int = MAX_FIELD) -> Value:
    if isinstance(value, dict):
        return {name: shortened(inner, limit) for name, inner in value.items()}
    if isinstance(value, list):
        return [shortened(inner, limit) for inner in value]
    if isinstance(value, str) and (short := inert.cut(value, limit)) != value:
        return f"{short} (cut from {len(value):,} characters; get_memory has more)"
    return value


def _property(argument: Argument) -> Record:
    choices = {"enum": list(argument.choices)} if argument.choices else {}
    shape = {"items": {"type": "string"} | choices} if argument.type is list else choices
    return {"type": _TYPES[argument.type], **({"description": argument.help} if argument.help else {}), **shape}
