"""Support Codex. Words are read from a transcript's events: its response items mix them with text nobody typed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import ASSISTANT, SCRIPT, USER, Value
from ..records import dig, listed, string
from .host import USUAL_EVENTS, USUAL_FIELDS, Call, Host
from .transcript import RECENT, Did, Said, entries_in, tail, unpacked

# By an event's type, or that of its completed item: the speaker, and the field that holds the words.
_SPOKEN = {
    "UserMessage": (USER, "content"),
    "task_complete": (ASSISTANT, "last_agent_message"),
    "user_message": (USER, "message"),
    "agent_message": (ASSISTANT, "message"),
}
_ROLLED_BACK = "thread_rolled_back"
# What the editor extension puts before a prompt. A selection in it may hold the last heading too.
_PREAMBLES = ("# Context from my IDE setup:", "# Files mentioned by the user:", "## My request")
_REQUEST = r"(?m)^## My request(?: for Codex)?:"
_CALLED = ("shell", "shell_command", "exec_command", "container.exec", "apply_patch")
_PATCH = r"(?s)(?:cd [^\n]*&& *)?apply_?patch\b[^\n]*?\s(\*\*\* Begin Patch.*)"
_EXIT = r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,9})$"


class Codex(Host):
    name, title = "codex", "Codex"
    default_folder, folder_variable = "~/.codex", "CODEX_HOME"
    mcp_file, hook_file = "config.toml", "hooks.json"
    transcript_patterns = ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*")
    events = USUAL_EVENTS
    tools = ("Bash", "apply_patch")
    advice = "Codex skips new or changed hooks until you approve them: start it and enter /hooks."
    end_timeout = 3
    approvals = ("hooks", "state")
    knows_scripts = True
    fields = USUAL_FIELDS | {"turn": "turn_id", "output": "tool_response", "subagent": "agent_id"}
    instruction_files = ("AGENTS.md",)
    notice_field = "systemMessage"

    def prompt(self, call: Call) -> tuple[str, str]:
        return _request(call.text("prompt")), call.text("turn")

    def speaker(self, call: Call) -> str:
        if not call.transcript:
            return USER
        with open(call.transcript, "rb") as file:
            return _speaker(dig(next(entries_in(file.readline(RECENT)), None), "payload"))

    def may_have_rewound(self, call: Call) -> bool:
        return _ROLLED_BACK.encode() in tail(call.transcript, RECENT)

    def ended(self, call: Call, action: Action) -> Action:
        """Set the outcome. A command's exit code is only in the transcript."""
        if not action.command:
            return action.ended(SUCCESS)
        items = (dig(entry, "payload", "item") for entry in entries_in(tail(call.transcript, RECENT), b'"exit_code"'))
        code = next((item.get("exit_code") for item in items if dig(item, "id") == call.text("call")), None)
        return action.exited(code, call.text("output"))

    def is_transcript(self, value: Value) -> bool:
        return dig(value, "type") in ("session_meta", "event_msg", "response_item") and "payload" in value

    def is_history(self, value: Value) -> bool:
        return all(dig(value, name) is not None for name in ("session_id", "ts", "text"))

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        meta = None  # the first: a forked conversation goes on to quote its parent's
        prompted, rewinds_to = list[float](), 0.0
        begun: dict[str, Action] = {}
        done = set[str]()  # a newer transcript has each action both as an event and as response items
        for entry in entries:
            payload = dig(entry, "payload")
            count = dig(payload, "num_turns")
            if dig(payload, "type") == _ROLLED_BACK and isinstance(count, int) and count > 0:
                rewinds_to, prompted = next(iter(prompted[-count:]), 0.0), prompted[:-count]
            if dig(entry, "type") == "session_meta":
                meta = meta or payload
            elif dig(meta, "source", "subagent"):
                continue
            elif dig(entry, "type") == "response_item":
                call = string(dig(payload, "call_id"))
                if action := _called(payload, string(dig(meta, "cwd"))):
                    begun[call], action.call = action, call
                elif (action := begun.pop(call, None)) and call and _has_exited(action, payload):
                    done.add(call)
                    yield Did(action, entry.get("timestamp"), dig(meta, "id"))
            elif dig(entry, "type") == "event_msg":
                event = dig(payload, "item") if dig(payload, "type") == "item_completed" else payload
                if spoken := _SPOKEN.get(string(dig(event, "type"))):
                    speaker, field = spoken
                    speaker = _speaker(meta) if speaker == USER else speaker
                    said = Said(speaker, event.get(field), entry.get("timestamp"), dig(meta, "id"), dig(meta, "cwd"))
                    said.branch = string(dig(meta, "git", "branch"))
                    if speaker != ASSISTANT:
                        said.text = _request(said.text)
                        said.rewinds_to, rewinds_to = rewinds_to, 0.0
                        prompted.append(said.at)
                    yield said
                elif (action := _action(event)) and string(event.get("id")) not in done:
                    action.call, action.folder = string(event.get("id")), string(dig(meta, "cwd"))
                    begun.pop(action.call, None)
                    yield Did(action, entry.get("timestamp"), dig(meta, "id"))


def _speaker(meta: Value) -> str:
    return SCRIPT if dig(meta, "source") == "exec" else USER


def _action(item: Value) -> Action | None:
    if dig(item, "status") not in ("completed", "failed"):
        return None
    if item.get("type") == "FileChange" and isinstance(changes := item.get("changes"), dict) and changes:
        outcome = SUCCESS if item["status"] == "completed" else FAILURE
        return Action(files=list(changes)).ended(outcome, string(item.get("stderr")))
    if item.get("type") == "CommandExecution" and (command := _line(item.get("command"))):
        return Action(command).exited(item.get("exit_code"), string(item.get("aggregated_output")))
    return None


def _line(command: Value) -> str:
    """Return a command as it would be typed, be it a text or a list of words."""
    words = list(map(string, listed(command))) or [string(command)]
    return (words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else " ".join(words)).strip()


def _called(item: Value, folder: str) -> Action | None:
    """Return the action that a response item asks for. A patch may come as a command."""
    if dig(item, "name") not in _CALLED and dig(item, "type") != "local_shell_call":
        return None
    given = unpacked(item.get("arguments")) or item.get("action") or item
    line = _line(dig(given, "command") or dig(given, "cmd") or dig(given, "input"))
    patch = re.match(_PATCH, line)
    if action := from_arguments({"command": patch[1] if patch else line}):
        action.folder = os.path.join(folder, string(dig(given, "workdir"))).rstrip("/")
    return action


def _has_exited(action: Action, item: Value) -> bool:
    """Set an action's outcome by its output. One that was refused, or still runs, has no exit code."""
    report = unpacked(dig(item, "output"))
    code, output = dig(report, "metadata", "exit_code"), string(dig(report, "output"))
    if isinstance(report, str):
        head, _, output = report.partition("\nOutput:")
        code = int(found[1]) if (found := re.search(_EXIT, head)) else None
    action.exited(code, output)
    return isinstance(code, int)


def _request(prompt: str) -> str:
    """Return a prompt without the editor's preamble."""
    return re.split(_REQUEST, prompt)[-1].strip() if prompt.lstrip().startswith(_PREAMBLES) else prompt


HOST = Codex()
