"""One description of a command and its arguments, and one validation, for the shell and for MCP."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..config import database_path
from ..errors import UsageError, did_you_mean
from ..item import POLICIES, Record, Value
from ..store.opening import File

_EXPECTED = {str: "text", int: "a whole number", float: "a number", bool: "true or false", dict: "a JSON object"}


class Argument:
    """`name` is the Python keyword and the MCP property; the flag is the same with dashes.

    `type` is str, int, float, bool (a switch), list (of texts; the flag repeats) or dict (JSON).
    With `is_long`, the value `-` stands for standard input.
    """

    def __init__(
        self,
        name: str,
        help: str,
        type: type = str,
        *,
        required: bool = False,
        positional: bool = False,
        choices: Sequence[str] = (),
        is_long: bool = False,
    ) -> None:
        self.name, self.help, self.type, self.choices = name, help, type, choices
        self.required, self.positional, self.is_long = required, positional, is_long

    def but(self, **changes: Value) -> Argument:
        return Argument(**vars(self) | changes)

    @property
    def flag(self) -> str:
        return self.name.upper() if self.positional else "--" + self.name.replace("_", "-")


class Command:
    """`run` defaults to Memory's method of like name. `show` turns its result into text, and --json prints it as is.

    A command without `show` prints for itself. One with `main` takes over the whole command line.
    One that must start fast, or needs more than Memory offers, has a `plain` function, which is given the store.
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
        main: Callable[[list[str]], int] | None = None,
    ) -> None:
        self.name, self.summary, self.examples, self.alias = name, summary, examples, alias
        self.arguments = {argument.name: argument for argument in arguments}
        self._plain, self._run, self.show, self.failed, self.main = plain, run, show, failed, main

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
    """The given values in their declared types. `label` names an argument as its user knows it."""
    known = {argument.name: argument for argument in arguments}
    if unknown := next((name for name in given if name not in known), None):
        hint = did_you_mean(unknown, list(known)) or f" The arguments are: {', '.join(known) or 'none'}."
        raise UsageError(f"There is no argument {unknown!r:.60}.{hint}")
    values = {name: value for name, value in given.items() if value is not None}
    if missing := [label(argument) for argument in arguments if argument.required and argument.name not in values]:
        raise UsageError(f"Missing {' and '.join(missing)}.")
    return {name: _converted(known[name], value, label(known[name])) for name, value in values.items()}


def _converted(argument: Argument, given: Value, label: str) -> Value:
    """The shell gives only text, and some MCP clients send numbers and lists as text too."""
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
    """The value that the text spells, or else the text, which then fails the check of its type."""
    if wanted is bool:
        return {"true": True, "false": False}.get(text.lower(), text)
    if wanted is list and not text.startswith("["):
        return [text]
    try:
        if wanted in (int, float):
            return wanted(text)
        import json

        return json.loads(text)
    except (ValueError, RecursionError):
        return [text] if wanted is list else text


KEY = Argument("id", "the item's key", required=True, positional=True)
NEW_KEY = Argument("id", "topic key, such as infra.nas.ip; reuse it to replace the value", required=True)
SEEN_FROM = Argument("project", "the project, by name or folder (default: the working directory's)")
CATEGORY = Argument("category", "such as infra or health; preference and rule lead every prompt")
KEYWORDS = Argument("keywords", "more words to find it by; they double as tags")
IMPORTANCE = Argument("importance", "low, medium, high, or 0 to 1")
CONFIDENCE = Argument("confidence", "how sure it is, 0 to 1", float)
SOURCE = Argument("source", "where it comes from")
PINNED = Argument("pinned", "show it before every prompt", bool)
AGENT = Argument("agent", "the name of the agent that writes it")
BELONGS_TO = Argument("project", "keep it to one project: a name, or a folder such as . (default: global)")
EXPIRES = Argument("expires", "when it leaves recall: a day, a time, a span such as 7d, or never")
ITEM_FIELDS = (KEYWORDS, IMPORTANCE, CONFIDENCE, SOURCE, PINNED, EXPIRES, AGENT, BELONGS_TO)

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
