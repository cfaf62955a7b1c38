"""A turn that has just ended: stored at once, or spooled if the file is locked."""

from __future__ import annotations

from ..errors import BusyError
from ..item import Item, Record
from ..records import to_record
from ..store.database import Store
from . import learning, spool
from .turn import Turn, store_turn

PATIENCE = 3.0  # seconds; longer than a batch of any long job, shorter than a host waits for its hook


def keep(store: Store, turn: Turn, patience: float = PATIENCE) -> Record:
    """Commit a cleaned turn, after those that were spooled before it."""
    if not turn.user and not turn.assistant:
        return _report([], [])
    try:
        spool.replay(store, patience)
        with store.writing(patience):
            stored = store_turn(store, turn)
    except BusyError:
        spool.put(store.path, turn)
        return _report([], []) | {"spooled": True}
    return _report([message.id for message in (stored.user, stored.assistant) if message], stored.learned)


def preview(store: Store, turn: Turn) -> Record:
    """What `keep` would learn. Nothing is written."""
    message = Item(text=turn.user, project=turn.project, agent=turn.agent, source=turn.source, at=turn.at)
    with store.reading():
        return _report([], learning.preview(store, message))


def _report(messages: list[str], learned: list[tuple[Item, str]]) -> Record:
    changes = [to_record(item) | {"outcome": outcome} for item, outcome in learned]
    return {"messages": messages, "changes": changes, "spooled": False}
