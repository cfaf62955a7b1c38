"""Declare the commands that store and change items and links."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable

from ...capture import live
from ...capture.turn import Turn
from ...config import inside_own_call
from ...errors import UsageError, notice
from ...item import OUTCOMES, POLICIES, Item, Record, Value
from ...project import project_named
from ...recall.hit import Hit
from ...records import checked
from ...results import Synced
from ...store.database import Store
from ...text import display
from .. import output, terminal
from ..arguments import KEY, SEEN_FROM, Argument, Command, validated
from . import WRITE
from .recall import hits_under

NEW_KEY = Argument("id", "topic key, such as infra.nas.ip; reuse it to replace the value", required=True)
CATEGORY = Argument("category", "such as infra or health; preference and rule lead every prompt")
KEYWORDS = Argument("keywords", "more words to find it by; they double as tags")
IMPORTANCE = Argument("importance", "low, medium, high, or 0 to 1")
CONFIDENCE = Argument("confidence", "how sure it is, 0 to 1", float)
SOURCE = Argument("source", "where it comes from")
PINNED = Argument("pinned", "show it before every prompt", bool)
AGENT = Argument("agent", "the name of the agent that writes it")
BELONGS_TO = Argument("project", "keep it to one project: a name, or a folder such as . (default: global)")
EXPIRES = Argument("expires", "when it leaves recall: a day, a time, a span such as 7d, or never")
ITEM_FIELDS = (KEYWORDS, IMPORTANCE, CONFIDENCE, SOURCE, PINNED, EXPIRES, AGENT, BELONGS_TO)
SESSION = Argument("session", "the conversation that it belongs to")
RESOLUTION = Argument("resolution", "what fixed it; this closes an error or a todo", is_long=True)


_SIDES = (
    Argument("user", "what the user said (default: a JSON object with these names on standard input)", is_long=True),
    Argument("assistant", "what the assistant answered", is_long=True),
)
_PLACE = (
    Argument("session", "the conversation's name, the same for all of its turns"),
    Argument("project", "where it happened, by name or folder (default: the working directory's)"),
)
_NO_TURN = 'Give --user and --assistant, or send {"user": "…", "assistant": "…"} on standard input.'
_NOT_SYNCED = {"outdated": "a newer value stays", "conflict": "it contradicts the user, and waits for review"}


def acknowledge(verb: str) -> Callable[[Record, Record], str]:
    return lambda record, values: display.one_line(f"{verb} {record['kind']} {record['id']}")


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
    show=lambda record, values: f"Linked: {output.link(record)}",
)
UNLINK = Command(
    "unlink",
    "Remove a link",
    *LINK.pick("source", "target"),
    Argument("relation", "only this one (default: every link between the two, both ways)"),
    SEEN_FROM,
    examples=["unlink --source service.immich --target nas.ip"],
    show=lambda count, values: display.one_line(f"Unlinked: {values['source']} <-> {values['target']}"),
)
REVERT = Command(
    "revert",
    "Bring back an item's previous value",
    KEY,
    Argument("to", "the revision's number in `show --history` (default: the last)", int),
    SEEN_FROM,
    examples=["revert nas.ip"],
    show=lambda record, values: terminal.shortened(display.one_line(f"Reverted {record['id']} to: {record['text']}")),
)


def _sync_turn(store: Store, dry_run: bool = False, wait: bool = False, **values: Value) -> Synced:
    if "user" not in values and "assistant" not in values:
        values = _turn_from_input() | values
    if inside_own_call():
        return live.report()
    user, assistant, session = (values.get(name, "") for name in ("user", "assistant", "session"))
    turn = Turn(user, assistant, session, project_named(values.get("project")))
    result = live.sync(store, turn, dry_run=dry_run, wait=wait, model=live.legacy_model(store))
    if result["spooled"]:
        notice("The file is locked, so the turn waits beside it. It is stored when the file is free.")
    return result


def _turn_from_input() -> Record:
    if not sys.stdin or sys.stdin.isatty() or not (text := terminal.read_input(is_strict=False)).strip():
        raise UsageError(f"There is no turn. {_NO_TURN}")
    try:
        given = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Standard input is not JSON. {_NO_TURN}") from error
    if not isinstance(given, dict):
        raise UsageError(f"Standard input is not a JSON object. {_NO_TURN}")
    values = validated(_SIDES + _PLACE, given, lambda argument: f'"{argument.name}"')
    if "user" not in values and "assistant" not in values:
        raise UsageError(f"There is no turn. {_NO_TURN}")
    return values


def _show_changes(result: Synced, values: Record) -> str:
    lines = (_line(change, dry_run=values.get("dry_run", False)) for change in result["changes"])
    return "\n".join(dict.fromkeys(map(display.one_line, filter(None, [*lines, result["notice"]]))))


def _line(change: Record, *, dry_run: bool) -> str:
    if change["kind"] == "link":
        return f"Entity link synced: {change['source']} -> {change['target']}"
    kind = change["kind"].capitalize()
    if reason := _NOT_SYNCED.get(change["outcome"]):
        return f"{kind} not synced: {change['id']} ({reason})"
    return f"[DRY-RUN] {kind} {change['id']}: {change['text']}" if dry_run else f"{kind} synced: {change['id']}"


SYNC_TURN = Command(
    "sync-turn",
    "Keep a turn of a conversation, and learn from it",
    *_SIDES,
    *_PLACE,
    Argument("dry_run", "show what the rules would learn; store nothing and ask no model", bool),
    Argument("wait", "digest the conversation now, if there is a model", bool),
    examples=['sync-turn --user "Our staging server moved to 10.0.0.7" --assistant "Noted." --session chat-42'],
    plain=_sync_turn,
    show=_show_changes,
)


EVENT_TYPES = ("task_complete", "decision", "error", "learning", "milestone", "research", "action", "todo", "general")


def show_event(record: Record, values: Record) -> str:
    similar = [_as_hit(**earlier) for earlier in record.get("similar", ())]
    return "\n".join(filter(None, (acknowledge("Added")(record, values), hits_under("Seen before", similar))))


def show_outcome(record: Record, values: Record) -> str:
    lesson = f"; its lesson is {record['learning']}" if "learning" in record else ""
    return display.one_line(f"Closed decision {record['id']} as {record['status']}{lesson}")


def _as_hit(outdated: bool = False, **record: Value) -> Hit:
    hit = Hit(Item(**checked(record)))
    hit.signals = {"outdated": 0.0} if outdated else {}
    return hit


ADD_EVENT = Command(
    "add-event",
    "Store something that happened; an error brings up earlier ones like it",
    Argument("type", f"usually one of {', '.join(EVENT_TYPES)}", required=True),
    Argument("summary", "what happened", required=True, is_long=True),
    Argument("details", "anything more", dict),
    Argument("tags", "words to find it by", list),
    Argument("file", "a file that it touched", list),
    RESOLUTION,
    Argument("id", "a key, to change the event later (default: a new one)"),
    SESSION,
    *(argument for argument in ITEM_FIELDS if argument is not KEYWORDS),
    examples=['add-event --type error --summary "Backup failed: disk full" --file backup.sh --importance high'],
    show=show_event,
)


ADD_DECISION = Command(
    "add-decision",
    "Store a choice; it is pending until `outcome` closes it",
    NEW_KEY.but(help="topic key, such as backup.tool; reuse it when you choose again"),
    Argument("context", "the problem or question", required=True, is_long=True),
    Argument("chosen", "what was chosen", required=True, is_long=True),
    Argument("alternative", "an option that was not taken", list),
    Argument("reasoning", "why", is_long=True),
    CATEGORY,
    SESSION,
    *ITEM_FIELDS,
    examples=['add-decision --id backup.tool --context "Backups fill the disk" --chosen restic --alternative borg'],
    show=acknowledge("Added"),
)


OUTCOME = Command(
    "outcome",
    "Close a decision; its lesson becomes a linked learning",
    KEY,
    Argument("status", "how it turned out", required=True, choices=OUTCOMES),
    Argument("lesson", "what to take from it", is_long=True),
    SEEN_FROM,
    examples=['outcome backup.tool --status success --lesson "Deduplication halved the backups"'],
    show=show_outcome,
)


ADD_PROCEDURE = Command(
    "add-procedure",
    "Store a how-to or an article in Markdown",
    NEW_KEY.but(help="its path of categories, such as deployment/docker-compose"),
    Argument("title", "its title (default: that of its front matter or first heading)"),
    Argument("text", "the Markdown, with or without front matter", required=True, is_long=True),
    *ITEM_FIELDS,
    examples=['add-procedure --id backup/restore --title "Restore a file" --text "Run restic restore latest."'],
    run=lambda memory, title=None, **values: memory.add_procedure(title=title, **values),
    show=acknowledge("Added"),
)


_ADDING = [ADD, ADD_EPISODE, ADD_LEARNING, ADD_EVENT, ADD_DECISION, ADD_PROCEDURE]
COMMANDS = {WRITE: [*_ADDING, UPDATE, OUTCOME, LINK, UNLINK, REVERT, SYNC_TURN]}
