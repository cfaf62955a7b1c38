"""The hook after a tool: it keeps the edit or command, and hands the agent what the past says about it."""

from __future__ import annotations

from ... import clock
from ...action import FAILURE, SUCCESS, UNKNOWN, Action, from_arguments
from ...memory.conversation import Conversation
from . import transcripts
from .call import Call

# What agy's hooks keep for a later one: it takes no answer after a tool, and may log a command's end only afterwards.
_HINTS, _UNSETTLED = "hints", "unsettled"


def after_tool(call: Call, conversation: Conversation) -> str:
    """Tools that neither edit a file nor run a command are passed over."""
    action = from_arguments(call.value("arguments"))
    if not action or (call.host.tools and call.text("tool") not in call.host.tools):
        return ""
    action.call, action.folder, at = call.text("call"), call.text("folder"), clock.now()
    hint = conversation.record_action(_ended(call, action), at)
    if not call.host.steps:
        return hint
    if hint:
        conversation.keep_for_later(_HINTS, hint)
    if action.outcome == UNKNOWN and isinstance(step := call.value("step"), int):
        conversation.keep_for_later(_UNSETTLED, {"step": step, "call": action.call, "at": at})
    return ""


def owed_hints(call: Call, conversation: Conversation) -> list[str]:
    """The hints for the tools that were used since the model was last called."""
    return [*conversation.take(_HINTS), *settle(call, conversation)][:2]


def settle(call: Call, conversation: Conversation) -> list[str]:
    """Give the commands whose end the transcript has logged by now their outcomes. Returns any hints."""
    unsettled = conversation.take(_UNSETTLED) if call.host.steps else []
    logged = transcripts.last_commands(call) if unsettled else {}
    hints = []
    for note in unsettled:
        if (action := logged.get(note["step"])) and action.outcome != UNKNOWN:
            action.call = note["call"]
            hints.append(conversation.record_action(action, note["at"]))
    return list(filter(None, hints))


def _ended(call: Call, action: Action) -> Action:
    """The action with its outcome, from wherever the host tells it."""
    if error := call.text("error"):
        return action.ended(FAILURE, error)
    if not action.command or call.host.exit_code_in == "error":
        return action.ended(SUCCESS)
    if call.host.exit_code_in == "report":
        return action.reported(call.text("report"), call.text("output"))
    if call.host.exit_code_in == "transcript":
        return action.exited(transcripts.exit_code(call), call.text("output"))
    step = call.value("step")
    logged = transcripts.last_commands(call).get(step) if isinstance(step, int) else None
    return action.ended(logged.outcome, logged.error) if logged and logged.command == action.command else action
