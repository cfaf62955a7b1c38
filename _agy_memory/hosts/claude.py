"""Support Claude Code. A transcript has an entry a line, in projects/FOLDER/SESSION.jsonl."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..item import AGENT, ASSISTANT, SCRIPT, USER, Value
from ..records import dig, listed, string, text_if_readable
from ..text import off_record
from .host import CLAUDE_EVENTS, USUAL_FIELDS, Call, Host, glob_escaped
from .transcript import LONGEST_TAIL, RECENT, Did, LoggedTurn, Said, entries_in, tail, text_of, turns

_MOST_FOLDERS = 2_000  # entries in which a project's folder is looked for
_NOT_CONVERSATION = ("isCompactSummary", "isSidechain", "isApiErrorMessage")
# What the program writes in the user's name.
_COMMAND = ("<command-name>", "<command-message>")
_NOT_TYPED = ("<local-command-", "<bash-", "<task-notification>", "[Request interrupted by user")
_NOT_RUN = ("The user doesn't want to", "Permission to use", "<tool_use_error>")  # refused before any hook after it
_QUESTION = "AskUserQuestion"
_REASON = r"(?s)The user doesn't want to [^\n]*?the user said:\n(.*?)(?:\n\nNote: The user's|<system-reminder>|\Z)"
_ASIDE_SIGNS = (b'"answers":', b"the user said:")


class Claude(Host):
    name, title = "claude", "Claude Code"
    default_folder, folder_variable = "~/.claude", "CLAUDE_CONFIG_DIR"
    install_markers = ("", "../.claude.json")
    mcp_file, moved_mcp_file, hook_file = "../.claude.json", ".claude.json", "settings.json"
    transcript_patterns = ("projects/*/*.jsonl", "history.jsonl")
    server_fields = {"type": "stdio"}
    events = CLAUDE_EVENTS
    tools = ("Bash", "Edit", "MultiEdit", "NotebookEdit", "Write")
    # What is said before a tool reaches the model after it, so a warning is in time when the file is read.
    file_tools = ("Read", *tools[1:])
    fields = USUAL_FIELDS | {
        "reason": "reason",
        "turn": "prompt_id",
        "error": "error",
        "scheduled": "session_crons",
        "subagent": "agent_id",
        "cursor_version": "cursor_version",
        "at": "timestamp",
    }
    project_variable = "CLAUDE_PROJECT_DIR"
    not_typed_from = ("<task-notification>",)
    instruction_files = ("CLAUDE.md", "CLAUDE.local.md")
    knows_scripts = True
    notice_field = "systemMessage"

    def loaded_files(self, folder: str) -> list[str]:
        return [*super().loaded_files(folder), f"{glob_escaped(self.folder)}/projects/*/memory/MEMORY.md"]

    def caller(self, call: Call) -> Host:
        """Recognise Copilot CLI by its payload. Its variables may be inherited by a Claude Code that it has started."""
        if not call.value("at") or call.value("turn") or call.value("cursor_version"):
            return self
        from .copilot import CopilotAsClaude

        return CopilotAsClaude()

    def is_not_for_us(self, call: Call) -> bool:
        """Ignore Cursor, which runs these hooks too, and the plugin's hooks where `setup` has written the same."""
        is_set_up = self.plugin_duplicates_setup(self.path(self.hook_file), f" hook claude {call.event}")
        return bool(call.value("cursor_version")) or is_set_up

    def plugin_duplicates_setup(self, settings: str, words: str) -> bool:
        """Tell whether this process runs for the plugin, and a file of settings has the words that start us as well."""
        return "CLAUDE_PLUGIN_ROOT" in os.environ and words in text_if_readable(settings)

    def note_folders(self) -> list[tuple[str, str]]:
        """Return its auto memory. A folder's name is its project's path with dashes, so a transcript must give it."""
        from glob import escape, glob

        found = []
        for notes in sorted(glob(f"{escape(self.folder)}/projects/*/memory")):
            home = os.path.dirname(notes)
            tails = (tail(path, RECENT) for path in sorted(glob(f"{escape(home)}/*.jsonl")))
            entries = chain.from_iterable(entries_in(logged, b'"cwd"') for logged in tails)
            folders = [string(dig(entry, "cwd")) for entry in islice(entries, _MOST_FOLDERS)]
            prompts = entries_in(tail(self.path("history.jsonl"), LONGEST_TAIL))
            known = chain(folders, (string(dig(it, "project")) for it in prompts))
            fitting = (it for it in known if re.sub(r"[^A-Za-z0-9]", "-", it) == os.path.basename(home))
            found += [(notes, next(fitting, "".join(folders[:1])))] * bool(os.listdir(notes))
        return found

    def speaker(self, call: Call) -> str:
        turn = call.text("turn")
        entries = entries_in(tail(call.transcript, RECENT), turn.encode()) if turn else ()
        prompts = (entry for entry in entries if dig(entry, "promptId") == turn and dig(entry, "promptSource"))
        return _speaker(next(prompts, {}), os.environ.get("CLAUDE_CODE_ENTRYPOINT"))

    def may_have_rewound(self, call: Call) -> bool:
        logged = tail(call.transcript, RECENT) if call.text("turn") else b""
        parent = string(dig(next(entries_in(logged, call.text("turn").encode()), None), "parentUuid"))
        return bool(parent) and logged.count(f'"{parent}"'.encode()) > 2  # as its own name, and two entries' parent

    def asides(self, call: Call) -> list[LoggedTurn]:
        logged = _turn_in(call.transcript, call.text("turn"))
        if not any(sign in logged for sign in _ASIDE_SIGNS):
            return []
        parts = list(turns(self.read(entries_in(logged), call.transcript)))
        if parts and (reply := call.text("reply").strip()):  # it may not be logged yet
            parts[-1].replies = [reply]
        return [part for part in parts if part.is_aside]

    def is_transcript(self, value: Value) -> bool:
        is_bookkeeping = dig(value, "type") in ("summary", "file-history-snapshot")
        has_message = dig(value, "type") in (USER, ASSISTANT) and dig(value, "message", "content") is not None
        return is_bookkeeping or has_message or bool(dig(value, "sessionId") and dig(value, "type"))

    def is_history(self, value: Value) -> bool:
        return dig(value, "display") is not None and "timestamp" in value and "workspace" not in value

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        folder = None  # the first: the agent's own `cd` does not move a conversation to another project
        begun: dict[str, Action] = {}
        calls: dict[str, Value] = {}  # those that have no result yet
        prompt = ""
        followers: dict[str, tuple[Value, float]] = {}  # by an entry, the first prompt after it. A second is a rewind.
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
            for words in _asides(entry, calls):
                if not off_record.request_in(prompt).rest.endswith(off_record.WITHHELD):  # else it may retell that
                    aside = Said(speaker, words, entry.get("timestamp"), said.session, folder)
                    aside.branch, aside.is_aside = said.branch, True
                    prompt = words
                    yield aside
            if speaker != ASSISTANT and said.text.startswith(_COMMAND):
                yield Said(USER, "", said.at)
            elif said.text and (said.speaker == ASSISTANT or not said.text.startswith(_NOT_TYPED)):
                if speaker == USER and (parent := string(entry.get("parentUuid"))) and "attachment" not in entry:
                    first, at = followers.setdefault(parent, (entry.get("uuid"), said.at))
                    said.rewinds_to = at * (first != entry.get("uuid"))
                prompt = prompt if speaker == ASSISTANT else said.text
                yield said


