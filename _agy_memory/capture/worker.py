"""The one worker of a file. It stores spooled turns, finishes an upgrade, has a model read the queued turns, fills in
missing vectors, and exits.

Whoever holds the lock beside the file is the worker. The system frees it when that process dies, and a turn leaves the
queue in the transaction that applies its reply, so a worker may be killed at any moment.
"""

from __future__ import annotations

import os
import subprocess
import sys
from io import FileIO

from .. import clock, files
from ..errors import AgyMemoryError, BusyError, ModelError, Unavailable, UsageError
from ..item import Record
from ..llm import providers
from ..store import cache, pauses, queue, read, upgrade
from ..store.database import Store
from ..store.opening import File
from . import spool

# The folder or archive that holds this package takes the place of the working directory on the child's path.
_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_MAIN = f"import sys; sys.path[0] = sys.argv[1]; from {__name__} import main; main(sys.argv[2], int(sys.argv[3]))"


def start(store: Store) -> None:
    """Call it after the commit. A worker that is already running will find the new work."""
    if lock := _lock(store):
        with lock:
            # The child inherits the lock. The shell returns at once, which leaves us no process to wait for.
            worker = [sys.executable, "-c", _MAIN, _ROOT, store.path, str(lock.fileno())]
            subprocess.run(
                ["/bin/sh", "-c", '"$@" &', "sh", *worker],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[lock.fileno()],
                cwd="/",
                start_new_session=True,
            )


def main(path: str, descriptor: int) -> None:
    """The detached process."""
    from . import scrubbing

    store, began = File(path), clock.now()
    lock: FileIO | None = FileIO(descriptor)
    while lock:
        with lock:
            spool.replay(store)
            upgrade.finish(store)
            scrubbing.scrub(store)
            _work(store, began)
            seen = _count(store)
            _fill_vectors(store)
        # Whoever came while the lock was held has left their work to us.
        has_work = spool.waiting(path) or _next_providers(store, began) or _count(store) != seen
        lock = _lock(store) if has_work else None
    store.close()


def drain(store: Store, *, hasten: bool = False) -> Record:
    """Work off the queue in this process, after any running worker. With `hasten`, no turn waits out its backoff."""
    extracted, changes, began = 0, list[Record](), clock.now()
    spool.replay(store)
    with store.reading():
        is_waiting = queue.figures(store)["waiting"]
    if is_waiting and (lock := _lock(store, wait=True)):
        with lock:
            if hasten:
                with store.writing():
                    queue.hasten(store)
            began = clock.now()
            extracted, changes = _work(store, began)
    if spool.waiting(store.path) or _next_providers(store, began):
        start(store)
    with store.reading():
        return {"extracted": extracted, "changes": changes, **queue.figures(store)}


def _work(store: Store, began: float) -> tuple[int, list[Record]]:
    """A turn that fails becomes due after `began`, so each is tried once and the loop ends."""
    extracted, changes = 0, []
    while packed := _next_providers(store, began):
        done, changed = _read_batch(store, packed, began)
        extracted += done
        changes += changed
    if extracted:
        with store.writing():
            cache.prune(store, began)
    return extracted, changes


def _read_batch(store: Store, packed: str, began: float) -> tuple[int, list[Record]]:
    from .model import (
        asking,
        deciding,
        proposals,
        reading,  # a hook that only starts the worker needs none of these
    )

    entries: list[queue.Entry] = []
    try:
        with store.reading():
            entries, epoch = queue.next_batch(store, packed, began, reading.MOST_TURNS), cache.epoch(store)
            if not entries:
                return 0, []
            given = reading.prepare(store, entries)
        entries = given.entries
        question = (reading.INSTRUCTIONS, given.data, reading.SCHEMA)
        allowed = providers.for_queued_turn(packed)
        proposed = asking.ask(store, allowed, *question, lambda reply: proposals.parse(reply, len(entries)))
        with store.writing():
            asking.check_epoch(store, epoch)
            if not all(queue.holds(store, entry) for entry in entries):
                return 0, []
            for entry in entries:
                queue.finish(store, entry)
            return len(entries), deciding.apply(store, given, proposed)
    except asking.Overtaken:
        return 0, []  # the batch is read again, without what was forgotten
    except (BusyError, UsageError):
        raise  # no fault of the turn
    except Exception as error:
        if not entries:
            raise
        _note_failure(store, packed, entries, error, max(began, clock.now()))
        return 0, []


def _note_failure(store: Store, packed: str, entries: list[queue.Entry], error: Exception, now: float) -> None:
    """A detached worker has nobody to tell, so even a bug is written down, and holds up no other turn."""
    message = (
        str(error) if isinstance(error, AgyMemoryError) else f"A bug stopped this: {error!r:.200}. Please report it."
    )
    with store.writing():
        if not isinstance(error, Unavailable):
            for entry in entries:
                queue.fail(store, entry, message, now)
        if isinstance(error, Unavailable) or (isinstance(error, ModelError) and error.pause):
            queue.postpone(store, packed, message, now + max(error.pause, 1))


def _next_providers(store: Store, now: float) -> str:
    """Turns that this process may not send anywhere are left as they are."""
    with store.reading():
        due = [] if pauses.holds_now(store) else queue.due_for(store, now)
        return next(filter(providers.for_queued_turn, due), "")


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


def _lock(store: Store, *, wait: bool = False) -> FileIO | None:
    """None if another process is the worker."""
    return files.lock(f"{os.path.realpath(store.path)}.worker", wait=wait)
