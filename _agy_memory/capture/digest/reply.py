"""Checks the form of a model's reply. One that is malformed is refused whole, so its turns are read again."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...errors import BadReply
from ...item import Record, Value, storable
from ...store.conversations import Digest
from ...text import inert
from .request import KINDS

MOST_ENTRIES = 60
LONGEST_TEXT, LONGEST_LINE, LONGEST_KEY = 2_000, 300, 80  # characters


class Note(NamedTuple):
    id: str
    kind: str
    text: str
    quote: str
    cues: str
    files: list[str]
    is_always: bool
    is_global: bool
    until: str


class Reply(NamedTuple):
    digest: Digest
    notes: list[Note]
    retire: list[str]
    closed: list[str]
    private: list[int]
    links: list[list[str]]  # each a source, a relation and a target


def parse(reply: Record) -> Reply:
    if not reply.keys() & {"notes", "summary"}:
        raise _rejected("it has neither `notes` nor a `summary`")
    written = Digest(_line(_text(reply, "title")), inert.one_line(_text(reply, "summary")), _lines(reply, "open"))
    links = [
        [_line(_text(link, name)) for name in ("source", "relation", "target")]
        for link in _listed(reply, "links", dict)
    ]
    notes = [note for note in map(_note, _listed(reply, "notes", dict)) if note.text and key_of(note.id)]
    return Reply(
        written, notes, _lines(reply, "retire"), _lines(reply, "closed"), _listed(reply, "private", int), links
    )


def key_of(name: str) -> str:
    """Return a model's name for something as a key: in lower case, and without signs that a shell would mind."""
    return re.sub(r"[^\w./-]+", "-", name.lower())[:LONGEST_KEY].strip("./-")


def _note(fields: Record) -> Note:
    if (kind := fields.get("kind")) not in KINDS:
        raise _rejected(f"a note's `kind` is none of {', '.join(KINDS)}")
    cues = " ".join(_lines(fields, "cues")) if isinstance(fields.get("cues"), list) else _line(_text(fields, "cues"))
    text, quote, until = (_text(fields, name) for name in ("text", "quote", "until"))
    flags = fields.get("always") is True, fields.get("scope") == "global"
    return Note(_line(_text(fields, "id")), kind, text, quote, cues, _lines(fields, "files"), *flags, until)


def _listed(fields: Record, name: str, of: type) -> list[Value]:
    listed = fields.get(name) or []
    if not isinstance(listed, list) or len(listed) > MOST_ENTRIES or not all(type(each) is of for each in listed):
        raise _rejected(f"`{name}` is not a list as the schema has it, of at most {MOST_ENTRIES}")
    return listed


def _lines(fields: Record, name: str) -> list[str]:
    return list(filter(None, map(_line, _listed(fields, name, str))))


def _text(fields: Record, name: str) -> str:
    value = fields.get(name) or ""
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise _rejected(f"`{name}` is not a text of at most {LONGEST_TEXT:,} characters")
    return storable(value).strip()


def _line(text: str) -> str:
    return inert.cut_at_word(inert.one_line(storable(text)), LONGEST_LINE)


def _rejected(reason: str) -> BadReply:
    return BadReply(f"The reply was rejected: {reason}. If that keeps happening, use another model.")
