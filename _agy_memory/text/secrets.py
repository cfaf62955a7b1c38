"""Take out of a text what must not be stored: credentials, private spans, and what a host or we injected."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..item import Value
from . import credentials
from .credentials import Span
from .display import HEADING_SIGNS

REDACTED = "[redacted]"
PRIVATE = "private span"
MOST_KNOWN = 200  # secrets of one conversation
SHORTEST, LONGEST = 4, 200  # characters of a secret that is known again; a longer one is known by its words

_PRIVATE_TAG = r"(?i)(?:<|&lt;)(?P<closes>/?)private(?:>|&gt;)"
_BEGINNING = r"(?<![^\W_])\S|(?<=\s-[a-zA-Z])\S"  # of a word, or of the value in `-pVALUE`


def find(text: str) -> list[Span]:
    """Return the secrets in order, without overlaps."""
    return _merged(text, [*_private_spans(text), *credentials.find(text)])


def redact(text: str) -> str:
    return _without(text, find(text))


def redact_named(name: str, text: str) -> str:
    """Redact a text that stands under a name, such as its key. The name alone may show that all of it is a secret."""
    is_named = name and len(text) <= LONGEST and redact(f"{name}: {text}") == f"{name}: {REDACTED}"
    return REDACTED if is_named else redact(text)


def is_password(key: str, text: str) -> bool:
    """Tell whether a key says that all of its text is a password or a PIN. Under `token`, it may be a mere name."""
    spans = find(named := f"{key}: {text}") if len(text) <= LONGEST else []
    return any(
        kind in (credentials.PASSWORD, credentials.PIN) and named[start:end] == text for kind, start, end in spans
    )


def redact_all(value: Value, name: str = "") -> Value:
    """Redact each text in nested lists and objects. An object's name counts as standing beside its value."""
    if isinstance(value, dict):
        return {name: redact_all(inner, name) for name, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(redact_all, value))
    return redact_named(name, value) if isinstance(value, str) else value


class Redactor:
    """Redact the texts of one conversation in turn. A secret may come again without the name that gave it away.

    It is then known by its length and its fingerprint, which are all that `known` holds.
    """

    def __init__(self, session: str, known: Iterable[str] = ()) -> None:
        self._salt, self.known = session, list(known)

    def redact(self, text: str) -> str:
        found = find(text)
        values = (value for kind, start, end in found[:MOST_KNOWN] for value in _values(kind, text[start:end]))
        kept = (value for value in values if SHORTEST <= len(value) <= LONGEST and value not in REDACTED)
        self.known = list(dict.fromkeys([*self.known, *map(self._length_and_fingerprint, kept)]))[-MOST_KNOWN:]
        return _without(text, _merged(text, [*found, *self._repeated(text)]))

    def _length_and_fingerprint(self, value: str) -> str:
        return f"{len(value)} {fingerprint(value, self._salt)}"

    def _repeated(self, text: str) -> Iterator[Span]:
        known, lengths = set(self.known), {int(each.partition(" ")[0]) for each in self.known}
        for start in (word.start() for word in re.compile(_BEGINNING).finditer(text)) if known else ():
            for end in (start + length for length in lengths if start + length <= len(text)):
                if not text[end : end + 1].isalnum() and self._length_and_fingerprint(text[start:end]) in known:
                    yield "secret", start, end


def _merged(text: str, found: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for kind, start, end in sorted(found, key=lambda span: (span[1], -span[2])):
        if merged and start < merged[-1][2]:
            merged[-1] = (*merged[-1][:2], max(merged[-1][2], end))
        elif text[start:end] != REDACTED:
            merged.append((kind, start, end))
    return merged


def _without(text: str, secrets: list[Span]) -> str:
    kept, done = [], 0
    for _, start, end in secrets:
        kept += [text[done:start], REDACTED]
        done = end
    return "".join(kept) + text[done:]


def _values(kind: str, secret: str) -> list[str]:
    """Return what of a secret must not come again. An everyday word may."""
    if kind != PRIVATE and len(secret) <= LONGEST:
        return [secret.strip("\"'`")]
    inner = re.compile(_PRIVATE_TAG).sub(" ", secret).strip()
    words = (word.strip(".,;:!?()\"'-") for word in inner.split()[:MOST_KNOWN])
    return [inner, *(word for word in words if not credentials.is_ordinary(word))]


def _private_spans(text: str) -> Iterator[Span]:
    """Yield the spans in <private> tags. They may nest, and one that is never closed runs to the end."""
    depth = start = 0
    is_tagged = (">" in text or "&gt;" in text) and "private" in text.lower()
    for tag in re.compile(_PRIVATE_TAG).finditer(text) if is_tagged else ():
        if not tag["closes"]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield PRIVATE, start, tag.end()
    if depth:
        yield PRIVATE, start, len(text)


def fingerprint(value: str, salt: str) -> str:
    """Return a few bits of a hash: enough to tell the value from others in a text, and too few to single it out of all.

    A PIN of four digits shares its fingerprint with about 150 others. A good guess at a longer value can be tested.
    """
    from hashlib import blake2s

    bits = min(len(value) * 3 // 2 if value.isdecimal() else max(2 * len(value), 16), 32)
    hashed = blake2s(f"{salt}\0{value}".encode(errors="replace"), digest_size=4).digest()
    return f"{int.from_bytes(hashed, 'big') >> (32 - bits):x}"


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
# How an entry ends.
_REFERENCE = r"(?:(?:,|\[last run) \d{4}-\d\d-\d\d(?: \d\d:\d\d [^\]\s]{1,9})?|\[session [^\]\n]{1,100})\]"
# The same inside a JSON string, where it is one line.
_ESCAPED_CONTEXT = (
    rf"\[(?:[{HEADING_SIGNS}]|\\ud83[de]\\ud\w\w\w) [^\]\n]{{1,80}}\](?:\\n(?:•|\\u2022|  )(?:[^\\\"\n]|\\[^n])*)+"
)
_HEADING_STARTS = [f"[{sign}" for sign in (*HEADING_SIGNS, "\\ud83")]


def clean(text: str, redactor: Redactor | None = None) -> str:
    return (redactor.redact if redactor else redact)(without_injected(text))


def without_injected(text: str) -> str:
    """Remove what a host or we put into a message. A text without any such part is returned as it is."""
    rest = _without_host_spans(text) if any(tag in text for tag in _HOST_TAGS) else text
    if ("•" in rest or "\\u2022" in rest) and any(start in rest for start in _HEADING_STARTS):
        rest = re.compile(_ESCAPED_CONTEXT).sub("", re.compile(_CONTEXT).sub(_after_the_entries, rest))
    return text if rest == text else rest.strip()


def _without_host_spans(text: str) -> str:
    """Remove the spans in a host's tags. A tag that is never closed is somebody talking about it."""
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
    """Return what follows our last entry on its line: a gateway may go on there with the user's words."""
    lines = context[0].split("\n")
    for number, line in enumerate(lines, 1):
        _, *rests = re.compile(_REFERENCE).split(line)
        if rests and rests[-1].strip():
            return "\n".join([rests[-1], *lines[number:]])
    return ""
