"""Store one turn of a conversation: both messages, and the knowledge that the rules find in the user's.

A turn may arrive more than once: from a hook that fires twice, from the spool, or later in a transcript with slightly
other times. The same words may also be said again. A message's key is therefore made of its conversation and its words,
with a number for each repeat, and times decide whether a turn is a repeat or one that is already there.
"""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterator
from itertools import count

from .. import clock
from ..item import AGENT, HISTORY, REPLY, USER, Detail, Item, Origin, Record, Source, Value
from ..project import Place, package_in
from ..records import as_name, as_text, check, hex_hash, origin_of_speaker
from ..store import conversations, markers, pauses, queue, read, state, usage, withdrawal, write
from ..store.database import Store
from ..store.gate import Writer
from ..text import cues, off_record
from ..text.secrets import Redactor, clean, without_injected
from ..text.statements import Statement, statements_in
from . import requests

FORGOTTEN, PAUSED, COPIED = "forgotten", "paused", "copied"  # outcomes
IMPORTANCE = {"user": 0.6, "assistant": 0.5}

IDLE, GATEWAY_IDLE = 1_200.0, 180.0  # seconds

FEW_REPEATS, MOST_REPEATS = 4, 2**20  # of the same words in one conversation

# Seconds by which two sightings of one turn may differ.
SAME_CLOCK = 2.0  # two files of one host
OTHER_CLOCK = 60.0  # a hook and a transcript, or a call that is repeated
LONGEST_TURN = 6 * 3_600.0  # one saw its start and the other its end


class Turn:
    """Hold a turn to be stored. Either side may be empty. `at` is when the user spoke, or else when the turn ended."""

    assistant = session = agent = branch = package = ""
    project = ""  # its name, not a folder
    replied_at = 0.0  # if known
    source = Source.LIVE  # or TRANSCRIPT
    providers = ""  # the models that are to read it later
    speaker = USER  # or whoever prompted in the user's place
    is_dated = True  # else `at` is only when its transcript was last written
    request = ""  # what the user asks of memory itself, as `off_record` names it
    subject = ""  # what is to be forgotten
    origin = Origin.USER  # or AGENT if its host cannot tell a script from a person, or FILE

    def __init__(self, user: str, assistant: str = "", session: str = "", project: str = "", **fields: Value) -> None:
        self.user, self.assistant, self.session, self.project, self.at = user, assistant, session, project, clock.now()
        self.secrets: list[str] = []  # the fingerprints of those that its conversation has seen
        vars(self).update(fields)

    def but(self, **changes: Value) -> Turn:
        return Turn(**vars(self) | changes)

    @property
    def statements(self) -> list[Statement]:
        """Return what the user asks in it to be kept. Only a person's turn teaches anything."""
        return statements_in(self.user) if self.is_the_users else []

    @property
    def due_at(self) -> float:
        """Return when its conversation counts as over, unless another turn follows. A gateway never says so."""
        return clock.now() + (0 if self.source == Source.TRANSCRIPT else IDLE if self.agent else GATEWAY_IDLE)

    @property
    def is_the_users(self) -> bool:
        return self.speaker == USER and self.origin != Origin.FILE

    def cleaned(self) -> Turn:
        """Return it checked and without secrets. This is slow and may raise UsageError, so hold no transaction."""
        typed, reply = (check(side, getattr(self, side), as_text) for side in IMPORTANCE)
        names = {name: check(name, getattr(self, name), as_name) for name in ("session", "agent", "branch")}
        project = self.project if isinstance(self.project, Place) else check("project", self.project, as_name)
        redactor, request = Redactor(names["session"], self.secrets), off_record.request_in(without_injected(typed))
        user = redactor.redact(request.rest)
        reply = "" if user.endswith(off_record.WITHHELD) else clean(reply, redactor)  # it might retell the remark
        speaker = AGENT if cues.is_host_notice(user.lstrip()) else self.speaker
        if request.kind and speaker == USER and self.origin != Origin.FILE:
            names |= {"request": request.kind, "subject": redactor.redact(request.subject)}
        names |= {"user": user.strip() and user, "assistant": reply.strip() and reply, "speaker": speaker}
        return self.but(project=project, package=self.package or package_in(project), secrets=redactor.known, **names)


