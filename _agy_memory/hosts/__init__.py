"""Support the agent programs: one module for each, with its settings, payloads and transcripts."""

from __future__ import annotations

from ..errors import UsageError, did_you_mean
from .host import Host

NAMES = ("agy", "claude", "gemini", "codex", "copilot", "opencode", "hermes", "openclaw", "cursor")


def host_named(name: str) -> Host:
    """Return a host. Only its own module is loaded, since a hook pays for each."""
    if name not in NAMES:
        raise UsageError(f"{name!r:.60} is no host.{did_you_mean(name, list(NAMES))} Use one of {', '.join(NAMES)}.")
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def every_host() -> list[Host]:
    return list(map(host_named, NAMES))
