"""Know which models are configured and where a queued turn may go, and the form of a question to one."""

from __future__ import annotations

import json
import os
import shlex
from typing import NamedTuple

from .. import config
from ..config import OWN_PROMPT, setting
from ..errors import BadReply, UsageError
from ..item import Record, Value
from ..records import hex_hash, text_if_readable

SETTING = "AGY_MEMORY_LLM"
NONE = "none"
HOST = "host"  # the agent program in which a conversation took place
IN_CONVERSATION = "conversation"  # where that has no safe call: nothing is sent, and `digest --request` hands it out
# The agents that `host` may start, each with the variables that decide where its text goes.
ROUTES = {
    "claude": ("ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CONFIG_DIR"),
    "codex": ("OPENAI_BASE_URL", "CODEX_HOME"),
    "gemini": ("GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_GENAI_USE_VERTEXAI", "GEMINI_CLI_HOME"),
    "copilot": ("COPILOT_MODEL", "COPILOT_HOME"),
    "opencode": ("OPENCODE_CONFIG",),
}
AGENTS = ("agy", *ROUTES)
OPENCODE_MODEL = "AGY_MEMORY_OPENCODE_MODEL"  # our plugin names the conversation's model in it
COMMAND = "command"
INFERENCE = "inference"  # the legacy engine's own server, as its settings name it
UNDER_COPILOT = "COPILOT_CLI"  # set for Copilot's hooks, from whose environment it takes addresses and keys
_LEGACY_MODEL = "gemini-3.8-flash-low"
_FORMS = f"none, host, {', '.join(AGENTS)}, ollama:MODEL, openai:MODEL, anthropic:MODEL, inference or command:PROGRAM"

_OLLAMA_PORTS = {"": 11434, "http": 80, "https": 443}
_BIND_ADDRESSES = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


class Provider(NamedTuple):
    name: str
    model: str = ""
    address: str = ""  # a server's URL, a command line, or a hash of an agent's ROUTES
    in_use: str = ""  # the model with which the conversation was held, if its agent has several providers

    def __str__(self) -> str:
        return f"{self.name}:{self.model or self.address * (self.name == COMMAND)}".rstrip(":")

    def same_recipient(self, other: Provider) -> bool:
        return (self.name, self.address) == (other.name, other.address)


def parse(text: str) -> list[Provider]:
    """Return the providers in a value of the setting, in the order in which they are tried."""
    return [_provider(entry) for entry in map(str.strip, text.split(",")) if entry not in ("", NONE)]


def configured() -> list[Provider]:
    """Return the providers that the setting names, for work that belongs to no host."""
    return [provider for provider in parse(setting(SETTING)) if provider.name != HOST]


def chosen(default: str = "") -> str:
    """Return the setting's value; empty if it names no model. Raise if it cannot be understood."""
    return setting(SETTING, default) if parse(setting(SETTING, default)) else ""


def for_new_turn(host: str, choice: str) -> str:
    """Return what to queue a host's turn for, packed for `store.queue`; empty if no model is to see it."""
    named = [] if config.inside_own_call() else parse(choice)
    own = [_provider(host)] if host in ROUTES else []
    usable = [each for provider in named for each in (own if provider.name == HOST else [provider])]
    return json.dumps(usable or [Provider(IN_CONVERSATION)]) if named else ""


def for_queued_turn(packed: str) -> list[Provider]:
    """Return the recipients that a turn was queued for, and no others.

    Where the setting now names another model of the same recipient, that one serves, so a mistyped name can be
    corrected. `none` holds every turn back. A command runs only while the setting names it: a database is data. An
    agent is only started from an environment that sends it to the same provider.
    """
    if setting(SETTING).strip() == NONE:
        return []
    current, allowed = configured(), []
    for queued in (Provider(*fields) for fields in json.loads(packed)):
        if same := [provider for provider in current if provider.same_recipient(queued)]:
            allowed += same
        elif queued.name == "agy" and setting("AGY_MEMORY_INFERENCE_URL"):  # queued before we knew that setting
            allowed += current or [_provider(INFERENCE)]
        elif queued.name in SERVERS or (queued.name in AGENTS and queued.same_recipient(_provider(queued.name))):
            allowed.append(queued)
    return list(dict.fromkeys(allowed))


def program_of(agent: str) -> str | None:
    """Return an agent's path. Hooks and cron have a short PATH, so the installers' folder is searched too."""
    import shutil

    if agent == "agy" and (named := setting("AGY_BIN")):
        found = shutil.which(os.path.expanduser(named))
    else:
        found = shutil.which(agent) or shutil.which(os.path.expanduser(f"~/.local/bin/{agent}"))
    return found and os.path.abspath(found)


def ollama_url() -> str:
    scheme, _, rest = setting("OLLAMA_HOST").strip(" \"'").rpartition("://")
    address, slash, path = rest.partition("/")
    if address.startswith("["):
        host, _, port = address[1:].replace("]:", "]").partition("]")
    else:
        host, _, port = (address, "", "") if address.count(":") > 1 else address.partition(":")
    host = _BIND_ADDRESSES.get(host, host)
    if not (port.isdecimal() and len(port) <= 5 and int(port) < 2**16):
        port = str(_OLLAMA_PORTS.get(scheme, 0))
    return _checked("OLLAMA_HOST", f"{scheme or 'http'}://{f'[{host}]' if ':' in host else host}:{port}{slash}{path}")


def openai_url() -> str:
    """Return the address up to /v1 or the like, so that /embeddings or /chat/completions can follow."""
    return _checked("OPENAI_BASE_URL", _address("OPENAI", "https://api.openai.com/v1"))


def anthropic_url() -> str:
    return _checked("ANTHROPIC_BASE_URL", _address("ANTHROPIC", "https://api.anthropic.com"))


