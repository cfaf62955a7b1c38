"""Store a turn that has just ended, or spool it if the file is locked."""

from __future__ import annotations

import os
from collections.abc import Sequence

from .. import clock
from ..config import is_off, names_a_model, setting
from ..errors import AgyMemoryError, BusyError, UsageError, notice
from ..item import TYPE_CHECKING, Item, Record
from ..records import as_name, check, to_record
from ..store import checkouts, database, pauses, projects, queue, schema, state, usage, write
from ..store.database import Store
from ..text import off_record
from . import background, requests
from .turn import Turn, store_turn

if TYPE_CHECKING:
    from ..results import Synced

_LATER = "The database is locked. This request waits beside it, and is carried out when it is free."
PATIENCE = 2.0  # seconds; longer than a batch of any long job, shorter than a host waits for its hook


def sync(store: Store, turn: Turn, *, dry_run: bool = False, wait: bool = False, model: str = "") -> Synced:
    """Clean a turn and keep it, for the model that is configured, if any. A dry run only says what would be learned."""
    turn = turn.but(session=check("session", turn.session, as_name))
    with store.reading():
        place, turn = turn.project, turn.but(project=checkouts.stored_name(store, turn.project))
        turn.secrets = [*state.get(store, state.SECRETS, [], session=turn.session), *turn.secrets]
        held = pauses.covering(store, turn.project, turn.session, turn.at, clock.now())
    turn = turn.but(providers=_providers(turn.agent, setting("AGY_MEMORY_LLM", model))).cleaned()
    if dry_run:
        return report() if held or is_off() else preview(store, turn)
    pauses.note_seen(store, held)
    if is_off() or not (turn.user or turn.assistant) or (held and turn.request in ("", off_record.REMARK)):
        return report()
    if not held and turn.request != off_record.STOP:
        turn = turn.but(project=projects.for_writing(store, place, patience=0.2))
    elif turn.request != off_record.GO_ON or any(pause.scope == pauses.PROJECT for pause in held):
        turn = turn.but(user="", assistant="")  # not even the spool is to hold its words
    return _keep(store, turn, wait=wait)


def legacy_model(store: Store) -> str:
    """Return the model that the command `sync-turn` uses if AGY_MEMORY_LLM names none."""
    from ..hosts import host_named, wiring
    from ..llm import providers

    is_chosen = state.fetch(store, state.ADOPTED) or "agy" in wiring.chosen_model(host_named("agy")).split(",")
    return providers.legacy_default(is_agy_chosen=is_chosen)


def _providers(host: str, choice: str) -> str:
    if choice in ("", "none"):
        return ""
    from ..llm import providers

    try:
        return providers.for_new_turn(host, choice)
    except UsageError as error:  # a wrong setting must not cost the turn
        notice(f"No model will read this turn. {error}")
        return ""


def _keep(store: Store, turn: Turn, *, wait: bool) -> Synced:
    """Commit a cleaned turn. Its conversation is digested when it has gone idle, or with `wait` here and now."""
    patience = database.PATIENCE if wait else PATIENCE
    try:
        if os.path.isdir(database.spool_folder(store.path)):
            from . import spool

            spool.replay(store, patience)
        with store.writing(patience):
            stored = store_turn(store, turn)
            checkouts.note_tip(store, turn.project, turn.branch if stored.user else "")
            if stored.user and turn.session:  # the agent has just read these words, so they need not be injected
                new = [item for item, outcome in stored.learned if outcome in (write.ADDED, write.UPDATED)]
                usage.note_given(store, stored.user.session, new, turn.at, matched=False)
    except AgyMemoryError as error:
        if turn.request == off_record.STOP and turn.session:
            pauses.begin_in_spool(store, turn.session)
            return report(notice=requests.STOPPED)
        if not isinstance(error, BusyError):
            raise
        from . import spool

        spool.put(store.path, turn)
        background.start(store)  # it waits for the file in our place
        return report(notice=_LATER if turn.request else "", spooled=True)
    result = report([it.id for it in (stored.user, stored.assistant) if it], stored.learned, stored.notice)
    if wait and turn.providers and stored.user:
        result["changes"] += _digest_now(store, stored.user.session)
    elif turn.providers:
        background.start(store, background.TIMER, turn.due_at - clock.now())
    if turn.request == off_record.TAKE_BACK or names_a_model("AGY_MEMORY_EMBED") or state.fetch(store, schema.STALE):
        background.start(store)
    return result


def _digest_now(store: Store, session: str) -> list[Record]:
    from . import worker

    changes = worker.drain(store, session)
    with store.reading():
        if (left := queue.figures(store))["waiting"] and left["last_error"]:
            notice(f"The turn is stored, and still waits for a model. {left['last_error']}")
    return changes


def preview(store: Store, turn: Turn) -> Synced:
    """Return what `sync` would learn. Nothing is written."""
    from . import rules

    message = Item(text=turn.user, project=turn.project, agent=turn.agent, source=turn.source, at=turn.at)
    with store.reading():
        return report([], rules.preview(store, message, turn.statements, turn.origin))


def report(
    messages: Sequence[str] = (), learned: Sequence[tuple[Item, str]] = (), notice: str = "", spooled: bool = False
) -> Synced:
    changes = [to_record(item) | {"outcome": outcome} for item, outcome in learned]
    return {"messages": list(messages), "changes": changes, "spooled": spooled, "notice": notice}
