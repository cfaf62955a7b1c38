#!/usr/bin/env python3
"""Long-term memory for AI agents, in one SQLite file: the command, and the name that programs import."""

__all__ = ["AgyMemoryError", "Memory", "__version__"]

if __name__ == "__main__":
    from _agy_memory.interfaces import start

    start()
else:
    from _agy_memory import VERSION as __version__
    from _agy_memory.errors import AgyMemoryError
    from _agy_memory.memory import Memory
