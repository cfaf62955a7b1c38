"""`hook HOST EVENT`: what a host runs. Whatever goes wrong, it prints a valid answer and exits with 0."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator

from ...errors import AgyMemoryError, UsageError, did_you_mean, notice
from ...hosts.table import ACTIONS, COMPACTION, HOSTS, PROMPT, START, TOOL, Host
from ...item import Record
from ...llm.own import inside_own_call
from ...memory import Memory
from ...memory.conversation import Conversation
from ...project import GLOBAL, project_of
from ...text import inert
from .. import terminal
from . import injecting
from .call import Call

_FLAGS = ("--db", "--llm")


def main(words: list[str]) -> int:
    parts: list[str] = []
    try:
        if not inside_own_call():
            for part in _run(*_parsed(words)):
                parts.append(part)  # one by one, so that a later failure does not cost them
    except (Exception, KeyboardInterrupt) as error:
        _report(" ".join(words[:2]), error)
    text = "\n\n".join(filter(None, parts))
    terminal.write(json.dumps(_answer(HOSTS[words[0]], words[1], text) if text else {}))
    return 0


def _parsed(words: list[str]) -> tuple[Host, str, dict[str, str]]:
    name, event, *rest = words if len(words) >= 2 else [*words, "", ""]
    if name not in HOSTS:
        raise UsageError(f"{name!r:.60} is no host. Use one of {', '.join(HOSTS)}.")
    if event not in ACTIONS:
        known = list(HOSTS[name].events)
        raise UsageError(f"{event!r:.60} is no event.{did_you_mean(event, known)} Use one of {', '.join(known)}.")
    rest = [part for word in rest for part in (word.split("=", 1) if word.partition("=")[0] in _FLAGS else [word])]
    if len(rest) % 2 or not set(rest[::2]) <= set(_FLAGS):
        raise UsageError(f"Only {' and '.join(_FLAGS)} may follow the event. Run `agy-memory setup {name}`.")
    return HOSTS[name], ACTIONS[event], dict(zip(rest[::2], rest[1::2], strict=True))


def _run(host: Host, action: str, flags: dict[str, str]) -> Iterator[str]:
    call = Call(host, "" if sys.stdin.isatty() else terminal.read_input())
    if llm := flags.get("--llm"):
        os.environ["AGY_MEMORY_LLM"] = llm  # the worker inherits it
    project = project_of(call.project_folder) if call.project_folder else GLOBAL
    with Memory(flags.get("--db"), project=project) as memory:
        conversation = Conversation(memory, host.name, call.text("session"))
        if action == START:
            yield from injecting.at_start(call, conversation)
        elif action == PROMPT:
            yield from injecting.at_prompt(call, conversation)
        elif action == COMPACTION:
            conversation.save_buffer()
        else:
            from . import recording

            (recording.tool_use if action == TOOL else recording.turn)(call, conversation)


def _answer(host: Host, event: str, text: str) -> Record:
    """One key more, and Codex and agy would discard it."""
    if host.steps:  # unlike an ephemeralMessage, this outlasts one call of the model
        return {"injectSteps": [{"systemMessage": {"systemMessage": text}}]}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _report(hook: str, error: BaseException) -> None:
    from traceback import extract_tb

    from ...hosts import failures

    if isinstance(error, (AgyMemoryError, OSError)):
        message = inert.one_line(str(error))
    else:  # its place but not its words, which may quote the conversation
        place = extract_tb(error.__traceback__)[-1]
        message = (
            f"{type(error).__name__} in {os.path.basename(place.filename)}, line {place.lineno}. Please report it."
        )
    notice(message)
    try:
        failures.record(inert.one_line(hook[:100]), message)
    except (OSError, RuntimeError) as failure:  # the second if there is no home folder
        notice(f"`doctor` will not know of this: {failure}")
