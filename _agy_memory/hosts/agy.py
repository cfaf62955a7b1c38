"""Antigravity CLI. A transcript has a step a line, in brain/CONVERSATION/.system_generated/logs/."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import ASSISTANT, USER, Record, Value
from .host import PROMPT, START, TOOL, TURN_END, Call, Host
from .transcript import (
    RECENT,
    Did,
    Said,
    decoded,
    dig,
    entries_in,
    listed,
    string,
    tail,
    text_of,
)

_RESPONSES = ("PLANNER_RESPONSE", "MODEL_RESPONSE")
_TOOL_STEPS = ("RUN_COMMAND", "CODE_ACTION")
_WITH_PATH = ("write_file", "edit_file")
_BLOCK = 65_536
_LONGEST_TAIL = 64_000_000  # bytes in which a hook looks for the last prompt


class Agy(Host):
    name, title = "agy", "agy"
    default_folder = "~/.gemini"
    signs = ("antigravity-cli", "config")
    mcp_file, former_mcp_file = "config/mcp_config.json", "antigravity-cli/mcp_config.json"
    hook_file, hook_section = "config/hooks.json", "agy-memory"
    transcript_patterns = ("antigravity*/brain/*/.system_generated/logs/transcript*.jsonl",)
    # PreInvocation fires before every call of the model.
    events = {"SessionStart": START, "PreInvocation": PROMPT, "Stop": TURN_END, "PostToolUse": TOOL}
    fields = {
        "session": "conversationId",
        "folder": "workspacePaths.0",
        "transcript": "transcriptPath",
        "prompt": "lastUserInput",
        "invocation": "invocationNum",
        "reply": "finalModelOutput",
        "call": "toolCall.id",
        "step": "stepIdx",
        "tool": "toolCall.name",
        "arguments": "toolCall.args",
        "error": "error",
        "parent": "parentConversationId",
    }
    skill_file = "config/skills/memory-digest/SKILL.md"
    ends_late = True
    loads = ("GEMINI.md", "AGENTS.md")
    deaf_events = ("PostToolUse",)
    compaction_sign = b'"CHECKPOINT"'

    def is_compacted(self, logged: bytes) -> bool:
        """Some versions open each conversation with a checkpoint of the number 0."""
        steps = (step for step in entries_in(logged, self.compaction_sign) if dig(step, "type") == "CHECKPOINT")
        return any(not text_of(step.get("content")).lstrip().startswith("{{ CHECKPOINT 0 }}") for step in steps)

    def action(self, call: Call) -> Action | None:
        return _asked_for(call.text("tool"), call.value("arguments"))

    def subagent(self, call: Call) -> str:
        return call.text("session") if call.text("parent") not in ("", call.text("session")) else ""

    def hook_entry(self, event: str, command: str) -> Record:
        """Only the handlers for tools stand in a group."""
        group = super().hook_entry(event, command)
        return group if "matcher" in group else dict(group["hooks"][0])

    def answer(self, event: str, text: str) -> Record:
        """Unlike an ephemeralMessage, this outlasts one call of the model."""
        return {"injectSteps": [{"systemMessage": {"systemMessage": text}}]}

    def transcript_of(self, named: str) -> str:
        whole = os.path.join(os.path.dirname(named), "transcript_full.jsonl")  # nothing in it is shortened
        return whole if os.path.isfile(whole) else named

    def prompt(self, call: Call) -> tuple[str, str]:
        steps = filter(_is_prompt, _steps_backwards(call.transcript) if call.transcript else ())
        if step := next(steps, None):
            return call.text("prompt") or _request(text_of(step.get("content"))).strip(), str(step["step_index"])
        return call.text("prompt"), ""

    def ended(self, call: Call, action: Action) -> Action:
        if call.text("error") or not action.command:
            return super().ended(call, action)
        logged = self.logged_commands(call).get(step) if isinstance(step := call.value("step"), int) else None
        return action.ended(logged.outcome, logged.error) if logged and logged.command == action.command else action

    def logged_commands(self, call: Call) -> dict[int, Action]:
        steps, asked = _in_order(entries_in(tail(call.transcript, RECENT))), list[Action]()
        return {step["step_index"]: done for step in steps if (done := _ended_by(step, asked)) and done.command}

    def is_transcript(self, value: Value) -> bool:
        return _is_step(value)

    def is_history(self, value: Value) -> bool:
        return dig(value, "display") is not None and "workspace" in value

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        conversation, asked = _conversation_of(path), list[Action]()
        folder = _workspace_of(conversation, path)
        for step in _in_order(_from_a_person_on(entries)):
            if _is_prompt(step):
                yield Said(USER, _request(text_of(step.get("content"))), step.get("created_at"), conversation, folder)
            elif dig(step, "type") in _RESPONSES:
                yield Said(ASSISTANT, step.get("content"), step.get("created_at"), conversation, folder)
            if action := _ended_by(step, asked):
                action.folder = folder
                yield Did(action, step.get("created_at"), conversation)


def _is_step(value: Value) -> bool:
    return isinstance(dig(value, "step_index"), int) and dig(value, "type") is not None


def _is_prompt(step: Value) -> bool:
    return dig(step, "type") == "USER_INPUT" and dig(step, "source") in ("USER_EXPLICIT", None)


def _from_a_person_on(steps: Iterable[Value]) -> Iterator[Value]:
    """A subagent's conversation opens with a system message, and has no prompt."""
    is_subagents = False
    for step in steps:
        opens = dig(step, "step_index") == 0 and dig(step, "type") == "SYSTEM_MESSAGE"
        if not (is_subagents := (is_subagents or opens) and not _is_prompt(step)):
            yield step


