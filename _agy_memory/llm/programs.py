"""Ask a model through a program, in an empty folder and under a deadline: the user's command, or their own agent.

An agent is asked with its cheap model and its login, and without tools, hooks or MCP servers.
"""

from __future__ import annotations

import json
import os
import re
import select
import selectors
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from glob import escape, glob
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple, cast

from .. import config
from ..config import SETTINGS_FILE, setting
from ..errors import ModelError, Unavailable
from ..item import Record, Value
from ..records import text_if_readable
from ..text import display
from .http import too_slow
from .providers import MAX_REPLY, TIMEOUT, ModelPrompt, Provider, compact, object_in, program_of

# agy has no flag that turns tools off, but runs an agent that is defined without any.
_AGY_AGENT = """\
---
name: agy-memory
description: Answers one request with JSON.
mainAgent: true
tools: []
mcpServers: []
excludeDefaultComponents: true
inheritCustomizations: false
inheritMcp: false
---
Answer the request with one JSON object. You have no tools.
"""

_TICK = 0.05  # seconds between looks at a silent program
# Inherited from a hook, these make an agent refuse to start inside itself.
_SESSION_MARKS = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT")
# It waits for a line that never comes. Its pipe closes when we die, even by SIGKILL, and it then ends the group.
_GUARD = 'read _; kill -s KILL -- "-$0"'


def command(provider: Provider, prompt: ModelPrompt) -> str:
    with empty_folder() as folder:
        return printed(run(shlex.split(provider.address), prompt.whole, folder, TIMEOUT))


def agy(provider: Provider, prompt: ModelPrompt) -> str:
    request = compact({"event": "user", "message": {"role": "user", "content": prompt.whole}})
    with empty_folder() as folder:
        _written(folder, ".agents/agents/agy-memory/agent.md", _AGY_AGENT)
        output = run(_agy_command(provider, folder), f"{request}\n", folder, TIMEOUT, _ends_agy)
    results = [event["result"] for event in map(_agy_event, output.out.split("\n")) if event.get("event") == "result"]
    if not results:
        return printed(output)
    if results[0].get("status") != "SUCCESS":
        raise failure("It reported", str(results[0].get("error") or results[0].get("status")))
    return str(results[0].get("response") or "")


def installed(agent: str) -> str:
    if program := program_of(agent):
        return program
    raise Unavailable(f"{agent} was not found. Put it on the PATH{' or set AGY_BIN' if agent == 'agy' else ''}.")


class Output(NamedTuple):
    code: int
    out: str
    err: str


def run(
    command: list[str],
    stdin: str,
    folder: str,
    timeout: float,
    is_last: Callable[[bytes], bool] | None = None,
    variables: dict[str, str] | None = None,
) -> Output:
    """Run a program until it ends, or prints a line for which `is_last` holds: some never end by themselves.

    `variables` change its environment, from which an empty one is removed.
    """
    name, deadline = os.path.basename(command[0]), time.monotonic() + timeout
    out, err, seen = bytearray(), bytearray(), 0
    with _started(command, folder, variables or {}) as child:
        for _ in _pump(child, stdin.encode(errors="replace"), out, err):
            if is_last and (end := out.rfind(b"\n", seen) + 1):
                lines, seen = bytes(out[seen:end]).splitlines(), end
                if any(map(is_last, lines)):
                    break
            if len(out) + len(err) > MAX_REPLY:
                raise ModelError(f"{name} printed more than {MAX_REPLY:,} bytes. Make it print only its reply.")
            if time.monotonic() > deadline:
                raise too_slow(name, timeout)
        return Output(child.returncode or 0, out.decode(errors="replace"), err.decode(errors="replace"))


def _agy_command(provider: Provider, folder: str) -> list[str]:
    """Return agy's command line. An unknown flag is fatal, so each precaution is taken only if its help lists it."""
    words = [installed("agy"), "--input-format", "stream-json", "--output-format", "stream-json"]
    usage = run([words[0], "--help"], "", folder, TIMEOUT)
    known = (usage.out + usage.err).translate(str.maketrans("=,[]", "    ")).split()
    for precaution in (["--agent", "agy-memory"], ["--add-dir", folder], ["--disable-slash-commands"], ["--sandbox"]):
        if precaution[0] in known or precaution[0][1:] in known:
            words += precaution
    return [*words, "--model", provider.model] if provider.model else words


