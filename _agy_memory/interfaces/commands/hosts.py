"""Commands that connect an agent program."""

from ..arguments import Command

COMMANDS: dict[str, list[Command]] = {}
