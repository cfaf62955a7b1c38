"""The commands, each described once. Every module here lists its own in COMMANDS, by group."""

from __future__ import annotations

from collections.abc import Iterator

from ...errors import UsageError, did_you_mean
from ..arguments import Command

GROUPS = RECALL, WRITE, PRIVACY, MOVE, UPKEEP, CONNECT = "Recall", "Write", "Privacy", "Move", "Upkeep", "Connect"
_MODULES = ("recall", "connect", "write", "experience", "digest", "privacy", "move", "together", "upkeep")


def named(name: str) -> Command:
    # They are imported in turn until the command is found, so those that run for every prompt must come first.
    for _, command in _every(("connect",) if name == "hook" else _MODULES):
        if name and name in (command.name, command.alias):
            return command
    hint = did_you_mean(name, [command.name for _, command in _every()])
    raise UsageError(f"There is no command {name!r:.60}.{hint} `agy-memory --help` lists them.")


def by_group() -> dict[str, list[Command]]:
    return {group: [command for its, command in _every() if its == group] for group in GROUPS}


def _every(modules: tuple[str, ...] = _MODULES) -> Iterator[tuple[str, Command]]:
    for name in modules:
        for group, members in __import__(f"{__name__}.{name}", fromlist=["COMMANDS"]).COMMANDS.items():
            yield from ((group, command) for command in members)
