"""Hears the notices that the engine writes to the terminal during a call, so that the page can show them too."""

from __future__ import annotations

import io
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

PREFIX = "agy-memory: "  # as `errors.notice` writes it

_lock = threading.Lock()


class _Tee(io.TextIOBase):
    """Stands in for stderr while any call runs. Each call has a thread, and hears only what that writes."""

    def __init__(self, terminal: TextIO) -> None:
        self.terminal = terminal
        self.listeners: dict[int, list[str]] = {}

    def write(self, text: str) -> int:
        if text.startswith(PREFIX):
            self.listeners.get(threading.get_ident(), []).append(text.removeprefix(PREFIX))
        return self.terminal.write(text)

    def flush(self) -> None:
        self.terminal.flush()


@contextmanager
def heard(notices: list[str]) -> Iterator[None]:
    """Add this thread's notices to the list while the block runs."""
    with _lock:
        tee = sys.stderr = sys.stderr if isinstance(sys.stderr, _Tee) else _Tee(sys.stderr)
        tee.listeners[threading.get_ident()] = notices
    try:
        yield
    finally:
        with _lock:
            del tee.listeners[threading.get_ident()]
            if not tee.listeners and sys.stderr is tee:
                sys.stderr = tee.terminal