def _in_order(steps: Iterable[Value]) -> Iterator[Value]:
    """A quick tool's step may be written just before the response that asked for it."""
    held: list[Value] = []
    for step in filter(_is_step, steps):
        if step["type"] in _TOOL_STEPS:
            held.append(step)
            continue
        calls = len(listed(step.get("tool_calls")))
        early = [each for each in held if 0 < each["step_index"] - step["step_index"] <= calls]
        yield from [*(each for each in held if each not in early), step, *early]
        held = []
    yield from held


def _asked_for(tool: Value, arguments: Value) -> Action | None:
    """Reading a file has a `Path` too. Some versions give the arguments, or each of them, as JSON in a string."""
    if not isinstance(arguments := decoded(arguments), dict):
        return None
    wanted = (name for name in arguments if name.lower() != "path" or tool in _WITH_PATH)
    texts = {name: arguments[name] for name in wanted}
    return from_arguments({name: it if isinstance(it := decoded(text), str) else text for name, text in texts.items()})


def _request(content: str) -> str:
    _, opened, rest = content.partition("<USER_REQUEST>")
    return rest.rsplit("</USER_REQUEST>", 1)[0] if opened else content


def _ended_by(step: Value, asked: list[Action]) -> Action | None:
    """A response asks for tools, whose results follow in steps of their own, in order. `asked` has those that wait."""
    kind = dig(step, "type")
    if kind in _RESPONSES:
        asked[:] = filter(
            None, (_asked_for(dig(call, "name"), dig(call, "args")) for call in listed(step.get("tool_calls")))
        )
    is_command = kind == "RUN_COMMAND"
    action = next((each for each in asked if bool(each.command) == is_command), None)
    if not action or kind not in _TOOL_STEPS:
        return None
    asked.remove(action)
    action.call, report = f"step {step.get('step_index')}", text_of(step.get("content"))
    if is_command:  # one that was sent to the background has no exit code
        return action.exited(step.get("exit_code"), report.partition("\nOutput:")[2] or report)
    return action.ended(FAILURE if step.get("status") == "ERROR" else SUCCESS, report)


def _conversation_of(path: str) -> str:
    """Its name, which only the path tells; empty for a transcript that was copied elsewhere."""
    folder, found, _ = path.rpartition("/.system_generated/")
    return os.path.basename(folder) if found else ""


def _workspace_of(conversation: str, path: str) -> str:
    """Its folder. A transcript names none, but the list of prompts beside `brain` does."""
    history = os.path.join(path.rpartition("/brain/")[0], "history.jsonl")
    is_there = conversation and "/brain/" in path and os.path.isfile(history)
    return _workspaces(history, os.stat(history).st_mtime_ns).get(conversation, "") if is_there else ""


@lru_cache(maxsize=1)
def _workspaces(history: str, version: int) -> dict[str, str]:
    entries = entries_in(tail(history, _LONGEST_TAIL))
    return {string(dig(entry, "conversationId")): string(dig(entry, "workspace")) for entry in entries}


def _steps_backwards(path: str) -> Iterator[Value]:
    """From the last step on. A hook pays for the last turn's length, and not for the file's."""
    with open(path, "rb") as file:
        size = start = file.seek(0, os.SEEK_END)
        unfinished = b""
        while start and size - start < _LONGEST_TAIL:
            length = min(start, max(_BLOCK, len(unfinished)))  # doubling keeps a long line linear
            start = file.seek(start - length)
            lines = (file.read(length) + unfinished).split(b"\n")
            unfinished = lines.pop(0) if start else b""
            yield from filter(_is_step, entries_in(b"\n".join(reversed(lines))))


HOST = Agy()
