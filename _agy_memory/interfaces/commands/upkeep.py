"""Declare the commands that look after the memory: digests, privacy, backups and checks."""

from __future__ import annotations

import shlex

from ... import clock
from ...capture import worker
from ...errors import AgyMemoryError, UsageError
from ...hosts import wiring
from ...item import Record, Value
from ...llm import providers
from ...memory import Memory
from ...results import Forgotten, Optimized, Paused, Plan, Project, Restored
from ...text import display
from .. import output, terminal
from ..arguments import KEY, SEEN_FROM, Argument, Command
from . import MOVE, PRIVACY, UPKEEP, WRITE

PROGRESS_BAR = 30  # characters


def _digest(memory: Memory, request: bool = False, reply: str = "", dry_run: bool = False, **past: Value) -> Record:
    if request + bool(reply) + dry_run > 1:
        raise UsageError("Give only one of --request, --reply and --dry-run.")
    if reply:
        return {"changes": worker.take_reply(memory._store, reply, terminal.read_input())}
    if request:
        return _next_request(memory, worker.past_selection(memory._caller, **past))
    try:
        return dict(memory.digest(dry_run=dry_run, progress=_show_digest_progress, **past))
    finally:
        terminal.draw("")


def _next_request(memory: Memory, past: worker.Past | None) -> Record:
    if past:
        worker.queue_past(memory._store, *past, default=providers.HOST)
    if not (request := worker.next_request(memory._store)):
        return {"request": ""}
    answer = shlex.join([*wiring.launcher(), "digest", "--reply", request.ticket, "--db", memory.path])
    return {"request": request.prompt.whole, "ticket": request.ticket, "command": answer}


def _show_digest_progress(calls: int, plan: Plan) -> None:
    if not calls and plan["calls"]:
        terminal.warn(f"Reading {_describe_plan(plan)}. After Ctrl-C, `digest` goes on.")
    if total := max(plan["calls"], calls):
        terminal.draw(f"[{'#' * (PROGRESS_BAR * calls // total):{PROGRESS_BAR}}] {calls:,} of {total:,} calls")


def _show_digested(result: Record, values: Record) -> str:
    if "request" in result:
        how = f"Send your JSON reply to the standard input of: {result.get('command')}"
        return f"{result['request']}\n{how}" if result["request"] else "Nothing waits."
    if values.get("dry_run"):
        return f"Would read {_describe_plan(result['planned'])}."
    notes = (change for change in result["changes"] if change["kind"] != "link")
    changed = (f"{note['outcome'].capitalize()} {note['id']}: {note['text']}" for note in notes)
    lines = [terminal.shortened(display.one_line(line)) for line in changed]
    if "calls" not in result:
        return "\n".join([*lines, "The digest is stored."])
    lines.append(f"Calls: {result['calls']:,}. Conversations that still wait: {result['conversations']:,}.")
    if result["conversations"]:
        elsewhere = "They are paused, or for a model that cannot be asked from here. `digest --request` hands one out."
        lines.append(display.one_line(result["last_error"] or elsewhere))
    return "\n".join(lines)


def _describe_plan(plan: Plan) -> str:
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
    show=_show_digested,
    failed=lambda result: bool(result.get("last_error")),
)


MOST_SHOWN = 10

