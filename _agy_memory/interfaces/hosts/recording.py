"""The hook that keeps a turn when it ends."""

from __future__ import annotations

from ...config import is_own_prompt
from ...memory.conversation import Conversation
from . import transcripts, working
from .call import Call


def turn(call: Call, conversation: Conversation) -> None:
    """The prompt comes from the host, else from our note of it, else from the transcript."""
    working.settle(call, conversation)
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
