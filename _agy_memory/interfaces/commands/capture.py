"""The command that learns from a turn."""

from ..arguments import Command

COMMANDS: dict[str, list[Command]] = {}
