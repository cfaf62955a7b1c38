"""Codex. Of a transcript only the events are read: its response items repeat them, among text that nobody typed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action
from ..item import ASSISTANT, SCRIPT, USER, Value
from .host import COMPACTION, END, PROMPT, START, SUBAGENT, TOOL, TURN_END, USUAL_FIELDS, Call, Host
from .transcript import (
    RECENT,
    Did,
    Said,
    dig,
    entries_in,
    listed,
    string,
    tail,
)

# By an event's type, or that of its completed item: the speaker, and the field that holds the words.
_SPOKEN = {
    "UserMessage": (USER, "content"),
    "task_complete": (ASSISTANT, "last_agent_message"),
    "user_message": (USER, "message"),
    "agent_message": (ASSISTANT, "message"),
}
_ROLLED_BACK = "thread_rolled_back"


class Codex(Host):
    name, title = "codex", "Codex"
    default_folder, folder_variable = "~/.codex", "CODEX_HOME"
    mcp_file, hook_file = "config.toml", "hooks.json"
    transcript_patterns = ("sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*")
    events = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "Stop": TURN_END,
        "PostToolUse": TOOL,
        "PreCompact": COMPACTION,
        "SubagentStart": SUBAGENT,
        "SessionEnd": END,
    }
    tools = ("Bash", "apply_patch")
    advice = "Codex skips new or changed hooks until you approve them: start it and enter /hooks."
    end_timeout = 3
    approvals = ("hooks", "state")
    knows_scripts = True
    fields = USUAL_FIELDS | {"turn": "turn_id", "output": "tool_response", "subagent": "agent_id"}
    loads = ("AGENTS.md",)
    notice_field = "systemMessage"

    def speaker(self, call: Call) -> str:
        if not call.transcript:
            return USER
        with open(call.transcript, "rb") as file:
            return _speaker(dig(next(entries_in(file.readline(RECENT)), None), "payload"))

    def may_have_rewound(self, call: Call) -> bool:
        return _ROLLED_BACK.encode() in tail(call.transcript, RECENT)

    def ended(self, call: Call, action: Action) -> Action:
        """A command's exit code is only in the transcript."""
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
        for entry in entries:
            payload = dig(entry, "payload")
            if (
                dig(payload, "type") == _ROLLED_BACK
                and isinstance(count := payload.get("num_turns"), int)
                and count > 0
            ):
                rewinds_to, prompted = next(iter(prompted[-count:]), 0.0), prompted[:-count]
            if dig(entry, "type") == "session_meta":
                meta = meta or payload
            elif dig(entry, "type") == "event_msg" and not dig(meta, "source", "subagent"):
                event = dig(payload, "item") if dig(payload, "type") == "item_completed" else payload
                if spoken := _SPOKEN.get(string(dig(event, "type"))):
                    speaker, field = spoken
                    speaker = _speaker(meta) if speaker == USER else speaker
                    said = Said(speaker, event.get(field), entry.get("timestamp"), dig(meta, "id"), dig(meta, "cwd"))
                    said.branch = string(dig(meta, "git", "branch"))
                    if speaker != ASSISTANT:
                        said.rewinds_to, rewinds_to = rewinds_to, 0.0
                        prompted.append(said.at)
                    yield said
                elif action := _action(event):
                    action.call, action.folder = string(event.get("id")), string(dig(meta, "cwd"))
                    yield Did(action, entry.get("timestamp"), dig(meta, "id"))


def _speaker(meta: Value) -> str:
    return SCRIPT if dig(meta, "source") == "exec" else USER


def _action(item: Value) -> Action | None:
    if dig(item, "status") not in ("completed", "failed"):
        return None
    if item.get("type") == "FileChange" and isinstance(changes := item.get("changes"), dict) and changes:
        outcome = SUCCESS if item["status"] == "completed" else FAILURE
        return Action(files=list(changes)).ended(outcome, string(item.get("stderr")))
    words = list(map(string, listed(item.get("command"))))
    command = words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else " ".join(words)
    if item.get("type") == "CommandExecution" and command.strip():
        return Action(command.strip()).exited(item.get("exit_code"), string(item.get("aggregated_output")))
    return None


HOST = Codex()
