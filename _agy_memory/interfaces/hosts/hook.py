"""`hook HOST EVENT`: what a host runs. Whatever goes wrong, it prints a valid answer and exits with 0."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from ... import quick_json
from ...config import inside_own_call
from ...errors import AgyMemoryError, UsageError, notice
from ...hosts.table import ACTIONS, COMPACTION, HOSTS, PROMPT, START, SUBAGENT, TOOL, Host
from ...item import Record
from ...memory.conversation import Conversation
from ...memory.recalling import Recalling
from ...project import GLOBAL, project_of
from ...text import inert
from .. import terminal
from . import injecting
from .call import Call

_FLAGS = ("--db", "--llm")


def main(words: list[str]) -> int:
    answer: Record = {}
    names, flags = _split(words)
    try:
        sent = "" if sys.stdin.isatty() else terminal.read_input()
        host, event = _named(names)
        parts = []
        for part in () if inside_own_call() else _run(Call(host, sent), ACTIONS[event], flags):
            if part:  # answered as they come, so that a later failure does not cost them
                parts.append(part)
                answer = _answer(host, event, "\n\n".join(parts))
    except (Exception, KeyboardInterrupt) as error:
        _report(" ".join(names), error)
    terminal.write(quick_json.dumps(answer))
    return 0


def _split(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """The words that are no flag of ours, and the flags' values."""
    names, flags = [], {}
    remaining = iter(words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        if flag in _FLAGS and (value := value if equals else next(remaining, "")):
            flags[flag] = value
        else:
            names.append(word)
    return names, flags


def _named(names: list[str]) -> tuple[Host, str]:
    if len(names) != 2:
        raise UsageError(
            "hook takes a host and an event, and only --db and --llm with a value. Run `agy-memory setup`."
        )
    name, event = names
    if name not in HOSTS:
        raise UsageError(f"{name!r:.60} is no host. Use one of {', '.join(HOSTS)}.")
    if event not in ACTIONS:
        raise UsageError(f"{event!r:.60} is no event. Use one of {', '.join(HOSTS[name].events)}.")
    return HOSTS[name], event


def _run(call: Call, action: str, flags: dict[str, str]) -> Iterator[str]:
    if llm := flags.get("--llm"):
        os.environ["AGY_MEMORY_LLM"] = llm  # the worker inherits it
    project = project_of(call.project_folder) if call.project_folder else GLOBAL
    with Recalling(flags.get("--db"), project=project) as memory:
        conversation = Conversation(memory, call.host.name, call.text("session"), call.text("folder"))
        if action == START:
            yield from injecting.at_start(call, conversation)
        elif action == PROMPT:
            yield from injecting.at_prompt(call, conversation)
        elif action == COMPACTION:
            conversation.save_buffer()
        elif action == SUBAGENT:
            yield conversation.rules()
        elif action == TOOL:
            from . import working

            yield working.after_tool(call, conversation)
        else:
            from . import recording

            recording.turn(call, conversation)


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