def _ends_agy(line: bytes) -> bool:
    event = _agy_event(line.decode(errors="replace"))
    if "tool" in (event.get("step_type"), event.get("step_update", {}).get("step_type")):
        raise ModelError("It began to use a tool, and was stopped. Update agy, or use another provider.")
    return event.get("event") == "result"


def _agy_event(line: str) -> Record:
    """Return one line of agy's stream, whose body is under its name; empty for any other line."""
    try:
        event = json.loads(line)
        return {"result": {}} | event if isinstance(event.get(event["event"], {}), dict) else {}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def empty_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="agy-memory-", ignore_cleanup_errors=True)


def printed(output: Output) -> str:
    if output.code:
        raise failure(f"It ended with code {output.code}", output.err.strip().rpartition("\n")[2])
    return output.out


def failure(what: str, said: str) -> ModelError:
    reason = display.excerpt(said, 200).rstrip(".") or "no reason given"
    return ModelError(f"{what}: {reason}. Check that it works when run by hand.")


@contextmanager
def _started(command: list[str], folder: str, variables: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    variables = dict.fromkeys(_SESSION_MARKS, "") | variables | {config.OWN_CALL: "1", "PWD": folder, "TMPDIR": folder}
    env = {name: value for name, value in (os.environ | variables).items() if value or name not in variables}
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    try:
        child = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=env, start_new_session=True
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise Unavailable(f"Cannot run {command[0]}: {reason}. Install it or correct its path.") from error
    with child:
        guard = None
        try:
            watch = ["/bin/sh", "-c", _GUARD, str(child.pid)]
            guard = subprocess.Popen(watch, stdin=pipe, stdout=nowhere, stderr=nowhere, start_new_session=True)
            yield child
        finally:
            with suppress(ProcessLookupError, PermissionError):  # all have ended; macOS says so by the second
                os.killpg(child.pid, signal.SIGKILL)
            if guard:
                guard.kill()
                guard.communicate()


def _pump(child: subprocess.Popen[bytes], unsent: bytes, out: bytearray, err: bytearray) -> Iterator[None]:
    """Move bytes both ways, yielding after each step, until the program ends, whoever still holds its pipes."""
    with selectors.DefaultSelector() as selector:
        selector.register(cast(IO[bytes], child.stdin), selectors.EVENT_WRITE)
        selector.register(cast(IO[bytes], child.stdout), selectors.EVENT_READ, out)
        selector.register(cast(IO[bytes], child.stderr), selectors.EVENT_READ, err)
        while True:
            has_ended = child.poll() is not None
            ready = selector.select(0 if has_ended or not selector.get_map() else _TICK)
            if has_ended and not ready:
                return
            for key, _ in ready:
                if key.data is None:
                    goes_on = unsent = _sent(key.fd, unsent)
                else:
                    goes_on = os.read(key.fd, 65_536)
                    key.data.extend(goes_on)
                if not goes_on:
                    cast(IO[bytes], selector.unregister(key.fileobj).fileobj).close()
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_TICK)
            yield


