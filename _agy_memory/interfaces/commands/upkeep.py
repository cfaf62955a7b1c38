"""Commands that keep the file sound."""

from ..arguments import Command

COMMANDS: dict[str, list[Command]] = {}
