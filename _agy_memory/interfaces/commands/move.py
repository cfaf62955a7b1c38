"""Declare the commands that move memories: in and out in bulk, to a team, and to the user's other machines."""

from __future__ import annotations

import shlex
import sys
import time

from ... import clock
from ...errors import AgyMemoryError, UsageError, notice
from ...formats import jsonl
from ...hosts import NAMES, host_named
from ...item import Record, Value
from ...memory import Memory
from ...results import Imported, ImportedProject, Shared, Syncing
from ...text import display
from .. import output, terminal
from ..arguments import FILTERS, Argument, Command
from . import MOVE

_REDRAW = 0.2  # seconds
_FEW_PROJECTS = 5


class _ProgressLine:
    def __init__(self) -> None:
        self._drawn = float("-inf")

    def __call__(self, read: int, total: int, merged: int) -> None:
        if time.monotonic() - self._drawn >= _REDRAW:
            self._drawn = time.monotonic()
            share = f"{min(read / total, 1):.0%} of {total / 1e6:,.1f} MB read, " if total else ""
            terminal.draw(f"{share}{merged:,} merged")


def _import(memory: Memory, **options: Value) -> Imported:
    progress = _ProgressLine() if sys.stderr.isatty() else None
    try:
        report = memory.import_path(host=options.pop("from", None), progress=progress, **options)
    finally:
        terminal.draw("")
    for problem in report["problems"]:
        notice(display.one_line(problem))
    return report


def _show_report(report: Imported, values: Record) -> str:
    lines = [f"{'Would import' if values.get('dry_run') else 'Imported'}: {_counts(report['outcomes']) or 'nothing'}"]
    if "from" in values and not report["formats"] and not report["skipped"]:
        lines.append(display.one_line(f"No transcripts were found below {host_named(values['from']).folder}."))
    shown = report["projects"][: None if values.get("stats") else _FEW_PROJECTS]
    ending = [line for each in shown for line in _project_lines(each, is_stored=not values.get("dry_run"))]
    if more := len(report["projects"]) - len(shown):
        ending.append(f"Other projects: {more:,}. `agy-memory projects` lists all that are stored.")
    if not values.get("stats"):
        if report["skipped"]:
            lines.append(f"Skipped: {len(report['skipped'])}. --stats says why.")
        return "\n".join([*lines, *ending])
    rows = [("files", _counts(report["formats"]) or "none")]
    if report["period"]:
        rows.append(("conversations", f"{report['conversations']} read, {_days(report['period'])}"))
    rows += [(kind, _counts(outcomes)) for kind, outcomes in report["kinds"].items()]
    skipped = (display.one_line(f"Skipped {line}") for line in report["skipped"])
    return "\n".join([*lines, terminal.table(rows), *skipped, *ending])


def _project_lines(came: ImportedProject, *, is_stored: bool) -> list[str]:
    name, count = came["project"], came["conversations"]
    when = f", {_days(came['period'])}" if came["period"] else ""
    lines = [display.one_line(f"{name or 'Global'}: {display.counted(count, 'conversation')}{when}")]
    if not came["can_digest"]:
        lines.append("  No digest reads them, since no prompt is known to be yours.")
    elif is_stored and name.isprintable():
        lines.append(f"  To digest: `agy-memory digest --project {shlex.quote(name or '~')} --dry-run`")
    return lines


def _days(period: list[str]) -> str:
    return "from {} to {}".format(*(clock.local_day(clock.parse(moment)) for moment in period))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _export(memory: Memory, markdown: str | None = None, **switches: Value) -> None:
    filters = {name: value for name, value in switches.items() if name not in ("dot", "json")}
    if filters and markdown is not None:
        raise UsageError("--markdown writes everything. For a project's notes, use `share`.")
    if switches.get("dot") and (markdown is not None or switches.get("json")):
        raise UsageError("--dot goes with neither --markdown nor --json. Give one of them.")
    if markdown is None:
        records = memory.export_records(**filters)
        sys.stdout.writelines(output.dot_graph(records) if switches.get("dot") else map(jsonl.to_line, records))
        return
    result = memory.export_markdown(markdown)
    if switches.get("json"):
        terminal.write_json(result)
        return
    terminal.write("Exported: {written} written, {unchanged} unchanged, {removed} removed".format_map(result))
    if kept := result["kept"]:
        terminal.write("Left alone, because they were edited or are not ours:")
        terminal.write("\n".join(f"  {display.one_line(path)}" for path in kept))
        terminal.write("To renew them: import the folder, delete them and export again.")


