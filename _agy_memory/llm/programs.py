"""Chat through a program: agy, Claude Code or the user's own command. Each runs in an empty folder."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from ..item import Record
from ..text import inert
from . import process
from .errors import ModelError, Unavailable
from .prompt import TIMEOUT, Prompt, compact, object_in
from .providers import Provider, program_of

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
---
Answer the request with one JSON object. You have no tools.
"""
_CLAUDE_FLAGS = ("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")


def command(provider: Provider, prompt: Prompt) -> str:
    with _folder() as folder:
        return _printed(process.run(shlex.split(provider.address), prompt.whole, folder, TIMEOUT))


def claude(provider: Provider, prompt: Prompt) -> str:
    words = [installed("claude"), *_CLAUDE_FLAGS, "--output-format", "json", "--json-schema", compact(prompt.schema)]
    with _folder() as folder:
        output = process.run(words, prompt.whole, folder, TIMEOUT)
    result = object_in(output.out if "is_error" in output.out else _printed(output), "is_error")
    if result["is_error"]:
        raise _failure("It reported", str(result.get("result") or result.get("subtype")))
    return compact(result["structured_output"]) if result.get("structured_output") else str(result.get("result", ""))


def agy(provider: Provider, prompt: Prompt) -> str:
    request = compact({"event": "user", "message": {"role": "user", "content": prompt.whole}})
    with _folder() as folder:
        definition = Path(folder, ".agents", "agents", "agy-memory", "agent.md")
        definition.parent.mkdir(parents=True)
        definition.write_text(_AGY_AGENT)
        output = process.run(_agy_command(provider, folder), f"{request}\n", folder, TIMEOUT, _ends_agy)
    results = [event["result"] for event in map(_event, output.out.split("\n")) if event.get("event") == "result"]
    if not results:
        return _printed(output)
    if results[0].get("status") != "SUCCESS":
        raise _failure("It reported", str(results[0].get("error") or results[0].get("status")))
    return str(results[0].get("response") or "")


def installed(agent: str) -> str:
    if program := program_of(agent):
        return program
    raise Unavailable(f"{agent} was not found. Put it on the PATH{' or set AGY_BIN' if agent == 'agy' else ''}.")


def _agy_command(provider: Provider, folder: str) -> list[str]:
    """An unknown flag is fatal, so each precaution is taken if this version's help lists it."""
    words = [installed("agy"), "--input-format", "stream-json", "--output-format", "stream-json"]
    usage = process.run([words[0], "--help"], "", folder, TIMEOUT)
    known = (usage.out + usage.err).translate(str.maketrans("=,[]", "    ")).split()
    for precaution in (["--agent", "agy-memory"], ["--add-dir", folder], ["--disable-slash-commands"], ["--sandbox"]):
        if precaution[0] in known or precaution[0][1:] in known:
            words += precaution
    return [*words, "--model", provider.model] if provider.model else words


def _ends_agy(line: bytes) -> bool:
    event = _event(line.decode(errors="replace"))
    if "tool" in (event.get("step_type"), event.get("step_update", {}).get("step_type")):
        raise ModelError("It began to use a tool, and was stopped. Update agy, or use another provider.")
    return event.get("event") == "result"


def _event(line: str) -> Record:
    """One line of agy's stream, whose body is under its name; empty for any other line."""
    try:
        event = json.loads(line)
        return {"result": {}} | event if isinstance(event.get(event["event"], {}), dict) else {}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="agy-memory-", ignore_cleanup_errors=True)


def _printed(output: process.Output) -> str:
    if output.code:
        raise _failure(f"It ended with code {output.code}", output.err.strip().rpartition("\n")[2])
    return output.out


def _failure(what: str, said: str) -> ModelError:
    reason = inert.cut(inert.one_line(said), 200).rstrip(".") or "no reason given"
    return ModelError(f"{what}: {reason}. Check that it works when run by hand.")
