"""How a command's arguments become an MCP tool, and how its result is kept to size."""

from __future__ import annotations

from collections.abc import Callable

from ...config import setting
from ...errors import AgyMemoryError
from ...formats.jsonl import to_line
from ...hosts import senders
from ...item import FROM_AGENT, Record, Value
from ...memory import Memory
from ...store import gate
from ...store.database import Store
from ...store.gate import Writer
from ...store.opening import File
from ...text import inert
from ..arguments import Argument, validated

MAX_RESULT = 24_000  # bytes; Claude Code warns at 10,000 tokens
ROOM = MAX_RESULT - 1_000  # for records; the rest is for names and notes
MAX_FIELD = 2_000  # bytes of one text among several

READS = {"readOnlyHint": True}
WRITES = {"destructiveHint": False}  # a replaced value stays as a revision
DESTROYS = {"destructiveHint": True}
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


class Served(Memory):
    """Memory as an agent has it: it writes as an agent, and reads only what passes the gate out."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.host = setting("AGY_MEMORY_AGENT")
        self.is_paused = False  # by its agent, in a conversation that no hook has told us of

    @property
    def store(self) -> Store:
        return self._store

    @property
    def project(self) -> str:
        """Return its name, which may change while the server runs."""
        return self._scope(None)

    def _open(self) -> Store:
        return File(self.path, is_agents=True)

    @property
    def _writer(self) -> Writer:
        return Writer(FROM_AGENT, self.project, is_foreign=True, host=self.host)

    def check(self, effect: Record) -> None:
        """Raise if a tool may not run now. A refused write is refused before it creates a file or a project."""
        if self.host in ("", "hermes") and senders.is_another_speaking(self.path):
            raise AgyMemoryError(
                "Memory is closed while someone other than its owner is in a conversation. Go on without it."
            )
        if effect is WRITES:
            if self.is_paused:
                raise AgyMemoryError(gate.PAUSED)
            gate.check_not_paused(self.store, self._writer)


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
        served.check(self.effect)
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