# By its list in the result, how keys are introduced after a run and in a dry run.
_LISTS = {
    "forgotten": ("Forgot", "Would forget"),
    "reverted": ("Only that conversation's values went from", "Only that conversation's values would go from"),
    "messages": (
        "These still state it. They are kept from the agent, and can be forgotten by key:",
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
            question = f"Forget these turns and events, which state it ({len(plan['messages'])}), too?"
            given["messages"] = terminal.confirm(f"{_listed(plan, 'messages')}\n{question}")
        yes = True
    return memory.forget(**given, yes=yes)


def _listed(plan: Value, name: str, most: int | None = MOST_SHOWN) -> str:
    lines = [display.one_line(f"{key}: {plan['items'][key]['text']}") for key in plan[name][:most]]
    more = [f"and {len(plan[name]) - len(lines):,} more"] * (len(plan[name]) > len(lines))
    return "\n".join(f"  {line}" for line in lines + more)


def show_forgotten(result: Value, values: Record) -> str:
    lines = []
    for name, (done, planned) in _LISTS.items():
        if (keys := result.get(name)) and "items" in result:
            lines.append(f"{planned}:\n{_listed(result, name, None)}")
        elif keys:
            lines.append(display.one_line(f"{done} {display.some_of(keys, MOST_SHOWN)}"))
    if result["backups"]:
        lines.append(f"Damaged files in the `archive` folder may still hold it: {result['backups']}. Delete them.")
    return "\n".join(lines)


def _show_recording(pauses: list[Paused], values: Record) -> str:
    return display.one_line(f"Recording is {output.recording(pauses)}")


FORGET = Command(
    "forget",
    "Remove an item with its history, a conversation or a project, for good",
    KEY.but(required=False),
    Argument("messages", "take the turns and tool events that state the item too", bool),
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


def _optimize(memory: Memory, **given: Value) -> Optimized:
    def show_progress(embedded: int, items: int) -> None:
        terminal.draw(f"Embedded {embedded:,} of {items:,}" if embedded < items else "")

    return memory.optimize(import_=given.pop("import", False), progress=show_progress, **given)


def _show_restored(result: Restored, values: Record) -> str:
    kept = f"\nWhat it replaced is kept at {result['kept']}" if result["kept"] else ""
    return display.printable(f"Restored {result['restored']}{kept}")


def _show_projects(projects: list[Project], values: Record) -> str:
    if not projects:
        terminal.hint("No project has memories yet. They come with the first turn in a folder.")
    rows = [
        (
            each["project"],
            display.counted(each["items"], "item"),
            f"{each['bytes'] / 1e3:,.0f} kB",
            clock.local_day(clock.parse(each["last_used"])),
            "its folder is gone" if each["is_gone"] else ", ".join(f"was {name}" for name in each["former_names"]),
        )
        for each in projects
    ]
    return terminal.table(rows)


OPTIMIZE = Command(
    "optimize",
    "Back up, then age, merge, promote, prune and tidy",
    Argument("dry_run", "only report what would be done; write nothing", bool),
    Argument("no_age", "let neither episodes nor confidence age", bool),
    Argument("consolidate", "merge near duplicates too, and let a configured model propose merges and summaries", bool),
    Argument("import", "first import the transcripts of the hosts that are set up", bool),
    Argument("apply", "accepted for older scripts; writing is the default", bool),
    examples=["optimize", "optimize --dry-run --consolidate"],
    alias="compact",
    run=_optimize,
    show=lambda result, values: output.optimize(result),
    failed=lambda result: bool(result["failed"]),
)
AGE_EPISODES = Command(
    "age-episodes",
    "Let episodes without an update cool, then become historic",
    Argument("days_to_cooling", "days until an active episode is cooling (default: 30)", int),
    Argument("days_to_historic", "days until it is historic (default: 90)", int),
    examples=["age-episodes --days-to-cooling 14"],
    show=lambda result, values: f"Cooled: {result['cooled']}, Historic: {result['historic']}",
)
STATUS = Command(
    "status",
    "Show what is stored, and how upkeep stands",
    examples=["status"],
    show=lambda result, values: output.status(result),
)
DOCTOR = Command(
    "doctor",
    "Check the file, its index, permissions, hosts and models",
    Argument("fix", "repair what is safe to repair, and salvage a damaged file", bool),
    examples=["doctor", "doctor --fix"],
    show=lambda result, values: output.doctor(result),
    failed=lambda results: any(result["state"] not in ("ok", "fixed") for result in results),
)
PROJECTS = Command(
    "projects",
    "List the projects with their size and last use, or merge or rename one",
    Argument("merge", "the project that is to join another, or to get a new name"),
    Argument("into", "that other project or new name; a folder such as . stands for its project"),
    examples=["projects", "projects --merge /home/me/old-shop --into ."],
    show=_show_projects,
)

BACKUP = Command(
    "backup",
    "Make a verified copy in the archive folder, and print its path",
    examples=["backup"],
    show=lambda path, values: display.printable(path),
)
RESTORE = Command(
    "restore",
    "Go back to a backup; what it replaces is kept",
    Argument("file", "the backup's path, or its name in the archive folder", required=True, positional=True),
    examples=["restore memory.db.20260508T040000.000000Z.optimize.bak"],
    show=_show_restored,
)
COMMANDS = {
    WRITE: [DIGEST],
    PRIVACY: [FORGET, PAUSE, RESUME],
    MOVE: [BACKUP, RESTORE],
    UPKEEP: [OPTIMIZE, AGE_EPISODES, STATUS, PROJECTS, DOCTOR],
}