def _sent(descriptor: int, data: bytes) -> bytes:
    """Return what is left after a write that cannot block; nothing if the program has stopped reading."""
    try:
        return data[os.write(descriptor, data[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return b""


_CLAUDE_FLAGS = "-p --safe-mode --strict-mcp-config --no-session-persistence --effort low --output-format json".split()
_CLAUDE_KEYS = {"ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": ""}
_CLAUDE_VARIABLES = {"CLAUDE_CODE_MAX_RETRIES": "2", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}

_CODEX_SETTINGS = """
    model_reasoning_effort=low web_search=disabled agents.enabled=false notify=[] developer_instructions=""
    tools.experimental_request_user_input.enabled=false skills.include_instructions=false
    include_permissions_instructions=false include_environment_context=false
""".split()
_CODEX_FEATURES = "hooks shell_tool view_image goals apps plugins image_generation unbounded_connection_retries".split()
_CODEX_TOOL_FIELDS = ("tool_mode", "multi_agent_version", "apply_patch_tool_type")  # no flag takes these tools away

_GEMINI_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False},
    "general": {"maxAttempts": 2},
}

_COPILOT_FLAGS = """
    -s --output-format json --available-tools=none --no-custom-instructions --disable-builtin-mcps --trust-folder
    --no-ask-user --no-remote-export --no-auto-update
""".split()
_COPILOT_PROVIDER = ("COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_API_KEY", "COPILOT_OFFLINE")  # kept from hooks

_OPENCODE_VARIABLES = {
    "OPENCODE_DB": ":memory:",
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
    "OPENCODE_DISABLE_CLAUDE_CODE": "1",
}


def claude(provider: Provider, prompt: ModelPrompt) -> str:
    program = installed("claude")
    words = [program, *_CLAUDE_FLAGS, "--tools", "", "--model", provider.model or "haiku"]
    words += ["--system-prompt", prompt.system, "--json-schema", compact(prompt.schema)]
    with empty_folder() as folder:
        # A key beside an address of the user's own belongs to that server.
        has_a_choice = any(map(os.environ.get, _CLAUDE_KEYS)) and not os.environ.get("ANTHROPIC_BASE_URL")
        keys = _CLAUDE_KEYS if has_a_choice and _works([program, "auth", "status"], folder, _CLAUDE_KEYS) else {}
        words += ["--settings", compact({"env": keys})] if keys else []
        output = run(words, prompt.message, folder, TIMEOUT, variables=_CLAUDE_VARIABLES | keys)
    result = object_in(output.out, "is_error") if "is_error" in output.out else _no_answer(output)
    if result["is_error"]:
        raise failure("It reported", str(result.get("result") or result.get("subtype")))
    return compact(result["structured_output"]) if result.get("structured_output") else str(result.get("result", ""))


def codex(provider: Provider, prompt: ModelPrompt) -> str:
    """Ask Codex with the user's settings, since those name their provider."""
    program, no_key = installed("codex"), {"CODEX_API_KEY": ""}
    with empty_folder() as folder:
        catalogue = _printed_json([program, "debug", "models"], folder)["models"]
        model = provider.model or _codex_model([entry["slug"] for entry in catalogue])
        like = next((entry for entry in catalogue if entry["slug"] == model), catalogue[0])
        entry = {name: value for name, value in like.items() if name not in _CODEX_TOOL_FIELDS}
        entry |= {"slug": model, "experimental_supported_tools": []}
        files = {"model_catalog_json": compact({"models": [entry]}), "model_instructions_file": prompt.system}
        settings = [f"{name}={json.dumps(_written(folder, name, text))}" for name, text in files.items()]
        servers = _printed_json([program, "mcp", "list", "--json"], folder)
        settings += [*_CODEX_SETTINGS, *(f"mcp_servers.{server['name']}.enabled=false" for server in servers)]
        words = [program, *"exec --skip-git-repo-check --ephemeral -s read-only --json -m".split(), model]
        words += ["--output-schema", _written(folder, "schema.json", compact(prompt.schema))]
        words += [*_each("-c", settings), *_each("--disable", _CODEX_FEATURES), "-"]
        is_logged_in = os.environ.get("CODEX_API_KEY") and _works([program, "login", "status"], folder, no_key)
        output = run(words, prompt.message, folder, TIMEOUT, variables=no_key if is_logged_in else {})
    items = _members(output, "item.completed", "item")
    return _last([it.get("text") for it in items if it.get("type") == "agent_message"], output, "turn.failed", "error")


def gemini(provider: Provider, prompt: ModelPrompt) -> str:
    words = [installed("gemini"), "-m", provider.model or "flash-lite", "-p", "Answer.", "-e", "none"]
    words += ["--allowed-mcp-server-names", "none", "-o", "json"]
    form = {"responseMimeType": "application/json", "responseJsonSchema": prompt.schema}
    overrides = [{"match": {"model": "chat-base"}, "modelConfig": {"generateContentConfig": form}}]
    with empty_folder() as folder:
        settings = _GEMINI_SETTINGS | {"modelConfigs": {"customOverrides": overrides}}
        _written(folder, ".gemini/settings.json", compact(settings))
        instructions = _written(folder, "sys.md", prompt.system)
        variables = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": instructions}
        try:
            output = run(words, prompt.message, folder, TIMEOUT, variables=variables)
        finally:  # it saves every run, under the name of its folder
            home = escape(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~"))
            for mark in glob(f"{home}/.gemini/*/agy-memory-*/.project_root"):
                if os.path.realpath(Path(mark).read_text().strip()) == os.path.realpath(folder):
                    shutil.rmtree(os.path.dirname(mark))
    if output.code and '"error"' in output.err:
        raise failure("It reported", str(object_in(output.err, "error")["error"].get("message")))
    return str(object_in(printed(output), "response")["response"])


def copilot(provider: Provider, prompt: ModelPrompt) -> str:
    home = Path(os.environ.get("COPILOT_HOME") or "~/.copilot").expanduser()
    variables = {name: setting(name) for name in _COPILOT_PROVIDER}
    is_own_server = bool(variables["COPILOT_PROVIDER_BASE_URL"])
    if not (is_own_server or provider.model) and os.environ.get("COPILOT_MODEL"):
        raise Unavailable(
            f"Copilot may be using a server of your own, which it hides from hooks. Put {_COPILOT_PROVIDER[0]} and its "
            f"key in {SETTINGS_FILE}, or else name a model: copilot:auto."
        )
    cheap = [] if is_own_server else ["--model", "auto", "--auto-tier", "efficiency"]
    listed = text_if_readable(f"{home}/mcp-config.json")
    servers = object_in(listed, "mcpServers")["mcpServers"] if listed else {}
    words = [installed("copilot"), *_COPILOT_FLAGS, *(["--model", provider.model] if provider.model else cheap)]
    with empty_folder() as folder:
        _written(folder, ".github/copilot/settings.json", '{"disableAllHooks":true}')
        output = run(words + _each("--disable-mcp-server", servers), prompt.whole, folder, TIMEOUT, variables=variables)
    for session in (str(event.get("sessionId", "")) for event in _events(output)):  # it saves every run
        if re.fullmatch(r"[\w-]+", session) and (saved := home / "session-state" / session).is_dir():
            shutil.rmtree(saved)
    answers = [message.get("content") for message in _members(output, "assistant.message", "data")]
    return _last(answers, output, "session.error", "data")


def opencode(provider: Provider, prompt: ModelPrompt) -> str:
    """Ask OpenCode's small model, if that is from the provider with which the conversation was held."""
    program = installed("opencode")
    with empty_folder() as folder:
        settings = _printed_json([program, "debug", "config", "--pure"], folder, _OPENCODE_VARIABLES)
        usual, small = provider.in_use or settings.get("model", ""), settings.get("small_model", "")
        model = provider.model or (small if small.partition("/")[0] == usual.partition("/")[0] else usual)
        ours = json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}") | {
            "share": "disabled",
            "mcp": {name: {"enabled": False} for name in settings.get("mcp", {})},
            "agent": {"agy-memory": {"mode": "primary", "prompt": prompt.system, "permission": {"*": "deny"}}},
        }
        words = [program, *"run --pure --agent agy-memory --title digest --format json".split()]
        words += ["-m", model] if model else []
        variables = _OPENCODE_VARIABLES | {"OPENCODE_CONFIG_CONTENT": compact(ours)}
        output = run(words, prompt.message, folder, TIMEOUT, variables=variables)
    return _last([part.get("text") for part in _members(output, "text", "part")], output, "error", "error")


