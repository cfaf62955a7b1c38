"""Commands for events, decisions and procedures, and for looking back on them."""

from __future__ import annotations

from ... import clock
from ...capture.events_and_decisions import REWARDS
from ...item import Item, Record, Value
from ...memory import Memory
from ...recall import context, revisit
from ...recall.hit import Context, Hit
from ...records import checked
from ...text import inert
from .. import terminal
from ..arguments import CATEGORY, ITEM_FIELDS, KEY, KEYWORDS, NEW_KEY, SEEN_FROM, Argument, Command
from . import RECALL, WRITE
from .write import RESOLUTION, SESSION, acknowledge

EVENT_TYPES = ("task_complete", "decision", "error", "learning", "milestone", "research", "action", "todo", "general")
LONGEST_ENTRY = 1_200  # bytes
_TITLES = {
    "warnings": "Warnings: this failed",
    "worked": "What worked",
    "decisions": "Other decisions",
    "lessons": "Lessons",
    "events": "Similar events",
    "episodes": "Similar episodes",
    "procedures": "Procedures",
}


def show_event(record: Record, values: Record) -> str:
    similar = [_as_hit(**earlier) for earlier in record.get("similar", ())]
    return "\n".join(filter(None, (acknowledge("Added")(record, values), _section("Seen before", similar))))


def show_outcome(record: Record, values: Record) -> str:
    lesson = f"; its lesson is {record['learning']}" if "learning" in record else ""
    return inert.one_line(f"Closed decision {record['id']} as {record['status']}{lesson}")


def show_revisit(groups: dict[str, list[Hit]], values: Record) -> str:
    """A lesson that stands beside its decision is not told twice."""
    told = [hit.item.details.get("lesson") for hits in groups.values() for hit in hits]
    groups = groups | {"lessons": [hit for hit in groups["lessons"] if hit.text not in told]}
    choices = [hit.item for hits in groups.values() for hit in hits if hit.kind == "decision"]
    tried = [hit.item for hit in groups.get(revisit.TRIED, ())]
    sections = [_section(title, groups[name]) for name, title in _TITLES.items()]
    fates = [
        _fate(alternative, choice, choices)
        for choice in choices
        if choice not in tried
        for alternative in revisit.alternatives_of(choice)
    ]
    sections.append("\n".join(["[🧭 Turned down]", *fates]) if fates else "")
    return "\n\n".join(filter(None, sections)) or "Nothing like this is on record."


def _fate(alternative: str, choice: Item, others: list[Item]) -> str:
    """A line on an alternative, and one for each time that it was tried."""
    trials = [other for other in others if other is not choice and revisit.is_trial(other, alternative)]
    line = inert.cut(inert.entry(f"{alternative}, in favour of {choice.text}"), LONGEST_ENTRY // 4)
    told = [context.entry(Hit(trial), LONGEST_ENTRY).replace("• ", "\n  Tried: ", 1) for trial in trials]
    return f"• {line} [{context.reference(Hit(choice))}]" + "".join(told)


def show_sessions(sessions: list[Record]) -> str:
    if not sessions:
        terminal.hint("No conversations here. Try --project '*'.")
    return terminal.table(
        [
            (
                each["session"],
                clock.local_time(clock.parse(each["updated_at"])),
                f"{each['messages']} message{'' if each['messages'] == 1 else 's'}",
                each["agent"],
                each["opening"],
            )
            for each in sessions
        ]
    )


def _show_brief(brief: Context, values: Record) -> str:
    if not brief.text:
        terminal.hint("Nothing to report. `list --sessions` shows the conversations, and `add-event` records work.")
    return brief.text


def _as_hit(outdated: bool = False, **record: Value) -> Hit:
    hit = Hit(Item(**checked(record)))
    hit.signals = {"outdated": 0.0} if outdated else {}
    return hit


def _section(title: str, hits: list[Hit]) -> str:
    return "\n".join([f"[🧭 {title}]", *(context.entry(hit, LONGEST_ENTRY) for hit in hits)]) if hits else ""


def _add_procedure(memory: Memory, title: str | None = None, **values: Value) -> Record:
    return memory.add_procedure(title=title, **values)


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
    Argument("status", "how it turned out", required=True, choices=tuple(REWARDS)),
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
    run=_add_procedure,
    show=acknowledge("Added"),
)
REVISIT = Command(
    "revisit",
    "Have we been here before? What failed, what worked, and the lessons",
    Argument("situation", "the problem or plan, in a sentence or two", required=True, positional=True, is_long=True),
    Argument("limit", "the most hits of each group (default: 3)", int),
    SEEN_FROM,
    examples=['revisit "the backup disk is filling up again"'],
    show=show_revisit,
)
BRIEF = Command(
    "brief",
    "Where the project's work stands, and what is open",
    Argument("session", "instead, this conversation's last turns, actions and stored context"),
    Argument("since", "instead, look back to this day: the work, and what kept coming back"),
    Argument("budget", f"the most bytes to print (default: {context.DEFAULT_BUDGET})", int),
    SEEN_FROM,
    examples=["brief", "brief --session chat-42", 'brief --since "last week"'],
    show=_show_brief,
)
COMMANDS = {RECALL: [REVISIT, BRIEF], WRITE: [ADD_EVENT, ADD_DECISION, OUTCOME, ADD_PROCEDURE]}
