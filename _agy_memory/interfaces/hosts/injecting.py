"""The hooks that give the agent memories: at a conversation's start, and before each prompt."""

from __future__ import annotations

from collections.abc import Iterator

from ...config import is_own_prompt
from ...memory.conversation import Conversation
from ...text import inert
from . import transcripts
from .call import Call


def at_start(call: Call, conversation: Conversation) -> Iterator[str]:
    source = call.text("source")
    if source != "resume":  # then it still has all that it was given
        yield from conversation.go_on() if source == "compact" else conversation.begin()
    if call.host.compaction_sign:
        conversation.note_transcript_read(transcripts.size(call))


def at_prompt(call: Call, conversation: Conversation) -> Iterator[str]:
    is_first_call = not call.value("invocation")
    owed = _owed(call, conversation, is_first_call)
    yield from owed
    if call.host.steps and not is_first_call:
        from . import working

        yield from working.owed_hints(call, conversation)
    if is_first_call or owed:
        prompt, turn = transcripts.current_prompt(call)
        if prompt and not is_own_prompt(prompt):
            yield conversation.recall(prompt, spent=inert.size("".join(owed)))
            if is_first_call:
                conversation.note_prompt(prompt, turn)


def _owed(call: Call, conversation: Conversation, is_first_call: bool) -> list[str]:
    """What the context lacks because no hook has run since it began or was compacted."""
    if not call.host.compaction_sign:
        return conversation.go_on() if conversation.has_buffer() else []
    read = conversation.transcript_read()
    is_compacted, size = transcripts.find_compaction(call, read or 0)
    is_new = read is None and is_first_call
    owed = conversation.go_on() if is_compacted else conversation.begin() if is_new else []
    if is_compacted or is_first_call:
        conversation.note_transcript_read(size)
    return owed
