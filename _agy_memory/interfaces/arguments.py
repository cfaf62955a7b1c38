"""Describe a command and its arguments once, and validate them alike, for the shell and for MCP."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..config import database_path
from ..errors import UsageError, did_you_mean
from ..item import POLICIES, Record, Value
from ..records import from_json
from ..store.opening import File

_EXPECTED = {str: "text", int: "a whole number", float: "a number", bool: "true or false", dict: "a JSON object"}


class Argument(NamedTuple):
    """Describe an argument. `name` is the Python keyword and the MCP property; the flag is the same with dashes.

    `type` is str, int, float, bool (a switch), list (of texts; the flag repeats) or dict (JSON). With `is_long`, the
    value `-` stands for standard input.
    """

    name: str
    help: str
    type: type = str
    required: bool = False
    positional: bool = False
    choices: Sequence[str] = ()
    is_long: bool = False

    def but(self, **changes: Value) -> Argument:
        return self._replace(**changes)

    @property
    def flag(self) -> str:
        return self.name.upper() if self.positional else "--" + self.name.replace("_", "-")

    @property
    def placeholder(self) -> str:
        return "" if self.positional else {bool: "", int: "N", float: "X", dict: "JSON"}.get(self.type, "TEXT")

    @property
    def description(self) -> str:
        meaning = ": ".join(filter(None, (self.help, ", ".join(self.choices))))
        return meaning + "; may be repeated" * (self.type is list) + "; - reads standard input" * self.is_long


class Command:
    """Describe a command. `run` defaults to Memory's method of like name, and `show` turns its result into text.

    --json prints the result as it is. A command without `show` prints for itself. One with a `plain` function in place
    of `run` is given the store, and loads no Memory.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        *arguments: Argument,
        examples: Sequence[str] = (),
        alias: str = "",
        plain: Callable[..., Value] | None = None,
        run: Callable[..., Value] | None = None,
        show: Callable[[Value, Record], str] | None = None,
        failed: Callable[[Value], bool] | None = None,
    ) -> None:
        self.name, self.summary, self.examples, self.alias = name, summary, examples, alias
        self.arguments = {argument.name: argument for argument in arguments}
        self._plain, self._run, self.show, self.failed = plain, run, show, failed

    @property
    def synopsis(self) -> str:
        main = [it for it in self.arguments.values() if it.required or it.positional]
        words = [("{}" if it.required else "[{}]").format(f"{it.flag} {it.placeholder}".strip()) for it in main]
        return " ".join(["agy-memory", self.name, *words, "[FLAGS]"])

    def run(self, database: str | None, values: Record) -> Value:
        if self._plain:
            with File(database_path(database)) as store:
                return self._plain(store, **values)
        from ..memory import Memory

        with Memory(database) as memory:
            return (self._run or getattr(Memory, self.name.replace("-", "_")))(memory, **values)

    def pick(self, *names: str) -> list[Argument]:
        return [self.arguments[name] for name in names]


def validated(arguments: Sequence[Argument], given: Record, label: Callable[[Argument], str]) -> Record:
    """Return the given values in their declared types. `label` names an argument as its user knows it."""
    known = {argument.name: argument for argument in arguments}
    if unknown := next((name for name in given if name not in known), None):
        hint = did_you_mean(unknown, list(known)) or f" The arguments are: {', '.join(known) or 'none'}."
        raise UsageError(f"There is no argument {unknown!r:.60}.{hint}")
    values = {name: value for name, value in given.items() if value is not None}
    if missing := [label(argument) for argument in arguments if argument.required and argument.name not in values]:
        raise UsageError(f"Missing {' and '.join(missing)}.")
    return {name: _converted(known[name], value, label(known[name])) for name, value in values.items()}


def _converted(argument: Argument, given: Value, label: str) -> Value:
    """Convert a value to its type. The shell gives only text, and some MCP clients send numbers and lists so too."""
    value: Value = given
    wanted: Value = argument.type
    if isinstance(value, str) and wanted is not str:
        value = _parsed(value, wanted)
    if wanted is str and isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = ", ".join(value)
    if type(value) in (int, float) and (wanted in (str, float) or (wanted is int and value % 1 == 0)):
        value = wanted(value) if abs(value) < 1e300 else None
    if type(value) is not wanted or (wanted is list and not all(isinstance(part, str) for part in value)):
        raise UsageError(f"{label} must be {_EXPECTED.get(wanted, 'a list of texts')}, not {given!r:.60}.")
    for choice in value if isinstance(value, list) else [value]:
        if argument.choices and choice not in argument.choices:
            hint = did_you_mean(choice, list(argument.choices))
            raise UsageError(f"{label} cannot be {choice!r:.60}.{hint} Use one of {', '.join(argument.choices)}.")
    return value


def _parsed(text: str, wanted: type) -> Value:
    """Return the value that the text spells, or else the text, which then fails the check of its type."""
    if wanted is bool:
        return {"true": True, "false": False}.get(text.lower(), text)
    if wanted is list and not text.startswith("["):
        return [text]
    try:
        return wanted(text) if wanted in (int, float) else from_json(text)
    except (ValueError, RecursionError):
        return [text] if wanted is list else text


KEY = Argument("id", "the item's key", required=True, positional=True)
SEEN_FROM = Argument("project", "the project, by name or folder (default: the working directory's)")

FILTERS = (
    Argument("kind", "only this kind", list, choices=tuple(POLICIES)),
    Argument("category", "only this category or event type"),
    Argument("tag", "only items with this keyword"),
    Argument("status", "only items with this status"),
    Argument("project", "only this project's items; '*' for those of all projects"),
    Argument("session", "only this conversation"),
    Argument("agent", "only what this agent wrote"),
    Argument("file", "only events that touched this file; patterns work"),
    Argument("since", "from this day or time on, such as 2026-05-08 or 'last week'"),
    Argument("until", "up to the end of this day, or this time"),
)
