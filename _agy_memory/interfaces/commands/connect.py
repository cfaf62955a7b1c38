"""Connect an agent program or a browser: the commands `setup`, `hook`, `mcp` and `ui`."""

from __future__ import annotations

import json
import os
import re
import sys
import threading
from collections.abc import Sequence
from difflib import get_close_matches

from ... import config
from ...config import database_path
from ...errors import AgyMemoryError, UsageError, notice
from ...hosts import NAMES, claude, copilot, host_named, senders, wiring
from ...hosts.host import Host
from ...item import Record
from ...llm import providers
from ...store import checkouts, read
from ...store.database import Store
from ...text import display
from .. import terminal
from ..arguments import Argument, Command
from . import CONNECT

_QUESTION = (
    "With the digest, your agent's own cheap model reads each finished conversation once, with the notes that bear on "
    "it, and writes down what it settled. The text goes to the provider that already had it, and each call counts "
    "against your plan or key. Turn it on?"
)
_AGY_TERMS = "Google's consumer terms reportedly exclude running agy from another program. Use a key or Enterprise."


def _setup(
    path: str, host: str = "", dry_run: bool = False, remove: bool = False, llm: str = "", sender: Sequence[str] = ()
) -> Record:
    """Return a report for each of the `hosts`, or for a client that we do not know the `snippet` that it needs."""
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
    if wrong := [each for each in sender if not re.fullmatch(r"\w+:[^\s,#'\"]+", each)]:
        raise UsageError(f"--sender: {wrong[0]!r:.60} is not PLATFORM:ID, such as telegram:1001. `doctor` lists them.")
    if sender and not dry_run:
        own = [each for each in senders.owners() if each not in sender] + ([] if remove else list(sender))
        config.save(senders.SETTING, ",".join(own))
        terminal.warn(f"Your own senders, in {config.SETTINGS_FILE}: {', '.join(own) or 'none'}")
    if sender and remove:
        return {"hosts": []}
    chosen = [host_named(host)] if host in NAMES else [] if host else wiring.installed()
    if not chosen and not remove:
        return {"hosts": [], "snippet": {"mcpServers": {wiring.SERVER: wiring.server(database)}}}
    if not (llm or remove or dry_run) and terminal.is_interactive() and _is_undecided(chosen):
        llm = providers.HOST if terminal.confirm(_QUESTION) else providers.NONE
    return {"hosts": [_set_up(one, database, llm, dry_run=dry_run, remove=remove) for one in chosen]}


def _show_setup(result: Record, given: Record) -> str:
    if "snippet" in result:
        name = given.get("host", "")
        known = f"setup writes the settings of {', '.join(NAMES)}{'' if name else ', and found none of them'}."
        terminal.warn(f"{known} For another MCP client, add this to its settings:")
        return json.dumps(result["snippet"], indent=2, ensure_ascii=False)
    reports = [_as_text(report, given) for report in result["hosts"] if report["files"] or "error" not in report]
    if given.get("dry_run") and any(report["files"] for report in result["hosts"]):
        reports.append("This was a dry run: nothing was written.")
    return "\n\n".join(reports) if result["hosts"] or "sender" in given else "No host was found, so nothing is removed."


def _meant(name: str) -> str:
    """Return the host of which this is a misspelling or a longer name; empty if it may be another program."""
    plain = re.sub(r"^github\W?|[\W_]?(?:cli|agent)$|(?<=claude)[\W_]?code$", "", name.lower())
    close = get_close_matches(plain, [*NAMES, "antigravity"], 1, 0.75)
    return "".join(close).replace("antigravity", "agy") or next((it for it in NAMES if sorted(it) == sorted(plain)), "")


def _set_up(host: Host, database: str, llm: str, *, dry_run: bool, remove: bool) -> Record:
    """Set up one host, and return its report. If it fails, the others are still set up."""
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
        report |= {"by_hand": wired.by_hand} if wired.by_hand else {}
        is_skill_wanted = not remove and providers.HOST in (llm or config.setting(providers.SETTING)).split(",")
        for file, changes in (wired.changes | wiring.skill_changes(host, database, is_wanted=is_skill_wanted)).items():
            backup = None if dry_run else file.save()
            report["files"].append({"path": str(file.path), "changes": changes, "backup": backup and str(backup)})
    except AgyMemoryError as error:
        terminal.warn(str(error))
        report |= {"error": str(error), "notes": []}
    return report


