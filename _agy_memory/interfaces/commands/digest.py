"""The command that has conversations digested: by a model in the foreground, or by the agent that runs it."""

from __future__ import annotations

import shlex

from ...capture.digest import reading
from ...errors import UsageError
from ...hosts import entries
from ...item import Record, Value
from ...llm import providers
from ...memory import Memory
from ...results import Plan
from ...text import inert
from .. import terminal
from ..arguments import Argument, Command
from . import WRITE

BAR = 30  # characters


def _digest(memory: Memory, request: bool = False, reply: str = "", dry_run: bool = False, **past: Value) -> Record:
    if request + bool(reply) + dry_run > 1:
        raise UsageError("Give only one of --request, --reply and --dry-run.")
    if reply:
        return {"changes": reading.take_reply(memory._store, reply, terminal.read_input())}
    if request:
        return _next_request(memory, memory._past(past.get("since"), past.get("limit"), past.get("project")))
    try:
        return dict(memory.digest(dry_run=dry_run, progress=_show_progress, **past))
    finally:
        terminal.draw("")


def _next_request(memory: Memory, past: tuple[str, float, int] | None) -> Record:
    if past:
        reading.queue_past(memory._store, *past, default=providers.HOST)
    if not (request := reading.next_request(memory._store)):
        return {"request": ""}
    answer = shlex.join([*entries.launcher(), "digest", "--reply", request.ticket, "--db", memory.path])
    return {"request": request.prompt.whole, "ticket": request.ticket, "command": answer}


def _show_progress(calls: int, plan: Plan) -> None:
    if not calls and plan["calls"]:
        terminal.warn(f"Reading {_told(plan)}. After Ctrl-C, `digest` goes on.")
    if total := max(plan["calls"], calls):
        terminal.draw(f"[{'#' * (BAR * calls // total):{BAR}}] {calls:,} of {total:,} calls")


def _show(result: Record, values: Record) -> str:
    if "request" in result:
        how = f"Send your JSON reply to the standard input of: {result.get('command')}"
        return f"{result['request']}\n{how}" if result["request"] else "Nothing waits."
    if values.get("dry_run"):
        return f"Would read {_told(result['planned'])}."
    lines = [
        f"{it['outcome'].capitalize()} {it['id']}: {it['text']}" for it in result["changes"] if it["kind"] != "link"
    ]
    lines = [terminal.shortened(inert.one_line(line)) for line in lines]
    if "calls" not in result:
        return "\n".join([*lines, "The digest is stored."])
    lines.append(f"Calls: {result['calls']:,}. Conversations that still wait: {result['conversations']:,}.")
    if result["conversations"]:
        elsewhere = "They are paused, or for a model that cannot be asked from here. `digest --request` hands one out."
        lines.append(inert.one_line(result["last_error"] or elsewhere))
    return "\n".join(lines)


def _told(plan: Plan) -> str:
    return "conversations: {conversations:,}, in about {calls:,} calls and {bytes:,} bytes".format_map(plan)


DIGEST = Command(
    "digest",
    "Have a model read the conversations that wait, or past ones",
    Argument("since", "also past conversations, from this day on"),
    Argument("limit", "also past conversations, so many of the newest", int),
    Argument("project", "also past conversations, of this project; . is the current one"),
    Argument("dry_run", "say how many calls and bytes it takes, and send nothing", bool),
    Argument("request", "print the next request, for the agent that runs this to answer", bool),
    Argument("reply", "take the answer to the request of this name from standard input"),
    examples=["digest", "digest --project . --limit 20 --dry-run"],
    run=_digest,
    show=_show,
    failed=lambda result: bool(result.get("last_error")),
)
COMMANDS = {WRITE: [DIGEST]}