class Stored:
    """Say what became of a turn: ADDED, UPDATED (the reply grew), UNCHANGED, FORGOTTEN, PAUSED or COPIED (a fork)."""

    def __init__(self, outcome: str, user: Item | None = None, assistant: Item | None = None) -> None:
        self.outcome, self.user, self.assistant = outcome, user, assistant
        self.learned: list[tuple[Item, str]] = []  # each item with its own outcome
        self.notice = ""  # what came of the user's request


def store_turn(store: Store, turn: Turn) -> Stored:
    """Store a cleaned turn inside the caller's transaction, and queue it if it names providers."""
    switched = requests.switch_recording(store, turn.request, turn.agent, turn.project, turn.session, turn.at)
    if turn.source == Source.LIVE:
        markers.rewind(store, turn.at)
    start = turn.at if turn.is_dated else turn.at - LONGEST_TURN
    is_paused = pauses.covering(store, turn.project, turn.session, start, max(turn.at, turn.replied_at))
    name = conversations.name_of(store, turn.agent, turn.project, turn.session)
    if is_paused or turn.request == off_record.STOP:
        stored = Stored(PAUSED)
    else:
        state.add_secrets(store, turn.session, turn.secrets)
        stored = _store(store, turn, name)
    stored.notice = switched
    # All such requests are stored as the same words, so a live one may look like a repeat of the one before.
    if turn.request and not switched and (stored.outcome == write.ADDED or turn.source == Source.LIVE):
        stored.notice = requests.carry_out(store, turn.request, turn.subject, turn.project, name, turn.at, stored.user)
    if stored.outcome in (write.ADDED, write.UPDATED):
        withdrawal.share_expiries_with(store, name, turn.at)
        if stored.user and turn.is_the_users and not (turn.request or stored.user.has_ended(clock.now())):
            queue.add(store, stored.user, stored.assistant, turn.providers, turn.due_at)
    return stored


def _store(store: Store, turn: Turn, name: str) -> Stored:
    """Store a turn in the conversation of that name."""
    if not turn.user and not turn.assistant:
        return Stored(write.UNCHANGED)
    stated = turn.at if turn.is_dated else None
    if markers.blocks_session(store, name, stated, turn.project):
        return Stored(FORGOTTEN)
    # Without a conversation, only its time tells one turn from another.
    stem = "message." + hex_hash(turn.session or turn.at, turn.user or turn.assistant)[:16]
    if known := _earlier_sighting(store, turn, stem, name):
        return _complete(store, turn, known)
    if markers.blocks_turn(store, turn.user, turn.at) or _repeats_forgotten(store, turn):
        return Stored(FORGOTTEN)
    if turn.source == Source.TRANSCRIPT and _is_copy(store, turn, name):
        return Stored(COPIED)
    for key in _free_keys(store, stem):
        if (forgotten_at := markers.forgotten_at(store, key, turn.project)) is None:
            return _add(store, turn, key)
        if stated is None or stated <= forgotten_at:
            break
    return Stored(FORGOTTEN)


def _free_keys(store: Store, stem: str) -> Iterator[str]:
    """Yield the keys that these words may get. Beyond the first few repeats, it halves its way to the last one."""

    def key(number: int) -> str:
        return stem if number == 1 else f"{stem}.{number}"

    def is_free(number: int) -> bool:
        return not conversations.has_key(store, key(number), key(number) + REPLY)

    yield from map(key, filter(is_free, range(1, FEW_REPEATS)))
    first = bisect_left(range(MOST_REPEATS), True, FEW_REPEATS, key=is_free)
    yield from map(key, filter(is_free, count(first)))


def _add(store: Store, turn: Turn, key: str) -> Stored:
    if not turn.user:
        return Stored(write.ADDED, assistant=_put(store, turn, key, "assistant"))
    user = _put(store, turn, key, "user")
    reply = _put(store, turn, key + REPLY, "assistant") if turn.assistant else None
    stored = Stored(write.ADDED, user, reply)
    if said := turn.statements:
        from . import rules

        stored.learned = rules.learn(store, user, said, turn.origin)
    for item, outcome in stored.learned:
        if outcome == write.ADDED:
            usage.note_written(store, item)
        withdrawal.share_expiry(store, item)
    return stored


def _put(store: Store, turn: Turn, key: str, side: str) -> Item:
    fields: Record = {name: str(getattr(turn, name)) for name in ("session", "project", "agent", "source", "branch")}
    fields |= {"kind": "message", "id": key, "speaker": side, "importance": IMPORTANCE[side]}
    if side == USER:
        fields |= {"speaker": turn.speaker, "details": {Detail.PACKAGE: turn.package}}
    origin = Origin.FILE if turn.origin == Origin.FILE else origin_of_speaker(fields["speaker"])
    at = turn.at if side == USER else max(turn.at, turn.replied_at)
    return write.put(store, fields | {"text": getattr(turn, side), "at": at}, Writer(origin))[0]


