"""What a hook looks up at the end of the host's transcript, where its input does not say it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ... import quick_json
from ...action import Action
from ...item import Value
from .call import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...formats.transcripts.speech import Exchange

LONGEST_TAIL = 16_000_000  # bytes in which a turn or a compaction is looked for
_RECENT = 1_000_000  # the same for the entry of a command that has just ended


def size(call: Call) -> int:
    return os.path.getsize(call.transcript) if call.transcript else 0


def find_compaction(call: Call, start: int) -> tuple[bool, int]:
    """Whether there was one after the byte `start`, and where the transcript ends."""
    end = size(call)
    unread = end - start if start <= end else end  # a transcript that has shrunk was written anew
    return call.host.compaction_sign in _tail(call, min(unread, LONGEST_TAIL)), end


def current_prompt(call: Call) -> tuple[str, str]:
    """What the user typed, and the host's name for this turn. Either may be empty."""
    prompt, turn = call.text("prompt"), call.text("turn")
    if call.host.steps and call.transcript:
        from ...formats.transcripts.agy import Tail

        tail = Tail(call.transcript)
        if tail.turn:
            prompt, turn = prompt or tail.turn.user, str(tail.step)
    return call.typed(prompt), turn


def last_turn(call: Call) -> Exchange | None:
    from ...formats.transcripts import agy, claude, codex, gemini, speech

    readers = {"agy": agy.read, "claude": claude.read, "codex": codex.read, "gemini": gemini.read}
    said = readers[call.host.name](_entries(_tail(call, LONGEST_TAIL)), call.transcript)
    return next(reversed([turn for turn in speech.exchanges(said) if turn.user]), None)


def exit_code(call: Call) -> Value:
    """Of the command that has just ended, as Codex logs it; None if it is not there."""
    from ...formats.transcripts.speech import dig

    items = (dig(entry, "payload", "item") for entry in _entries(_tail(call, _RECENT), holding=b'"exit_code"'))
    return next((item.get("exit_code") for item in items if dig(item, "id") == call.text("call")), None)


def last_commands(call: Call) -> dict[int, Action]:
    """By the index of its step, each command that agy has run lately."""
    from ...formats.transcripts import agy

    return {step["step_index"]: done for step, done in agy.actions(_entries(_tail(call, _RECENT))) if done.command}


def _tail(call: Call, length: int) -> bytes:
    if not call.transcript:
        return b""
    with open(call.transcript, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - length, 0))
        return file.read()


def _entries(data: bytes, holding: bytes = b"") -> Iterator[Value]:
    for line in data.split(b"\n"):
        try:
            if holding in line:
                yield quick_json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):  # the first line is cut, and the last may still be being written
            continue