def bearer(key_setting: str) -> dict[str, str]:
    """Return the header with the key that a setting holds. A local server needs none."""
    key = setting(key_setting).strip()
    return {"Authorization": f"Bearer {key}"} if key else {}


def where_turns_go(default: str) -> str:
    """Say for `doctor` which models get turns, texts and prompts."""

    def named(chosen: list[Provider]) -> str:
        names = (f"{each}{f' at {each.address}' if each.name in SERVERS else ''}" for each in chosen)
        return ", or else ".join(names) or "no model"

    of_hooks, of_command = named(parse(setting(SETTING))), named(parse(setting(SETTING, default)))
    apart = f"Turns from `sync-turn` go to {of_command}, and others to {of_hooks}."
    turns = f"Turns go to {of_hooks}." if of_hooks == of_command else apart
    embedder = setting("AGY_MEMORY_EMBED", NONE)
    return turns if embedder == NONE else f"{turns} Stored texts and prompts go to the embedder {embedder}."


def inference_url() -> str:
    """Return the whole address of the call, as the legacy engine took it."""
    return _checked("AGY_MEMORY_INFERENCE_URL", setting("AGY_MEMORY_INFERENCE_URL"))


def legacy_default(*, is_agy_chosen: bool) -> str:
    """Return where the legacy engine's `sync-turn` sent a turn, if the user chose that: the PATH is no choice."""
    has_settings = any(map(setting, ("AGY_BIN", "AGY_MEMORY_MODEL", "AGY_MEMORY_CACHE"))) or _agy_model()
    is_agy = (is_agy_chosen or has_settings) and program_of("agy")
    return INFERENCE if setting("AGY_MEMORY_INFERENCE_URL") else "agy" if is_agy else NONE


def _address(vendor: str, its_own: str) -> str:
    """Return the address that is set. The vendor's own serves only with its key, and where none was stripped."""
    if address := setting(f"{vendor}_BASE_URL"):
        return address
    if not setting(f"{vendor}_API_KEY") or UNDER_COPILOT in os.environ:
        raise UsageError(f"{vendor}_BASE_URL is not set. Put it in {config.SETTINGS_FILE}, such as {its_own}.")
    return its_own


def _provider(entry: str) -> Provider:
    name, _, rest = map(str.strip, entry.partition(":"))
    if entry == HOST:
        return Provider(HOST)
    if name in AGENTS and not rest.startswith("-"):
        routes = [(each, value) for each in ROUTES.get(name, ()) if (value := os.environ.get(each))]
        model = rest or _agy_model() * (name == "agy")
        in_use = os.environ.get(OPENCODE_MODEL, "") * (name == "opencode")
        return Provider(name, model, hex_hash(routes)[:8] if routes else "", in_use)
    if entry == INFERENCE:
        rest = setting("AGY_MEMORY_INFERENCE_MODEL", setting("AGY_MEMORY_MODEL", _LEGACY_MODEL))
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
    """Return the model that the legacy engine's setting or file names. Without one, agy chooses."""
    path = os.path.expanduser(setting("AGY_MEMORY_CACHE", "~/.gemini/memory_model_cache.txt"))
    return setting("AGY_MEMORY_MODEL").strip() or next(iter(text_if_readable(path)[:200].split()), "")


def _checked(name: str, url: str) -> str:
    url = url.strip().rstrip("/")
    if not url.startswith(("http://", "https://")) or "@" in url.split("/")[2]:
        raise UsageError(f"{name} is no http:// or https:// address without a user name. Correct it or unset it.")
    return url


SERVERS = {"ollama": ollama_url, "openai": openai_url, "anthropic": anthropic_url, INFERENCE: inference_url}


TEMPERATURE = 0
TIMEOUT = 180.0  # seconds for one call; a local model may first have to be loaded
MAX_REPLY = 4_000_000  # bytes, with all that an agent program prints around its answer
_MOST_OBJECTS = 500  # that are tried in a reply


class ModelPrompt(NamedTuple):
    instructions: str
    data: str  # as JSON, so that no text in it can pass for an instruction's end
    schema: Record

    @property
    def system(self) -> str:
        """Return the instructions. They repeat the schema, because not every provider enforces one."""
        return f"{OWN_PROMPT}\n{self.instructions}\nReply with one JSON object of this schema:\n{compact(self.schema)}"

    @property
    def whole(self) -> str:
        """Return instructions and data as one text, for a program that takes no system prompt."""
        return _without_attachments(f"{self.system}\n\n{self.data}\n")

    @property
    def message(self) -> str:
        """Return the data, for a program that takes `system` separately. The mark tells a saved run from a user's."""
        return _without_attachments(f"{OWN_PROMPT}\n{self.data}\n")


def compact(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def strict_object(**properties: Record) -> Record:
    """Return the one form of an object's schema that every provider accepts."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def object_in(text: str, *names: str) -> Record:
    """Return the last whole JSON object with one of these members. Log lines, thoughts or a fence may surround it."""
    found, end, decoder = None, 0, json.JSONDecoder(strict=False)
    for _ in range(_MOST_OBJECTS):
        if (start := text.find("{", end)) < 0:
            break
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            end = max(error.pos, start + 1)  # a part of a broken object is no answer
        except (ValueError, RecursionError):
            break
        else:
            found = value if value.keys() & names else found
    if found is None:
        problem = "holds no whole JSON object of the form asked for" if text.strip() else "is empty"
        raise BadReply(f"The reply {problem}. If that keeps happening, use another model.")
    return dict(found)


def _without_attachments(text: str) -> str:
    """Escape each @ as JSON does: agents attach the file that follows one, even with tools off."""
    return text.replace("@", "\\u0040")
