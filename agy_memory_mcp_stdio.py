#!/usr/bin/env python3
"""Start the MCP server on stdin and stdout, like `agy_memory.py mcp`."""

if __name__ == "__main__":
    from _agy_memory.interfaces import start_mcp

    start_mcp()