def _speaker(entry: Value, entrypoint: Value) -> str:
    """Return who wrote a prompt, by its entry and by how the program was started."""
    if entry.get("turnOrigin") == "scheduled":
        return SCRIPT
    if entry.get("promptSource") == "system" or dig(entry, "origin", "kind") not in (None, "human"):
        return AGENT
    return SCRIPT if string(entrypoint).startswith("sdk-") else USER


def _actions(entry: Value, begun: dict[str, Action]) -> Iterator[Did]:
    """Yield the actions that an entry ends. Those that it begins join `begun`, by their calls' names."""
    for block in listed(dig(entry, "message", "content")):
        if dig(block, "name") in Claude.tools and (action := from_arguments(block.get("input"))):
            action.call, action.folder = string(block.get("id")), string(entry.get("cwd"))
            begun[action.call] = action
        elif dig(block, "type") == "tool_result" and (action := begun.pop(string(block.get("tool_use_id")), None)):
            report = text_of(block.get("content"))
            if not report.startswith(_NOT_RUN) and not _is_refused(entry):
                action.ended(FAILURE if block.get("is_error") else SUCCESS, report)
                yield Did(action, entry.get("timestamp"), entry.get("sessionId"))


def _is_refused(entry: Value) -> bool:
    return bool(dig(entry, "permissionDecision", "decision") == "reject")


def _turn_in(transcript: str, turn: str) -> bytes:
    """Return the lines from a turn's prompt on. Most turns are short, so a short tail is tried first."""
    logged, start = b"", -1
    for length in (RECENT, LONGEST_TAIL) if turn else ():
        logged = tail(transcript, length)
        start = logged.find(f'"{turn}"'.encode())
        if len(logged) < length or 0 <= logged.find(b'"promptId"') < logged.rfind(b"\n", 0, max(start, 0)):
            break
    return logged[logged.rfind(b"\n", 0, start) + 1 :] if start >= 0 else b""


def _asides(entry: Value, calls: dict[str, Value]) -> Iterator[str]:
    """Yield the user's answers to the agent's questions, and their reason for refusing a tool."""
    for block in listed(dig(entry, "message", "content")):
        if dig(block, "type") == "tool_use":
            calls[string(block.get("id"))] = block
        elif call := calls.pop(string(dig(block, "tool_use_id")), None):
            if call.get("name") == _QUESTION:
                answers = (_answer(it, entry.get("toolUseResult")) for it in listed(dig(call, "input", "questions")))
                yield from filter(None, answers)
            # An MCP server words its own errors, and might do so in the user's name.
            elif block.get("is_error") and (_is_refused(entry) or not string(call.get("name")).startswith("mcp__")):
                reason = re.match(_REASON, text_of(block.get("content")))
                yield from [reason[1]] if reason and reason[1].strip() else ()


def _answer(asked: Value, result: Value) -> str:
    """Return an answer below its question. What the agent worded, any chosen option too, is a quotation."""
    question, chosen = string(dig(asked, "question")), []
    typed = string(dig(result, "answers", question))
    labels = sorted(filter(None, (string(dig(it, "label")) for it in listed(dig(asked, "options")))), key=len)
    while label := next((it for it in reversed(labels) if f"{typed}, ".startswith(f"{it}, ")), ""):
        chosen.append(label)
        typed = typed[len(label) + 2 :]
    own = list(filter(None, (typed, string(dig(result, "annotations", question, "notes")))))
    # Such a mark would end the quotation, and a request to memory is only the user's to make.
    lines = (" ".join(re.sub(r'`{3,}|~{3,}|"{3,}|<(?=/)', " ", it).split()) for it in (question, ", ".join(chosen)))
    quoted = [f"> {line}" for line in lines if line and not off_record.request_in(line).kind]
    if off_record.request_in(typed).kind:  # some count only as all that a message says
        return typed
    return "\n".join(quoted + own) if chosen or own else ""


HOST = Claude()
