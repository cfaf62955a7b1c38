"""Reads what a brief is made of, and the list of conversations."""

from __future__ import annotations

from .. import clock
from ..item import LOGGED, STATED, TRANSCRIPT, Item, Record
from . import rows
from .database import Store
from .rows import Filter

# These types of event wait for a resolution.
_IS_OPEN = """(
    category IN ('error', 'todo') AND status != 'resolved' AND json_extract(details, '$.resolution') IS NULL
)"""

_IS_TOOL_USE = f"(category = 'action' AND source = '{LOGGED}' AND session != '')"
_IS_FROM_RULES = f"(source IN ('{STATED}', '{TRANSCRIPT}'))"


def open_events(store: Store, only: Filter, since: float, limit: int) -> list[Item]:
    """Newest first."""
    clause = f"kind = 'event' AND at >= ? AND {_IS_OPEN} AND {only.sql} ORDER BY at DESC, n DESC LIMIT ?"
    return rows.where(store, clause, since, *only.values, limit)


def pending_decisions(store: Store, only: Filter, said_since: float, limit: int) -> list[Item]:
    """Newest first. Those that the rules found in a conversation come last, and only if they were said since then."""
    only = only.also(kind="decision", status="pending")
    clause = f"(NOT {_IS_FROM_RULES} OR updated_at >= ?) AND {only.sql}"
    order = f"{_IS_FROM_RULES}, at DESC, n DESC"
    return rows.where(store, f"{clause} ORDER BY {order} LIMIT ?", said_since, *only.values, limit)


def done(store: Store, only: Filter, since: float, earliest: float, limit: int) -> list[Item]:
    """The events that happened or were resolved since then, weightiest first. None is older than `earliest`."""
    is_recent = "(at >= ? OR updated_at >= ? AND category IN ('error', 'todo'))"
    clause = f"kind = 'event' AND at >= ? AND {is_recent} AND NOT {_IS_OPEN} AND NOT {_IS_TOOL_USE} AND {only.sql}"
    order = "importance DESC, at DESC, n DESC"
    return rows.where(store, f"{clause} ORDER BY {order} LIMIT ?", earliest, since, since, *only.values, limit)


def tool_uses(store: Store, only: Filter, since: float) -> list[Item]:
    """The edits and commands that hooks have logged since then, newest first."""
    clause = f"kind = 'event' AND at >= ? AND {_IS_TOOL_USE} AND {only.sql} ORDER BY at DESC, n DESC"
    return rows.where(store, clause, since, *only.values)


def of_session(store: Store, session: str, kinds: tuple[str, ...], limit: int) -> list[Item]:
    """What a conversation stored besides its messages, newest first."""
    only = Filter(kind=kinds)
    clause = f"session = ? AND session != '' AND position = 0 AND {only.sql.replace('kind', '+kind')}"  # by session
    return rows.where(store, f"{clause} ORDER BY updated_at DESC, n DESC LIMIT ?", session, *only.values, limit)


def sessions(store: Store, only: Filter, limit: int) -> list[Record]:
    """The last active first, each with the start of its first message."""
    found = store.all(
        "SELECT session, max(agent), max(project), sum(kind = 'message'), count(*), min(at), max(updated_at) "
        f"FROM items WHERE session != '' AND {only.sql} GROUP BY session ORDER BY 7 DESC, 1 LIMIT ?",
        *only.values,
        limit,
    )
    first = "SELECT substr(text, 1, 200) FROM items WHERE session = ? AND session != '' AND position ORDER BY position"
    return [
        {"session": session, "agent": agent, "project": project, "messages": messages, "items": items}
        | {"at": clock.iso(start), "updated_at": clock.iso(end), "opening": store.value(first, session) or ""}
        for session, agent, project, messages, items, start, end in found
    ]
