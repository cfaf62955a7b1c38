"""Commands that get memories out."""

from __future__ import annotations

from ...item import Record, Value
from ...recall import injection
from ...recall.context import DEFAULT_BUDGET
from ...recall.hit import Context, Hit
from ...records import text_argument
from ...store import project_names
from ...store.database import Store
from ...store.read import Filter
from .. import terminal
from ..arguments import FILTERS, KEY, SEEN_FROM, Argument, Command
from . import RECALL

EXPLAIN = Argument("explain", "show each hit's score by signal", bool)


def _prefetch(
    store: Store,
    prompt: str,
    explain: bool = False,
    project: str | None = None,
    agent: str | None = None,
    **values: Value,
) -> Context:
    only = Filter(project_names.meant(store, project), agent=agent and text_argument(agent, "agent"))
    context = injection.prefetch(store, prompt, only, peek=explain, **values)
    return context if explain else Context(context.text, context.hits, [])


def _show_context(context: Context, values: Record) -> str:
    if not values.get("explain"):
        return context.text
    from .. import render

    parts = [context.text or "Nothing would be injected."]
    for title, hits in (("Shown", context.hits), ("Near misses", context.near_misses)):
        if hits:
            parts.append(f"{terminal.bold(title)}\n{render.hits(hits, explain=True)}")
    return "\n\n".join(parts)


def _show_hits(found: list[Hit] | dict[str, list[Hit]], values: Record) -> str:
    from .. import render

    explain = values.get("explain", False)
    if not found:
        terminal.hint("Nothing found. Try fewer or other words, or --project '*' to look in all projects.")
    if isinstance(found, list):
        return render.hits(found, explain=explain)
    return "\n\n".join(f"{terminal.bold(kind)}\n{render.hits(hits, explain=explain)}" for kind, hits in found.items())


def _show_item(record: Record, values: Record) -> str:
    from .. import render

    return render.item(record)


def _show_list(records: list[Record], values: Record) -> str:
    from .. import render
    from .experience import show_sessions

    if values.get("sessions"):
        return show_sessions(records)
    if not records:
        terminal.hint("Nothing to list. Try --kind message or --project '*', or store something with `add`.")
    is_cut = sum(record["kind"] != "link" for record in records) == values.get("limit")
    further = f"Raise --limit, or go on with --offset {values.get('offset', 0) + values.get('limit', 0)}."
    note = f"\n\nOnly the newest {values['limit']} are listed. {further}" if is_cut else ""
    if records and terminal.width() and "project" not in values:
        note += "\n\n" + terminal.dim("For the items of other projects too, add --project '*'.")
    return render.listing(records, with_empty=values.keys() <= {"limit"}) + note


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
    plain=_prefetch,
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
    show=_show_item,
)
LIST = Command(
    "list",
    "List knowledge, or what the filters name",
    *FILTERS,
    Argument("limit", "only the newest N", int),
    Argument("offset", "pass over the newest N", int),
    Argument("sessions", "list conversations instead of items", bool),
    examples=[
        "list --category infra",
        "list --kind event --since yesterday",
        "list --session chat-42 --limit 20 --offset 20",
    ],
    show=_show_list,
)
COMMANDS = {RECALL: [PREFETCH, SEARCH, SHOW, LIST]}
