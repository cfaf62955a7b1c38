"""The routes of the digest: what it has cost, what waits, and a run over past conversations."""

from __future__ import annotations

import threading

from ....capture import asking, worker
from ....capture.digest import reading
from ....errors import AgyMemoryError
from ....item import Record
from ....results import Plan
from ....store import queue
from ....store.opening import File
from .visit import Route, Visit

_RUNS: dict[str, Record] = {}  # by database, the last that the page has started
_STARTING = threading.Lock()


def digest_figures(visit: Visit) -> Record:
    with visit.store.reading() as store:
        waiting = queue.figures(store)
        paused = waiting["conversations"] - len(reading.unpaused(store))
        return {**asking.figures(store), **waiting, "paused": paused, "run": dict(_RUNS.get(store.path, {}))}


def digest_plan(visit: Visit, project: str, limit: int) -> Plan:
    return worker.digest(visit.store, past=(project, 0, limit), dry_run=True)["planned"]


def start_digest(visit: Visit, project: str, limit: int) -> None:
    """Digest a project's last conversations, and all that waits, in a thread. If `ui` stops, the rest waits again."""
    with _STARTING:
        if _RUNS.get(path := visit.store.path, {}).get("is_running"):
            raise AgyMemoryError("A digest is running already. Wait until it has ended.")
        _RUNS[path] = {"is_running": True, "calls": 0, "of": 0, "changes": 0, "error": ""}
    threading.Thread(target=_digest, args=(path, project, limit), daemon=True).start()


def _digest(path: str, project: str, limit: int) -> None:
    run = _RUNS[path]
    try:
        with File(path) as store:
            done = worker.digest(
                store, past=(project, 0, limit), progress=lambda calls, plan: run.update(calls=calls, of=plan["calls"])
            )
        run["changes"] = len(done["changes"])
    except (AgyMemoryError, OSError) as error:
        run["error"] = str(error)
    finally:
        run["is_running"] = False


ROUTES: list[Route] = [digest_figures, digest_plan, start_digest]
