"""The hooks that keep what happened: at a turn's end, and after a tool was used."""

from __future__ import annotations

import re

from ...capture.actions import FAILURE, SUCCESS, UNKNOWN
from ...hosts.table import COMMAND_ARGUMENTS, FILE_ARGUMENTS
from ...llm.own import is_own_prompt
from ...memory.conversation import Conversation
from . import transcripts
from .call import Call

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,9})$", re.MULTILINE)


def turn(call: Call, conversation: Conversation) -> None:
    """The prompt comes from the host, else from our note of it, else from the transcript."""
    prompt, name = transcripts.current_prompt(call)
    reply, at = call.text("reply").strip(), None
    note = conversation.last_prompt()
    note = note if note and note["turn"] == name else None
    if note and not note["had_secret"]:
        prompt = prompt or note["text"]
    if not (prompt and reply) and (logged := transcripts.last_turn(call)):
        typed = call.typed(logged.user)
        if typed == prompt or (not prompt and (not note or conversation.is_noted(typed))):
            prompt, reply, at = typed, reply or logged.assistant, logged.at or None
    if note and not prompt:  # only with the secret in hand could its echoes be found in the reply
        prompt, reply = note["text"], ""
    if prompt and not is_own_prompt(prompt):
        conversation.end_turn(prompt, reply, at)


def tool_use(call: Call, conversation: Conversation) -> None:
    """Tools that neither edit a file nor run a command are passed over."""
    arguments = call.value("arguments")
    if not isinstance(arguments, dict) or (call.host.tools and call.text("tool") not in call.host.tools):
        return
    given = {name: value for name, value in arguments.items() if isinstance(value, str)}
    command = next((given[name] for name in COMMAND_ARGUMENTS if name in given), "").strip()
    files = [given[name] for name in FILE_ARGUMENTS if given.get(name)]
    if command.startswith("*** Begin Patch"):
        command, files = "", [path.strip() for path in _PATCHED.findall(command)]
    if command or files:
        outcome, error = _outcome(call, is_command=bool(command))
        folder = call.text("folder")
        conversation.record_action(
            call.text("call"), command=command, files=files, folder=folder, outcome=outcome, error=error
        )


def _outcome(call: Call, *, is_command: bool) -> tuple[str, str]:
    """With what was said of a failure."""
    if error := call.text("error"):
        return FAILURE, error
    if not is_command or call.host.exit_code_in == "error":
        return SUCCESS, ""
    code = None
    if call.host.exit_code_in == "report":  # which has that line only if the code is not 0
        code = int(["0", *_EXIT_CODE.findall(call.text("report"))][-1])
    elif call.host.exit_code_in == "transcript":
        code = transcripts.exit_code(call)
    if code is None:
        return UNKNOWN, ""
    return (FAILURE, call.text("output")) if code else (SUCCESS, "")
