"""Takes out of a message what must not be stored: secrets, what a host added, and our own injected context."""

from __future__ import annotations

import re

from ..text import secrets
from ..text.inert import HEADING_SIGNS

# Hosts put these around text that neither side of the conversation wrote.
_HOST_TAGS = (
    "hook_context system-reminder session_context environment_context user-prompt-submit-hook "
    "ADDITIONAL_METADATA EPHEMERAL_MESSAGE SYSTEM_MESSAGE"
).split()
_HOST_TAG = rf"(?:<|&lt;)(?P<closes>/?)(?P<name>{'|'.join(_HOST_TAGS)})(?:>|&gt;)"

# The shape that `recall.context` writes: a heading, then bullets with indented further lines. It may be quoted.
_LINE = r"\r?\n(?:> ?)*"
_ENTRY = rf"{_LINE}[ \t]*•[^\n]*(?:{_LINE} +(?:Context|Kontext|[A-Z][\w/]{{1,30}}):[^\n]*)*"
_CONTEXT = rf"\[[{HEADING_SIGNS}] [^\]\n]{{1,80}}\](?:{_ENTRY})+"
_REFERENCE = (
    r"(?:(?:,|\[last run) \d{4}-\d\d-\d\d(?: \d\d:\d\d [^\]\s]{1,9})?|\[session [^\]\n]{1,100})\]"  # how an entry ends
)
# The same inside a JSON string, where it is one line.
_ESCAPED_CONTEXT = (
    rf"\[(?:[{HEADING_SIGNS}]|\\ud83[de]\\ud\w\w\w) [^\]\n]{{1,80}}\](?:\\n(?:•|\\u2022|  )(?:[^\\\"\n]|\\[^n])*)+"
)
_HEADING_STARTS = [f"[{sign}" for sign in (*HEADING_SIGNS, "\\ud83")]


def clean(text: str, redactor: secrets.Redactor | None = None) -> str:
    return (redactor.redact if redactor else secrets.redact)(without_injected(text))


def without_injected(text: str) -> str:
    """A text without any such part is returned as it is."""
    rest = _without_host_spans(text) if any(tag in text for tag in _HOST_TAGS) else text
    if ("•" in rest or "\\u2022" in rest) and any(start in rest for start in _HEADING_STARTS):
        rest = re.compile(_ESCAPED_CONTEXT).sub("", re.compile(_CONTEXT).sub(_after_the_entries, rest))
    return text if rest == text else rest.strip()


def _without_host_spans(text: str) -> str:
    """A tag that is never closed is somebody talking about it."""
    kept, done = [], 0
    opened: dict[str, int] = {}
    for tag in re.compile(_HOST_TAG).finditer(text):
        if not tag["closes"]:
            opened.setdefault(tag["name"], tag.start())
        elif (start := opened.pop(tag["name"], -1)) >= 0:
            kept.append(text[done:start])
            done = tag.end()
    return "".join(kept) + text[done:]


def _after_the_entries(context: re.Match[str]) -> str:
    """A gateway may go on with the user's words on the line of the last entry."""
    lines = context[0].split("\n")
    for number, line in enumerate(lines, 1):
        _, *rests = re.compile(_REFERENCE).split(line)
        if rests and rests[-1].strip():
            return "\n".join([rests[-1], *lines[number:]])
    return ""
