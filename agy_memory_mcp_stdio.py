#!/usr/bin/env python3
"""Starts the MCP server on stdin and stdout, like `agy_memory.py mcp`."""

import sys

from _agy_memory.interfaces.cli import main

__all__: list[str] = []


def _main() -> None:
    raise SystemExit(main(["mcp", *sys.argv[1:]]))


if __name__ == "__main__":
    _main()
