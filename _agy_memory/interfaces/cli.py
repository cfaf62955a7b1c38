"""Run a command line, and turn every failure into one line.

`hook` and a plain `prefetch` run before every prompt. They go past argparse, which takes longer to load than they run.
"""

from __future__ import annotations

import os
import sys

from ..config import database_path
from ..errors import OUT_OF_MEMORY, AgyMemoryError, UsageError
from ..store import checkouts
from ..store.opening import File
from ..store.read import Filter
from . import terminal

_HELP = ("-h", "--help")


def main(words: list[str]) -> int:
    """Run the words, and return the exit code: 0 for success, 1 for failure, 2 for wrong usage."""
    terminal.use_utf8()
    if words and words[0].partition("=")[0] == "--db":  # it may stand before the command too
        length = 1 if "=" in words[0] else 2
        words = [*words[length : length + 1], *words[:length], *words[length + 1 :]]
    if words[:1] == ["hook"] and set(words).isdisjoint(_HELP):
        from . import hooks

        return hooks.main(*_split(words[1:], ("--db", "--llm")))
    try:
        # Under LANG=C Python hands over UTF-8 as escaped bytes. Bytes that are no UTF-8 stay so, for file names.
        code = _dispatch([word.encode(errors="surrogateescape").decode(errors="surrogateescape") for word in words])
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
        name, cause = error.filename or "Input or output", error.strerror or error
        return _fail(f"{name}: {cause}. Check the path and its permissions.", 1)
    except Exception as error:
        if os.environ.get("AGY_MEMORY_DEBUG"):
            raise
        return _fail(f"A bug stopped this: {error!r}. Please report it, with the output under AGY_MEMORY_DEBUG=1.", 1)


def _dispatch(words: list[str]) -> int:
    rest, flags = _split(words, ("--db", "--session", "--project", "--budget"))
    is_plain = len(rest) == 2 and (rest[1] == "-" or rest[1][:1] != "-") and flags.get("--budget", "1").isdecimal()
    if is_plain and rest[0] == "prefetch" and not any(value.startswith("--") for value in flags.values()):
        _prefetch(terminal.read_input(is_strict=False) if rest[1] == "-" else rest[1], flags)
        return 0
    from . import commands

    return commands.run(words)


def _prefetch(prompt: str, flags: dict[str, str]) -> None:
    from ..recall import injection
    from ..recall.context import DEFAULT_BUDGET

    with File(database_path(flags.get("--db"))) as store:
        only = Filter(checkouts.project_meant(store, flags.get("--project")))
        budget = int(flags.get("--budget", DEFAULT_BUDGET))
        terminal.write(terminal.wrapped(injection.prefetch(store, prompt, only, budget, flags.get("--session")).text))


def _split(words: list[str], known: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    """Return the words that are none of the known flags, and those flags' values."""
    rest, flags, remaining = [], {}, iter(words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        if flag in known and (value := value if equals else next(remaining, "")):
            flags[flag] = value
        else:
            rest.append(word)
    return rest, flags


def _fail(message: str, code: int) -> int:
    terminal.warn(message)
    return code
