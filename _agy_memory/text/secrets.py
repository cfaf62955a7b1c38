"""Takes credentials, and what the user marked as private, out of a text and out of the rest of its conversation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..item import Value
from . import credentials
from .credentials import Span
from .fingerprints import fingerprint

REDACTED = "[redacted]"
PRIVATE = "private span"
MOST_KNOWN = 200  # secrets of one conversation
SHORTEST, LONGEST = 4, 200  # characters of a secret that is known again; a longer one is known by its words

_PRIVATE_TAG = r"(?i)(?:<|&lt;)(?P<closes>/?)private(?:>|&gt;)"
_BEGINNING = r"(?<![^\W_])\S|(?<=\s-[a-zA-Z])\S"  # of a word, or of the value in `-pVALUE`


def find(text: str) -> list[Span]:
    """The secrets in order, without overlaps."""
    return _merged(text, [*_private_spans(text), *credentials.find(text)])


def redact(text: str) -> str:
    return _without(text, find(text))


def redact_all(value: Value) -> Value:
    """The same for each text in nested lists and objects. An object's name counts as standing beside its value."""
    if isinstance(value, dict):
        return {name: REDACTED if _is_named_secret(name, inner) else redact_all(inner) for name, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(redact_all, value))
    return redact(value) if isinstance(value, str) else value


class Redactor:
    """Redacts the texts of one conversation in turn. A secret may come again without the name that gave it away.

    It is then known by its length and its fingerprint, which are all that `known` holds.
    """

    def __init__(self, session: str, known: Iterable[str] = ()) -> None:
        self._salt, self.known = session, list(known)

    def redact(self, text: str) -> str:
        found = find(text)
        values = (value for kind, start, end in found[:MOST_KNOWN] for value in _values(kind, text[start:end]))
        prints = [self._print(value) for value in values if SHORTEST <= len(value) <= LONGEST and value not in REDACTED]
        self.known = list(dict.fromkeys(self.known + prints))[-MOST_KNOWN:]
        return _without(text, _merged(text, [*found, *self._repeated(text)]))

    def _print(self, value: str) -> str:
        return f"{len(value)} {fingerprint(value, self._salt)}"

    def _repeated(self, text: str) -> Iterator[Span]:
        known, lengths = set(self.known), {int(each.partition(" ")[0]) for each in self.known}
        for start in (word.start() for word in re.compile(_BEGINNING).finditer(text)) if known else ():
            for end in (start + length for length in lengths if start + length <= len(text)):
                if not text[end : end + 1].isalnum() and self._print(text[start:end]) in known:
                    yield "secret", start, end


def _is_named_secret(name: str, value: Value) -> bool:
    return isinstance(value, str) and len(value) <= LONGEST and redact(f"{name}: {value}") == f"{name}: {REDACTED}"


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
    """What of a secret must not come again. An everyday word may."""
    if kind != PRIVATE and len(secret) <= LONGEST:
        return [secret.strip("\"'`")]
    inner = re.compile(_PRIVATE_TAG).sub(" ", secret).strip()
    words = (word.strip(".,;:!?()\"'-") for word in inner.split()[:MOST_KNOWN])
    return [inner, *(word for word in words if not credentials.is_ordinary(word))]


def _private_spans(text: str) -> Iterator[Span]:
    """They may nest, and one that is never closed runs to the end."""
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
