"""Put one question to one provider. Those over HTTP are here: Ollama's API, OpenAI's and its like, and Anthropic's."""

from __future__ import annotations

import shlex
import shutil

from ..config import setting
from ..errors import BadReply, ModelError, Unavailable
from ..item import Record, Value
from ..records import dig, listed, string
from . import http, programs, providers
from .providers import AGENTS, COMMAND, INFERENCE, SERVERS, TEMPERATURE, TIMEOUT, ModelPrompt, Provider, object_in

PROBE_TIMEOUT = 5.0

MAX_TOKENS = 4_096
OLLAMA_CONTEXT = 8_192  # tokens; Ollama cuts a longer prompt in silence, and its default is half of this
_KEYS = {"openai": "OPENAI_API_KEY", INFERENCE: "AGY_MEMORY_INFERENCE_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_UNFINISHED = ("length", "max_tokens", "model_context_window_exceeded", "content_filter", "refusal")


def complete(provider: Provider, prompt: ModelPrompt) -> Record:
    """Return the object that the model replied with. Its content is not checked yet."""
    return object_in(_ASK[provider.name](provider, prompt), *prompt.schema["required"])


def probe(provider: Provider) -> None:
    """Raise ModelError if the provider cannot be reached. No question is put."""
    if provider.name in AGENTS:
        programs.installed(provider.name)
    elif provider.name == COMMAND:
        if not shutil.which(program := shlex.split(provider.address)[0]):
            raise Unavailable(f"{program} is no program that can be run. Correct its path or make it executable.")
    elif provider.name != INFERENCE:  # of that, only the address for questions is known
        _probe_server(provider)


def ollama(provider: Provider, prompt: ModelPrompt) -> str:
    """Ask Ollama. gpt-oss cannot stop thinking, and is reported to answer nothing when it is held to a schema."""
    options = {"temperature": TEMPERATURE, "num_predict": MAX_TOKENS, "num_ctx": OLLAMA_CONTEXT}
    manner = {"think": "low"} if "gpt-oss" in provider.model else {"think": False, "format": prompt.schema}
    reply = _post(provider, "/api/chat", {"messages": _messages(prompt), "stream": False, "options": options} | manner)
    return _text(dig(reply, "message", "content"), dig(reply, "done_reason"))


def openai(provider: Provider, prompt: ModelPrompt) -> str:
    body, schema = {"messages": _messages(prompt)}, {"name": "reply", "strict": True, "schema": prompt.schema}
    exact = {"response_format": {"type": "json_schema", "json_schema": schema}}
    full = body | exact | {"temperature": TEMPERATURE, "max_completion_tokens": MAX_TOKENS}
    plain = body | {"response_format": {"type": "json_object"}}  # reasoning models and older servers refuse the rest
    choice = dig(_post(provider, "" if provider.name == INFERENCE else "/chat/completions", full, plain), "choices", 0)
    reason = "refusal" if dig(choice, "message", "refusal") else dig(choice, "finish_reason")
    return _text(dig(choice, "message", "content"), reason)


def anthropic(provider: Provider, prompt: ModelPrompt) -> str:
    """Ask Anthropic. Its newer models refuse a temperature, and its older ones a schema."""
    plain = {"max_tokens": MAX_TOKENS, "system": prompt.system, "messages": _messages(prompt)[1:]}
    full = plain | {"output_config": {"format": {"type": "json_schema", "schema": prompt.schema}}}
    reply = _post(provider, "/v1/messages", full, plain)
    blocks = listed(dig(reply, "content"))
    text = "".join(str(dig(block, "text")) for block in blocks if dig(block, "type") == "text")
    return _text(text, dig(reply, "stop_reason"))


def _probe_server(provider: Provider) -> None:
    """Ask a server for its list of models. That costs nothing, and shows whether it is up and takes the key."""
    path = {"ollama": "/api/tags", "openai": "/models", "anthropic": "/v1/models"}[provider.name]
    try:
        reply = http.exchange(provider.address + path, timeout=PROBE_TIMEOUT, headers=_headers(provider))
    except ModelError as error:
        if provider.name == "ollama" or error.status not in (404, 405):  # a compatible server need not list its models
            raise
    if provider.name == "ollama":
        names = [dig(model, "name") for model in listed(dig(reply, "models"))]
        if provider.model not in names and f"{provider.model}:latest" not in names:
            raise Unavailable(f"Ollama does not have this model. Run `ollama pull {provider.model}`.")


def _messages(prompt: ModelPrompt) -> list[Record]:
    return [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.data}]


def _post(provider: Provider, path: str, body: Record, fallback: Record | None = None) -> Value:
    try:
        body = {"model": provider.model} | body
        return http.exchange(provider.address + path, body, timeout=TIMEOUT, headers=_headers(provider))
    except ModelError as error:
        if fallback is None or isinstance(error, Unavailable) or error.status not in (400, 422):
            raise
    return _post(provider, path, fallback)


def _headers(provider: Provider) -> dict[str, str]:
    """Return the headers, with the key only for the address set beside it: a turn may be queued for an earlier one."""
    is_set = provider.name != INFERENCE or setting("AGY_MEMORY_INFERENCE_URL")
    has_key = provider.name in _KEYS and is_set and provider.address == SERVERS[provider.name]()
    if provider.name != "anthropic":
        return providers.bearer(_KEYS[provider.name]) if has_key else {}
    key = setting(_KEYS[provider.name]).strip() if has_key else ""
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})


def _text(content: Value, reason: Value) -> str:
    if reason in _UNFINISHED:
        raise BadReply(f"The model stopped early ({reason}). If that keeps happening, use another one.")
    return string(content)


_ASK = {
    **{name: getattr(programs, name) for name in AGENTS},
    COMMAND: programs.command,
    "ollama": ollama,
    "openai": openai,
    INFERENCE: openai,
    "anthropic": anthropic,
}
