"""A model's reply as checked values. One of the wrong form is rejected whole, so that another try can do better."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...errors import ModelError
from ...item import Record, Value
from ...records import as_text
from ...text import inert
from .reading import KINDS

MOST_PROPOSALS = 100  # of each sort in a reply
LONGEST_TEXT = 8_000
LONGEST_NAME = 80
LONGEST_LINE = 300

Link = tuple[str, str, str]  # source, relation, target


@dataclass(frozen=True)
class Proposal:
    turn: int  # from 1
    kind: str
    id: str
    text: str
    quote: str
    category: str
    keywords: str
    title: str
    is_global: bool
    has_ended: bool


@dataclass(frozen=True)
class Proposals:
    memories: list[Proposal]  # in the order of their turns
    links: list[Link]


def parse(reply: Record, turns: int) -> Proposals:
    memories = [_proposal(fields, turns) for fields in _objects(reply, "memories")]
    links = [
        (_text(link, "source"), slug(_text(link, "relation")), _text(link, "target"))
        for link in _objects(reply, "links")
    ]
    filled = (memory for memory in memories if memory.text and slug(memory.id))  # small models pad a list with blanks
    return Proposals(sorted(filled, key=lambda memory: memory.turn), [link for link in links if all(link)])


def slug(name: str) -> str:
    return re.sub(r"[^\w./-]+", "_", name.lower())[:LONGEST_NAME].strip("._-/")


def _proposal(fields: Record, turns: int) -> Proposal:
    if fields.get("kind") not in KINDS or not fields.keys() >= {"id", "text"}:
        raise _rejected("a memory lacks its id, its text or a known kind")
    if isinstance(fields.get("keywords"), list):
        fields = fields | {"keywords": ", ".join(map(str, fields["keywords"]))}
    number = fields.get("turn")
    return Proposal(
        turn=number if type(number) is int and 1 <= number <= turns else 1,  # dated early, it replaces nothing newer
        kind=fields["kind"],
        id=_text(fields, "id"),
        text=_text(fields, "text"),
        quote=_text(fields, "quote"),
        category=slug(_text(fields, "category")),
        keywords=inert.one_line(_text(fields, "keywords"))[:LONGEST_LINE],
        title=inert.one_line(_text(fields, "title"))[:LONGEST_LINE],
        is_global=fields.get("scope") == "global",
        has_ended=fields.get("ended") is True,
    )


def _objects(reply: Record, name: str) -> list[Record]:
    listed: Value = reply.get(name, [])
    if not isinstance(listed, list) or len(listed) > MOST_PROPOSALS or not all(type(one) is dict for one in listed):
        raise _rejected(f"`{name}` is not a list of at most {MOST_PROPOSALS} objects")
    return listed


def _text(fields: Record, name: str) -> str:
    value = "" if fields.get(name) is None else fields[name]
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise _rejected(f"`{name}` is not a text of at most {LONGEST_TEXT:,} characters")
    return str(as_text(value)).strip()


def _rejected(reason: str) -> ModelError:
    return ModelError(f"The reply was rejected: {reason}. If that keeps happening, use another model.")
