"""The ways in and out: shell, MCP, hooks and web page. Only these write to stdout."""

import gc
import os
import sys

_BEFORE_EVERY_PROMPT = ("prefetch", "hook")


def start(*command: str) -> None:
    """Run the command line as this process's whole job."""
    gc.disable()  # what importing creates lives to the end, so looking for garbage in it is time lost
    words = [*command, *sys.argv[1:]]
    is_hook = words[:1] == ["hook"] and not {"-h", "--help"}.intersection(words)
    if is_hook:  # it needs none of the commands
        from .hooks import main
    else:
        from .cli import main
    gc.freeze()
    gc.enable()
    code = main(words[is_hook:])
    if words and words[0] in _BEFORE_EVERY_PROMPT:
        os._exit(code)  # all is flushed and closed; taking the interpreter apart would add a tenth to their time
    sys.exit(code)


def start_mcp() -> None:
    start("mcp")
