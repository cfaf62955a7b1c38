"""Keep a hook's last failure for `doctor`, in a file of its own: the database may be what is broken."""

from __future__ import annotations

import json
from pathlib import Path

from .. import clock
from ..files import write_whole
from ..item import Record

_FILE = Path("~/.gemini/memory-hook-failure.json")


def record(hook: str, error: str) -> None:
    write_whole(_FILE.expanduser(), json.dumps({"at": clock.now(), "hook": hook, "error": error}).encode())


def last() -> Record | None:
    """Return the failure's `at`, `hook` and `error`, or None if there was none."""
    try:
        failure = json.loads(_FILE.expanduser().read_bytes())
        return {"at": clock.parse(failure["at"]), "hook": str(failure["hook"]), "error": str(failure["error"])}
    except (OSError, ValueError, LookupError, TypeError):  # not a file that we wrote
        return None


def clear() -> None:
    _FILE.expanduser().unlink(missing_ok=True)
