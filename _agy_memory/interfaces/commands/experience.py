"""Commands for events, decisions and procedures."""

from ..arguments import Command

COMMANDS: dict[str, list[Command]] = {}
