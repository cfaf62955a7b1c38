"""One question to one provider, whatever its kind."""

from __future__ import annotations

import shlex
import shutil

from ..item import Record
from . import programs, servers
from .errors import ModelError, Unavailable
from .prompt import Prompt, object_in
from .providers import AGENTS, COMMAND, Provider

PROBE_TIMEOUT = 5.0

_ASK = {
    "agy": programs.agy,
    "claude": programs.claude,
    COMMAND: programs.command,
    "ollama": servers.ollama,
    "openai": servers.openai,
    "anthropic": servers.anthropic,
}


def complete(provider: Provider, prompt: Prompt) -> Record:
    """The object that the model replied with. Its content is not checked yet."""
    return object_in(_ASK[provider.name](provider, prompt), *prompt.schema["required"])


def probe(provider: Provider) -> None:
    """Raises ModelError if a question could not even be put. It puts none."""
    if provider.name in AGENTS:
        programs.installed(provider.name)
    elif provider.name == COMMAND:
        if not shutil.which(program := shlex.split(provider.address)[0]):
            raise Unavailable(f"{program} is no program that can be run. Correct its path or make it executable.")
    else:
        _probe_server(provider)


def _probe_server(provider: Provider) -> None:
    try:
        models = servers.models_at(provider, PROBE_TIMEOUT)
    except ModelError as error:
        if provider.name == "ollama" or error.status not in (404, 405):  # a compatible server need not list its models
            raise
    else:
        if provider.name == "ollama" and not {provider.model, f"{provider.model}:latest"} & set(models):
            raise Unavailable(f"Ollama does not have this model. Run `ollama pull {provider.model}`.")
