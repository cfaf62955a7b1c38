"""Hears the engine's notices during a call, so that the page can show them too. Each call has a thread."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ... import errors

_call = threading.local()
errors.LISTENERS.append(lambda message: getattr(_call, "notices", []).append(message))


@contextmanager
def heard(notices: list[str]) -> Iterator[None]:
    """Add this thread's notices to the list while the block runs."""
    _call.notices = notices
    try:
        yield
    finally:
        del _call.notices
