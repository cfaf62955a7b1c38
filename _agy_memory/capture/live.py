"""A turn that has just ended: stored at once, or spooled if the file is locked."""

from __future__ import annotations

from dataclasses import replace

from ..config import is_off
from ..errors import BusyError, UsageError, notice
from ..item import Item
from ..llm import embedding, providers
from ..records import as_name, check, to_record
from ..results import Synced
from ..store import database, pauses, project_names, projects, state, upgrade, usage, write
from ..store.database import Store
from ..text import off_record
from . import spool, worker
from .rules import learning, recheck
from .turn import Turn, store_turn

PATIENCE = 2.0  # seconds; longer than a batch of any long job, shorter than a host waits for its hook


def sync(
    store: Store, turn: Turn, *, dry_run: bool = False, wait: bool = False, agy_by_default: bool = False
) -> Synced:
    """Clean a turn and keep it, for the model that is configured, if any. A dry run only says what would be learned."""
    turn = replace(turn, session=check("session", turn.session, as_name))
    with store.reading():
        place, turn = turn.project, replace(turn, project=project_names.known(store, turn.project))
        turn = replace(turn, secrets=[*state.get(store, state.SECRETS, [], session=turn.session), *turn.secrets])
    try:
        turn = replace(turn, providers=providers.for_new_turn(agy_by_default=agy_by_default))
    except UsageError as error:  # a wrong setting must not cost the turn
        notice(f"No model will read this turn. {error}")
    if dry_run:
        return preview(store, turn.cleaned())
    turn = turn.cleaned()
    if (turn.user or turn.assistant) and not pauses.holds_now(store, turn.project, turn.session):
        turn = replace(turn, project=str(projects.settled(store, place, patience=0.2)))
    return keep(store, turn, wait=wait)


def keep(store: Store, turn: Turn, *, wait: bool = False) -> Synced:
    """Commit a cleaned turn, then have a model read it: in the background, or with `wait` here."""
    is_paused = not turn.switch and pauses.holds_now(store, turn.project, turn.session)
    if is_off() or is_paused or not (turn.user or turn.assistant or turn.switch):
        return _report([], [])
    if turn.switch == off_record.STOP:  # not even the spool is to hold its words
        turn = Turn("", session=turn.session, at=turn.at, switch=turn.switch)
    patience = database.PATIENCE if wait else PATIENCE
    _ = turn.extracted  # read now, so that no lock is held meanwhile
    try:
        spool.replay(store, patience)
        with store.writing(patience):
            recheck.leading(store)
            stored = store_turn(store, turn)
            if turn.session:  # the agent has just read these words, so they need not be injected
                new = [item for item, outcome in stored.learned if outcome == write.ADDED]
                usage.note_given(store, turn.session, new, turn.at, matched=False)
    except BusyError:
        spool.put(store.path, turn)
        worker.start(store)  # it waits for the file in our place
        return {"messages": [], "changes": [], "spooled": True}
    todos = [(event, outcome) for event, outcome in stored.events if event.category == "todo"]
    report = _report([message.id for message in (stored.user, stored.assistant) if message], stored.learned + todos)
    if wait and turn.providers:
        drained = worker.drain(store)
        report["changes"] += drained["changes"]
        if drained["waiting"] and drained["last_error"]:
            notice(f"The turn is stored, and still waits for a model. {drained['last_error']}")
    if (turn.providers and not wait) or embedding.is_set() or upgrade.is_unfinished(store):
        worker.start(store)
    return report


def preview(store: Store, turn: Turn) -> Synced:
    """What `keep` would learn. Nothing is written."""
    message = Item(text=turn.user, project=turn.project, agent=turn.agent, source=turn.source, at=turn.at)
    with store.reading():
        return _report([], learning.preview(store, message, turn.extracted))


def _report(messages: list[str], learned: list[tuple[Item, str]]) -> Synced:
    changes = [to_record(item) | {"outcome": outcome} for item, outcome in learned]
    return {"messages": messages, "changes": changes, "spooled": False}
