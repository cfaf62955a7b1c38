"""Support OpenCode through opencode.js, since it has no hooks. Transcripts are rows in opencode.db."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator

from ..action import FAILURE, SUCCESS, Action, from_arguments
from ..config import packaged
from ..item import ASSISTANT, USER, Record, Value
from ..records import dig, string
from .host import COMPACTION, END, PROMPT, TOOL, TURN_END, USUAL_FIELDS, Call, Host
from .transcript import Did, Said, unpacked


class OpenCode(Host):
    name, title = "opencode", "OpenCode"
    default_folder, folder_variable, subfolder = "~/.config/opencode", "XDG_CONFIG_HOME", "opencode"
    mcp_file = hook_file = "plugins/agy-memory.js"
    # The file holds credentials too, so only these three tables are read.
    query = """
        SELECT session.id, directory, message.data, part.data, part.time_created
        FROM session JOIN message ON message.session_id = session.id JOIN part ON part.message_id = message.id
        WHERE parent_id IS NULL ORDER BY session.time_created, session.id, message.time_created, message.id, part.id
    """

    events = {
        "chat.message": PROMPT,
        "tool.execute.after": TOOL,
        "session.idle": TURN_END,
        "session.compacted": COMPACTION,
        "dispose": END,
    }
    tools = ("bash", "edit", "write", "multiedit", "patch", "apply_patch")

    fields = USUAL_FIELDS | {"subagent": "agent_id", "output": "output", "exit": "exit_code"}
    instruction_files = ("AGENTS.md",)
    answer_field, notice_field = "context", "notice"

    def plugin_files(self, server: Record, hooks: dict[str, str]) -> dict[str, str]:
        local = {"type": "local", "command": [server["command"], *server["args"]], "environment": server["env"]}
        wiring = json.dumps({"server": local, "hooks": hooks, "tools": self.tools}, indent=2)
        return {self.hook_file: packaged("hosts/opencode.js").decode().replace("{/* setup fills this in */}", wiring)}

    def ended(self, call: Call, action: Action) -> Action:
        return action.exited(call.value("exit"), call.text("output")) if action.command else action.ended(SUCCESS)

    def transcripts(self) -> list[str]:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return list(filter(os.path.isfile, [os.path.join(data, "opencode", "opencode.db")]))

    def read(self, entries: Iterable[Value], path: str) -> Iterator[Said]:
        for session, folder, *packed, at in entries:
            message, part = map(unpacked, packed)
            role, state = dig(message, "role"), dig(part, "state")
            is_spoken = role in (USER, ASSISTANT) and dig(message, "summary") is not True and not dig(part, "synthetic")
            if dig(part, "type") == "text" and is_spoken and part.get("text"):
                yield Said(role, part["text"], at, session, folder)
            elif dig(part, "tool") in self.tools and (action := from_arguments(dig(state, "input"))):
                action.call, action.folder = string(part.get("callID")), string(folder)
                if state.get("status") == "error":
                    yield Did(action.ended(FAILURE, string(state.get("error"))), at, session)
                elif state.get("status") == "completed":
                    code = dig(state, "metadata", "exit") if action.command else 0
                    yield Did(action.exited(code, string(dig(state, "metadata", "output"))), at, session)


HOST = OpenCode()
