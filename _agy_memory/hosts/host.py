"""Declare what each host must say about itself, with the defaults that most share, and read one call of its hooks."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator

from ..action import Action, from_arguments
from ..errors import UsageError
from ..item import USER, Record, Value
from ..records import dig, text_argument
from .transcript import LONGEST_TAIL, LoggedTurn, Said, entries_in, tail, turns, unpacked

# What a hook does. Without START, the handover comes with the first prompt. PROMPT keeps the prompt until TURN_END.
START, PROMPT, TURN_END, TOOL = "start", "prompt", "turn end", "tool"
BEFORE_TOOL, COMPACTION, SUBAGENT, END = "before tool", "compaction", "subagent", "end"

# By our name, where a payload has it. Only `session` is required. Others that the hooks read are `turn` (its id),
# `subagent`, `error` (of a tool) and `reason` (for the end); a host's own methods may add more.
USUAL_FIELDS = {
    "session": "session_id",
    "folder": "cwd",
    "transcript": "transcript_path",
    "source": "source",
    "prompt": "prompt",
    "reply": "last_assistant_message",
    "call": "tool_use_id",
    "tool": "tool_name",
    "arguments": "tool_input",
}

USUAL_EVENTS = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "Stop": TURN_END,
    "PostToolUse": TOOL,
    "PreCompact": COMPACTION,
    "SubagentStart": SUBAGENT,
    "SessionEnd": END,
}

CLAUDE_EVENTS = USUAL_EVENTS | {"PreToolUse": BEFORE_TOOL, "PostToolUseFailure": TOOL}  # Copilot runs these too


class Host:
    """Describe an agent program. An attribute without a value here is required. Paths are relative to `folder`."""

    name: str
    title: str

    # Where its files are
    default_folder: str
    folder_variable = ""  # moves the folder
    subfolder = ""  # what the host adds to that variable's value
    install_markers: tuple[str, ...] = ("",)  # if one of these exists, the host is installed
    mcp_file: str
    moved_mcp_file = ""  # its name when the variable is set, if that differs
    former_mcp_file = ""  # where the legacy engine was registered
    hook_file: str
    transcript_patterns: tuple[str, ...]
    query = ""  # for a host that keeps its transcripts in SQLite: what reads them

    # What setup writes
    server_fields: Record = {}
    hook_section = "hooks"
    hook_file_fields: Record = {}  # what else that file must hold
    events: dict[str, str]  # by the host's name for it, what the hook does
    tools: tuple[str, ...] = ()  # those that edit files or run commands
    file_tools: tuple[str, ...] = ()  # those before which a warning about their file is given
    timeout = 10  # of a hook, in the host's own unit, which for most is seconds
    end_timeout = 0  # of the hook at a conversation's end, if the host allows that less
    skill_file = ""  # for a host that cannot be asked in the background: where it finds the skill that digests
    advice = ""
    parting_advice = ""  # what is left to the user after --remove
    approvals: tuple[str, ...] = ()  # the table of the MCP file that lists the hooks that the user approved

    # What a hook reads, as in USUAL_FIELDS. A field is a path into the payload, or several with `|` between them.
    fields: dict[str, str]
    project_variable = ""  # names the project's folder, wherever the agent has gone since
    not_typed_from: tuple[str, ...] = ()  # marks in a prompt, from which on the host wrote it
    knows_scripts = False  # whether it tells a script's prompt from a person's
    ends_late = False  # it may log a command's end only after the hook for that has run
    instruction_files: tuple[str, ...] = ()  # of a project or its own folder, which it gives its model by itself

    # What a hook answers
    events_without_context: tuple[str, ...] = ()  # it takes no text from these, so theirs waits for another event
    drops_context_each_turn = False  # what a hook gives the model lasts for one turn
    answer_field = ""  # holds the text for the model, if the answer is not shaped like Claude Code's
    notice_field = ""  # holds a line for the user, which the model does not get

    @property
    def folder(self) -> str:
        moved = os.environ.get(self.folder_variable)
        folder = os.path.join(moved, self.subfolder) if moved else self.default_folder
        return os.path.abspath(os.path.expanduser(folder))

    @property
    def mcp_path(self) -> str:
        return self.path((os.environ.get(self.folder_variable) and self.moved_mcp_file) or self.mcp_file)

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def hook_entry(self, event: str, command: str) -> Record:
        """Return an entry for the event's list in the settings."""
        tools = {TOOL: self.tools, BEFORE_TOOL: self.file_tools}.get(self.events[event])
        matcher = {} if tools is None else {"matcher": "|".join(tools) or "*"}
        timeout = (self.events[event] == END and self.end_timeout) or self.timeout
        return matcher | {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}

    def plugin_files(self, server: Record, hooks: dict[str, str]) -> dict[str, str]:
        """Return by name the texts of `hook_file` and the files beside it, for a host that loads a script of ours."""
        return {}

    def loaded_files(self, folder: str) -> list[str]:
        """Return patterns for the notes that it loads in a folder, as an item names its file."""
        places = ("", "[^/]*/", glob_escaped(f"{self.folder}/"), glob_escaped(f"{folder}/"))
        return [place + name for name in self.instruction_files for place in places]

    def caller(self, call: Call) -> Host:
        """Return the host that sent a payload, which may be another that runs this one's hooks."""
        return self

    def is_not_for_us(self, call: Call) -> bool:
        """Tell whether to do nothing, because another program calls this hook, or another hook does the same."""
        return False

    def subagent(self, call: Call) -> str:
        """Return the name of the subagent for which a hook is called; empty for the conversation itself."""
        return call.text("subagent")

    def action(self, call: Call) -> Action | None:
        """Return what a tool was asked to do; None if it neither edits a file nor runs a command."""
        return from_arguments(unpacked(call.value("arguments"))) if call.text("tool") in self.tools else None

    def answer(self, event: str, text: str) -> Record:
        """Return what a hook prints to give the model a text. One key more, and Codex would discard it."""
        nested = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
        return {self.answer_field: text} if self.answer_field else nested

    def transcript_of(self, named: str) -> str:
        """Return the file to read, for the path that a payload names."""
        return named

    def prompt(self, call: Call) -> tuple[str, str]:
        """Return the turn's prompt, and the host's name for the turn. Either may be empty."""
        return call.text("prompt"), call.text("turn")

    def speaker(self, call: Call) -> str:
        """Return who wrote the turn's prompt: the USER, a SCRIPT or another AGENT."""
        return USER

    def may_have_rewound(self, call: Call) -> bool:
        """Tell, without reading the transcript's entries, whether the user may have taken earlier turns back."""
        return False

    def asides(self, call: Call) -> list[LoggedTurn]:
        """Return what the user said through a tool during the turn that has ended. No prompt hook saw it."""
        return []

    def sender(self, call: Call) -> str:
        """Return who is at the other end of a gateway, as PLATFORM:ID; empty for someone at this computer."""
        return ""

    def ended(self, call: Call, action: Action) -> Action:
        """Return the action of a tool's call, with its outcome."""
        return action.with_error(call.text("error"))

    def await_transcript(self, call: Call) -> None:
        """Wait until the transcript has the turn that has just ended."""

    def logged_commands(self, call: Call) -> dict[int, Action]:
        """Return the last commands by step, for a host that reports their outcome only in its transcript, and late."""
        return {}

    # For a host without an event for a compaction: what one leaves in the transcript.
    compaction_sign = b""

    def is_compacted(self, logged: bytes) -> bool:
        return bool(self.compaction_sign) and self.compaction_sign in logged

    def transcripts(self) -> list[str]:
        from glob import escape, glob

        patterns = (os.path.join(escape(self.folder), pattern) for pattern in self.transcript_patterns)
        return [path for pattern in patterns for path in glob(pattern, recursive=True) if os.path.isfile(path)]

    def is_transcript(self, value: Value) -> bool:
        """Tell whether a file with this value is its transcript. Override it with `read`: `import` picks by content."""
        return False

    def note_folders(self) -> list[tuple[str, str]]:
        """Return the folders of notes that it keeps, each with its project's folder, if that is known."""
        return []

    def is_history(self, value: Value) -> bool:
        """Tell whether a file that holds this value is its list of prompts."""
        return False

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        """Yield what was said and done in a transcript: in its lines, or in the rows that `query` gives."""
        raise NotImplementedError