IMPORT = Command(
    "import",
    "Merge transcripts, exports, a database, CSV or Markdown; only what is new is added",
    Argument(
        "path",
        "a file, zip or folder, or - for standard input: our JSON Lines, a host's transcripts, a ChatGPT or Claude.ai "
        "export, the MCP server's memory.jsonl, mem0's JSON, a SpecStory or Aider history, a database, "
        "CSV of facts, or Markdown",
        positional=True,
    ),
    Argument("from", "all transcripts and notes of this host, instead of a path", choices=NAMES),
    Argument("project", "for all that names none; ~ for global (default: the repository of a note or a history)"),
    Argument("own", "it is your own export or history, although it lies in a repository or among other files", bool),
    Argument("encoding", "of its text, such as cp1252 or utf-16 (default: UTF-8)"),
    Argument("after", "only what dates from this day or time on, such as 2026-05-08 or 'last week'"),
    Argument("dry_run", "say what would happen, and store nothing", bool),
    Argument("stats", "also print the counts by format and kind, and what was skipped", bool),
    Argument("llm", "let the model of AGY_MEMORY_LLM read the conversations, in the background", bool),
    examples=["import --from claude --dry-run --stats", "import chatgpt-export.zip", "import memory.jsonl"],
    run=_import,
    show=_show_report,
    failed=lambda report: bool(report["problems"]),
)
EXPORT = Command(
    "export",
    "Print everything or a part as JSON Lines, or write it as Markdown",
    Argument("project", "only this project's knowledge; . is the current one"),
    Argument("conversations", "with --project, its conversations too", bool),
    *(argument for argument in FILTERS if argument.name in ("kind", "since", "until")),
    Argument("markdown", "write a folder of Markdown files here"),
    Argument("dot", "print the links as a graph for Graphviz", bool),
    Argument("json", "with --markdown, print the result as JSON", bool),
    examples=["export > memory.jsonl", "export --markdown ~/notes/memory", "export --dot | dot -Tsvg > memory.svg"],
    run=_export,
)


def _share(memory: Memory, project: str | None = None, yes: bool = False, dry_run: bool = False) -> Shared:
    plan = memory.share(project=project, dry_run=True)
    if dry_run or not (plan["added"] or plan["removed"]):
        return plan
    if not yes and not terminal.is_interactive():
        terminal.write(_listed(plan))
        raise AgyMemoryError("Nothing was written. Confirm with --yes.")
    if not yes and not terminal.confirm(f"{_listed(plan)}\nWrite this to {plan['path']}?"):
        raise AgyMemoryError("Nothing was written.")
    return memory.share(project=project, only=plan["added"] + plan["removed"])


def _listed(result: Shared) -> str:
    lines = [f"+ {entry[2:]}" for entry in result["added"]] + result["removed"]
    lines += [f"Left out, as {why}: {key}" for key, why in result["withheld"].items()]
    return display.printable("\n".join(lines))


def _show_shared(result: Shared, values: Record) -> str:
    if not (result["added"] or result["removed"]):
        return f"{_listed(result)}\nThere is nothing new to share.".lstrip()
    done = display.one_line(f"Review and commit {result['path']}, with .gitattributes.")
    return f"{_listed(result)}\n{'Nothing was written.' if values.get('dry_run') else done}"


def _show_synced(result: Syncing | None, values: Record) -> str:
    if result is None:
        return "This machine no longer syncs. Its files stay in the folder until you delete them."
    lines = [f"Sent: {result['sent']:,}. Received: {result['received']:,}.", output.machines(result["machines"])]
    lines += [f"Files of {machine} are still arriving, and wait for the next run." for machine in result["waiting"]]
    if "folder" in values:
        lines.append(f"{result['folder']} is not encrypted: whoever can read it can read your conversations.")
    return "\n".join(map(display.one_line, lines))


SHARE = Command(
    "share",
    "Write this project's notes to .agy-memory.md, for its team",
    Argument("project", "the folder of its checkout (default: the current one)"),
    Argument("yes", "do not ask", bool),
    Argument("dry_run", "only show what would be written", bool),
    examples=["share", "share --yes"],
    run=_share,
    show=_show_shared,
)
SYNC = Command(
    "sync",
    "Keep your machines alike through a folder that they share, which is not encrypted",
    Argument("folder", "one that Syncthing, Dropbox or git carries (default: the last one)", positional=True),
    Argument("stop", "sync no more on this machine", bool),
    examples=["sync ~/Sync/memory", "sync"],
    show=_show_synced,
)
COMMANDS = {MOVE: [IMPORT, EXPORT, SHARE, SYNC]}