def _repeats_forgotten(store: Store, turn: Turn) -> bool:
    return markers.blocks_text(store, f"{turn.user}\n{turn.assistant}", turn.at if turn.is_dated else None, HISTORY)


def _is_copy(store: Store, turn: Turn, name: str) -> bool:
    """Tell whether another conversation has this very turn. A fork begins with its parent's, under its own name."""
    for first in conversations.said_elsewhere(store, turn.user, str(turn.project), name, turn.at, OTHER_CLOCK):
        reply, imported_at = read.by_key(store, first.id + REPLY, first.project), _imported_at(first)
        answer = reply.text if reply else ""
        agrees = answer == turn.assistant or (bool(answer and turn.assistant) and answer in turn.assistant)
        if agrees and first.agent == turn.agent and imported_at in (None, turn.at):
            return True
    return False


def _earlier_sighting(store: Store, turn: Turn, stem: str, name: str) -> Item | None:
    for first in conversations.near(store, stem, turn.at, LONGEST_TURN if turn.is_dated else float("inf")):
        # A transcript names a folder, which may lead to another project by now than it did for the hooks.
        is_close = turn.source == Source.TRANSCRIPT and abs(first.at - turn.at) <= OTHER_CLOCK
        is_same_file = is_close and first.agent == turn.agent
        is_same_file = is_same_file and (first.source == Source.LIVE or not os.path.isdir(turn.project))
        if (first.session == name or is_same_file) and _is_same(store, turn, first):
            return first
    return None


def _is_same(store: Store, turn: Turn, first: Item) -> bool:
    """Tell whether a turn is the stored one that `first` opens with the same words."""
    reply = read.by_key(store, first.id + REPLY, first.project)
    answer, gap = reply.text if reply else "", abs(turn.at - first.at)
    agrees = not turn.user or answer in turn.assistant or turn.assistant in answer
    if not turn.is_dated:
        return agrees
    if turn.source == Source.TRANSCRIPT and (imported_at := _imported_at(first)) is not None:
        return agrees and abs(turn.at - imported_at) <= SAME_CLOCK
    if Source.TRANSCRIPT in (turn.source, first.source):
        return gap <= OTHER_CLOCK or (agrees and bool(answer))
    is_latest = any(last.n == (reply or first).n for last in conversations.last_messages(store, first.session, 1))
    goes_on = bool(answer) and len(turn.assistant) > len(answer) and turn.assistant.startswith(answer)
    return not gap or (is_latest and (goes_on or (agrees and gap <= OTHER_CLOCK)))


def _imported_at(message: Item) -> float | None:
    """Return a message's time in a transcript. Once a live turn is matched with one, a repeat there is a new turn."""
    if message.source == Source.TRANSCRIPT:
        return message.at
    return float(message.details[Detail.IMPORTED_AT]) if Detail.IMPORTED_AT in message.details else None


def _complete(store: Store, turn: Turn, first: Item) -> Stored:
    """Add what a later sighting holds of the reply, unless a repository's file would speak for the agent."""
    if turn.origin == Origin.FILE != first.origin:
        return Stored(write.UNCHANGED, first)
    if turn.source == Source.TRANSCRIPT and _imported_at(first) is None:
        first = write.adjust(store, first, details=first.details | {Detail.IMPORTED_AT: str(turn.at)})
    if not turn.user:
        return Stored(write.UNCHANGED, assistant=first)
    key = first.id + REPLY
    reply = read.by_key(store, key, first.project)
    is_blocked = first.has_ended(clock.now()) or markers.blocks_key(store, key, first.project, None)
    if turn.assistant in (reply.text if reply else "") or is_blocked or _repeats_forgotten(store, turn):
        return Stored(write.UNCHANGED, first, reply)
    if not reply:
        in_its_place = turn.but(project=first.project, agent=first.agent)
        return Stored(write.UPDATED, first, _put(store, in_its_place, key, "assistant"))
    whole = turn.assistant if reply.text in turn.assistant else f"{reply.text}\n\n{turn.assistant}"
    return Stored(write.UPDATED, first, write.adjust(store, reply, text=whole))
