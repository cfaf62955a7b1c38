"""Commands that store and change items and links."""

from __future__ import annotations

from collections.abc import Callable

from ...item import POLICIES, Record
from ...text import inert
from .. import render, terminal
from ..arguments import Argument, Command
from . import WRITE
from .common import BELONGS_TO, CATEGORY, ITEM_FIELDS, KEY, NEW_KEY, SEEN_FROM

SESSION = Argument("session", "the conversation that it belongs to")
RESOLUTION = Argument("resolution", "what fixed it; this closes an error or a todo", is_long=True)


def acknowledge(verb: str) -> Callable[[Record, Record], str]:
    return lambda record, values: inert.one_line(f"{verb} {record['kind']} {record['id']}")


ADD = Command(
    "add",
    "Store a fact under a topic key",
    NEW_KEY,
    Argument("fact", "the fact, as a sentence that stands alone", required=True, is_long=True),
    CATEGORY,
    SESSION,
    *ITEM_FIELDS,
    examples=['add --id nas.ip --category infra --fact "The NAS is at 192.168.1.20"'],
    show=acknowledge("Added"),
)
ADD_EPISODE = Command(
    "add-episode",
    "Store a running story",
    NEW_KEY,
    Argument("topic", "its category", required=True),
    Argument("title", "a short title", required=True),
    Argument("narrative", "what has happened so far", required=True, is_long=True),
    Argument("period", "when, such as 'spring 2026'"),
    Argument("status", "active by default", choices=POLICIES["episode"].statuses),
    Argument("entities", "who and what is involved"),
    Argument("stance", "what the user thinks of it"),
    *ITEM_FIELDS,
    examples=['add-episode --id nas.move --topic infra --title "NAS move" --narrative "The disks are ordered."'],
    show=acknowledge("Added"),
)
ADD_LEARNING = Command(
    "add-learning",
    "Store a lesson",
    NEW_KEY,
    Argument("insight", "the lesson", required=True, is_long=True),
    CATEGORY,
    Argument("context", "when it applies"),
    *ITEM_FIELDS,
    examples=['add-learning --id docker.tags --insight "Pin image versions" --context "latest broke the NAS"'],
    show=acknowledge("Added"),
)
UPDATE = Command(
    "update",
    "Change fields of any item; the others keep their values",
    KEY,
    Argument("text", "its text", is_long=True),
    Argument("title", "its title"),
    Argument("status", "its status"),
    Argument("details", 'details to set; "" removes one', dict),
    CATEGORY,
    RESOLUTION,
    *(argument for argument in ITEM_FIELDS if argument is not BELONGS_TO),
    Argument("confirm", "it is right: make it your word, and drop what was proposed instead", bool),
    Argument("helpful", "it helped: rank it higher", bool),
    Argument("unhelpful", "it misled or was in the way: rank it lower", bool),
    SEEN_FROM,
    examples=['update nas.ip --text "The NAS is at 192.168.1.21"', "update nas.ip --no-pinned"],
    show=acknowledge("Updated"),
)
LINK = Command(
    "link",
    "Relate two keys; an unknown one becomes an entity",
    Argument("source", "key that the link starts at", required=True),
    Argument("target", "key that it points to", required=True),
    Argument("relation", "such as hosted_on or depends_on", required=True),
    SEEN_FROM,
    examples=["link --source service.immich --target nas.ip --relation hosted_on"],
    show=lambda record, values: f"Linked: {render.link(record)}",
)
UNLINK = Command(
    "unlink",
    "Remove a link",
    *LINK.pick("source", "target"),
    Argument("relation", "only this one (default: every link between the two, both ways)"),
    SEEN_FROM,
    examples=["unlink --source service.immich --target nas.ip"],
    show=lambda count, values: inert.one_line(f"Unlinked: {values['source']} <-> {values['target']}"),
)
REVERT = Command(
    "revert",
    "Bring back an item's previous value",
    KEY,
    Argument("to", "the revision's number in `show --history` (default: the last)", int),
    SEEN_FROM,
    examples=["revert nas.ip"],
    show=lambda record, values: terminal.shortened(inert.one_line(f"Reverted {record['id']} to: {record['text']}")),
)
COMMANDS = {WRITE: [ADD, ADD_EPISODE, ADD_LEARNING, UPDATE, LINK, UNLINK, REVERT]}
