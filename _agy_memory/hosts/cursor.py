"""Support Cursor. Its command line writes a message a line, without times, in projects/FOLDER/agent-transcripts/."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from ..action import Action
from ..item import ASSISTANT, USER, Record, Value
from ..records import dig, string
from .host import COMPACTION, END, PROMPT, START, TOOL, TURN_END, Call, Host
from .transcript import Said, text_of, unpacked

_FOLDER = "/agent-transcripts/"


class Cursor(Host):
    name, title = "cursor", "Cursor"
    default_folder = "~/.cursor"
    mcp_file, hook_file = "mcp.json", "hooks.json"
    transcript_patterns = ("projects/*/agent-transcripts/**/*.jsonl",)

    hook_file_fields = {"version": 1}
    events = {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "afterAgentResponse": TURN_END,
        "postToolUse": TOOL,
        "postToolUseFailure": TOOL,
        "afterFileEdit": TOOL,
        "preCompact": COMPACTION,
        "sessionEnd": END,
    }
    skill_file = "skills/memory-digest/SKILL.md"
    tools = ("Shell",)
    advice = "Cursor takes no text before a prompt, so what is recalled arrives after the agent's first tool."

    fields = {
        "session": "conversation_id",
        "turn": "generation_id",
        "folder": "workspace_roots.0",
        "prompt": "prompt",
        "reply": "text",
        "call": "tool_use_id",
        "tool": "tool_name",
        "arguments": "tool_input",
        "file": "file_path",
        "output": "tool_output",
        "error": "error_message",
        "failure": "failure_type",
        "cancelled": "is_interrupt",
    }
    instruction_files = ("AGENTS.md",)
    events_without_context = ("beforeSubmitPrompt", "postToolUseFailure", "afterFileEdit")
    answer_field = "additional_context"

    def hook_entry(self, event: str, command: str) -> Record:
        return {"command": command, "timeout": self.timeout}

    def action(self, call: Call) -> Action | None:
        if call.text("failure") == "permission_denied" or call.value("cancelled") is True:
            return None  # it says nothing about the command
        return Action(files=[call.text("file")]) if call.text("file") else super().action(call)

    def ended(self, call: Call, action: Action) -> Action:
        if call.text("error") or not action.command:
            return super().ended(call, action)
        result = unpacked(call.value("output"))
        output = "\n".join(filter(None, (string(dig(result, name)) for name in ("output", "stdout", "stderr"))))
        return action.exited(dig(result, "exitCode"), output)

    def is_transcript(self, value: Value) -> bool:
        return dig(value, "role") in (USER, ASSISTANT) and isinstance(dig(value, "message", "content"), list)

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        above, _, below = path.rpartition(_FOLDER)
        session = os.path.basename(path).removesuffix(".jsonl")
        folder, at = _folder_named(os.path.basename(above)), os.path.getmtime(path) if os.path.isfile(path) else 0
        for entry in filter(self.is_transcript, () if "subagents/" in below else entries):
            text = text_of(entry["message"]["content"])
            if entry["role"] == USER and "<user_query>" in text:
                text = text.partition("<user_query>")[2].rpartition("</user_query>")[0]
            said = Said(entry["role"], text, at, session, folder)
            said.is_dated = False
            yield said


def _folder_named(dashed: str, folder: str = "/") -> str:
    """Return the folder whose path this is with dashes for all signs; empty if there is none."""
    for name in sorted(os.listdir(folder)) if dashed and os.access(folder, os.R_OK) else ():
        own, path = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-"), os.path.join(folder, name)
        fits = own and f"{dashed}-".startswith(f"{own}-") and os.path.isdir(path)
        if found := fits and (path if dashed == own else _folder_named(dashed.removeprefix(f"{own}-"), path)):
            return found
    return ""


HOST = Cursor()
