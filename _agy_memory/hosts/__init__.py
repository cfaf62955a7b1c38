"""The agent programs: one module for each, with its settings, payloads and transcripts, and what they share."""

from ..errors import UsageError, did_you_mean
from .agy import Agy
from .claude import Claude
from .codex import Codex
from .gemini import Gemini
from .host import Host

HOSTS = {host.name: host for host in (Agy(), Claude(), Gemini(), Codex())}


def host_named(name: str) -> Host:
    if name not in HOSTS:
        raise UsageError(f"{name!r:.60} is no host.{did_you_mean(name, list(HOSTS))} Use one of {', '.join(HOSTS)}.")
    return HOSTS[name]
