"""Support Gemini CLI. A transcript is a log of changes to a list of messages, or in older files the list itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import ASSISTANT, USER, Record, Value
from ..records import dig, listed, string, text_if_readable
from .host import END, PROMPT, TOOL, TURN_END, USUAL_FIELDS, Call, Host
from .transcript import Did, Said, text_of

_SPEAKERS = {"user": USER, "gemini": ASSISTANT}
_SUMMARY = "<state_snapshot>"
_NOT_SPOKEN = ("<session_context>", "System: ", "[The previous response was interrupted")  # the program's own words


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    default_folder, folder_variable, subfolder = "~/.gemini", "GEMINI_CLI_HOME", ".gemini"
    install_markers = ("settings.json", "tmp")  # the folder itself is agy's and ours too
    mcp_file = hook_file = "settings.json"
    transcript_patterns = ("tmp/*/chats/session-*.json", "tmp/*/chats/session-*.jsonl")
    # Not SessionStart: its context goes in front of a headless prompt, which --resume then drops with it.
    # Not PreCompress: it fires before every call of the model, whether or not anything is compressed.
    events = {"BeforeAgent": PROMPT, "AfterAgent": TURN_END, "AfterTool": TOOL, "SessionEnd": END}
    tools = ("run_shell_command", "replace", "write_file")
    timeout = 10_000  # milliseconds
    advice = "Gemini CLI starts MCP servers only in folders that you have told it to trust."
    fields = USUAL_FIELDS | {
        "reply": "prompt_response",
        "error": "tool_response.error.message",
        "report": "tool_response.llmContent",
        "output": "tool_response.returnDisplay",
    }
    not_typed_from = ("--- Content from referenced files ---",)
    instruction_files = ("GEMINI.md",)
    notice_field = "systemMessage"
    compaction_sign = _SUMMARY.encode()

    def ended(self, call: Call, action: Action) -> Action:
        if call.text("error") or not action.command:
            return super().ended(call, action)
        return _as_reported(action, call.text("report"), call.text("output"))

    def is_transcript(self, value: Value) -> bool:
        return bool(dig(value, "sessionId")) and ("projectHash" in value or "startTime" in value)

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        header: Value = None
        log = _Log()
        for entry in entries:
            header = header or (entry if self.is_transcript(entry) else None)
            log.apply(entry)
        if dig(header, "kind") == "subagent":
            return
        root = text_if_readable(os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root"))
        session, folder, is_summary = dig(header, "sessionId"), root[:4_096].partition("\n")[0].strip(), False
        for message in log.messages.values():
            # `displayContent` is the prompt as typed, without the files that it names.
            text = message.get("displayContent") or message.get("content", "")
            is_spoken = message.get("displayContent") or (text and not text.startswith(_NOT_SPOKEN))
            if (speaker := _SPEAKERS.get(string(message["type"]))) and is_spoken:
                is_summary = _SUMMARY in text if speaker == USER else is_summary
                if not is_summary:
                    yield Said(speaker, text, message["timestamp"], session, folder)
            for done in message["actions"]:
                done.session, done.action.folder = string(session), folder
                yield done


class _Log:
    """Hold the messages that the changes leave, and those that compression took away: they were said all the same."""

    def __init__(self) -> None:
        self.messages: dict[str, Record] = {}
        self._summary = ""  # the key of a summary, from when it is logged until its patch is

    def apply(self, entry: Value) -> None:
        self._cut_from(string(dig(entry, "$rewindTo")))
        for message in (entry, *listed(dig(entry, "messages")), *listed(dig(entry, "$set", "messages"))):
            if dig(message, "type"):
                key = string(message.get("id")) or f"#{len(self.messages)}"
                self.messages[key] = {name: message.get(name) for name in ("type", "timestamp")} | _texts(message)
                self.messages[key]["actions"] = list(_actions(message))
                if message is entry and entry["type"] == "user" and _SUMMARY in text_of(entry.get("content")):
                    self._summary = key
        if (patch := dig(entry, "$patch")) and self._summary:
            self._cut_from(self._summary)  # it, and the copies of the last messages that follow it
            self._summary = ""
        elif patch:
            for update in (patch, *listed(dig(patch, "updates"))):
                if message := self.messages.get(string(dig(update, "id"))):
                    message |= _texts(update)
            for key in map(string, listed(dig(patch, "removeIds"))):
                # On resuming, Gemini drops every prompt that opens with a hook's context, although it was said.
                if not self.messages.get(key, {}).get("content", "").startswith("<hook_context>"):
                    self.messages.pop(key, None)

    def _cut_from(self, key: str) -> None:
        while key in self.messages:
            self.messages.popitem()


def _actions(message: Record) -> Iterator[Did]:
    for call in listed(message.get("toolCalls")):
        is_over = dig(call, "name") in Gemini.tools and call.get("status") in ("success", "error")
        if is_over and (action := from_arguments(call.get("args"))):
            response = dig(next(iter(listed(call.get("result"))), None), "functionResponse", "response")
            action.call = string(call.get("id"))
            if call["status"] == "error":
                action.ended(FAILURE, string(dig(response, "error")))
            elif action.command:
                _as_reported(action, string(dig(response, "output")), string(call.get("resultDisplay")))
            else:
                action.ended(SUCCESS)
            yield Did(action, call.get("timestamp"))


def _texts(message: Record) -> Record:
    return {name: text_of(message[name]).strip() for name in ("content", "displayContent") if name in message}


def _as_reported(action: Action, report: str, output: str) -> Action:
    """Set a command's outcome. Its report has a line for the exit code only if that is not 0."""
    codes = [line.removeprefix("Exit Code: ") for line in report.splitlines() if line.startswith("Exit Code: ")]
    has_failed = any(code.lstrip("-").isdecimal() for code in codes[-1:] if code != "0")
    return action.ended(FAILURE if has_failed else SUCCESS, output)


HOST = Gemini()
