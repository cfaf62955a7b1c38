"""Stores one turn of a conversation: both messages, and the knowledge that the rules find in the user's.

A turn may arrive more than once: from a hook that fires twice, from the spool, or later in a transcript with slightly
other times. The same words may also be said again. A message's key is therefore made of its conversation and its words,
with a number for each repeat, and times decide whether a turn is a repeat or one that is already there.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from .. import clock
from ..item import (
    AGENT,
    ASSISTANT,
    BRANCH,
    HISTORY,
    IMPORTED_AT,
    PACKAGE,
    REPLY,
    STATED,
    TRANSCRIPT,
    USER,
    Item,
    Record,
)
from ..project import package_in
from ..records import as_name, as_text, check, digest
from ..store import conversations, markers, pauses, queue, read, state, usage, write
from ..store.database import Store
from ..store.transfer import FORGOTTEN
from ..text import cues, off_record
from ..text.secrets import Redactor
from .cleaning import clean, clean_prompt, without_injected
from .rules.extraction import NOTHING, Extracted, extract
from .rules.learning import keep_event, learn

PAUSED, COPIED, WITHDRAWN = "paused", "copied", "withdrawn"  # outcomes
IMPORTANCE = {"user": 0.6, "assistant": 0.5}

# Seconds by which two sightings of one turn may differ.
SAME_CLOCK = 2.0  # two files of one host
OTHER_CLOCK = 60.0  # a hook and a transcript, or a call that is repeated
LONGEST_TURN = 6 * 3_600.0  # one saw its start and the other its end


@dataclass(frozen=True)
class Turn:
    """Either side may be empty. `at` is when the user spoke, or else when the turn ended."""

    user: str
    assistant: str = ""
    session: str = ""
    project: str = ""  # its name, not a folder
    agent: str = ""
    at: float = field(default_factory=clock.now)
    replied_at: float = 0.0  # if known
    source: str = STATED  # or TRANSCRIPT
    providers: str = ""  # the models that are to read it later
    branch: str = ""
    package: str = ""
    speaker: str = USER  # or whoever prompted in the user's place
    secrets: list[str] = field(default_factory=list)  # the fingerprints of those that its conversation has seen
    is_dated: bool = True  # else `at` is only when its transcript was last written
    forgets: str = ""  # the subject of what the user asks to forget
    switch: str = ""  # whether the user asks to stop recording the conversation, or to go on

    @cached_property
    def extracted(self) -> Extracted:
        """What the rules find in it. Only a person's turn teaches anything."""
        return extract(self.user, self.assistant) if self.speaker == USER else NOTHING

    def cleaned(self) -> Turn:
        """Checked, and fit for the disk. Do this before the transaction: it takes time, and may raise UsageError."""
        typed, reply = (check(side, getattr(self, side), as_text) for side in IMPORTANCE)
        names = {name: check(name, getattr(self, name), as_name) for name in ("session", "project", "agent", "branch")}
        redactor, typed = Redactor(names["session"], self.secrets), without_injected(typed)
        user = clean_prompt(typed, redactor)
        reply = "" if user.endswith(off_record.WITHHELD) else clean(reply, redactor)  # it might retell the remark
        names["package"] = self.package or package_in(self.project)
        names["speaker"] = AGENT if cues.is_markup(user.lstrip()) else self.speaker
        if names["speaker"] == USER:
            names |= {
                "forgets": self.forgets or off_record.subject_to_forget(typed),
                "switch": off_record.switch(typed),
            }
        user, reply = user.strip() and user, reply.strip() and reply
        return replace(self, user=user, assistant=reply, secrets=redactor.known, **names)


@dataclass
class Stored:
    """`outcome` is ADDED, UPDATED (the reply grew), UNCHANGED, FORGOTTEN, PAUSED or COPIED (from a fork's parent).

    `learned` has each item with its own.
    """

    outcome: str
    user: Item | None = None
    assistant: Item | None = None
    learned: list[tuple[Item, str]] = field(default_factory=list)
    events: list[tuple[Item, str]] = field(default_factory=list)


