"""Claude Code. A transcript has an entry a line, in projects/FOLDER/SESSION.jsonl."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import AGENT, ASSISTANT, SCRIPT, USER, Value
from .host import COMPACTION, PROMPT, START, SUBAGENT, TOOL, TURN_END, USUAL_FIELDS, Call, Host
from .transcript import (
    RECENT,
    Did,
    Said,
    dig,
    entries_in,
    listed,
    string,
    tail,
    text_of,
)

_NOT_CONVERSATION = ("isCompactSummary", "isSidechain", "isApiErrorMessage")
# What the program writes in the user's name.
_COMMAND = ("<command-name>", "<command-message>")
_NOT_TYPED = ("<local-command-", "<bash-", "<task-notification>", "[Request interrupted by user")
_NOT_RUN = ("The user doesn't want to", "Permission to use", "<tool_use_error>")  # refused before any hook after it


class Claude(Host):
    name, title = "claude", "Claude Code"
    default_folder, folder_variable = "~/.claude", "CLAUDE_CONFIG_DIR"
    signs = ("", "../.claude.json")
    mcp_file, moved_mcp_file, hook_file = "../.claude.json", ".claude.json", "settings.json"
    transcript_patterns = ("projects/*/*.jsonl", "history.jsonl")
    server_fields = {"type": "stdio"}
    events = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "Stop": TURN_END,
        "PostToolUse": TOOL,
        "PostToolUseFailure": TOOL,
        "PreCompact": COMPACTION,
        "SubagentStart": SUBAGENT,
    }
    tools = ("Bash", "Edit", "MultiEdit", "NotebookEdit", "Write")
    fields = USUAL_FIELDS | {
        "turn": "prompt_id",
        "error": "error",
        "scheduled": "session_crons",
        "subagent": "agent_id",
    }
    project_variable = "CLAUDE_PROJECT_DIR"
    not_typed_from = ("<task-notification>",)

    def speaker(self, call: Call) -> str:
        turn = call.text("turn")
        entries = entries_in(tail(call.transcript, RECENT), turn.encode()) if turn else ()
        prompts = (entry for entry in entries if dig(entry, "promptId") == turn and dig(entry, "promptSource"))
        return _speaker(next(prompts, {}), os.environ.get("CLAUDE_CODE_ENTRYPOINT"))

    def is_transcript(self, value: Value) -> bool:
        is_bookkeeping = dig(value, "type") in ("summary", "file-history-snapshot")
        has_message = dig(value, "type") in (USER, ASSISTANT) and dig(value, "message", "content") is not None
        return is_bookkeeping or has_message or bool(dig(value, "sessionId") and dig(value, "type"))

    def is_history(self, value: Value) -> bool:
        return dig(value, "display") is not None and "timestamp" in value and "workspace" not in value

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        folder = None  # the first: the agent's own `cd` does not move a conversation to another project
        begun: dict[str, Action] = {}
        for entry in entries:
            if dig(entry, "attachment", "commandMode") == "prompt":  # typed while the agent was at work
                entry = entry | {"type": USER, "message": {"content": entry["attachment"].get("prompt")}}
            if dig(entry, "type") not in (USER, ASSISTANT) or any(map(entry.get, _NOT_CONVERSATION)):
                continue
            speaker = _speaker(entry, entry.get("entrypoint")) if entry["type"] == USER else ASSISTANT
            is_notice = entry.get("isMeta") and entry.get("promptSource") != "system"
            is_notice = is_notice or dig(entry, "origin", "kind") == "task-notification"
            if is_notice or dig(entry, "message", "model") == "<synthetic>":
                continue
            folder = folder or entry.get("cwd")
            content = dig(entry, "message", "content")
            yield from _actions(entry, begun)
            said = Said(speaker, content, entry.get("timestamp"), entry.get("sessionId"), folder)
            said.branch = string(entry.get("gitBranch")) if entry.get("gitBranch") != "HEAD" else ""
            if speaker != ASSISTANT and said.text.startswith(_COMMAND):
                yield Said(USER, "", said.at)
            elif said.text and (said.speaker == ASSISTANT or not said.text.startswith(_NOT_TYPED)):
                yield said


def _speaker(entry: Value, entrypoint: Value) -> str:
    """Who wrote a prompt, by its entry and by how the program was started."""
    if entry.get("turnOrigin") == "scheduled":
        return SCRIPT
    if entry.get("promptSource") == "system" or dig(entry, "origin", "kind") not in (None, "human"):
        return AGENT
    return SCRIPT if string(entrypoint).startswith("sdk-") else USER


def _actions(entry: Value, begun: dict[str, Action]) -> Iterator[Did]:
    """The actions that an entry ends. Those that it begins join `begun`, by their calls' names."""
    for block in listed(dig(entry, "message", "content")):
        if dig(block, "name") in Claude.tools and (action := from_arguments(block.get("input"))):
            action.call, action.folder = string(block.get("id")), string(entry.get("cwd"))
            begun[action.call] = action
        elif dig(block, "type") == "tool_result" and (action := begun.pop(string(block.get("tool_use_id")), None)):
            report = text_of(block.get("content"))
            if not report.startswith(_NOT_RUN):
                action.ended(FAILURE if block.get("is_error") else SUCCESS, report)
                yield Did(action, entry.get("timestamp"), entry.get("sessionId"))
