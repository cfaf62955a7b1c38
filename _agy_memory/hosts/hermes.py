"""Support Hermes Agent through hermes_plugin.py, since its TUI runs no command hooks. Transcripts are in state.db."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator

from ..action import Action, from_arguments
from ..config import packaged
from ..item import AGENT, ASSISTANT, SCRIPT, USER, Record, Value
from ..records import dig, listed, string
from . import senders
from .host import END, PROMPT, TOOL, TURN_END, Call, Host
from .transcript import Did, Said, text_of, unpacked

_SPEAKERS = {"cron": SCRIPT, "subagent": AGENT, "curator": AGENT}  # by the platform that a conversation runs on
_SPEAKERS |= dict.fromkeys(("webhook", "email", "api_server"), SCRIPT)  # anyone may have written what these bring
_LOCAL = ("", "cli", "tui", "desktop", "acp", "cron", "subagent", "curator")  # plugins add others, all of them remote
_SIGN = "HERMES_AGY_MEMORY_PLUGIN"  # a variable in which the plugin, once loaded, names its file

# What Hermes puts in front of a message, with the end of each. A quoted message may hold anything, that end too.
_QUOTE, _QUOTE_END = "[Replying to", '"]\n\n'
_NOTES, _NOTE_END = ("[System note: ", "[The user sent "), "]\n"
_OTHERS_END = "\n\n[New message]\n"
_SKILL = '[IMPORTANT: The user has invoked the "'
_OWN_PROMPTS = ("[Continuing toward ", "[/learn] ")


class Hermes(Host):
    name, title = "hermes", "Hermes Agent"
    default_folder, folder_variable = "~/.hermes", "HERMES_HOME"
    mcp_file, hook_file = "config.yaml", "plugins/agy-memory/__init__.py"
    transcript_patterns = ("state.db",)
    query = """
        SELECT session_id, source, user_id, chat_type, cwd, role, content, timestamp, tool_calls, tool_call_id
        FROM messages JOIN sessions ON sessions.id = session_id WHERE active OR compacted
        ORDER BY started_at, session_id, messages.id
    """

    # Not on_session_start, whose answer is ignored: the first prompt gets what a conversation begins with.
    events = {"pre_llm_call": PROMPT, "post_tool_call": TOOL, "post_llm_call": TURN_END, "on_session_finalize": END}
    skill_file = "skills/memory-digest/SKILL.md"
    tools = ("terminal", "write_file", "patch")
    advice = (
        "In its gateway, only those whom you name with --sender PLATFORM:ID are you. "
        "`agy-memory doctor` lists the senders that were seen."
    )

    fields = {
        "session": "session_id",
        "folder": "cwd",
        "from plugin": "from_plugin",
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
    instruction_files = ("AGENTS.md",)
    events_without_context, answer_field = ("post_tool_call",), "context"

    def plugin_files(self, server: Record, hooks: dict[str, str]) -> dict[str, str]:
        wiring = {"hooks": hooks, "tools": self.tools, "timeout": self.timeout, "sign": _SIGN}
        filled = json.dumps(wiring, indent=4, ensure_ascii=False)
        return {
            self.hook_file: packaged("hosts/hermes_plugin.py").decode().replace(" = {}\n", f" = {filled}\n", 1),
            "plugins/agy-memory/plugin.yaml": "name: agy-memory\ndescription: Long-term memory\n",
        }

    def is_not_for_us(self, call: Call) -> bool:
        """Silence a hook in config.yaml where the plugin runs. Hermes in another profile may inherit the variable."""
        return not call.value("from plugin") and os.environ.get(_SIGN) == os.path.realpath(self.path(self.hook_file))

    def prompt(self, call: Call) -> tuple[str, str]:
        return _users_part(call.text("prompt")), call.text("turn")

    def subagent(self, call: Call) -> str:
        return call.text("session") if self.speaker(call) == AGENT else ""

    def speaker(self, call: Call) -> str:
        return _SPEAKERS.get(call.text("platform"), USER)

    def sender(self, call: Call) -> str:
        return _sender(call.text("platform"), call.value("sender"))

    def ended(self, call: Call, action: Action) -> Action:
        return _as_reported(action, unpacked(call.value("result")))

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        begun: dict[str, Action] = {}
        own = ("", *senders.owners())
        for session, platform, user, chat, folder, role, content, at, calls, answered in entries:
            # A group's session does not say who wrote each message.
            is_the_users = _sender(platform, user if chat in (None, "", "dm") else "") in own
            if (speaker := _SPEAKERS.get(platform, USER)) == AGENT or not is_the_users:
                continue
            if string(content).startswith("\0json:"):  # a list of blocks
                content = text_of(unpacked(content.removeprefix("\0json:")))
            text = _users_part(string(content)) if role == USER else string(content)
            if role in (USER, ASSISTANT) and content and not text.startswith(self.not_typed_from):
                yield Said(speaker if role == USER else ASSISTANT, text, at, session, folder)
            for call in listed(unpacked(calls)):
                asked = from_arguments(unpacked(dig(call, "function", "arguments")))
                if asked and dig(call, "function", "name") in self.tools:
                    asked.call, asked.folder = string(call.get("id")), string(folder)
                    begun[asked.call] = asked
            if role == "tool" and (action := begun.pop(answered, None)):
                yield Did(_as_reported(action, unpacked(content)), at, session)


def _users_part(message: str) -> str:
    """Return what the user wrote of a message in their name; empty if Hermes wrote it all."""
    text = message.rpartition(_OTHERS_END)[2]
    while text.startswith((_QUOTE, *_NOTES)):
        text = (text.rpartition(_QUOTE_END) if _is_quote(text) else text.partition(_NOTE_END))[2].lstrip()
    unnamed = text.partition("] ")[2] if text.startswith("[") else ""  # a shared session puts [NAME] in front
    for own in (text, unnamed):
        if own.startswith(_OWN_PROMPTS):
            return ""
        if own.startswith(_SKILL):
            return _after_skill(own)
    return text


def _is_quote(text: str) -> bool:
    return text.startswith(_QUOTE) and _QUOTE_END in text


def _after_skill(message: str) -> str:
    """Return the words that followed /SKILL. They stand before the texts of several skills, and after that of one."""
    if " skill bundle," in message.partition("\n")[0]:
        return message.partition("\n\n[Loaded as part of the ")[0].partition("\nUser instruction: ")[2].strip()
    _, mark, words = message.rpartition("alongside the skill invocation: ")
    return words.partition("\n\n[Runtime note:")[0].strip() if mark else ""


def _sender(platform: Value, given: Value) -> str:
    if string(platform) in _LOCAL:
        return ""
    is_forgeable = platform in _SPEAKERS  # so it is nobody's own, whatever `setup` was told
    return f"{platform}{'-from' * is_forgeable}:{senders.UNKNOWN if given in (None, '') else given}"


def _as_reported(action: Action, result: Value) -> Action:
    if action.command and dig(result, "exit_code") is not None:
        return action.exited(result["exit_code"], string(result.get("output")) or string(result.get("error")))
    return action.with_error(string(dig(result, "error")))


HOST = Hermes()
