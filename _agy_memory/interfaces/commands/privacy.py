"""Commands that remove what is stored, and stop the recording."""

from __future__ import annotations

from ...errors import AgyMemoryError
from ...item import Record, Value
from ...memory import Memory
from ...results import Forgotten, Paused
from ...text import inert
from .. import reports, terminal
from ..arguments import KEY, SEEN_FROM, Argument, Command
from . import PRIVACY

MOST_SHOWN = 10

# By its list in the result, how keys are introduced after a run and in a dry run.
_LISTS = {
    "forgotten": ("Forgot", "Would forget"),
    "reverted": ("Only that conversation's values went from", "Only that conversation's values would go from"),
    "messages": (
        "These still tell it. They are kept from the agent, and can be forgotten by key:",
        "Would stay, and be kept from the agent",
    ),
    "mentions": ("These hold the same value about something else, and stay:", "Would stay, though they hold the value"),
}


def _forget(memory: Memory, yes: bool = False, **given: Value) -> Forgotten:
    if terminal.is_interactive() and not yes and not given.get("dry_run"):
        plan = memory.forget(**given, dry_run=True)
        if not terminal.confirm(f"{_listed(plan, 'forgotten')}\nForget this with its history? It cannot be undone."):
            raise AgyMemoryError("Nothing was forgotten.")
        if "messages" not in given and plan["messages"]:
            question = f"Forget these turns and events, which tell it ({len(plan['messages'])}), too?"
            given["messages"] = terminal.confirm(f"{_listed(plan, 'messages')}\n{question}")
        yes = True
    return memory.forget(**given, yes=yes)


def _listed(plan: Value, name: str, most: int | None = MOST_SHOWN) -> str:
    lines = [inert.one_line(f"{key}: {plan['items'][key]['text']}") for key in plan[name][:most]]
    more = [f"and {len(plan[name]) - len(lines):,} more"] * (len(plan[name]) > len(lines))
    return "\n".join(f"  {line}" for line in lines + more)


def show_forgotten(result: Value, values: Record) -> str:
    lines = []
    for name, (done, planned) in _LISTS.items():
        if (keys := result.get(name)) and "items" in result:
            lines.append(f"{planned}:\n{_listed(result, name, None)}")
        elif keys:
            more = f" and {len(keys) - MOST_SHOWN:,} more" if len(keys) > MOST_SHOWN else ""
            lines.append(inert.one_line(f"{done} {', '.join(keys[:MOST_SHOWN])}{more}"))
    if result["backups"]:
        lines.append(
            f"Damaged files in `archive`, beside the database, may still hold it: {result['backups']}. Delete them."
        )
    return "\n".join(lines)


def _show_recording(pauses: list[Paused], values: Record) -> str:
    return inert.one_line(f"Recording is {reports.recording(pauses)}")


FORGET = Command(
    "forget",
    "Remove an item with its history, a conversation or a project, for good",
    KEY.but(required=False),
    Argument("messages", "take the turns and tool events that tell the item too", bool),
    Argument("session", "forget this whole conversation, and what was learned from it"),
    SEEN_FROM,
    Argument("everything", "forget the whole --project, and all that was learned there", bool),
    Argument("dry_run", "only list what would go and what would stay", bool),
    Argument("yes", "do not ask; a whole project needs it outside a terminal", bool),
    examples=["forget nas.ip --messages --dry-run", "forget --session 7f3a", "forget --project . --everything"],
    run=_forget,
    show=show_forgotten,
)
PAUSE = Command(
    "pause",
    "Stop recording, everywhere or in one project",
    Argument("project", "only in this project: a name, or a folder such as . (default: everywhere)"),
    Argument("for", "a span such as 30m, 2h or 7d, or a last day (default: until `resume`)"),
    examples=["pause --for 2h", "pause --project ."],
    run=lambda memory, **given: memory.pause(for_=given.pop("for", None), **given),
    show=_show_recording,
)
RESUME = Command(
    "resume",
    "Record again",
    Argument("project", "end this project's pause (default: the general one)"),
    Argument("session", "in a conversation that went off the record"),
    examples=["resume"],
    show=_show_recording,
)

COMMANDS = {PRIVACY: [FORGET, PAUSE, RESUME]}
