"""Which models are configured, and which of them a queued turn may go to."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from typing import NamedTuple

from ..config import setting
from ..errors import UsageError
from . import addresses, own

SETTING = "AGY_MEMORY_LLM"
NONE = "none"
AGENTS = ("agy", "claude")
SERVERS = {"ollama": addresses.ollama_url, "openai": addresses.openai_url, "anthropic": addresses.anthropic_url}
COMMAND = "command"
_FORMS = "none, agy, claude, ollama:MODEL, openai:MODEL, anthropic:MODEL or command:PROGRAM"


class Provider(NamedTuple):
    name: str
    model: str = ""
    address: str = ""  # a server's URL, or a command line

    def __str__(self) -> str:
        return f"{self.name}:{self.model or self.address}".rstrip(":")

    def same_recipient(self, other: Provider) -> bool:
        return (self.name, self.address) == (other.name, other.address)


def parse(text: str) -> list[Provider]:
    """A value of the setting: providers in the order in which they are tried."""
    return [_provider(entry) for entry in map(str.strip, text.split(",")) if entry not in ("", NONE)]


def configured() -> list[Provider]:
    return parse(setting(SETTING))


def for_new_turn(*, agy_by_default: bool = False) -> str:
    """What to queue a turn for, packed for `store.queue`; empty if no model is to see it."""
    if own.inside_own_call():
        return ""
    chosen = parse(setting(SETTING, "agy" if agy_by_default and program_of("agy") else NONE))
    return json.dumps(chosen) if chosen else ""


def for_queued_turn(packed: str) -> list[Provider]:
    """The recipients that a turn was queued for, and no others.

    Where the setting now names another model of the same recipient, that one serves, so a mistyped name can be
    corrected. `none` holds every turn back. A command runs only while the setting names it: a database is data.
    """
    if setting(SETTING).strip() == NONE:
        return []
    current, allowed = configured(), []
    for queued in (Provider(*fields) for fields in json.loads(packed)):
        if same := [provider for provider in current if provider.same_recipient(queued)]:
            allowed += same
        elif queued.name != COMMAND:
            allowed.append(queued if queued.name in SERVERS else _provider(queued.name))
    return list(dict.fromkeys(allowed))


def program_of(agent: str) -> str | None:
    """Hooks and cron have a short PATH, so the folder that both installers use is searched too."""
    if agent == "agy" and (named := setting("AGY_BIN")):
        found = shutil.which(os.path.expanduser(named))
    else:
        found = shutil.which(agent) or shutil.which(os.path.expanduser(f"~/.local/bin/{agent}"))
    return found and os.path.abspath(found)


def _provider(entry: str) -> Provider:
    name, _, rest = map(str.strip, entry.partition(":"))
    if entry in AGENTS:
        return Provider(name, _agy_model() if name == "agy" else "")
    if name in SERVERS and rest:
        return Provider(name, rest, SERVERS[name]())
    if name == COMMAND and rest:
        return Provider(name, address=_command_line(rest))
    raise UsageError(f"{SETTING}: {entry!r:.60} is no provider. Use {_FORMS}.")


def _command_line(text: str) -> str:
    try:
        program, *arguments = [text] if os.path.isfile(os.path.expanduser(text)) else shlex.split(text)
    except ValueError as error:
        raise UsageError(f"{SETTING}: a quote in {text!r:.60} is not closed. A command cannot hold a comma.") from error
    return shlex.join([os.path.abspath(os.path.expanduser(program)) if "/" in program else program, *arguments])


def _agy_model() -> str:
    """Without the file, agy chooses."""
    path = os.path.expanduser(setting("AGY_MEMORY_CACHE", "~/.gemini/memory_model_cache.txt"))
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return next(iter(file.read(200).split()), "")
