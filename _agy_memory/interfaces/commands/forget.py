"""The command that removes memories for good."""

from __future__ import annotations

from ...errors import AgyMemoryError
from ...item import Record, Value
from ...memory.whole import Memory
from ...text import inert
from .. import terminal
from ..arguments import Argument, Command
from . import WRITE
from .common import KEY, SEEN_FROM

MOST_SHOWN = 10


def _forget(memory: Memory, yes: bool = False, **given: Value) -> Record:
    key, session, project = given.get("id"), given.get("session"), given.get("project")
    if terminal.is_interactive() and not yes and bool(key) != bool(session):
        if session:
            _insist(f"Forget the conversation {session} and what was learned from it?")
        else:
            _insist(f"{_excerpt(memory.show(given['id'], project=project, peek=True))}\nForget {key} with its history?")
            if "messages" not in given and (stating := memory._stating(given["id"], project)):
                shown = "\n".join(f"  {_excerpt(message)}" for message in stating[:MOST_SHOWN])
                given["messages"] = terminal.confirm(
                    f"{shown}\nForget the messages that state it ({len(stating)}) too?"
                )
    return memory.forget(**given)


def _insist(question: str) -> None:
    if not terminal.confirm(f"{question} This cannot be undone."):
        raise AgyMemoryError("Nothing was forgotten.")


def _excerpt(record: Record) -> str:
    return inert.cut(inert.one_line(record["text"]), 200)


def _keys(keys: list[str]) -> str:
    return ", ".join(keys[:MOST_SHOWN]) + (f" and {len(keys) - MOST_SHOWN} more" if len(keys) > MOST_SHOWN else "")


def _show(result: Record, values: Record) -> str:
    lines = {
        "forgotten": f"Forgot {_keys(result['forgotten'])}",
        "reverted": f"Only that conversation's values went from {_keys(result['reverted'])}",
        "messages": f"These messages still state it, and can be forgotten by key: {_keys(result['messages'])}",
        "backups": f"Earlier backups still hold it: there are {result['backups']} in `archive`, beside the database.",
    }
    return "\n".join(inert.one_line(line) for name, line in lines.items() if result[name])


FORGET = Command(
    "forget",
    "Remove an item and its history, or a conversation, for good",
    KEY.but(required=False),
    Argument("messages", "take the messages that stated the item too", bool),
    Argument("session", "forget this whole conversation, and what was learned from it"),
    Argument("yes", "do not ask; it only asks on a terminal", bool),
    SEEN_FROM,
    examples=["forget nas.ip --messages", "forget --session 7f3a"],
    run=_forget,
    show=_show,
)
COMMANDS = {WRITE: [FORGET]}
