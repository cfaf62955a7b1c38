"""Transcripts of agy: a step a line, in brain/CONVERSATION/.system_generated/logs/."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ... import quick_json
from ...action import FAILURE, SUCCESS, Action, from_arguments
from ...item import Value
from .speech import ASSISTANT, USER, Did, Exchange, Said, dig, exchanges, listed, text_of

_RESPONSES = ("PLANNER_RESPONSE", "MODEL_RESPONSE")
_BLOCK = 65_536
_LONGEST_TAIL = 64_000_000  # bytes in which a hook looks for the last prompt


def is_step(value: Value) -> bool:
    return dig(value, "step_index") is not None and dig(value, "type") is not None


def read(steps: Iterable[Value], path: str) -> Iterator[Said]:
    conversation = conversation_of(path)
    asked: list[Action] = []
    for step in steps:
        if _is_prompt(step):
            yield Said(USER, _request(text_of(step.get("content"))), step.get("created_at"), conversation)
        elif dig(step, "type") in _RESPONSES:
            yield Said(ASSISTANT, step.get("content"), step.get("created_at"), conversation)
        if action := _ended_by(step, asked):
            yield Did(action, step.get("created_at"), conversation)


def actions(steps: Iterable[Value]) -> Iterator[tuple[Value, Action]]:
    """Each step that tells the result of an edit or a command, with that action."""
    asked: list[Action] = []
    return ((step, action) for step in filter(is_step, steps) if (action := _ended_by(step, asked)))


def _ended_by(step: Value, asked: list[Action]) -> Action | None:
    """A response asks for tools, whose results follow in steps of their own, in order. `asked` has those that wait."""
    kind = dig(step, "type")
    if kind in _RESPONSES:
        asked[:] = filter(None, (from_arguments(dig(call, "args")) for call in listed(step.get("tool_calls"))))
    is_command = kind == "RUN_COMMAND"
    action = next((each for each in asked if bool(each.command) == is_command), None)
    if not action or kind not in ("RUN_COMMAND", "CODE_ACTION"):
        return None
    asked.remove(action)
    action.call, report = f"step {step.get('step_index')}", text_of(step.get("content"))
    if is_command:  # one that was sent to the background has no exit code
        return action.exited(step.get("exit_code"), report.partition("\nOutput:")[2] or report)
    return action.ended(FAILURE if step.get("status") == "ERROR" else SUCCESS, report)


def conversation_of(path: str) -> str:
    """Only the path names it. Empty for a transcript that was copied elsewhere."""
    folder, found, _ = path.rpartition("/.system_generated/")
    return os.path.basename(folder) if found else ""


class Tail:
    """The end of a transcript, for a hook. It costs what the last turn's length does, not the file's.

    `turn` is the last prompt with its answer so far, and `step` that prompt's index, or -1. Raises OSError.
    """

    def __init__(self, path: str) -> None:
        self.turn: Exchange | None = None
        self.step = -1
        since_prompt: list[Value] = []
        for step in _steps_backwards(path):
            since_prompt.append(step)
            if _is_prompt(step):
                self.step = step["step_index"]
                self.turn = next(exchanges(read(reversed(since_prompt), path)), None)
                break


def _is_prompt(step: Value) -> bool:
    return dig(step, "type") == "USER_INPUT" and dig(step, "source") in ("USER_EXPLICIT", None)


def _request(content: str) -> str:
    _, opened, rest = content.partition("<USER_REQUEST>")
    return rest.rsplit("</USER_REQUEST>", 1)[0] if opened else content


def _steps_backwards(path: str) -> Iterator[Value]:
    with open(path, "rb") as file:
        size = start = file.seek(0, os.SEEK_END)
        unfinished = b""
        while start and size - start < _LONGEST_TAIL:
            length = min(start, max(_BLOCK, len(unfinished)))  # doubling keeps a long line linear
            start = file.seek(start - length)
            lines = (file.read(length) + unfinished).split(b"\n")
            unfinished = lines.pop(0) if start else b""
            for line in filter(bytes.strip, reversed(lines)):
                try:
                    step = quick_json.loads(line.decode("utf-8-sig", "replace"))
                except (ValueError, RecursionError):  # still being written
                    continue
                if is_step(step) and isinstance(step["step_index"], int):
                    yield step
