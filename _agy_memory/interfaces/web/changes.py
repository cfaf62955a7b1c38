"""Answer the calls that change an item or a project, or start a digest.

Each names its item by key and project: after a restore, a row's number may be another item's. Given the `stamp` with
which the page was sent the item, it changes nothing if that has changed since.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from ... import clock
from ...capture import explicit, models, spool, worker
from ...errors import AgyMemoryError, UsageError
from ...item import KNOWLEDGE, End, Item, Record
from ...project import EVERY, project_named
from ...records import as_key, check
from ...results import Forgotten, Plan
from ...store import mentions, queue, read, reports, revisions, withdrawal
from ...store.gate import THE_USER
from ...store.opening import File
from ...upkeep import duplicates, privacy
from ...upkeep import projects as upkept
from . import shapes
from .access import Refusal, Route, Visit

EDITABLE = ("text", "title", "category", "keywords", "status", "importance", "pinned", "expires")
_CHANGED = "This has changed meanwhile. Look at it again."


def update(visit: Visit, id: str, project: str, fields: Record, stamp: str = "") -> None:
    if fixed := fields.keys() - {*EDITABLE, *explicit.VERDICTS}:
        raise UsageError(f"{min(fixed)!r:.60} cannot be changed here. Use `agy-memory update`.")
    with _changing(visit, id, project, stamp) as item:
        explicit.update(visit.store, item, fields, THE_USER)


def revert(visit: Visit, id: str, project: str, to: int, stamp: str = "") -> None:
    with _changing(visit, id, project, stamp) as item:
        explicit.revert(visit.store, item, to)


def outcome(visit: Visit, id: str, project: str, status: str, lesson: str = "", stamp: str = "") -> None:
    with _changing(visit, id, project, stamp) as item:
        explicit.outcome(visit.store, item, status, lesson.strip() or None, THE_USER)


def dismiss(visit: Visit, id: str, project: str, other: str | None = None, stamp: str = "") -> None:
    with _changing(visit, id, project, stamp) as item:
        duplicates.dismiss(visit.store, item, None if other is None else _item(visit, other, project))


def withhold(visit: Visit, id: str, project: str) -> None:
    """Keep a message's whole turn, or another item, from the agent until it is put back."""
    with _changing(visit, id, project) as item:
        withdrawal.withdraw(visit.store, item, clock.now(), End.WITHHELD)


def forget(
    visit: Visit,
    id: str,
    project: str,
    wording: str = "",
    messages: bool = False,
    also: Record | None = None,
    dry_run: bool = False,
) -> Record:
    """Forget an item, and `also` others, given by row. Each must have the `wording` that the page was sent.

    The reply adds the `item`, its `revisions`, `links` and `namesakes`, and the `holders` of its value that stay.
    """
    spool.store_waiting(visit.store)
    with visit.store.reading() as store:
        item = _item(visit, id, project)
        holders = {str(each.n): each for each in mentions.holders(store, item)} if item.layer == KNOWLEDGE else {}
        others = [(read.required(holders.get(n)), seen) for n, seen in (also or {}).items()]
        if any(seen and seen != shapes.text_hash(each) for each, seen in [(item, wording), *others]):
            raise Refusal(HTTPStatus.PRECONDITION_FAILED, f"Nothing was forgotten. {_CHANGED}")
        around = {
            "item": shapes.card(item),
            "revisions": len(revisions.of(store, item)),
            "links": reports.degrees(store, [item.n])[item.n],
            "namesakes": [other.project for other in read.in_any_project(store, item.id) if other.n != item.n],
        }
    chosen = [each for each, _ in others]
    result = privacy.forget_item(visit.store, item, messages, dry_run, chosen)
    staying = [each for each in holders.values() if each.n != item.n and each.id in result.get("mentions", ())]
    return {**result, **around, "holders": list(map(shapes.card, staying))}


@contextmanager
def _changing(visit: Visit, key: str, project: str, stamp: str = "") -> Iterator[Item]:
    """Yield the item inside a write transaction, so that nobody changes it between the check and the change."""
    _item(visit, key, project)  # an unknown one creates no file
    with visit.store.writing() as store:
        item = _item(visit, key, project)
        if stamp and stamp != shapes.stamp(store, item):
            raise Refusal(HTTPStatus.PRECONDITION_FAILED, f"Nothing was saved. {_CHANGED}")
        yield item


def _item(visit: Visit, key: str, project: str) -> Item:
    """Return the item of just that project: a global one must never be changed in its place."""
    with visit.store.reading() as store:
        return read.required(read.by_key(store, key, project))


def projects(visit: Visit) -> Record:
    with visit.store.reading() as store:
        return {"here": visit.here, "projects": upkept.listed(store), "paused": privacy.running_pauses(store)}


def merge(visit: Visit, project: str, into: str, is_paused: bool | None = None, dry_run: bool = False) -> Record:
    """Merge or rename a project. Return its `name` then, whether that `merges`, and who is `paused`."""
    names = [each["project"] for each in upkept.listed(visit.store)]
    name = into if into in names else visit.place(check("The new name", into.strip(), as_key))
    name = project_named(into.strip()) if name == project else name  # back to a name that it has had
    with visit.store.reading() as store:
        paused = sorted({pause.name for pause in upkept.pauses_of(store, project, name)})
    if not dry_run:
        upkept.merge(visit.store, project, name, is_paused=is_paused)
    return {"name": name, "merges": name in names and name != project, "paused": paused}


def pause(visit: Visit, project: str = EVERY, span: str | None = None) -> None:
    privacy.pause(visit.store, project if project == EVERY else visit.place(project), span)


def resume(visit: Visit, project: str = EVERY, session: str | None = None) -> None:
    privacy.resume(visit.store, project, session)


def forget_all(visit: Visit, project: str = "", session: str = "", dry_run: bool = False) -> Forgotten:
    """Forget a whole project or conversation."""
    if bool(project) == bool(session):
        raise UsageError("Name either a project or a session.")
    spool.store_waiting(visit.store)
    if session:
        return privacy.forget_conversation(visit.store, session, dry_run=dry_run)
    return privacy.forget_project(visit.store, project, dry_run=dry_run)


_RUNS: dict[str, Record] = {}  # by database, the last that the page has started
_STARTING = threading.Lock()


def digest_figures(visit: Visit) -> Record:
    with visit.store.reading() as store:
        waiting = queue.figures(store)
        paused = waiting["conversations"] - len(worker.unpaused(store))
        return {**models.figures(store), **waiting, "paused": paused, "run": dict(_RUNS.get(store.path, {}))}


def digest_plan(visit: Visit, project: str, limit: int) -> Plan:
    return worker.digest_all(visit.store, past=(project, 0, limit), dry_run=True)["planned"]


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
            past = project, 0, limit
            done = worker.digest_all(store, past, progress=lambda n, plan: run.update(calls=n, of=plan["calls"]))
        run["changes"] = len(done["changes"])
    except (AgyMemoryError, OSError) as error:
        run["error"] = str(error)
    finally:
        run["is_running"] = False


ROUTES: list[Route] = [update, revert, outcome, dismiss, withhold, forget, projects, merge, pause, resume, forget_all]
ROUTES += [digest_figures, digest_plan, start_digest]
