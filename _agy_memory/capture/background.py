"""Start the worker, now or when a conversation will have gone idle. Hooks load this, so it imports little."""

from __future__ import annotations

import os
import sys
from io import FileIO

from .. import files
from ..store.database import Store

WORKER, TIMER, SYNC = "worker", "timer", "sync"  # the jobs, each with a lock beside the file

# The folder or archive that holds this package takes the place of the working directory on the child's path.
_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_MAIN = f"import sys; sys.path[0] = sys.argv[1]; from {__package__}.worker import main; main(*sys.argv[2:])"


def start(store: Store, job: str = WORKER, delay: float = 0.0) -> None:
    """Start a job after the commit, unless it is running: it will then find the new work."""
    if held := lock(store, job):
        import subprocess

        with held:
            # The child inherits the lock. The shell returns at once, so it also outlives a host that kills its hook.
            words = [sys.executable, "-c", _MAIN, _ROOT, job, store.path, str(held.fileno()), str(delay)]
            detached = ["/bin/sh", "-c", '"$@" </dev/null >/dev/null 2>&1 &', "sh", *words]
            subprocess.run(detached, pass_fds=[held.fileno()], cwd="/", start_new_session=True)


def lock(store: Store, job: str = WORKER) -> FileIO | None:
    """Return a job's lock; None if another process has it."""
    return files.lock(f"{os.path.realpath(store.path)}.{job}")


def await_lock(store: Store, job: str = WORKER) -> FileIO:
    """Return a job's lock, when the process that has it has ended."""
    held = files.lock(f"{os.path.realpath(store.path)}.{job}", wait=True)
    assert held
    return held
