"""The worker of a file: it stores spooled turns, finishes an upgrade, digests what is due, syncs, and fills in vectors.

Whoever holds the lock beside the file is the worker. The system frees it when that process dies, and turns leave the
queue in the transaction that applies their digest, so a worker may be killed at any moment.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from itertools import count

from .. import clock
from ..errors import AgyMemoryError, ModelError, UsageError
from ..item import Record
from ..results import Digested, Plan
from ..store import pauses, queue, read, transfer, upgrade
from ..store.database import Store
from ..store.opening import File
from . import background, scrubbing, spool, syncing
from .digest import reading

TICK = 5.0  # seconds between the timer's looks at the queue
LONGEST_WAIT = 3_600.0  # what is due later is left to the next conversation

Progress = Callable[[int, Plan], None]  # it is told the calls so far


def main(job: str, path: str, descriptor: str, delay: str) -> None:
    """Run as the detached process, which has inherited its job's lock."""
    with File(path) as store:
        if job == background.TIMER:
            with FileIO(int(descriptor)):
                _wait_for_idle_conversations(store, time.monotonic() + float(delay))
        else:
            _work(store, FileIO(int(descriptor)))


def digest(
    store: Store,
    *,
    past: tuple[str, float, int | None] | None = None,
    dry_run: bool = False,
    progress: Progress = lambda calls, plan: None,
) -> Digested:
    """Digest all that waits, whatever has failed before.

    `past` adds a project's conversations: since when, how many.
    """
    if dry_run:
        with transfer.rehearsal(store) as copy:
            if past:
                reading.queue_past(copy, *past)
            return _report(copy, reading.plan(copy), 0, [])
    spool.replay(store)
    if past:
        reading.queue_past(store, *past)
    with background.await_lock(store):
        with store.writing():
            queue.hasten(store)
        planned, calls = reading.plan(store), count(1)
        progress(0, planned)
        changes = reading.read_due(store, lambda: progress(next(calls), planned))
    _hand_over(store)
    return _report(store, planned, next(calls) - 1, changes)


def drain(store: Store, session: str | None = None) -> list[Record]:
    """Digest what is due in this process, after any running worker, with a `session` that counts as over now."""
    spool.replay(store)
    if session is not None:
        with store.writing():
            queue.make_due(store, session)
    changes = []
    if reading.due(store, clock.now()):
        with background.await_lock(store):
            changes = reading.read_due(store)
    _hand_over(store)
    return changes


def _report(store: Store, planned: Plan, calls: int, changes: list[Record]) -> Digested:
    with store.reading():
        return {"planned": planned, "calls": calls, "changes": changes, **queue.figures(store)}


def _hand_over(store: Store) -> None:
    """Start a worker for those who came while this process held its lock."""
    if _has_work(store):
        background.start(store)


def _work(store: Store, lock: FileIO | None) -> None:
    while lock:
        with lock:
            spool.replay(store)
            upgrade.finish(store)
            scrubbing.scrub(store)
            reading.read_due(store)
            with suppress(AgyMemoryError):  # `status` shows it, and the next run tries again
                syncing.if_set_up(store)
            seen = _count(store)
            _fill_vectors(store)
        # Whoever came while the lock was held has left their work to us.
        lock = background.lock(store) if _has_work(store) or _count(store) != seen else None


def _has_work(store: Store) -> bool:
    return bool(spool.waiting(store.path) or reading.due(store, clock.now()))


def _wait_for_idle_conversations(store: Store, not_before: float) -> None:
    """Work whenever a conversation becomes due, until none will soon."""
    while True:
        time.sleep(TICK)
        if not os.path.exists(store.path) or not reading.due(store, clock.now() + LONGEST_WAIT):
            return
        if time.monotonic() >= not_before and _has_work(store):
            _work(store, background.lock(store))
        store.close()


def _fill_vectors(store: Store) -> None:
    from ..llm.embedding import configured
    from .embedding import fill

    try:
        if (embedder := configured()) and not pauses.holds_now(store):
            fill(store, embedder)
    except (ModelError, UsageError):  # `status` shows the gap and `doctor` its cause; the next worker goes on
        return


def _count(store: Store) -> int:
    with store.reading():
        return read.count(store)
