"""Store past conversations like live turns, with their own times and the agent's actions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from ..config import counted_as, is_own_prompt
from ..formats.sources import Conversations
from ..hosts.transcript import Did
from ..item import ASSISTANT, HISTORY, Detail, Item, Record, Source
from ..llm import providers
from ..project import project_of
from ..records import MAX_NAME, as_text
from ..store import conversations, index, markers, projects, queue, read, withdrawal, write
from ..store.database import Store
from ..store.gate import Writer
from ..store.transfer import FORGOTTEN
from ..text.off_record import WITHHELD
from ..text.secrets import Redactor
from . import actions
from .turn import COPIED, PAUSED, Turn, store_turn

TURN, ACTION = "turn", "action"
HOOK_DELAY = 1.0  # seconds by which a hook may log an action later than the transcript does


@dataclass
class ImportedTurn:
    """Hold a past turn with the agent's `steps`, of which `prepared` makes `actions`."""

    turn: Turn
    steps: list[Did]
    rewinds_to: float = 0.0  # the time from which the user took the turns before it back
    actions: list[Record] = field(default_factory=list)


def turns_of(store: Store, content: Conversations, model: str, by: Writer) -> Iterator[ImportedTurn]:
    """Yield the turns, not yet cleaned. One without a time takes that of the one before, so that every import agrees.

    One without a folder goes to the writer's project, as does any that was found in a repository.
    """
    project_at = cache(lambda folder: _project_at(store, folder) if folder and not by.is_foreign else by.project)
    at, unnamed = 0.0, ""
    for each in content.turns:
        at = each.at or at
        if content.has_replies and not unnamed:
            unnamed = f"{content.agent}-{at}"  # for a transcript that does not name its conversation
        if not is_own_prompt(each.user):
            turn = Turn(each.user, each.assistant, each.session or unnamed, project_at(each.folder))
            turn = turn.but(at=at, replied_at=each.replied_at, is_dated=each.is_dated, source=Source.TRANSCRIPT)
            turn = turn.but(agent=content.agent, branch=each.branch, speaker=counted_as(each.speaker), origin=by.origin)
            turn.providers = providers.for_new_turn(content.agent, model) if model else ""
            for done in each.actions:
                done.action.folder = done.action.folder or each.folder
            yield ImportedTurn(turn, each.actions, each.rewinds_to)


def _project_at(store: Store, folder: str) -> str:
    """Return a folder's project. What cannot be a folder here, such as a path of Windows, is a name as it stands."""
    return projects.for_writing(store, project_of(as_text(folder[:MAX_NAME]))) if folder.startswith("/") else folder


def prepared(past: ImportedTurn, secrets: list[str]) -> ImportedTurn:
    """Clean a turn before the transaction, as that is slow. `secrets` are its conversation's. May raise UsageError."""
    turn = past.turn.but(secrets=secrets).cleaned()
    origin = {"project": str(turn.project), "session": turn.session, "agent": turn.agent}
    redactor = Redactor(turn.session, turn.secrets)
    steps = [] if turn.user.endswith(WITHHELD) else past.steps
    logged = [actions.event_of(done.action, origin | {"at": max(done.at, turn.at)}, redactor) for done in steps]
    if redactor.known != turn.secrets:  # the reply came after the commands, and may repeat their secrets
        turn = past.turn.but(secrets=redactor.known).cleaned()
    return replace(past, turn=turn, actions=logged)


def read_ahead(store: Store, batch: list[ImportedTurn]) -> None:
    """Work out a batch's terms before the transaction, which is faster than doing so turn by turn."""
    turns = [past.turn for past in batch]
    said = (pair for turn in turns for pair in ((turn.speaker, turn.user), (ASSISTANT, turn.assistant)))
    index.prepare(store, (Item(kind="message", speaker=speaker, text=text) for speaker, text in said if text))


def keep(store: Store, past: ImportedTurn, *, is_prompt_only: bool) -> list[tuple[str, str]]:
    """Store a turn inside the caller's transaction. Return each kind of thing that it held, with what happened."""
    turn = past.turn
    if not turn.user and not turn.assistant and not past.actions:
        return []
    name = conversations.name_of(store, turn.agent, turn.project, turn.session)
    if markers.blocks_session(store, name, turn.at, turn.project):
        return [(TURN, FORGOTTEN)]
    if is_prompt_only and any(last.speaker == ASSISTANT for last in conversations.last_messages(store, name, 10)):
        return [(TURN, write.UNCHANGED)]  # the conversation is known from a better source, with other times
    if past.rewinds_to:
        withdrawal.rewind(store, name, past.rewinds_to, turn.at)
    stored = store_turn(store, turn)
    if stored.user and stored.outcome == write.UNCHANGED and turn.providers:  # it came before, without a model
        queue.add_unread(store, [stored.user], turn.providers)
    if stored.outcome in (FORGOTTEN, PAUSED, COPIED):
        return [(TURN, write.UNCHANGED if stored.outcome == COPIED else stored.outcome)]
    outcomes = [(TURN, stored.outcome)] if turn.user or turn.assistant else []
    outcomes += [(item.kind, outcome) for item, outcome in stored.learned]
    if past.actions and not _was_logged_live(store, past, name, stored.user):
        outcomes += [(ACTION, actions.keep(store, fields)) for fields in _unseen(store, past.actions, stored.user)]
    return outcomes


def _was_logged_live(store: Store, past: ImportedTurn, name: str, prompt: Item | None) -> bool:
    """Tell whether the hooks saw this turn, or have begun to. Where a host names no call, their keys are not ours."""
    if prompt and (prompt.source, prompt.agent) == (Source.LIVE, past.turn.agent):
        return True
    keys, texts = ({fields[name] for fields in past.actions} for name in ("id", "text"))
    end = max(fields["at"] for fields in past.actions) + HOOK_DELAY
    logged = conversations.last_actions(store, name, len(past.actions), past.turn.at, end)
    return any(event.text in texts and event.id not in keys for event in logged)


def _unseen(store: Store, done: list[Record], prompt: Item | None) -> list[Record]:
    """Return the actions of a turn that no import has stored yet. Its prompt counts them, as repeats are merged."""
    seen = int(prompt.details.get(Detail.ACTIONS, 0)) if prompt else 0
    if prompt and len(done) > seen:
        prompt = read.reload(store, prompt)
        write.adjust(store, prompt, details=prompt.details | {Detail.ACTIONS: len(done)})
    new = (it for it in done[seen:] if not read.in_any_project(store, it["id"]))
    new = (it for it in new if not markers.blocks_key(store, it["id"], it["project"], None))
    return [it for it in new if not markers.blocks_text(store, it["text"], it["at"], HISTORY)]
