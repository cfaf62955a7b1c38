"""Support OpenClaw through openclaw.js, which calls our hooks for the owner alone. Transcripts are rows in SQLite."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from ..action import Action, from_arguments
from ..config import packaged
from ..item import ASSISTANT, USER, Record, Value
from ..records import dig, listed, string
from .host import COMPACTION, END, PROMPT, TOOL, TURN_END, USUAL_FIELDS, Call, Host
from .transcript import Did, Said, text_of, unpacked

_PLUGIN, _ENTRY = "extensions/agy-memory", "plugins.entries.agy-memory"
_SILENCE = "NO_REPLY"  # the model's way to say nothing
_SHARED = (":group:", ":channel:", ":subagent:", ":cron:", ":hook:")  # in the key of a session that is not the owner's


class OpenClaw(Host):
    name, title = "openclaw", "OpenClaw"
    default_folder, folder_variable = "~/.openclaw", "OPENCLAW_STATE_DIR"
    mcp_file = hook_file = f"{_PLUGIN}/index.js"
    transcript_patterns = ("agents/*/agent/openclaw-agent.sqlite",)
    # The file holds credentials too. Of a compressed event there is an outline, and its text in the search index.
    query = """
        SELECT event.session_id, session_key, coalesce(event_json, json_extract(navigation_json, '$.navigation')), (
            SELECT text FROM session_transcript_fts_rows AS place
            JOIN session_transcript_fts AS words ON words.rowid = place.id
            WHERE event_json IS NULL AND place.session_id = event.session_id
            AND place.message_id = json_extract(navigation_json, '$.navigation.id')
        )
        FROM transcript_events AS event JOIN session_windows AS chat USING (session_id)
        ORDER BY chat.created_at, event.session_id, seq
    """

    events = {
        "before_prompt_build": PROMPT,
        "after_tool_call": TOOL,
        "agent_end": TURN_END,
        "after_compaction": COMPACTION,
        "session_end": END,
    }
    tools = ("exec", "write", "edit", "apply_patch")
    skill_file = "skills/memory-digest/SKILL.md"
    advice = (
        f"Allow the plugin once: `openclaw config set {_ENTRY}.hooks.allowConversationAccess true`. "
        "In a chat, only the senders in its setting commands.ownerAllowFrom are you."
    )
    parting_advice = f"Take the plugin's entry out too: `openclaw config unset {_ENTRY}`. Then restart OpenClaw."

    fields = USUAL_FIELDS | {"turn": "turn", "details": "details", "error": "error"}
    instruction_files = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")
    events_without_context, answer_field = ("after_tool_call",), "context"
    drops_context_each_turn = True

    def plugin_files(self, server: Record, hooks: dict[str, str]) -> dict[str, str]:
        wiring = json.dumps({"hooks": hooks, "tools": self.tools, "shared": _SHARED, "silence": _SILENCE}, indent=2)
        package = {
            "name": "agy-memory",
            "version": "1.0.0",
            "type": "module",
            "openclaw": {"extensions": ["./index.js"]},
        }
        manifest = {
            "id": "agy-memory",
            "activation": {"onStartup": True},
            "configSchema": {"type": "object"},
            "mcpServers": {"agy-memory": {"transport": "stdio", **server}},
        }
        return {
            self.hook_file: packaged("hosts/openclaw.js").decode().replace("{/* setup fills this in */}", wiring),
            f"{_PLUGIN}/package.json": json.dumps(package, indent=2) + "\n",
            f"{_PLUGIN}/openclaw.plugin.json": json.dumps(manifest, indent=2) + "\n",
        }

    def ended(self, call: Call, action: Action) -> Action:
        return _as_reported(action, call.value("details"), call.text("error"))

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        begun: dict[str, Action] = {}
        folder, is_owners = "", False
        for session, key, packed, indexed in entries:
            event = unpacked(packed)
            message, at = dig(event, "message"), dig(event, "timestamp")
            role, text = dig(message, "role"), indexed or text_of(dig(message, "content"))
            if dig(event, "type") == "session":
                folder, is_owners = string(event.get("cwd")), False
            elif role == USER:
                is_owners = _is_owners(message) and not any(mark in key for mark in _SHARED)
                yield Said(USER, text if is_owners else "", at, session, folder)
            elif is_owners and role == ASSISTANT and message.get("model") != "delivery-mirror":
                yield Said(ASSISTANT, "" if text == _SILENCE else text, at, session, folder)
                for block in listed(message.get("content")):
                    if dig(block, "name") in self.tools and (asked := from_arguments(block.get("arguments"))):
                        asked.call, asked.folder = string(block.get("id")), folder
                        begun[asked.call] = asked
            elif role == "toolResult" and (action := begun.pop(string(message.get("toolCallId")), None)):
                error = text if message.get("isError") else ""
                yield Did(_as_reported(action, message.get("details"), error), at, session)


def _is_owners(message: Record) -> bool:
    is_typed = dig(message, "provenance", "kind") in (None, "external_user")
    return is_typed and dig(message, "__openclaw", "senderIsOwner") is True


def _as_reported(action: Action, details: Value, error: str) -> Action:
    if action.command and (dig(details, "exitCode") is not None or not error):  # one that still runs has neither
        return action.exited(dig(details, "exitCode"), string(dig(details, "aggregated")))
    return action.with_error(error)


HOST = OpenClaw()
