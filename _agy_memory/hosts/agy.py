"""Support Antigravity CLI. A transcript has a step a line, in brain/CONVERSATION/.system_generated/logs/."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import ASSISTANT, USER, Record, Value
from ..records import dig, listed, string
from .host import PROMPT, START, TOOL, TURN_END, Call, Host
from .transcript import RECENT, Did, Said, entries_in, tail, text_of, unpacked

_RESPONSES = ("PLANNER_RESPONSE", "MODEL_RESPONSE")
_TOOL_STEPS = ("RUN_COMMAND", "CODE_ACTION")
_WITH_PATH = ("write_file", "edit_file")
_LONGEST_TAIL = 64_000_000  # bytes in which a hook looks for the last prompt


class Agy(Host):
    name, title = "agy", "agy"
    default_folder = "~/.gemini"
    install_markers = ("antigravity-cli", "config")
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
    instruction_files = ("GEMINI.md", "AGENTS.md")
    events_without_context = ("PostToolUse",)
    compaction_sign = b'"CHECKPOINT"'

    def is_compacted(self, logged: bytes) -> bool:
        """Tell whether a checkpoint was logged. Some versions open each conversation with one of the number 0."""
        steps = (step for step in entries_in(logged, self.compaction_sign) if dig(step, "type") == "CHECKPOINT")
        return any(not text_of(step.get("content")).lstrip().startswith("{{ CHECKPOINT 0 }}") for step in steps)

    def action(self, call: Call) -> Action | None:
        return _asked_for(call.text("tool"), call.value("arguments"))

    def subagent(self, call: Call) -> str:
        return call.text("session") if call.text("parent") not in ("", call.text("session")) else ""

    def hook_entry(self, event: str, command: str) -> Record:
        """Return a handler, which stands in a group only for tools."""
        group = super().hook_entry(event, command)
        return group if "matcher" in group else dict(group["hooks"][0])

    def answer(self, event: str, text: str) -> Record:
        """Return a systemMessage. Unlike an ephemeralMessage, it outlasts one call of the model."""
        return {"injectSteps": [{"systemMessage": {"systemMessage": text}}]}

    def transcript_of(self, named: str) -> str:
        whole = os.path.join(os.path.dirname(named), "transcript_full.jsonl")  # nothing in it is shortened
        return whole if os.path.isfile(whole) else named

    def prompt(self, call: Call) -> tuple[str, str]:
        if step := _last_prompt(call.transcript):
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
        for step in _in_order(_without_subagents(entries)):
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


def _without_subagents(steps: Iterable[Value]) -> Iterator[Value]:
    """Yield the steps, but not a subagent's. Its conversation opens with a system message, and has no prompt."""
    is_subagents = False
    for step in steps:
        opens = dig(step, "step_index") == 0 and dig(step, "type") == "SYSTEM_MESSAGE"
        if not (is_subagents := (is_subagents or opens) and not _is_prompt(step)):
            yield step


def _in_order(steps: Iterable[Value]) -> Iterator[Value]:
    """Yield the steps in order. A quick tool's may be written just before the response that asked for it."""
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
    """Return a tool's action. Reading a file has a `Path` too, and some versions give JSON in a string."""
    if not isinstance(arguments := unpacked(arguments), dict):
        return None
    wanted = (name for name in arguments if name.lower() != "path" or tool in _WITH_PATH)
    texts = {name: arguments[name] for name in wanted}
    return from_arguments({name: it if isinstance(it := unpacked(text), str) else text for name, text in texts.items()})


def _request(content: str) -> str:
    _, opened, rest = content.partition("<USER_REQUEST>")
    return rest.rsplit("</USER_REQUEST>", 1)[0] if opened else content


def _ended_by(step: Value, asked: list[Action]) -> Action | None:
    """Return the action that a step ends. Results follow a response in order, and `asked` has those that wait."""
    kind = dig(step, "type")
    if kind in _RESPONSES:
        calls = listed(step.get("tool_calls"))
        asked[:] = filter(None, (_asked_for(dig(call, "name"), dig(call, "args")) for call in calls))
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
    """Return a conversation's name from its transcript's path; empty if that was copied elsewhere."""
    folder, found, _ = path.rpartition("/.system_generated/")
    return os.path.basename(folder) if found else ""


def _workspace_of(conversation: str, path: str) -> str:
    """Return a conversation's folder. A transcript names none, but the list of prompts beside `brain` does."""
    history = os.path.join(path.rpartition("/brain/")[0], "history.jsonl")
    is_there = conversation and "/brain/" in path and os.path.isfile(history)
    return _workspaces(history, os.stat(history).st_mtime_ns).get(conversation, "") if is_there else ""


@lru_cache(maxsize=1)
def _workspaces(history: str, version: int) -> dict[str, str]:
    entries = entries_in(tail(history, _LONGEST_TAIL))
    return {string(dig(entry, "conversationId")): string(dig(entry, "workspace")) for entry in entries}


def _last_prompt(path: str) -> Value:
    """Return the last prompt's step. Short tails come first, so that a hook pays for the turn and not the file."""
    for length in (65_536, RECENT, 8 * RECENT, _LONGEST_TAIL):
        steps = filter(_is_step, entries_in(tail(path, length), b'"USER_INPUT"'))
        if prompts := list(filter(_is_prompt, steps)):
            return prompts[-1]
    return None


HOST = Agy()