def store_turn(store: Store, turn: Turn) -> Stored:
    """Store a cleaned turn inside the caller's transaction, and queue it if it names providers."""
    if is_paused(store, turn):
        return Stored(PAUSED)
    state.add_secrets(store, turn.session, turn.secrets)
    stored = _store(store, turn)
    # All such requests are stored as the same words, so a live one may look like a repeat of the one before.
    if turn.forgets and (stored.outcome == write.ADDED or (stored.user and turn.source == STATED)):
        from .tellings import withdraw

        stored.learned += [(item, WITHDRAWN) for item in withdraw(store, turn.forgets, turn.project, turn.at)]
    for event in turn.extracted.events:
        if message := stored.assistant if event.speaker == ASSISTANT else stored.user:
            stored.events += keep_event(store, event, message, is_answered=bool(stored.assistant))
    if (
        stored.user
        and stored.outcome != write.UNCHANGED
        and turn.speaker == USER
        and not stored.user.has_ended(clock.now())
    ):
        queue.add(store, stored.user, stored.assistant, turn.providers)
    return stored


def is_paused(store: Store, turn: Turn) -> bool:
    """Whether a pause holds during the turn. One that the turn itself begins or ends takes effect first."""
    if turn.session and turn.switch == off_record.GO_ON:
        pauses.end(store, pauses.CONVERSATION, turn.session, turn.at)
    elif turn.switch == off_record.STOP:
        if turn.session and pauses.CONVERSATION not in pauses.covering(
            store, "", turn.session, turn.at, turn.at + SAME_CLOCK
        ):
            pauses.begin(store, pauses.CONVERSATION, turn.session, turn.at)
        return True
    start = turn.at if turn.is_dated else turn.at - LONGEST_TURN
    return bool(pauses.covering(store, turn.project, turn.session, start, max(turn.at, turn.replied_at)))


def _store(store: Store, turn: Turn) -> Stored:
    if not turn.user and not turn.assistant:
        return Stored(write.UNCHANGED)
    stated = turn.at if turn.is_dated else None
    if markers.bars_session(store, turn.session, stated):
        return Stored(FORGOTTEN)
    # Without a conversation, only its time tells one turn from another.
    stem = "message." + digest(turn.session or turn.at, turn.user or turn.assistant)[:16]
    taken = conversations.keys_from(store, stem)
    if taken and (known := _earlier_sighting(store, turn, stem)):
        return _complete(store, turn, known)
    if markers.bars_turn(store, turn.user, turn.at) or _retells_forgotten(store, turn):
        return Stored(FORGOTTEN)
    if turn.source == TRANSCRIPT and _is_copy(store, turn):
        return Stored(COPIED)
    for number in count(1):
        key = stem if number == 1 else f"{stem}.{number}"
        if key not in taken and key + REPLY not in taken and markers.forgotten_at(store, key, turn.project) is None:
            return _add(store, turn, key)
        if key not in taken and markers.bars(store, key, turn.project, stated):
            break
    return Stored(FORGOTTEN)


def _add(store: Store, turn: Turn, key: str) -> Stored:
    if not turn.user:
        return Stored(write.ADDED, assistant=_put(store, turn, key, "assistant"))
    user = _put(store, turn, key, "user")
    reply = _put(store, turn, key + REPLY, "assistant") if turn.assistant else None
    learned = learn(store, user, turn.extracted)
    for item in (item for item, outcome in learned if outcome == write.ADDED):
        usage.note_written(store, item)
    return Stored(write.ADDED, user, reply, learned)


