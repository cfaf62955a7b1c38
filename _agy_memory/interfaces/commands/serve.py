"""Commands that keep running and serve."""

import os
import sys

from ...errors import notice
from ...memory.whole import Memory
from .. import terminal
from ..arguments import Argument, Command
from . import CONNECT


def _mcp(memory: Memory) -> None:
    from ..mcp.server import serve

    serve(memory, sys.stdin.buffer, sys.stdout.buffer)


def _ui(memory: Memory, port: int = 0, no_browser: bool = False) -> None:
    import threading
    import webbrowser

    from ..web.server import Server

    memory.list(kind="fact", limit=1)  # a file that cannot be read is reported here, not on the page
    with Server(memory, port) as server:
        try:
            terminal.write(server.access.address())
            sys.stdout.flush()
            notice(f"Showing {memory.path}. Whoever has this address can read and change it. Ctrl+C stops.")
            if not no_browser and _has_browser():
                address = server.access.address_for_one_visit()
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # it may wait
            server.serve_forever()
        except KeyboardInterrupt:
            return  # the usual way to end it


def _has_browser() -> bool:
    """Without a screen, Python would start a text browser in this terminal."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))


MCP = Command("mcp", "Serve the memory tools over MCP, on standard input and output", run=_mcp)
UI = Command(
    "ui",
    "See and correct what is remembered, on a local page",
    Argument("port", "the port on 127.0.0.1 (default: any free one)", int),
    Argument("no_browser", "only print the page's address", bool),
    examples=["ui", "ui --port 8642 --no-browser"],
    run=_ui,
)
COMMANDS = {CONNECT: [MCP, UI]}
