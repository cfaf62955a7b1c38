"""Provide the ways in and out: shell, MCP, hooks and web page. Only these write to stdout."""

import gc
import os
import sys


def start(*command: str) -> None:
    """Run the command line as this process's whole job."""
    words = [*command, *sys.argv[1:]]
    is_brief = words[:1] in (["prefetch"], ["hook"])
    if is_brief:
        gc.disable()  # it ends before there is garbage worth looking for
    from .cli import main

    code = main(words)
    if is_brief:
        os._exit(code)  # all is flushed and closed; taking the interpreter apart would add a tenth to their time
    sys.exit(code)


def start_mcp() -> None:
    start("mcp")
