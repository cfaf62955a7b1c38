"""Reads a command line, runs its command, and turns every failure into one line.

The parser is our own. argparse takes as long to import as a whole recall, and mistakes a prompt that starts with a
dash for a flag.
"""

from __future__ import annotations

import os
import sys

from .. import VERSION
from ..errors import OUT_OF_MEMORY, AgyMemoryError, UsageError, did_you_mean
from ..item import Record, Value
from . import commands, terminal
from .arguments import Argument, Command, validated

DB = Argument("db", "the database file (default: AGY_MEMORY_DB, else ~/.gemini/memory.db)")
JSON = Argument("json", "print the result as JSON", bool)
_HELP = ("-h", "--help")


def main(words: list[str]) -> int:
    """Returns the exit code: 0 for success, 1 for failure, 2 for wrong usage."""
    terminal.use_utf8()
    try:
        code = _dispatch([_decoded(word) for word in words])
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _fail("Interrupted. What was committed is kept.", 130)
    except MemoryError:
        return _fail(OUT_OF_MEMORY, 1)
    except AgyMemoryError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        return _fail(
            f"{error.filename or 'Input or output'}: {error.strerror or error}. Check the path and its permissions.", 1
        )
    except Exception as error:
        if os.environ.get("AGY_MEMORY_DEBUG"):
            raise
        return _fail(f"A bug stopped this: {error!r}. Please report it, with the output under AGY_MEMORY_DEBUG=1.", 1)


def arguments_of(command: Command) -> list[Argument]:
    return [*command.arguments.values(), *([JSON, DB] if command.show else [DB])]


def _dispatch(words: list[str]) -> int:
    if words and words[0].partition("=")[0] == DB.flag:  # it may stand before the command too
        length = 1 if "=" in words[0] else 2
        words = [*words[length : length + 1], *words[:length], *words[length + 1 :]]
    name, *rest = words or ["--help"]
    if name in ("-v", "--version"):
        terminal.write(f"agy_memory.py {VERSION}")
    elif name in (*_HELP, "help") or rest[:1] in (["-h"], ["--help"]):
        _help(next(iter(rest), "") if name in (*_HELP, "help") else name)
    else:
        command = commands.named(name)
        return command.main(rest) if command.main else _run(command, rest)
    return 0


def _run(command: Command, words: list[str]) -> int:
    try:
        given = _given(command, words)
        if given.pop("help", False):
            _help(command.name)
            return 0
        values = validated(arguments_of(command), given, lambda argument: argument.flag)
    except UsageError as error:
        raise UsageError(f"{error} See `agy-memory {command.name} --help`.") from error
    as_json = command.show and values.pop("json", False)  # one that prints for itself may have its own
    result = command.run(values.pop("db", None), values)
    if as_json:
        terminal.write_json(result)
    elif command.show:
        terminal.write(terminal.wrapped(command.show(result, values)))
    return int(bool(command.failed and command.failed(result)))


def _given(command: Command, words: list[str]) -> Record:
    """By argument, the text that the command line gives for it."""
    flags = {argument.flag: argument for argument in arguments_of(command) if not argument.positional}
    positionals = [argument for argument in command.arguments.values() if argument.positional]
    takes_text = bool(positionals) and positionals[-1].is_long
    given: Record = {}
    loose: list[str] = []
    remaining = iter(words)
    for word in remaining:
        flag, equals, attached = word.partition("=")
        if word == "--":
            loose += remaining
        elif takes_text and (len(words) == 1 or not _resembles_flag(flag, flags)):
            loose.append(word)  # a prompt may start with anything
        elif word in _HELP:
            return {"help": True}
        elif word.startswith("--"):
            argument, value = _flagged(flag, flags)
            if equals or argument.type is not bool:
                value = attached if equals else next(remaining, None)
            if value is None or (not equals and value in flags):
                raise UsageError(f"{argument.flag} needs a value.")
            given[argument.name] = [*given.get(argument.name, ()), value] if argument.type is list else value
        else:
            loose.append(word)
    given |= _placed(loose, positionals, join=takes_text)
    from_stdin = [name for name, argument in command.arguments.items() if argument.is_long and given.get(name) == "-"]
    if len(from_stdin) > 1:
        raise UsageError("Only one value can come from standard input.")
    return given | {name: terminal.read_input() for name in from_stdin}


def _resembles_flag(word: str, flags: dict[str, Argument]) -> bool:
    """A mistyped flag must not be searched for."""
    return word in flags or (word.startswith("--") and " " not in word and bool(did_you_mean(word, list(flags))))


def _flagged(flag: str, flags: dict[str, Argument]) -> tuple[Argument, Value]:
    """The argument, and its value if it is a switch. As with argparse, a flag's unique start will do."""
    if flag in flags:
        return flags[flag], True
    if (switch := flags.get(flag.replace("--no-", "--", 1))) and switch.type is bool:
        return switch, False
    begun = [argument for name, argument in flags.items() if name.startswith(flag)]
    begun = [argument for argument in begun if argument.required] or begun
    if len(begun) != 1:
        raise UsageError(f"There is no flag {flag!r:.60}.{did_you_mean(flag, list(flags))}")
    return begun[0], True


def _placed(loose: list[str], positionals: list[Argument], *, join: bool) -> Record:
    last = len(positionals) - 1
    values: list[Value] = list(loose)
    if len(loose) > last >= 0 and (join or positionals[last].type is list):
        values[last:] = [" ".join(loose[last:]) if join else loose[last:]]
    if len(values) > len(positionals):
        raise UsageError(f"{loose[len(positionals)]!r:.60} is one word too many. Put quotes around a text with spaces.")
    return {argument.name: value for argument, value in zip(positionals, values, strict=False)}


def _help(name: str) -> None:
    from . import help

    command = commands.named(name) if name else None
    terminal.write(help.of_command(command, arguments_of(command)) if command else help.overview())


def _decoded(word: str) -> str:
    """Under LANG=C Python may hand over UTF-8 as escaped bytes. Bytes that are no UTF-8 stay so, for file names."""
    return word if word.isascii() else word.encode(errors="surrogateescape").decode(errors="surrogateescape")


def _fail(message: str, code: int) -> int:
    terminal.warn(message)
    return code
