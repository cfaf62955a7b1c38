"""Commands that keep the file sound."""

from __future__ import annotations

import sys

from ... import clock
from ...item import Record, Value
from ...memory import Memory
from ...results import Optimized, Project, Restored
from ...text import inert
from .. import reports, terminal
from ..arguments import Argument, Command
from . import MOVE, UPKEEP


def _optimize(memory: Memory, **given: Value) -> Optimized:
    return memory.optimize(import_=given.pop("import", False), progress=_show_progress, **given)


def _show_progress(embedded: int, items: int) -> None:
    if terminal.is_interactive():
        end = "\n" if embedded == items else ""
        print(f"\rEmbedded {embedded:,} of {items:,}", end=end, file=sys.stderr, flush=True)


def _show_restored(result: Restored, values: Record) -> str:
    kept = f"\nWhat it replaced is kept at {result['kept']}" if result["kept"] else ""
    return inert.printable(f"Restored {result['restored']}{kept}")


def _show_projects(projects: list[Project], values: Record) -> str:
    if not projects:
        terminal.hint("No project has memories yet. They come with the first turn in a folder.")
    rows = [
        (
            each["project"],
            f"{each['items']:,} item{'s' * (each['items'] != 1)}",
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
    show=lambda result, values: reports.optimize(result),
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
    show=lambda result, values: reports.status(result),
)
DOCTOR = Command(
    "doctor",
    "Check the file, its index, permissions, hosts and models",
    Argument("fix", "repair what is safe to repair, and salvage a damaged file", bool),
    examples=["doctor", "doctor --fix"],
    show=lambda result, values: reports.doctor(result),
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
    show=lambda path, values: inert.printable(path),
)
RESTORE = Command(
    "restore",
    "Go back to a backup; what it replaces is kept",
    Argument("file", "the backup's path, or its name in the archive folder", required=True, positional=True),
    examples=["restore memory.db.20260508T040000.000000Z.optimize.bak"],
    show=_show_restored,
)
COMMANDS = {MOVE: [BACKUP, RESTORE], UPKEEP: [OPTIMIZE, AGE_EPISODES, STATUS, PROJECTS, DOCTOR]}
