"""The ways in and out: shell, MCP, hooks and web page. Only these write to stdout."""
