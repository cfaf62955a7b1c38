"""Declare the commands that get memories out."""

from __future__ import annotations

from ...item import Item, Record, Value
from ...recall import context, revisit
from ...recall.context import DEFAULT_BUDGET
from ...recall.hit import Context, Hit
from ...text import display
from .. import output, terminal
from ..arguments import FILTERS, KEY, SEEN_FROM, Argument, Command
from . import RECALL

EXPLAIN = Argument("explain", "show each hit's score by signal", bool)


def _prefetch(memory: Value, **values: Value) -> Context:
    found: Context = memory.prefetch(**values)
    return found if values.get("explain") else Context(found.text, found.hits)


def _show_context(found: Context, values: Record) -> str:
    if not values.get("explain"):
        return found.text

    parts = [found.text or "Nothing would be injected."]
    for title, hits in (("Shown", found.hits), ("Near misses", found.near_misses)):
        if hits:
            parts.append(f"{terminal.bold(title)}\n{output.hits(hits, explain=True)}")
    return "\n\n".join(parts)


def _show_hits(found: list[Hit] | dict[str, list[Hit]], values: Record) -> str:

    explain = values.get("explain", False)
    if not found:
        terminal.hint("Nothing found. Try fewer or other words, or --project '*' to look in all projects.")
    if isinstance(found, list):
        return output.hits(found, explain=explain)
    return "\n\n".join(f"{terminal.bold(kind)}\n{output.hits(hits, explain=explain)}" for kind, hits in found.items())


def _show_list(records: list[Record], values: Record) -> str:
    if values.get("sessions"):
        if not records:
            terminal.hint("No conversations here. Try --project '*'.")
        return output.sessions(records)
    if not records:
        terminal.hint("Nothing to list. Try --kind message or --project '*', or store something with `add`.")
    is_cut = sum(record["kind"] != "link" for record in records) == values.get("limit")
    further = f"Raise --limit, or go on with --offset {values.get('offset', 0) + values.get('limit', 0)}."
    note = f"\n\nOnly the newest {values['limit']} are listed. {further}" if is_cut else ""
    if records and terminal.width() and "project" not in values:
        note += "\n\n" + terminal.dim("For the items of other projects too, add --project '*'.")
    return output.listing(records, with_empty=values.keys() <= {"limit"}) + note


PREFETCH = Command(
    "prefetch",
    "Print the few memories that matter for a prompt, or nothing",
    Argument("prompt", "what the user typed", required=True, positional=True, is_long=True),
    Argument("budget", f"the most bytes to print (default: {DEFAULT_BUDGET})", int),
    Argument("session", "the conversation, whose recent turns give context"),
    *(argument for argument in FILTERS if argument.name == "agent"),
    SEEN_FROM,
    EXPLAIN.but(help="show each hit's score by signal, and why near misses were left out"),
    examples=['prefetch "Wie lautet die IP für Immich?"', 'prefetch --explain "restart it" --session chat-42'],
    run=_prefetch,
    show=_show_context,
)
SEARCH = Command(
    "search",
    "Find the best matches of any kind, however weak",
    Argument("query", "words, an identifier or a question", required=True, positional=True, is_long=True),
    Argument("limit", "the most hits (default: 10)", int),
    *FILTERS,
    Argument("group", "group the hits by kind", bool),
    EXPLAIN,
    examples=["search backup", 'search "disk full" --kind event --since "last month"'],
    show=_show_hits,
)
SHOW = Command(
    "show",
    "Print one item with its links",
    KEY,
    Argument("history", "also its earlier values", bool),
    Argument("around", "also N turns before and after it", int),
    SEEN_FROM,
    examples=["show nas.ip --history", "show message.3f2a9c1e5b7d8046 --around 2"],
    show=lambda record, values: output.whole_item(record),
)
LIST = Command(
    "list",
    "List knowledge, or what the filters name",
    *FILTERS,
    Argument("limit", "only the newest N", int),
    Argument("offset", "pass over the newest N", int),
    Argument("sessions", "list conversations instead of items", bool),
    examples=["list --category infra", "list --kind event --since yesterday", "list --session chat-42 --offset 20"],
    show=_show_list,
)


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


def show_revisit(groups: dict[str, list[Hit]], values: Record) -> str:
    """Return the groups as text. A lesson that stands beside its decision is not shown twice."""
    lessons = [hit.item.details.get("lesson") for hits in groups.values() for hit in hits]
    groups = groups | {"lessons": [hit for hit in groups["lessons"] if hit.text not in lessons]}
    choices = [hit.item for hits in groups.values() for hit in hits if hit.kind == "decision"]
    tried = [hit.item for hit in groups.get(revisit.TRIED, ())]
    sections = [hits_under(title, groups[name]) for name, title in _TITLES.items()]
    chosen = (choice for choice in choices if choice not in tried)
    lines = [_turned_down(other, choice, choices) for choice in chosen for other in revisit.alternatives_of(choice)]
    sections.append("\n".join(["[🧭 Turned down]", *lines]) if lines else "")
    return "\n\n".join(filter(None, sections)) or "Nothing like this is on record."


def _turned_down(alternative: str, choice: Item, others: list[Item]) -> str:
    """Return a line on an alternative, and one for each time that it was tried."""
    trials = [other for other in others if other is not choice and revisit.is_trial(other, alternative)]
    line = display.escaped(f"{alternative}, in favour of {choice.text}", LONGEST_ENTRY // 4)
    entries = [context.entry(Hit(trial), LONGEST_ENTRY).replace("• ", "\n  Tried: ", 1) for trial in trials]
    return f"• {line} [{context.reference(Hit(choice))}]" + "".join(entries)


def _show_brief(brief: Context, values: Record) -> str:
    if not brief.text:
        terminal.hint("Nothing to report. `list --sessions` shows the conversations, and `add-event` records work.")
    return brief.text


def hits_under(title: str, hits: list[Hit]) -> str:
    return "\n".join([f"[🧭 {title}]", *(context.entry(hit, LONGEST_ENTRY) for hit in hits)]) if hits else ""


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


COMMANDS = {RECALL: [PREFETCH, SEARCH, SHOW, LIST, REVISIT, BRIEF]}
