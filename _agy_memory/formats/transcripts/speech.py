"""What was said in a conversation, and how that pairs into turns. Hooks load this, so it imports nothing slow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ... import clock
from ...action import Action
from ...errors import UsageError
from ...item import Value

USER, ASSISTANT = "user", "assistant"
_LEAST_MILLISECONDS = 1e11  # as seconds, this would be in the year 5138


class Said:
    """One message. The arguments may be any JSON value: what is of the wrong type counts as missing."""

    def __init__(self, speaker: str, text: Value, at: Value, session: Value = "", folder: Value = "") -> None:
        self.speaker, self.text, self.at = speaker, text_of(text).strip(), moment(at)
        self.session, self.folder = string(session), string(folder)
        self.branch = ""


class Did(Said):
    """An edit or a command of the agent, among the messages."""

    def __init__(self, action: Action, at: Value, session: Value = "") -> None:
        super().__init__(ASSISTANT, "", at, session)
        self.action = action


class Exchange:
    """A prompt and all of its answer. Either may be empty, and a time that is unknown is 0."""

    def __init__(self, first: Said) -> None:
        self.user = first.text if first.speaker == USER else ""
        self.replies = [first.text] if first.text and not self.user else []
        self.at, self.replied_at, self.session, self.folder = first.at, first.at, first.session, first.folder
        self.branch = first.branch
        self.actions: list[Did] = []

    @property
    def assistant(self) -> str:
        return "\n\n".join(self.replies)


def exchanges(messages: Iterable[Said]) -> Iterator[Exchange]:
    """An unanswered prompt stays unanswered, and an answer never joins a prompt of another conversation.

    A prompt without words, such as an image or a command, only ends the turn before it.
    """
    current = None
    for said in messages:
        if current and (said.speaker == USER or said.session not in ("", current.session)):
            yield current
            current = None
        if isinstance(said, Did):
            current = current or Exchange(said)
            current.actions.append(said)
        elif said.text and not current:
            current = Exchange(said)
        elif said.text and current and [said.text] != current.replies[-1:]:  # some hosts log the last reply twice
            current.replies.append(said.text)
            current.replied_at, current.branch = said.at, said.branch or current.branch
    if current:
        yield current


def dig(value: Value, *names: str) -> Value:
    """The value below nested objects, or None where the shape is another."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def string(value: Value) -> str:
    return value if isinstance(value, str) else ""


def listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else []


def text_of(content: Value) -> str:
    """Content is text or a list of blocks. Tool calls, their results, images and thoughts are left out."""
    if not isinstance(content, list):
        return string(content)
    spoken = (block for block in content if dig(block, "type") in (None, "text", "Text") and not dig(block, "thought"))
    return "\n".join(filter(None, (string(block) or string(dig(block, "text")) for block in spoken)))


def moment(value: Value) -> float:
    """ISO 8601, or seconds or milliseconds since 1970; 0 for anything else."""
    try:
        is_milliseconds = isinstance(value, (int, float)) and value > _LEAST_MILLISECONDS
        return clock.parse(value / 1000 if is_milliseconds else value)
    except (UsageError, OverflowError):
        return 0.0
