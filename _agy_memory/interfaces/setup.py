"""`setup`: wires hosts, and says what it changed."""

from __future__ import annotations

import json
import os
import re
from difflib import get_close_matches

from .. import config
from ..config import database_path
from ..errors import AgyMemoryError, UsageError
from ..hosts import NAMES, entries, host_named, senders, wiring
from ..hosts.files import SettingsFile, TextFile
from ..hosts.host import Host
from ..item import Record
from ..llm import providers
from ..text import inert
from . import terminal

_QUESTION = (
    "With the digest, your agent's own cheap model reads each finished conversation once, with the notes that bear on "
    "it, and writes down what it settled. The text goes to the provider that already had it, and each call counts "
    "against your plan or key. Turn it on?"
)
_AGY_TERMS = (
    "Google's consumer terms are reported to exclude running agy from another program. Use a key or Enterprise."
)


def run(
    path: str,
    host: str = "",
    dry_run: bool = False,
    remove: bool = False,
    llm: str = "",
    sender: list[str] | None = None,
) -> Record:
    """`hosts` has a report for each host. For a client that we do not know, `snippet` is what its settings need."""
    # A host does not inherit this shell's environment, but it does read memory.env.
    database = path if os.environ.get("AGY_MEMORY_DB") or path != database_path() else ""
    if host and host not in NAMES and (meant := _meant(host)):
        raise UsageError(f"{host!r:.60} is no host. Did you mean {meant}? For another MCP client, run `setup other`.")
    if host and host not in NAMES and (remove or llm):
        raise UsageError(f"--remove and --llm work for {', '.join(NAMES)}.")
    try:
        providers.parse(llm)
    except UsageError as error:
        raise UsageError(str(error).replace(providers.SETTING, "--llm", 1)) from error
    if wrong := [each for each in sender or () if not re.fullmatch(r"\w+:[^\s,#'\"]+", each)]:
        raise UsageError(f"--sender: {wrong[0]!r:.60} is not PLATFORM:ID, such as telegram:1001. `doctor` lists them.")
    if sender and not dry_run:
        own = [each for each in senders.owners() if each not in sender] + ([] if remove else sender)
        config.save(senders.SETTING, ",".join(own))
        terminal.warn(f"Your own senders, in {config.SETTINGS_FILE}: {', '.join(own) or 'none'}")
        if remove:
            return {"hosts": []}
    chosen = [host_named(host)] if host in NAMES else [] if host else wiring.installed()
    if not chosen and not remove:
        return {"hosts": [], "snippet": {"mcpServers": {entries.SERVER: entries.server(database)}}}
    if not (llm or remove or dry_run) and terminal.is_interactive() and _is_undecided(chosen):
        llm = providers.HOST if terminal.confirm(_QUESTION) else providers.NONE
    return {"hosts": [_set_up(one, database, llm, dry_run=dry_run, remove=remove) for one in chosen]}


def show(result: Record, given: Record) -> str:
    if "snippet" in result:
        name = given.get("host", "")
        known = f"setup writes the settings of {', '.join(NAMES)}{'' if name else ', and found none of them'}."
        terminal.warn(f"{known} For another MCP client, add this to its settings:")
        return json.dumps(result["snippet"], indent=2, ensure_ascii=False)
    reports = [_told(report, given) for report in result["hosts"] if report["files"] or "error" not in report]
    if given.get("dry_run") and any(report["files"] for report in result["hosts"]):
        reports.append("This was a dry run: nothing was written.")
    return (
        "\n\n".join(reports)
        if result["hosts"]
        else ""
        if "sender" in given
        else "No host was found, so there is nothing to remove."
    )


def _meant(name: str) -> str:
    """The host of which this is a misspelling or a longer name; empty if it may be another program."""
    plain = re.sub(r"^github\W?|[\W_]?(?:cli|agent)$|(?<=claude)[\W_]?code$", "", name.lower())
    close = get_close_matches(plain, [*NAMES, "antigravity"], 1, 0.75)
    return "".join(close).replace("antigravity", "agy") or next((it for it in NAMES if sorted(it) == sorted(plain)), "")


def _set_up(host: Host, database: str, llm: str, *, dry_run: bool, remove: bool) -> Record:
    """A host that fails does not keep the others from being set up."""
    report: Record = {"host": host.name, "files": [], "notes": []}
    try:
        wired = wiring.of(host)
        if remove:
            wired.disconnect()
            report["notes"] = [host.parting_advice] if wired.changes and host.parting_advice else []
        else:
            database, llm = wired.connect(database, llm)
            report["notes"] = _choices(host, database, llm) + wired.legacy_hooks()
            report["notes"] += _next_steps(host) if wired.changes or wired.by_hand else []
        wired.changes |= _manifest_changes(host, database, is_wanted=not remove)
        report |= {"by_hand": wired.by_hand} if wired.by_hand else {}
        is_skill_wanted = not remove and providers.HOST in (llm or config.setting(providers.SETTING)).split(",")
        for file, changes in (wired.changes | wiring.skill_changes(host, database, is_wanted=is_skill_wanted)).items():
            backup = None if dry_run else file.save()
            report["files"].append({"path": str(file.path), "changes": changes, "backup": backup and str(backup)})
    except AgyMemoryError as error:
        terminal.warn(str(error))
        report |= {"error": str(error), "notes": []}
    return report


def _manifest_changes(host: Host, database: str, *, is_wanted: bool) -> dict[SettingsFile, list[str]]:
    changes: dict[SettingsFile, list[str]] = {}
    for path, content in host.manifests(entries.server(database)).items():
        file, text = TextFile(host.path(path)), f"{json.dumps(content, indent=2)}\n" * is_wanted
        if file.text != text:
            changes[file] = [f"{'remove' if not text else 'replace' if file.text else 'add'} the plugin's manifest"]
            file.text = text
    return changes


def _is_undecided(hosts: list[Host]) -> bool:
    return not config.setting(providers.SETTING) and not any(map(wiring.chosen_model, hosts))


def _choices(host: Host, database: str, llm: str) -> list[str]:
    """They outlast the run that made them, so every run names them."""
    lines = []
    if database:
        lines.append(f"It uses the database {database}. After --remove, setup returns to the default.")
    if llm == providers.HOST and host.skill_file:
        lines.append(f"{host.title} is not asked in the background. Ask it for the skill memory-digest now and then.")
    elif llm not in ("", providers.NONE):
        model = "its own model" if llm == providers.HOST else llm
        lines.append(f"Its conversations are digested by {model}. --llm none ends that.")
    elif not llm and not config.setting(providers.SETTING):
        lines.append("The digest is off. --llm host lets its own model write notes of each conversation.")
    if any(each.name == "agy" for each in providers.parse(llm)):
        lines.append(_AGY_TERMS)
    return lines


def _next_steps(host: Host) -> list[str]:
    past = f"Restart {host.title}. To begin with its past conversations: `agy-memory import --from {host.name}`"
    return [line for line in (host.advice, past) if line]


def _told(report: Record, given: Record) -> str:
    title = host_named(report["host"]).title
    unchanged = "is not set up" if given.get("remove") else "is set up already"
    lines = [title if report["files"] or "by_hand" in report else f"{title} {unchanged}: nothing to change."]
    lines += [f"  {report['by_hand']}"] if "by_hand" in report else []
    for file in report["files"]:
        lines += [f"  {file['path']}", *(f"    {change}" for change in file["changes"])]
        if file["backup"]:
            lines.append(f"    backup: {file['backup']}")
    return inert.printable("\n".join([*lines, *(f"  {note}" for note in report["notes"])]))
