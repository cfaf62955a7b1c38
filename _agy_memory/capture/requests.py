"""Do what the user asks of memory in a conversation, and say each time what came of it."""

from __future__ import annotations

from .. import clock
from ..item import USER, End, Item
from ..store import conversations, pauses, state, withdrawal, write
from ..store.database import Store
from ..store.pauses import Pause
from ..text import off_record

STOPPED = 'Recording stopped for this conversation. Say "back on the record" to go on.'
UNNAMED = "This turn was not saved. Recording goes on, as it has no session. `agy-memory pause` stops it."
_NOTHING_FORGOTTEN = "Nothing was forgotten: no one memory clearly fits. `agy-memory search` and `forget` remove it."
SAME_REQUEST = 2.0  # seconds by which two sightings of it may differ


def switch_recording(store: Store, request: str, host: str, project: str, session: str, at: float) -> str:
    """Stop or resume the recording of a conversation. Return what to tell the user; empty for any other request."""
    if request not in (off_record.STOP, off_record.GO_ON):
        return ""
    pauses.store_waiting(store)
    covering = pauses.covering(store, project, session, at, at + SAME_REQUEST)
    held = [pause for pause in covering if pause.scope == pauses.CONVERSATION]
    if request == off_record.GO_ON:
        pauses.end(store, held, at)
        is_paused = pauses.covering(store, project, session, at)
        return "Recording stays paused here. `agy-memory resume` ends that." if is_paused else "Recording is on."
    if session and not held:
        pauses.begin(store, Pause(pauses.CONVERSATION, session, at, host=host, place=project))
    return STOPPED if session else UNNAMED


def carry_out(store: Store, request: str, subject: str, project: str, session: str, at: float, own: Item | None) -> str:
    """Withdraw an item, or take back the turn before the request's `own` message. Return what to tell the user."""
    if request == off_record.REMARK:
        return "That was not saved."
    if request == off_record.FORGET:
        if not (item := withdrawal.meant_by(store, subject, project, at)):
            return _NOTHING_FORGOTTEN
        withdrawal.withdraw(store, item, at)
        return withdrawal_notice(item.id)
    prompts = (message for message in conversations.last_messages(store, session, 4, at) if message.speaker == USER)
    last = [prompt for prompt in prompts if prompt.n != (own and own.n)]
    if not own or not last or last[-1].text == off_record.WITHHELD:
        return "Nothing was taken back: no turn before this one is stored in its conversation."
    from ..store import forget

    turn = conversations.turn_with_actions(store, last[-1], at)
    if request == off_record.TAKE_BACK:
        forget.erase_history(store, turn, at)
        return "The turn before this one was removed from memory."
    withdrawal.end(store, turn + conversations.learned_from(store, last[-1]), End.WITHDRAWN, at)
    return f"The turn before this one left recall. `agy-memory update {last[-1].id} --expires never` puts it back."


def withdrawal_notice(name: str, *, is_conversation: bool = False) -> str:
    words = f"--session {name}" if is_conversation else f"{name} --messages"
    return f"{name} was withdrawn. `agy-memory forget {words}` erases it for good."


def stop_latest(store: Store, host: str, project: str) -> bool:
    """Pause a project's last active conversation, from its last prompt on. Tell whether there is a recent one."""
    if latest := _latest(store, host, project):
        with store.writing():
            its_host, _, given = conversations.address(store, latest)
            waiting = [it["at"] for it in state.get(store, state.PROMPTS, [], session=latest) if not it["is_stored"]]
            state.remove(store, state.PROMPTS, session=latest)
            began = min(waiting[-1:] or [clock.now()]) - SAME_REQUEST
            for event in conversations.last_actions(store, latest, -1, began) if waiting else ():
                write.remove(store, event)
            switch_recording(store, off_record.STOP, its_host, project, given, began)
    return bool(latest)


def tell_later(store: Store, host: str, project: str, notice: str) -> None:
    """Leave a notice for the next hook of a project's last active conversation."""
    if latest := _latest(store, host, project):
        store.try_write(lambda: state.add(store, state.NOTICES, notice, session=latest), SAME_REQUEST)


def _latest(store: Store, host: str, project: str) -> str:
    with store.reading():
        return conversations.last_active(store, project, host, clock.now() - pauses.RECENT)