def _put(store: Store, turn: Turn, key: str, speaker: str) -> Item:
    fields: Record = {name: getattr(turn, name) for name in ("session", "project", "agent", "source")}
    fields |= {"kind": "message", "id": key, "speaker": speaker, "importance": IMPORTANCE[speaker]}
    if speaker == USER:
        fields |= {"speaker": turn.speaker, "details": {BRANCH: turn.branch, PACKAGE: turn.package}}
    at = turn.at if speaker == "user" else max(turn.at, turn.replied_at)
    return write.put(store, fields | {"text": getattr(turn, speaker), "at": at})[0]


def _retells_forgotten(store: Store, turn: Turn) -> bool:
    return markers.bars_text(store, f"{turn.user}\n{turn.assistant}", turn.at if turn.is_dated else None, HISTORY)


def _is_copy(store: Store, turn: Turn) -> bool:
    """Whether another conversation has this very turn. A fork begins with its parent's, under its own name."""
    for first in conversations.said_elsewhere(store, turn.user, turn.project, turn.session, turn.at, OTHER_CLOCK):
        reply, imported_at = read.exactly(store, first.id + REPLY, first.project), _imported_at(first)
        answer = reply.text if reply else ""
        agrees = answer == turn.assistant or (bool(answer and turn.assistant) and answer in turn.assistant)
        if agrees and first.agent == turn.agent and imported_at in (None, turn.at):
            return True
    return False


def _earlier_sighting(store: Store, turn: Turn, stem: str) -> Item | None:
    near = conversations.near(store, stem, turn.at, LONGEST_TURN if turn.is_dated else float("inf"))
    return next((first for first in near if not first.id.endswith(REPLY) and _is_same(store, turn, first)), None)


def _is_same(store: Store, turn: Turn, first: Item) -> bool:
    """`first` opens a stored turn with the same words."""
    reply = read.exactly(store, first.id + REPLY, first.project)
    answer, gap = reply.text if reply else "", abs(turn.at - first.at)
    agrees = not turn.user or answer in turn.assistant or turn.assistant in answer
    if not turn.is_dated:
        return agrees
    if turn.source == TRANSCRIPT and (imported_at := _imported_at(first)) is not None:
        return agrees and abs(turn.at - imported_at) <= SAME_CLOCK
    if TRANSCRIPT in (turn.source, first.source):
        return gap <= OTHER_CLOCK or (agrees and bool(answer))
    is_latest = any(last.n == (reply or first).n for last in conversations.last_messages(store, turn.session, 1))
    goes_on = bool(answer) and len(turn.assistant) > len(answer) and turn.assistant.startswith(answer)
    return not gap or (is_latest and (goes_on or (agrees and gap <= OTHER_CLOCK)))


def _imported_at(message: Item) -> float | None:
    """Its time in a transcript. Once a live turn is matched with one, a repeat in that transcript is a new turn."""
    if message.source == TRANSCRIPT:
        return message.at
    return float(message.details[IMPORTED_AT]) if IMPORTED_AT in message.details else None


def _complete(store: Store, turn: Turn, first: Item) -> Stored:
    """A later sighting may hold more of the reply."""
    if turn.source == TRANSCRIPT and _imported_at(first) is None:
        first = write.adjust(store, first, details=first.details | {IMPORTED_AT: str(turn.at)})
    if not turn.user:
        return Stored(write.UNCHANGED, assistant=first)
    key = first.id + REPLY
    reply = read.exactly(store, key, first.project)
    is_barred = first.has_ended(clock.now()) or markers.bars(store, key, first.project, None)
    if turn.assistant in (reply.text if reply else "") or is_barred or _retells_forgotten(store, turn):
        return Stored(write.UNCHANGED, first, reply)
    if not reply:
        return Stored(write.UPDATED, first, _put(store, replace(turn, project=first.project), key, "assistant"))
    whole = turn.assistant if reply.text in turn.assistant else f"{reply.text}\n\n{turn.assistant}"
    return Stored(write.UPDATED, first, write.adjust(store, reply, text=whole))
