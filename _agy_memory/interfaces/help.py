"""The text of --help."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import fill

from . import commands, terminal
from .arguments import Argument, Command

_EXAMPLES = (
    'add --id nas.ip --fact "The NAS is at 192.168.1.20"',
    'prefetch "how do I reach the NAS?"',
    "show nas.ip --history",
    "setup",
)


def overview() -> str:
    parts = ["Long-term memory for AI agents, in one SQLite file.", "usage: agy-memory COMMAND [ARGUMENTS]"]
    for group, members in commands.by_group().items():
        parts.append(_section(group, [(command.name, command.summary) for command in members], 15))
    closing = "`agy-memory COMMAND --help` describes a command, and `agy-memory --version` prints the version."
    return "\n\n".join([*parts, _examples(_EXAMPLES), fill(closing, _width())])


def of_command(command: Command, arguments: list[Argument]) -> str:
    rows = [(spelled(argument), described(argument)) for argument in arguments]
    parts = [
        fill(command.summary + ".", _width()),
        fill(f"usage: {synopsis(command)}", _width(), subsequent_indent="    ", break_on_hyphens=False),
        _section("Arguments", rows, max(len(name) for name, _ in rows) + 2),
        _examples(command.examples) if command.examples else "",
    ]
    return "\n\n".join(filter(None, parts))


def synopsis(command: Command) -> str:
    main = [argument for argument in command.arguments.values() if argument.required or argument.positional]
    spelt = (spelled(argument) if argument.required else f"[{spelled(argument)}]" for argument in main)
    return " ".join(["agy-memory", command.name, *spelt, "[FLAGS]"])


def spelled(argument: Argument) -> str:
    placeholder = {str: "TEXT", int: "N", float: "X", list: "TEXT", dict: "JSON"}.get(argument.type, "")
    return argument.flag if argument.positional else f"{argument.flag} {placeholder}".strip()


def meaning(argument: Argument) -> str:
    return ": ".join(filter(None, (argument.help, ", ".join(argument.choices))))


def described(argument: Argument) -> str:
    notes = [meaning(argument)]
    if argument.type is list:
        notes.append("may be repeated")
    if argument.is_long:
        notes.append("- reads standard input")
    return "; ".join(notes)


def _section(title: str, rows: list[tuple[str, str]], indent: int) -> str:
    hanging = " " * (indent + 2)
    lines = (
        fill(text, _width(), initial_indent=f"  {name:{indent}}", subsequent_indent=hanging) for name, text in rows
    )
    return "\n".join([terminal.bold(title), *lines])


def _examples(examples: Sequence[str]) -> str:
    return "\n".join([terminal.bold("Examples"), *(f"  agy-memory {example}" for example in examples)])


def _width() -> int:
    return min(terminal.width() or 100, 100)
