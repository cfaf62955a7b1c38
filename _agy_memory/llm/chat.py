"""One question to one provider. Those over HTTP are here: Ollama's own API, OpenAI's and its like, and Anthropic's."""

from __future__ import annotations

import shlex
import shutil

from ..config import setting
from ..errors import BadReply, ModelError, Unavailable
from ..item import Record, Value
from . import agents, http, programs, providers
from .prompt import TEMPERATURE, TIMEOUT, Prompt, object_in
from .providers import AGENTS, COMMAND, INFERENCE, SERVERS, Provider

PROBE_TIMEOUT = 5.0

MAX_TOKENS = 4_096
OLLAMA_CONTEXT = 8_192  # tokens; Ollama cuts a longer prompt in silence, and its default is half of this
_KEYS = {
    "openai": providers.openai_headers,
    "anthropic": providers.anthropic_headers,
    INFERENCE: providers.inference_headers,
}
_UNFINISHED = ("length", "max_tokens", "model_context_window_exceeded", "content_filter", "refusal")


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
    elif provider.name != INFERENCE:  # of that, only the address for questions is known
        _probe_server(provider)


def ollama(provider: Provider, prompt: Prompt) -> str:
    """gpt-oss cannot stop thinking, only think less, and is reported to answer nothing when it is held to a schema."""
    options = {"temperature": TEMPERATURE, "num_predict": MAX_TOKENS, "num_ctx": OLLAMA_CONTEXT}
    manner = {"think": "low"} if "gpt-oss" in provider.model else {"think": False, "format": prompt.schema}
    reply = _post(provider, "/api/chat", {"messages": _messages(prompt), "stream": False, "options": options} | manner)
    return _text(_at(reply, "message", "content"), _at(reply, "done_reason"))


def openai(provider: Provider, prompt: Prompt) -> str:
    body, schema = {"messages": _messages(prompt)}, {"name": "reply", "strict": True, "schema": prompt.schema}
    exact = {"response_format": {"type": "json_schema", "json_schema": schema}}
    full = body | exact | {"temperature": TEMPERATURE, "max_completion_tokens": MAX_TOKENS}
    plain = body | {"response_format": {"type": "json_object"}}  # reasoning models and older servers refuse the rest
    choice = _at(_post(provider, "" if provider.name == INFERENCE else "/chat/completions", full, plain), "choices", 0)
    reason = "refusal" if _at(choice, "message", "refusal") else _at(choice, "finish_reason")
    return _text(_at(choice, "message", "content"), reason)


def anthropic(provider: Provider, prompt: Prompt) -> str:
    """Newer models refuse a temperature, and older ones a schema."""
    plain = {"max_tokens": MAX_TOKENS, "system": prompt.system, "messages": _messages(prompt)[1:]}
    full = plain | {"output_config": {"format": {"type": "json_schema", "schema": prompt.schema}}}
    reply = _post(provider, "/v1/messages", full, plain)
    blocks = content if isinstance(content := _at(reply, "content"), list) else []
    text = "".join(str(_at(block, "text")) for block in blocks if _at(block, "type") == "text")
    return _text(text, _at(reply, "stop_reason"))


def models_at(provider: Provider, timeout: float) -> list[str]:
    """The names that a server lists. Asking costs nothing, and shows whether it is up and takes the key."""
    paths = {"ollama": "/api/tags", "openai": "/models", "anthropic": "/v1/models"}
    reply = http.get(provider.address + paths[provider.name], timeout=timeout, headers=_headers(provider))
    listed = _at(reply, "models") or _at(reply, "data")
    return [str(_at(model, "name") or _at(model, "id")) for model in listed] if isinstance(listed, list) else []


def _probe_server(provider: Provider) -> None:
    try:
        models = models_at(provider, PROBE_TIMEOUT)
    except ModelError as error:
        if provider.name == "ollama" or error.status not in (404, 405):  # a compatible server need not list its models
            raise
    else:
        if provider.name == "ollama" and not {provider.model, f"{provider.model}:latest"} & set(models):
            raise Unavailable(f"Ollama does not have this model. Run `ollama pull {provider.model}`.")


def _messages(prompt: Prompt) -> list[Record]:
    return [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.data}]


def _post(provider: Provider, path: str, body: Record, fallback: Record | None = None) -> Value:
    try:
        body = {"model": provider.model} | body
        return http.post(provider.address + path, body, timeout=TIMEOUT, headers=_headers(provider))
    except ModelError as error:
        if fallback is None or isinstance(error, Unavailable) or error.status not in (400, 422):
            raise
    return _post(provider, path, fallback)


def _headers(provider: Provider) -> dict[str, str]:
    """A key goes only to the address that is set beside it. A turn may have been queued for an earlier one."""
    key = _KEYS.get(provider.name)
    is_set = provider.name != INFERENCE or setting("AGY_MEMORY_INFERENCE_URL")
    headers = key() if key and is_set and provider.address == SERVERS[provider.name]() else {}
    return headers | {"anthropic-version": "2023-06-01"} if provider.name == "anthropic" else headers


def _at(value: Value, *path: str | int) -> Value:
    """None where a reply has another shape."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _text(content: Value, reason: Value) -> str:
    if reason in _UNFINISHED:
        raise BadReply(f"The model stopped early ({reason}). If that keeps happening, use another one.")
    return content if isinstance(content, str) else ""


_ASK = {
    "agy": programs.agy,
    "claude": agents.claude,
    "codex": agents.codex,
    "gemini": agents.gemini,
    "copilot": agents.copilot,
    "opencode": agents.opencode,
    COMMAND: programs.command,
    "ollama": ollama,
    "openai": openai,
    INFERENCE: openai,
    "anthropic": anthropic,
}
