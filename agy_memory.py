#!/usr/bin/env python3
"""Run agy-memory, long-term memory for AI agents in one SQLite file, or give its public names to a program."""

__all__ = ["AgyMemoryError", "Memory", "__version__"]

if __name__ == "__main__":
    import sys

    if sys.version_info < (3, 10):  # noqa: UP036  (a hook may fall back on the system's Python, and macOS has 3.9)
        import os
        import shutil

        newer = next(filter(None, (shutil.which(f"python3.{minor}") for minor in range(20, 9, -1))), None)
        if not newer:
            sys.exit("agy-memory needs Python 3.10 or later, and found none on the PATH. Install one.")
        os.execv(newer, [newer, *sys.argv])
    from _agy_memory.interfaces import start

    start()
else:
    from _agy_memory import VERSION as __version__
    from _agy_memory.errors import AgyMemoryError
    from _agy_memory.memory import Memory
