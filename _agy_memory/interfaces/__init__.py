"""The ways in and out: shell, MCP, hooks and web page. Only these write to stdout."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any

_BEFORE_EVERY_PROMPT = ("prefetch", "hook")


class _Shortcut:
    """Finds this package's modules where they must be. Python's general search costs `prefetch` two milliseconds."""

    @staticmethod
    def find_spec(name: str, folders: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not folders or not name.startswith("_agy_memory."):
            return None
        if not os.access(path := f"{folders[0]}/{name.rpartition('.')[2]}.py", os.F_OK):
            return None  # a package, or inside the single file: the general search goes on
        own: Any = __spec__  # its classes, since importing them from importlib would undo the gain
        spec: ModuleSpec = type(own)(name, type(own.loader)(name, path), origin=path)
        spec.has_location, spec.cached = True, ""  # the loader finds the bytecode by itself
        return spec


def start(*command: str) -> None:
    """Run the command line as this process's whole job."""
    gc.disable()  # what importing creates lives to the end, so looking for garbage in it is time lost
    sys.meta_path.insert(0, _Shortcut)
    from .cli import main

    gc.freeze()
    gc.enable()
    words = [*command, *sys.argv[1:]]
    code = main(words)
    if words and words[0] in _BEFORE_EVERY_PROMPT:
        os._exit(code)  # all is flushed and closed; taking the interpreter apart would add a tenth to their time
    sys.exit(code)


def start_mcp() -> None:
    start("mcp")
