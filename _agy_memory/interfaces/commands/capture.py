"""The command that learns from a turn."""

from __future__ import annotations

import sys

from ...errors import UsageError, notice
from ...item import Record, Value
from ...llm.own import inside_own_call
from ...memory.whole import Memory
from ...text import inert
from .. import terminal
from ..arguments import Argument, Command, validated
from . import WRITE

_SIDES = (
    Argument("user", "what the user said (default: a JSON object with these names on standard input)", is_long=True),
    Argument("assistant", "what the assistant answered", is_long=True),
)
_PLACE = (
    Argument("session", "the conversation's name, the same for all of its turns"),
    Argument("project", "where it happened, by name or folder (default: the working directory's)"),
)
_NO_TURN = 'Give --user and --assistant, or send {"user": "…", "assistant": "…"} on standard input.'
_NOT_SYNCED = {"outdated": "a newer value stays", "conflict": "it contradicts the user, and waits for review"}


def _sync_turn(memory: Memory, **values: Value) -> Record:
    if "user" not in values and "assistant" not in values:
        values = _turn_from_input() | values
    if inside_own_call():
        return {"messages": [], "changes": [], "spooled": False}
    result = memory._sync_turn(values.pop("user", ""), **values, agy_by_default=True)
    if result["spooled"]:
        notice("The file is locked, so the turn waits beside it. It is stored when the file is free.")
    return result


def _turn_from_input() -> Record:
    import json

    if not sys.stdin or sys.stdin.isatty() or not (text := terminal.read_input()).strip():
        raise UsageError(f"There is no turn. {_NO_TURN}")
    try:
        given = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Standard input is not JSON. {_NO_TURN}") from error
    if not isinstance(given, dict):
        raise UsageError(f"Standard input is not a JSON object. {_NO_TURN}")
    values = validated(_SIDES + _PLACE, given, lambda argument: f'"{argument.name}"')
    if "user" not in values and "assistant" not in values:
        raise UsageError(f"There is no turn. {_NO_TURN}")
    return values


def _show(result: Record, values: Record) -> str:
    lines = (_line(change, dry_run=values.get("dry_run", False)) for change in result["changes"])
    return "\n".join(dict.fromkeys(map(inert.one_line, lines)))


def _line(change: Record, *, dry_run: bool) -> str:
    if change["kind"] == "link":
        return f"Entity link synced: {change['source']} -> {change['target']}"
    kind = change["kind"].capitalize()
    if reason := _NOT_SYNCED.get(change["outcome"]):
        return f"{kind} not synced: {change['id']} ({reason})"
    return f"[DRY-RUN] {kind} {change['id']}: {change['text']}" if dry_run else f"{kind} synced: {change['id']}"


SYNC_TURN = Command(
    "sync-turn",
    "Keep a turn of a conversation, and learn from it",
    *_SIDES,
    *_PLACE,
    Argument("dry_run", "show what the rules would learn; store nothing and ask no model", bool),
    Argument("wait", "return only when the model, if there is one, has read the turn", bool),
    examples=['sync-turn --user "Our staging server moved to 10.0.0.7" --assistant "Noted." --session chat-42'],
    run=_sync_turn,
    show=_show,
)
COMMANDS = {WRITE: [SYNC_TURN]}
