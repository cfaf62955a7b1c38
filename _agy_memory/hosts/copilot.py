"""Support GitHub Copilot CLI. A transcript has an event a line, in session-state/SESSION/events.jsonl."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import ASSISTANT, USER, Record, Value, without
from ..records import dig, string, text_if_readable
from .host import CLAUDE_EVENTS, COMPACTION, END, PROMPT, SUBAGENT, TOOL, TURN_END, Call, Host
from .transcript import RECENT, Did, Said, moment, tail, unpacked

_SPEAKERS = {"user.message": USER, "assistant.message": ASSISTANT}
_PATIENCE = 2.0  # seconds
_EXIT = " with exit code "  # in the last line of a command's report


class Copilot(Host):
    name, title = "copilot", "Copilot CLI"
    default_folder, folder_variable = "~/.copilot", "COPILOT_HOME"
    mcp_file, hook_file = "mcp-config.json", "hooks/agy-memory.json"
    transcript_patterns = ("session-state/*/events.jsonl",)

    server_fields = {"type": "local", "tools": ["*"]}
    hook_file_fields = {"version": 1}
    # Not sessionStart: it runs beside the first prompt's hook, and each would give what the other gives.
    events = {
        "userPromptSubmitted": PROMPT,
        "agentStop": TURN_END,
        "postToolUse": TOOL,
        "postToolUseFailure": TOOL,
        "preCompact": COMPACTION,
        "subagentStart": SUBAGENT,
        "sessionEnd": END,
    }
    tools: tuple[str, ...] = ("bash", "create", "edit", "apply_patch")

    fields = {
        "session": "parentAgentId|sessionId",  # a subagent has a session of its own
        "subagent": "agentId",
        "folder": "cwd",
        "transcript": "transcriptPath",
        "at": "timestamp",
        "prompt": "prompt",
        "tool": "toolName",
        "arguments": "toolArgs",
        "report": "toolResult.textResultForLlm",
        "error": "error",
    }
    instruction_files = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md")
    answer_field = "additionalContext"

    def hook_entry(self, event: str, command: str) -> Record:
        return {"type": "command", "bash": command, "timeoutSec": self.timeout}

    def ended(self, call: Call, action: Action) -> Action:
        return super().ended(call, action) if call.text("error") else _as_reported(action, call.text("report"))

    def await_transcript(self, call: Call) -> None:
        """Wait for this hook's own start to be logged. Only the events have the reply, and they come a moment later."""
        at = round(moment(call.text("at")) * 1000) or call.value("at")  # it logs milliseconds, whatever it sent
        own, deadline = f'"timestamp":{at}'.encode(), time.monotonic() + _PATIENCE
        while call.value("at") and call.text("transcript") and time.monotonic() < deadline:
            if own in tail(call.transcript, RECENT):
                return
            time.sleep(0.02)

    def runs_plugin(self) -> bool:
        """Tell whether it started this process for our Claude Code plugin. Claude Code would set its own root."""
        return os.environ.get("COPILOT_PLUGIN_ROOT", "") == os.environ.get("CLAUDE_PLUGIN_ROOT")

    def working_folder(self) -> str:
        """Return the conversation's folder for a plugin's MCP server, which starts in the plugin's; else nothing."""
        path = self.path(f"session-state/{os.environ.get('COPILOT_AGENT_SESSION_ID')}/workspace.yaml")
        folder = next((line[5:] for line in text_if_readable(path).splitlines() if line.startswith("cwd: ")), "")
        folder = folder[1:-1].replace("''", "'") if folder.startswith("'") else string(unpacked(folder))
        return folder if os.path.isdir(folder) else ""

    def is_transcript(self, value: Value) -> bool:
        return dig(value, "type") in ("session.start", *_SPEAKERS) and isinstance(value.get("data"), dict)

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        session, folder = os.path.basename(os.path.dirname(path)), ""
        begun: dict[str, Action] = {}
        for entry in (entry for entry in entries if not dig(entry, "agentId")):
            kind, data, at = string(dig(entry, "type")), dig(entry, "data"), dig(entry, "timestamp")
            call = string(dig(data, "toolCallId"))
            if kind == "session.start":
                session, folder = string(dig(data, "sessionId")) or session, string(dig(data, "context", "cwd"))
            elif kind in _SPEAKERS and dig(data, "content") and dig(data, "source") in (None, USER):
                yield Said(_SPEAKERS[kind], data["content"], at, session, folder)
            elif dig(data, "toolName") in self.tools and (action := from_arguments(data.get("arguments"))):
                begun[call], action.call, action.folder = action, call, folder
            elif kind == "tool.execution_complete" and (action := begun.pop(call, None)):
                if data.get("success"):
                    yield Did(_as_reported(action, string(dig(data, "result", "content"))), at, session)
                else:
                    yield Did(action.ended(FAILURE, string(dig(data, "error", "message"))), at, session)


class CopilotAsClaude(Copilot):
    """Support Copilot running Claude Code's hooks: their names for events and tools, and its own for all else."""

    events = without(CLAUDE_EVENTS, "SessionStart")
    tools, file_tools = ("Bash", "Edit", "Write"), ("Read", "Edit", "Write")
    fields = Copilot.fields | {
        "session": "parent_agent_id|session_id|sessionId",
        "subagent": "agent_id",
        "transcript": "transcript_path|transcriptPath",
        "tool": "tool_name",
        "arguments": "tool_input",
        "report": "tool_result.text_result_for_llm",
    }

    def is_not_for_us(self, call: Call) -> bool:
        """Yield to the hooks that `setup copilot` wrote."""
        return call.event not in self.events or " hook copilot " in text_if_readable(self.path(self.hook_file))


def _as_reported(action: Action, report: str) -> Action:
    """Set an action's outcome by its report. A command that still runs has no exit code."""
    output, _, last = report.rstrip().rpartition("\n")
    code = last.rpartition(_EXIT)[2].removesuffix(">")
    if not action.command:
        return action.ended(SUCCESS)
    return action.exited(int(code), output) if _EXIT in last and code.isdecimal() and len(code) < 10 else action


HOST = Copilot()