def _codex_model(known: list[str]) -> str:
    """Return the cheap model, unless the user's own is none of OpenAI's: then their provider would lack it."""
    file = os.path.expanduser(f"{os.environ.get('CODEX_HOME') or '~/.codex'}/config.toml")
    named = re.findall(r"""(?m)^\s*model\s*=\s*["']([^"']+)""", text_if_readable(file))
    return str(next((model for model in named[:1] if model not in known), min(known, key=lambda it: "luna" not in it)))


def _works(words: list[str], folder: str, variables: dict[str, str]) -> bool:
    return not run(words, "", folder, TIMEOUT, variables=variables).code


def _printed_json(words: list[str], folder: str, variables: dict[str, str] | None = None) -> Value:
    try:
        return json.loads(printed(run(words, "", folder, TIMEOUT, variables=variables)))
    except ValueError as error:
        raise failure(f"`{' '.join(words[1:])}` printed no JSON", "it may be too old") from error


def _written(folder: str, name: str, text: str) -> str:
    path = Path(folder, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return str(path)


def _each(flag: str, values: list[str] | Record) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _events(output: Output) -> Iterator[Record]:
    """Yield the JSON objects that a program printed, one a line, among other lines."""
    for line in output.out.split("\n"):
        if line.startswith("{") and line.rstrip().endswith("}") and '"type"' in line:
            yield object_in(line, "type")


def _members(output: Output, kind: str, name: str) -> list[Record]:
    return [event[name] for event in _events(output) if event["type"] == kind and isinstance(event.get(name), dict)]


def _last(answers: list[Value], output: Output, *error_at: str) -> str:
    """Return the last answer, or raise the error that an event of the output holds."""
    for error in _members(output, *error_at)[-1:]:
        raise failure("It reported", str(error.get("message") or error.get("data") or error))
    return str(answers[-1] if answers else _no_answer(output))


def _no_answer(output: Output) -> Value:
    raise failure(f"It gave no answer, and ended with code {output.code}", output.err.strip().rpartition("\n")[2])