def _is_undecided(hosts: list[Host]) -> bool:
    return not config.setting(providers.SETTING) and not any(map(wiring.chosen_model, hosts))


def _choices(host: Host, database: str, llm: str) -> list[str]:
    """Name the database and the model that were chosen. They outlast the run that chose them."""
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


def _as_text(report: Record, given: Record) -> str:
    title = host_named(report["host"]).title
    unchanged = "is not set up" if given.get("remove") else "is set up already"
    lines = [title if report["files"] or "by_hand" in report else f"{title} {unchanged}: nothing to change."]
    lines += [f"  {report['by_hand']}"] if "by_hand" in report else []
    for file in report["files"]:
        lines += [f"  {file['path']}", *(f"    {change}" for change in file["changes"])]
        if file["backup"]:
            lines.append(f"    backup: {file['backup']}")
    return display.printable("\n".join([*lines, *(f"  {note}" for note in report["notes"])]))


_HOSTS = ", ".join(NAMES)
LLM = Argument("llm", "digest this host's conversations: `host` for its own model, or any value of AGY_MEMORY_LLM")
SETUP = Command(
    "setup",
    "Register the MCP server and the hooks with an agent program",
    Argument("host", f"{_HOSTS} (default: those found); `other` prints what any MCP client needs", positional=True),
    Argument("dry_run", "print the changes, and make none", bool),
    Argument("remove", "take our entries out again", bool),
    LLM,
    Argument("sender", "you in a chat gateway, as PLATFORM:ID; with --remove, no longer you", list),
    examples=["setup", "setup claude --llm claude", "setup codex --remove", "setup other"],
    plain=lambda store, **values: _setup(store.path, **values),
    show=_show_setup,
    failed=lambda result: any("error" in report for report in result["hosts"]),
)
HOOK = Command(
    "hook",
    "Answer an agent program's hook from its JSON on standard input; never fails",
    Argument("host", _HOSTS, required=True, positional=True),
    Argument("event", "the host's name for it, such as UserPromptSubmit", required=True, positional=True),
    LLM,
    examples=["hook claude UserPromptSubmit < payload.json"],
)


def _mcp(store: Store) -> None:
    from ..mcp import answers, server, tools

    path = store.path
    if copilot.HOST.runs_plugin():
        if copilot.HOST.name in wiring.connected_hosts():  # the plugin's server replaces the one that `setup` wrote
            path = wiring.of(copilot.HOST).flag("--db") or path
        os.environ["AGY_MEMORY_AGENT"] = copilot.HOST.name
        os.chdir(copilot.HOST.working_folder() or "/")  # no project is better than the plugin's folder
    elif claude.HOST.plugin_duplicates_setup(claude.HOST.mcp_path, '"AGY_MEMORY_AGENT"'):
        tools.TOOLS.clear()  # the server that `setup` registered offers them already
    with answers.Served(path) as served:
        server.serve(served, sys.stdin.buffer, sys.stdout.buffer)


def _ui(store: Store, port: int = 0, no_browser: bool = False) -> None:
    import webbrowser

    from ..web.server import Server

    with store.reading():  # a file that cannot be read is reported here, not on the page
        read.has_any(store)
    with Server(store.path, checkouts.project_meant(store, None), port) as server:
        try:
            terminal.write(server.access.address())
            sys.stdout.flush()
            notice(f"Showing {store.path}. Whoever has this address can read and change it. Ctrl+C stops.")
            if not no_browser and _has_browser():
                address = server.access.address_for_one_visit()
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # it may wait
            server.serve_forever()
        except KeyboardInterrupt:
            return  # the usual way to end it


def _has_browser() -> bool:
    """Tell whether there is a screen. Without one, Python would start a text browser in this terminal."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))


MCP = Command("mcp", "Serve the memory tools over MCP, on standard input and output", plain=_mcp)
UI = Command(
    "ui",
    "See and correct what is remembered, on a local page",
    Argument("port", "the port on 127.0.0.1 (default: any free one)", int),
    Argument("no_browser", "only print the page's address", bool),
    examples=["ui", "ui --port 8642 --no-browser"],
    plain=_ui,
)
COMMANDS = {CONNECT: [SETUP, HOOK, MCP, UI]}
