"""A turn that has just ended: stored at once, or spooled if the file is locked."""

from __future__ import annotations

from dataclasses import replace

from .. import clock
from ..config import is_off
from ..errors import AgyMemoryError, BusyError, UsageError, notice
from ..item import Item
from ..llm import embedding, providers
from ..records import as_name, check, to_record
from ..results import Synced
from ..store import database, pauses, project_names, projects, state, upgrade, usage, write
from ..store.database import Store
from ..text import off_record
from . import requests, spool, worker
from .rules import learning
from .turn import Turn, store_turn

_LATER = "The database is locked. This request waits beside it, and is carried out when it is free."
PATIENCE = 2.0  # seconds; longer than a batch of any long job, shorter than a host waits for its hook


def sync(store: Store, turn: Turn, *, dry_run: bool = False, wait: bool = False, model: str = "") -> Synced:
    """Clean a turn and keep it, for the model that is configured, if any. A dry run only says what would be learned."""
    turn = replace(turn, session=check("session", turn.session, as_name))
    with store.reading():
        place, turn = turn.project, replace(turn, project=project_names.known(store, turn.project))
        turn = replace(turn, secrets=[*state.get(store, state.SECRETS, [], session=turn.session), *turn.secrets])
        held = pauses.covering(store, turn.project, turn.session, turn.at, clock.now())
    try:
        turn = replace(turn, providers=providers.for_new_turn(model))
    except UsageError as error:  # a wrong setting must not cost the turn
        notice(f"No model will read this turn. {error}")
    turn = turn.cleaned()
    if dry_run:
        return preview(store, turn)
    pauses.note_seen(store, held)
    if is_off() or not (turn.user or turn.assistant) or (held and turn.request in ("", off_record.REMARK)):
        return _report([], [])
    if not held and turn.request != off_record.STOP:
        turn = replace(turn, project=projects.settled(store, place, patience=0.2))
    elif turn.request != off_record.GO_ON or any(pause.scope == pauses.PROJECT for pause in held):
        turn = replace(turn, user="", assistant="")  # not even the spool is to hold its words
    return _keep(store, turn, wait=wait)


def legacy_model(store: Store) -> str:
    """Return the model that the command `sync-turn` uses if AGY_MEMORY_LLM names none."""
    from ..hosts import host_named, wiring

    with store.reading():
        is_legacy = state.get(store, state.ADOPTED)
    return providers.legacy_default(
        is_agy_chosen=is_legacy or "agy" in wiring.chosen_model(host_named("agy")).split(",")
    )


def _keep(store: Store, turn: Turn, *, wait: bool) -> Synced:
    """Commit a cleaned turn, then have a model read it: in the background, or with `wait` here."""
    patience = database.PATIENCE if wait else PATIENCE
    _ = turn.extracted  # read now, so that no lock is held meanwhile
    try:
        spool.replay(store, patience)
        with store.writing(patience):
            stored = store_turn(store, turn)
            if stored.user and turn.session:  # the agent has just read these words, so they need not be injected
                new = [item for item, outcome in stored.learned if outcome == write.ADDED]
                usage.note_given(store, stored.user.session, new, turn.at, matched=False)
    except AgyMemoryError as error:
        if turn.request == off_record.STOP and turn.session:
            pauses.begin_beside(store, turn.session)
            return {"messages": [], "changes": [], "spooled": False, "notice": requests.STOPPED}
        if not isinstance(error, BusyError):
            raise
        spool.put(store.path, turn)
        worker.start(store)  # it waits for the file in our place
        return {"messages": [], "changes": [], "spooled": True, "notice": _LATER if turn.request else ""}
    todos = [(event, outcome) for event, outcome in stored.events if event.category == "todo"]
    report = _report([message.id for message in (stored.user, stored.assistant) if message], stored.learned + todos)
    report["notice"] = stored.notice
    if wait and turn.providers:
        drained = worker.drain(store)
        report["changes"] += drained["changes"]
        if drained["waiting"] and drained["last_error"]:
            notice(f"The turn is stored, and still waits for a model. {drained['last_error']}")
    is_scrub_due = turn.request == off_record.TAKE_BACK
    if (turn.providers and not wait) or is_scrub_due or embedding.is_set() or upgrade.is_unfinished(store):
        worker.start(store)
    return report


def preview(store: Store, turn: Turn) -> Synced:
    """Return what `sync` would learn. Nothing is written."""
    message = Item(text=turn.user, project=turn.project, agent=turn.agent, source=turn.source, at=turn.at)
    with store.reading():
        return _report([], learning.preview(store, message, turn.extracted, turn.origin))


def _report(messages: list[str], learned: list[tuple[Item, str]]) -> Synced:
    changes = [to_record(item) | {"outcome": outcome} for item, outcome in learned]
    return {"messages": messages, "changes": changes, "spooled": False, "notice": ""}
