"""Serve memory over MCP."""
