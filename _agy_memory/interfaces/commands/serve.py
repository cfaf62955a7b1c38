"""Commands that keep running and serve."""

import sys

from ...memory import Memory
from ..arguments import Command
from . import CONNECT


def _mcp(memory: Memory) -> None:
    from ..mcp.server import serve

    serve(memory, sys.stdin.buffer, sys.stdout.buffer)


MCP = Command("mcp", "Serve the memory tools over MCP, on standard input and output", run=_mcp)
COMMANDS = {CONNECT: [MCP]}
