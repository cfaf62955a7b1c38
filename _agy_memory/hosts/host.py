"""What a host must tell us, with the defaults that most share, and one call of its hooks."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action
from ..errors import UsageError
from ..item import USER, Record, Value
from ..records import text_argument
from .transcript import LONGEST_TAIL, LoggedTurn, Said, entries_in, tail, turns

# What a hook does.
START, PROMPT, TURN_END, TOOL = "start", "prompt", "turn end", "tool"
COMPACTION, SUBAGENT = "compaction", "subagent"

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


class Host:
    """An agent program. Paths start from `folder`."""

    name: str
    title: str

    # Where its files are
    default_folder: str
    folder_variable = ""  # moves the folder
    below_variable = ""  # what the host adds to that variable's value
    signs: tuple[str, ...] = ("",)  # if one of these exists, the host is installed
    mcp_file: str
    moved_mcp_file = ""  # its name when the variable is set, if that differs
    former_mcp_file = ""  # where the legacy engine was registered
    hook_file: str
    transcript_patterns: tuple[str, ...]

    # What setup writes
    server_fields: Record = {}
    hook_section = "hooks"
    events: dict[str, str]  # by the host's name for it, what the hook does
    tools: tuple[str, ...] = ()  # those that edit files or run commands; without, their arguments tell
    timeout = 10
    advice = ""
    approvals: tuple[str, ...] = ()  # the table of the MCP file that lists the hooks that the user approved

    # What a hook reads. A field is a path into the payload.
    fields: dict[str, str]
    project_variable = ""  # names the project's folder, wherever the agent has gone since
    not_typed_from: tuple[str, ...] = ()  # marks in a prompt, from which on the host wrote it
    hints_wait = False  # it takes no answer after a tool, so a hint comes with the next call of the prompt hook

    @property
    def folder(self) -> str:
        moved = os.environ.get(self.folder_variable)
        folder = os.path.join(moved, self.below_variable) if moved else self.default_folder
        return os.path.abspath(os.path.expanduser(folder))

    @property
    def mcp_path(self) -> str:
        return self.path((os.environ.get(self.folder_variable) and self.moved_mcp_file) or self.mcp_file)

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def hook_entry(self, event: str, command: str) -> Record:
        """An entry for the event's list in the settings."""
        matcher = {"matcher": "|".join(self.tools) or "*"} if self.events[event] == TOOL else {}
        return matcher | {"hooks": [{"type": "command", "command": command, "timeout": self.timeout}]}

    def answer(self, event: str, text: str) -> Record:
        """What a hook prints to give the model a text. One key more, and Codex would discard it."""
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def transcript_of(self, named: str) -> str:
        """The file to read, for the path that a payload names."""
        return named

    def prompt(self, call: Call) -> tuple[str, str]:
        """The turn's prompt, and the host's name for the turn. Either may be empty."""
        return call.text("prompt"), call.text("turn")

    def speaker(self, call: Call) -> str:
        """Who wrote the turn's prompt: the USER, a SCRIPT or another AGENT."""
        return USER

    def ended(self, call: Call, action: Action) -> Action:
        """The action of a tool's call, with its outcome."""
        return action.ended(FAILURE, error) if (error := call.text("error")) else action.ended(SUCCESS)

    def logged_commands(self, call: Call) -> dict[int, Action]:
        """By step, the last commands, for a host that tells their outcome only in its transcript, and late."""
        return {}

    # For a host without an event for a compaction: what one leaves in the transcript.
    compaction_sign = b""

    def transcripts(self) -> list[str]:
        from glob import escape, glob

        patterns = (os.path.join(escape(self.folder), pattern) for pattern in self.transcript_patterns)
        return [path for pattern in patterns for path in glob(pattern, recursive=True) if os.path.isfile(path)]

    def is_transcript(self, value: Value) -> bool:
        """Whether a file that holds this value is one of its transcripts."""
        raise NotImplementedError

    def is_history(self, value: Value) -> bool:
        """The same for its list of prompts."""
        return False

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        """What was said and done in a transcript."""
        raise NotImplementedError


class Call:
    """What a host sent to a hook, under our names. A field that is missing or of the wrong type is empty."""

    def __init__(self, host: Host, sent: str) -> None:
        self.host = host
        try:
            self._payload = json.loads(sent)
        except (ValueError, RecursionError):
            self._payload = None
        if not self.text("session"):
            raise UsageError(f"The input is no JSON object with {host.fields['session']}. Is {host.title} the caller?")

    def value(self, field: str) -> Value:
        value = self._payload
        for step in self.host.fields.get(field, "").split("."):
            members = dict(enumerate(value)) if isinstance(value, list) else value
            value = members.get(int(step) if step.isdecimal() else step) if isinstance(members, dict) else None
        return value

    def text(self, field: str) -> str:
        value = self.value(field)
        return text_argument(value, field) if isinstance(value, str) else ""

    @property
    def project_folder(self) -> str:
        """The host's folder. Our own working directory may be that of its settings."""
        return os.environ.get(self.host.project_variable) or self.text("folder")

    @property
    def transcript(self) -> str:
        """Its path; empty if there is none to read."""
        path = self.host.transcript_of(os.path.expanduser(self.text("transcript")))
        return path if os.path.isfile(path) and os.access(path, os.R_OK) else ""

    @property
    def transcript_size(self) -> int:
        return os.path.getsize(self.transcript) if self.transcript else 0

    def find_compaction(self, start: int) -> tuple[bool, int]:
        """Whether the transcript shows one after the byte `start`, and where it ends."""
        end = self.transcript_size
        unread = end - start if start <= end else end  # a transcript that has shrunk was written anew
        return self.host.compaction_sign in tail(self.transcript, min(unread, LONGEST_TAIL)), end

    def last_turn(self) -> LoggedTurn | None:
        said = self.host.read(entries_in(tail(self.transcript, LONGEST_TAIL)), self.transcript)
        return next(reversed([turn for turn in turns(said) if turn.user]), None)
