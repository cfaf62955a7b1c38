"""Reads what is open and what was done, for a brief."""

from __future__ import annotations

from ..item import LOGGED, STATED, TRANSCRIPT, Item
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
