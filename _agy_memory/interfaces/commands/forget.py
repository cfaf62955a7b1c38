"""The command that removes memories for good."""

from __future__ import annotations

from ...errors import AgyMemoryError
from ...item import Value
from ...memory import Memory
from ...text import inert
from .. import terminal
from ..arguments import Argument, Command
from . import WRITE
from .common import KEY, SEEN_FROM


def _forget(memory: Memory, id: str, yes: bool = False, project: str | None = None) -> Value:
    if terminal.is_interactive() and not yes:
        text = inert.cut(inert.one_line(memory.show(id, project=project)["text"]), 200)
        if not terminal.confirm(f"{text}\nForget {id} with its history? This cannot be undone."):
            raise AgyMemoryError("Nothing was forgotten.")
    return memory.forget(id, project=project)


FORGET = Command(
    "forget",
    "Remove an item and its history for good",
    KEY,
    Argument("yes", "do not ask; it only asks on a terminal", bool),
    SEEN_FROM,
    examples=["forget nas.ip"],
    run=_forget,
    show=lambda result, values: inert.one_line(f"Forgot {', '.join(result['forgotten'])}"),
)
COMMANDS = {WRITE: [FORGET]}