class Call:
    """Read what a host sent to a hook, under our names. A field that is missing or of the wrong type is empty."""

    def __init__(self, host: Host, sent: str, event: str = "") -> None:
        self.host, self.event = host, event
        try:
            self._payload = json.loads(sent)
        except (ValueError, RecursionError):
            self._payload = None
        self.host = host.caller(self)
        if not self.text("session") and not self.value("cursor_version"):
            raise UsageError(f"The input is no JSON object with {host.fields['session']}. Is {host.title} the caller?")

    def value(self, field: str) -> Value:
        paths = (path.split(".") for path in self.host.fields.get(field, "").split("|"))
        found = (dig(self._payload, *(int(step) if step.isdecimal() else step for step in path)) for path in paths)
        return next((value for value in found if value not in (None, "")), None)

    def text(self, field: str) -> str:
        value = self.value(field)
        return text_argument(value, field) if isinstance(value, str) else ""

    @property
    def takes_context(self) -> bool:
        return self.event not in self.host.events_without_context

    @property
    def project_folder(self) -> str:
        """Return the host's folder. Our own working directory may be that of its settings."""
        return os.environ.get(self.host.project_variable) or self.text("folder")

    @property
    def transcript(self) -> str:
        """Return the transcript's path; empty if there is none to read."""
        path = self.host.transcript_of(os.path.expanduser(self.text("transcript")))
        return path if os.path.isfile(path) and os.access(path, os.R_OK) else ""

    @property
    def transcript_size(self) -> int:
        return os.path.getsize(self.transcript) if self.transcript else 0

    def find_compaction(self, start: int) -> tuple[bool, int]:
        """Tell whether the transcript shows a compaction after the byte `start`, and return its end too."""
        end = self.transcript_size
        unread = end - start if start <= end else end  # a transcript that has shrunk was written anew
        return self.host.is_compacted(tail(self.transcript, min(unread, LONGEST_TAIL))), end

    def last_turn(self) -> LoggedTurn | None:
        self.host.await_transcript(self)
        said = self.host.read(entries_in(tail(self.transcript, LONGEST_TAIL)), self.transcript)
        return next(reversed([turn for turn in turns(said) if turn.user and not turn.is_aside]), None)


def glob_escaped(path: str) -> str:
    """Return a pattern that fits only this path, as `glob.escape` would, which is too slow to import."""
    return "".join(f"[{sign}]" if sign in "[*?" else sign for sign in path)
