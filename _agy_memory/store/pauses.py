"""The times in which nothing is recorded: everywhere, in one project, or in one conversation.

A pause is kept after its end, so that no later import brings in the transcripts of its time.
"""

from __future__ import annotations

from .. import clock
from ..config import is_off
from ..project import EVERY
from .database import Store

# What a pause holds for. PROCESS is a conversation too: one whose host runs with AGY_MEMORY_OFF.
PROJECT, CONVERSATION, PROCESS = "project", "conversation", "process"
NEVER = 1e12  # the end of one that lasts until it is ended

Pause = tuple[str, str, float, float]  # what it holds for, the name of that, its start and its end


def begin(store: Store, scope: str, name: str, start: float, end: float = NEVER) -> None:
    """One that is running at the start gets the new end."""
    running = "scope = ? AND name = ? AND began <= ? AND ended > ?"
    if not store.run(f"UPDATE pauses SET ended = ? WHERE {running}", end, scope, name, start, start).rowcount:
        store.run("INSERT OR IGNORE INTO pauses VALUES (?, ?, ?, ?)", scope, name, start, end)


def end(store: Store, scope: str, name: str, at: float) -> int:
    """Returns how many were running."""
    running = "scope = ? AND name = ? AND began <= ? AND ended > ?"
    return store.run(f"UPDATE pauses SET ended = ? WHERE {running}", at, scope, name, at, at).rowcount


def covering(store: Store, project: str, session: str, start: float, end: float = 0.0) -> list[str]:
    """The scopes of the pauses that hold at a time, or at any moment up to `end`."""
    holds = f"(scope = '{PROJECT}' AND name IN (?, ?) OR scope IN ('{CONVERSATION}', '{PROCESS}') AND name = ?)"
    sql = f"SELECT scope FROM pauses WHERE {holds} AND began <= ? AND ended > ?"
    is_any = store.value("SELECT 1 FROM pauses")  # most stores have none, and an import asks for each turn
    return store.column(sql, EVERY, project, session, max(start, end), start) if is_any else []


def holds_now(store: Store, project: str = EVERY, session: str = "") -> bool:
    """Whether memory is off: for this process, everywhere, or in the project or conversation that is named."""
    with store.reading():
        return is_off() or bool(covering(store, project, session, clock.now()))


def every(store: Store) -> list[Pause]:
    return store.all("SELECT * FROM pauses")


def adopt(store: Store, pauses: list[Pause]) -> None:
    """Take over those of a later state of the file, with the ends that they have there."""
    store.run_many("INSERT OR REPLACE INTO pauses VALUES (?, ?, ?, ?)", pauses)


def running(store: Store, now: float) -> list[Pause]:
    """Those of projects and of conversations, the newest first."""
    sql = f"SELECT * FROM pauses WHERE scope != '{PROCESS}' AND began <= ? AND ended > ? ORDER BY began DESC"
    return store.all(sql, now, now)
