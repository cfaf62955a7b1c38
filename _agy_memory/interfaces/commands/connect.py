"""Commands that connect an agent program or a browser."""

from __future__ import annotations

import os
import sys

from ...errors import notice
from ...hosts import NAMES
from ...item import Record, Value
from ...store import project_names, read
from ...store.database import Store
from .. import terminal
from ..arguments import Argument, Command
from . import CONNECT


def _setup(store: Store, **values: Value) -> Record:
    from .. import setup

    return setup.run(store.path, **values)


def _show_setup(result: Record, values: Record) -> str:
    from .. import setup

    return setup.show(result, values)


def _hook(words: list[str]) -> int:
    from .. import hooks

    return hooks.main(words)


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
    plain=_setup,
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
    main=_hook,
)


def _mcp(store: Store) -> None:
    from ...hosts import claude, copilot
    from ..mcp import server, tool, tools

    path = store.path
    if copilot.HOST.runs_plugin():
        from ...hosts import wiring

        if copilot.HOST.name in wiring.set_up():  # the plugin's server takes the place of the one that `setup` wrote
            path = wiring.of(copilot.HOST).flag("--db") or path
        os.environ["AGY_MEMORY_AGENT"] = copilot.HOST.name
        os.chdir(copilot.HOST.working_folder() or "/")  # no project is better than the plugin's folder
    elif claude.HOST.plugin_yields(claude.HOST.mcp_path, '"AGY_MEMORY_AGENT"'):
        tools.TOOLS.clear()  # the server that `setup` registered offers them already
    with tool.Served(path) as served:
        server.serve(served, sys.stdin.buffer, sys.stdout.buffer)


def _ui(store: Store, port: int = 0, no_browser: bool = False) -> None:
    import threading
    import webbrowser

    from ..web.server import Server

    with store.reading():  # a file that cannot be read is reported here, not on the page
        read.after(store, 0, limit=1)
    with Server(store.path, project_names.meant(store, None), port) as server:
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
    """Without a screen, Python would start a text browser in this terminal."""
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
