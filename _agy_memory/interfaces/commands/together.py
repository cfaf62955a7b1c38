"""Commands that bring memories to a team, and to the user's other machines."""

from __future__ import annotations

from ...errors import AgyMemoryError
from ...item import Record
from ...memory import Memory
from ...results import Shared, Syncing
from ...text import inert
from .. import reports, terminal
from ..arguments import Argument, Command
from . import MOVE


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
    return inert.printable("\n".join(lines + [f"Left out, as {why}: {key}" for key, why in result["withheld"].items()]))


def _show_shared(result: Shared, values: Record) -> str:
    if not (result["added"] or result["removed"]):
        return f"{_listed(result)}\nThere is nothing new to share.".lstrip()
    done = (
        "Nothing was written." if values.get("dry_run") else f"Review and commit {result['path']}, with .gitattributes."
    )
    return f"{_listed(result)}\n{inert.one_line(done)}"


def _show_synced(result: Syncing | None, values: Record) -> str:
    if result is None:
        return "This machine no longer syncs. Its files stay in the folder until you delete them."
    lines = [f"Sent: {result['sent']:,}. Received: {result['received']:,}.", reports.machines(result["machines"])]
    lines += [f"Files of {machine} are still arriving, and wait for the next run." for machine in result["waiting"]]
    if "folder" in values:
        lines.append(f"{result['folder']} is not encrypted: whoever can read it can read your conversations.")
    return "\n".join(map(inert.one_line, lines))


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
COMMANDS = {MOVE: [SHARE, SYNC]}
