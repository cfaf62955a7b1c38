"""Parse a command line with argparse, and run its command. Each module here lists its own in COMMANDS, by group."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NoReturn

from ... import VERSION
from ...errors import UsageError, did_you_mean
from ...item import Record
from .. import terminal
from ..arguments import Argument, Command, validated

GROUPS = RECALL, WRITE, PRIVACY, MOVE, UPKEEP, CONNECT = "Recall", "Write", "Privacy", "Move", "Upkeep", "Connect"
DB = Argument("db", "the database file (default: AGY_MEMORY_DB, else ~/.gemini/memory.db)")
JSON = Argument("json", "print the result as JSON", bool)
_MODULES = ("recall", "write", "move", "upkeep", "connect")  # imported in turn, until a command is found
_EXAMPLES = ('add --id nas.ip --fact "The NAS is at 192.168.1.20"', 'prefetch "how do I reach the NAS?"', "setup")

_HELP = ("-h", "--help")
_AS_TEXT = "\0"  # no command line holds it, so in front of a value it keeps argparse from reading that as a flag


class _Parser(argparse.ArgumentParser):
    def __init__(self, usage: str, description: str, examples: Sequence[str]) -> None:
        epilog = "\n  agy-memory ".join(["examples:", *examples]) if examples else None
        super().__init__("agy-memory", usage, description, epilog, formatter_class=argparse.RawDescriptionHelpFormatter)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}.")


def run(words: list[str]) -> int:
    """Run a command line, and return its exit code."""
    try:
        if words[1:] and words[0] in _HELP:
            words = [words[1], words[0]]
        if not words or words[0] in (*_HELP, "-v", "--version"):
            _overview().parse_args(words[:1] or ["--help"])
        command = named(words[0])
        values = _parse(command, words[1:])
    except SystemExit:  # argparse has printed the help or the version
        return 0
    as_json = command.show and values.pop("json", False)  # one that prints for itself may have its own
    result = command.run(values.pop("db", None), values)
    if as_json:
        terminal.write_json(result)
    elif command.show:
        terminal.write(terminal.wrapped(command.show(result, values)))
    return int(bool(command.failed and command.failed(result)))


def named(name: str) -> Command:
    for _, command in _every():
        if name and name in (command.name, command.alias):
            return command
    hint = did_you_mean(name, [command.name for _, command in _every()])
    raise UsageError(f"There is no command {name!r:.60}.{hint} `agy-memory --help` lists them.")


def by_group() -> dict[str, list[Command]]:
    return {group: [command for its, command in _every() if its == group] for group in GROUPS}


def arguments_of(command: Command) -> list[Argument]:
    return [*command.arguments.values(), *([JSON, DB] if command.show else [DB])]


def _every() -> Iterator[tuple[str, Command]]:
    for name in _MODULES:
        for group, members in import_module(f"{__name__}.{name}").COMMANDS.items():
            yield from ((group, command) for command in members)


def _overview() -> _Parser:
    parser = _Parser("agy-memory COMMAND [--help] …", "Long-term memory for AI agents, in one SQLite file.", _EXAMPLES)
    parser.add_argument("-v", "--version", action="version", version=f"agy_memory.py {VERSION}")
    for group, members in by_group().items():
        section = parser.add_argument_group(group)
        for command in members:
            section.add_argument(command.name, help=command.summary)
    return parser


def _parser_of(command: Command) -> _Parser:
    parser = _Parser(command.synopsis, f"{command.summary}.", command.examples)
    for argument in arguments_of(command):
        common: Record = {"help": argument.description, "default": argparse.SUPPRESS}
        if argument.positional:
            parser.add_argument(argument.name, nargs="?", type=_unmarked, metavar=argument.flag, **common)
        elif argument.type is bool:
            parser.add_argument(argument.flag, action="store_true", **common)
            opposite: Record = common | {"help": argparse.SUPPRESS, "dest": argument.name}
            parser.add_argument(f"--no-{argument.flag[2:]}", action="store_false", **opposite)
        else:
            action = "append" if argument.type is list else "store"
            parser.add_argument(argument.flag, action=action, type=_unmarked, metavar=argument.placeholder, **common)
    return parser


def _parse(command: Command, words: list[str]) -> Record:
    """Return a command's values by name, checked and in their types."""
    flags = {argument.flag: argument for argument in arguments_of(command) if not argument.positional}
    try:
        parsed, unknown = _parser_of(command).parse_known_args(_unambiguous(command, flags, words))
        for word in unknown[:1]:
            if word.startswith("--"):
                raise UsageError(f"There is no flag {word!r:.60}.{did_you_mean(word, list(flags))}")
            raise UsageError(f"{_unmarked(word)!r:.60} is one word too many. Put quotes around a text with spaces.")
        given = vars(parsed)
        piped = [name for name, argument in command.arguments.items() if argument.is_long and given.get(name) == "-"]
        if piped[1:]:
            raise UsageError("Only one value can come from standard input.")
        given |= {name: terminal.read_input() for name in piped}
        return validated(arguments_of(command), given, lambda argument: argument.flag)
    except UsageError as error:
        raise UsageError(f"{error} See `agy-memory {command.name} --help`.") from error


def _unambiguous(command: Command, flags: dict[str, Argument], words: list[str]) -> list[str]:
    """Return the words so that argparse takes no text for a flag: a prompt or a value may begin with a dash."""
    takes_text = any(argument.positional and argument.is_long for argument in command.arguments.values())
    if takes_text and len(words) == 1 and words[0] not in _HELP:
        return [_AS_TEXT + words[0]]
    options, text, remaining = list[str](), list[str](), iter(words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        flag = _spelled_out(flag, flags)
        if word == "--":
            text += remaining
        elif word in _HELP:
            is_the_prompt = takes_text and options and not text
            (text if is_the_prompt else options).append(word)
        elif flag in flags and flags[flag].type is not bool:
            if not equals and (value := next(remaining, flag)) in flags:
                raise UsageError(f"{flag} needs a value.")
            options.append(f"{flag}={_AS_TEXT}{value}")
        elif flag[:2] == "--" and " " not in flag and (not takes_text or flag in flags or did_you_mean(flag, [*flags])):
            options.append(flag + equals + value)  # a mistyped flag must not be searched for
        else:
            text.append(word)
    return options + [_AS_TEXT + each for each in ([" ".join(text)] if takes_text and text else text)]


def _spelled_out(flag: str, flags: dict[str, Argument]) -> str:
    """Return the flag that a beginning stands for. Of several, one that is required is meant."""
    begun = [whole for whole in flags if len(flag) > 2 and whole.startswith(flag)]
    meant = [whole for whole in begun if flags[whole].required] or begun
    return meant[0] if len(meant) == 1 and flag not in flags else flag


def _unmarked(value: str) -> str:
    return value.removeprefix(_AS_TEXT)
