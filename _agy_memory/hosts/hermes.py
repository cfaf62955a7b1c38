"""Hermes Agent. Its settings are YAML, which we only give lines for, and its transcripts are rows in state.db."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import AGENT, ASSISTANT, SCRIPT, USER, Record, Value
from . import senders
from .host import END, PROMPT, TOOL, TURN_END, Call, Host
from .transcript import Did, Said, decoded, dig, listed, string, text_of

_SPEAKERS = {"cron": SCRIPT, "subagent": AGENT, "curator": AGENT}  # by the platform that a conversation runs on
_SPEAKERS |= dict.fromkeys(("webhook", "email", "api_server"), SCRIPT)  # anyone may have written what these bring
_LOCAL = ("", "cli", "tui", "desktop", "acp", "cron", "subagent", "curator")  # plugins add others, all of them remote


class Hermes(Host):
    name, title = "hermes", "Hermes Agent"
    default_folder, folder_variable = "~/.hermes", "HERMES_HOME"
    mcp_file = hook_file = "config.yaml"
    transcript_patterns = ("state.db",)
    query = """
        SELECT session_id, source, user_id, chat_type, cwd, role, content, timestamp, tool_calls, tool_call_id
        FROM messages JOIN sessions ON sessions.id = session_id WHERE active OR compacted
        ORDER BY started_at, session_id, messages.id
    """

    has_shell = False
    # Not on_session_start, whose answer is ignored: the first prompt gets what a conversation begins with.
    events = {"pre_llm_call": PROMPT, "post_tool_call": TOOL, "post_llm_call": TURN_END, "on_session_finalize": END}
    skill_file = "skills/memory-digest/SKILL.md"
    tools = ("terminal", "write_file", "patch")
    advice = (
        "Hermes asks once for your consent to each hook. In its gateway, only those whom you name with "
        "--sender PLATFORM:ID are you. `agy-memory doctor` lists the senders that were seen."
    )

    fields = {
        "session": "session_id",
        "folder": "cwd",
        "platform": "extra.platform",
        "sender": "extra.sender_id",
        "turn": "extra.turn_id",
        "prompt": "extra.user_message",
        "reply": "extra.assistant_response",
        "call": "extra.tool_call_id",
        "tool": "tool_name",
        "arguments": "tool_input",
        "result": "extra.result",
    }
    # It writes these in the user's name, also in the user's own conversation.
    not_typed_from = ("Review the conversation above and ", "[CONTEXT COMPACTION", "[ASYNC DELEGATION", "[IMPORTANT: ")
    loads = ("AGENTS.md",)
    deaf_events = ("post_tool_call",)

    def lines_to_paste(self, server: Record, hooks: dict[str, str]) -> str:
        """JSON's strings and lists are YAML too."""
        lines = ["mcp_servers:", "  agy-memory:"]
        lines += [f"    {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in server.items()]
        lines.append("hooks:")
        for event, command in hooks.items():
            lines += [f"  {event}:", f"    - command: {json.dumps(command, ensure_ascii=False)}"]
            lines.append(f"      timeout: {self.timeout}")
        return "\n".join(lines)

    def answer(self, event: str, text: str) -> Record:
        return {"context": text}

    def subagent(self, call: Call) -> str:
        return call.text("session") if self.speaker(call) == AGENT else ""

    def speaker(self, call: Call) -> str:
        return _SPEAKERS.get(call.text("platform"), USER)

    def sender(self, call: Call) -> str:
        return _sender(call.text("platform"), call.value("sender"))

    def ended(self, call: Call, action: Action) -> Action:
        return _as_reported(action, decoded(call.value("result")))

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        begun: dict[str, Action] = {}
        own = ("", *senders.owners())
        for session, platform, user, chat, folder, role, content, at, calls, answered in entries:
            # A group's session does not say who wrote each message.
            is_the_users = _sender(platform, user if chat in (None, "", "dm") else "") in own
            if (speaker := _SPEAKERS.get(platform, USER)) == AGENT or not is_the_users:
                continue
            if string(content).startswith("\0json:"):  # a list of blocks
                content = text_of(decoded(content.removeprefix("\0json:")))
            if role in (USER, ASSISTANT) and content and not string(content).startswith(self.not_typed_from):
                yield Said(speaker if role == USER else ASSISTANT, content, at, session, folder)
            for call in listed(decoded(calls)):
                asked = from_arguments(decoded(dig(call, "function", "arguments")))
                if asked and dig(call, "function", "name") in self.tools:
                    asked.call, asked.folder = string(call.get("id")), string(folder)
                    begun[asked.call] = asked
            if role == "tool" and (action := begun.pop(answered, None)):
                yield Did(_as_reported(action, decoded(content)), at, session)


def _sender(platform: Value, given: Value) -> str:
    if string(platform) in _LOCAL:
        return ""
    is_forgeable = platform in _SPEAKERS  # so it is nobody's own, whatever `setup` was told
    return f"{platform}{'-from' * is_forgeable}:{senders.UNKNOWN if given in (None, '') else given}"


def _as_reported(action: Action, result: Value) -> Action:
    if action.command and dig(result, "exit_code") is not None:
        return action.exited(result["exit_code"], string(result.get("output")) or string(result.get("error")))
    return action.ended(FAILURE, error) if (error := string(dig(result, "error"))) else action.ended(SUCCESS)


HOST = Hermes()
