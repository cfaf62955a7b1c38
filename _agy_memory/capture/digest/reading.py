"""Works through the conversations that wait: by a model's calls, or by requests that an agent answers itself."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ... import clock
from ...errors import AgyMemoryError, BadReply, BusyError, ModelError, UsageError
from ...hosts import NAMES, host_named, wiring
from ...item import Record
from ...llm import providers
from ...llm.prompt import object_in
from ...results import Plan
from ...store import cache, conversations, pauses, queue
from ...store.database import Store
from ...store.queue import Waiting
from .. import asking
from . import notes, reply
from .request import INSTRUCTIONS, SCHEMA, Request


def due(store: Store, now: float) -> list[Waiting]:
    """Return the conversations that this process may send now."""
    with store.reading():
        return [each for each in unpaused(store) if each.due_at <= now and providers.for_queued_turn(each.providers)]


def read_due(store: Store, after_call: Callable[[], None] = lambda: None) -> list[Record]:
    """Digest all that is due, and return what changed. What fails becomes due later, so each is tried once."""
    changes, began = list[Record](), clock.now()
    while waiting := due(store, began):
        for conversation in waiting:
            with store.reading():
                is_held_back = queue.failures(store).get(conversation.providers, {}).get("until", 0) > began
            changes += [] if is_held_back else _read(store, conversation, after_call)
    return changes


def queue_past(store: Store, project: str, since: float, limit: int | None, default: str = "") -> None:
    """Queue the newest conversations that no digest has read, each for the model that is set up for its host."""
    with store.reading():
        unread = conversations.unread(store, project, since)[:limit]
    set_up = {host: wiring.chosen_model(host_named(host)) for host in NAMES if any(host == it[1] for it in unread)}
    choices = [set_up.get(host) or providers.chosen() or default for _, host, _ in unread]
    packed = [providers.for_new_turn(host, choice) for (_, host, _), choice in zip(unread, choices, strict=True)]
    if unread and not any(packed):
        raise UsageError("No model is set up. Run `agy-memory setup --llm host`, or name one in AGY_MEMORY_LLM.")
    for (_, _, prompts), its_providers in zip(unread, packed, strict=True):
        with store.writing(durable=False):
            queue.add_unread(store, prompts, its_providers)


def plan(store: Store) -> Plan:
    """Return what it takes to digest all that this process may send. Notes that are made on the way add a little."""
    calls = [it for each in due(store, float("inf")) for it in _parts(store, each) if it.is_worth_a_call]
    size = sum(len(request.prompt.whole.encode()) for request in calls)
    return {"conversations": len({request.conversation for request in calls}), "calls": len(calls), "bytes": size}


def next_request(store: Store) -> Request | None:
    """Return the first request that waits, for an agent to answer. Idle turns before it are done with."""
    with store.reading():
        waiting = unpaused(store)
    for request in (request for conversation in waiting for request in _parts(store, conversation)):
        if request.is_worth_a_call:
            return request
        _finish(store, request, None)
    return None


def take_reply(store: Store, ticket: str, text: str) -> list[Record]:
    """Check and apply an agent's reply to a request, and return what changed."""
    with store.reading():
        last = [it for it in unpaused(store) if any(f"{entry.n}-" == ticket[:-8] for entry in queue.entries(store, it))]
    for request in (request for conversation in last for request in _parts(store, conversation)):
        if request.ticket == ticket:
            return _finish(store, request, reply.parse(asking.redacted(object_in(text, *SCHEMA["required"]))))
    raise AgyMemoryError(f"No request {ticket!r:.40} waits: it was answered, or has changed. Run `digest --request`.")


def unpaused(store: Store) -> list[Waiting]:
    """Return the conversations that wait, and that no pause holds back."""
    waiting = [] if pauses.holds_now(store) else queue.waiting(store)
    return [
        each
        for each in waiting
        if not pauses.holds_now(store, each.project, conversations.address(store, each.session)[2])
    ]


def _parts(store: Store, conversation: Waiting) -> Iterator[Request]:
    """Yield a conversation's requests. Each is made when its turn comes, and so has the digest of those before."""
    done = 0
    while True:
        with store.showing():
            entries = queue.entries(store, conversation)
            entries = entries[next((at + 1 for at, entry in enumerate(entries) if entry.n == done), 0) :]
            if not entries:
                return
            request = Request(store, conversation, entries)
        done = request.entries[-1].n
        yield request


def _read(store: Store, conversation: Waiting, after_call: Callable[[], None]) -> list[Record]:
    """Digest one conversation, up to the first part that fails."""
    changes = []
    with store.writing(durable=False):  # a turn that has expired meanwhile is not to be read
        queue.drop_ended(store)
    for request in _parts(store, conversation):
        try:
            changes += _ask(store, request)
        except asking.Overtaken:
            break  # it is read again, without what was forgotten
        except (BusyError, UsageError):
            raise  # no fault of the conversation
        except Exception as error:
            _note_failure(store, request, error)
            break
        if request.is_worth_a_call:
            after_call()
    return changes


def _ask(store: Store, request: Request) -> list[Record]:
    if not request.is_worth_a_call:
        return _finish(store, request, None)
    allowed = providers.for_queued_turn(request.conversation.providers)
    answer = asking.ask(store, allowed, INSTRUCTIONS, request.data, SCHEMA, reply.parse)
    with store.writing():
        queue.note_success(store, request.conversation.providers)
        return _finish(store, request, answer)


def _finish(store: Store, request: Request, answer: reply.Reply | None) -> list[Record]:
    """Apply a reply and take its turns out of the queue, unless they have changed since they were read."""
    with store.writing():
        asking.check_epoch(store, request.epoch)
        waiting = [entry.content for entry in queue.entries(store, request.conversation)]
        if any(entry.content not in waiting for entry in request.entries):
            raise asking.Overtaken("The conversation has changed since this request. Run `digest --request`.")
        queue.finish(store, request.entries)
        cache.prune(store, clock.now())
        return notes.apply(store, request, answer) if answer else []


def _note_failure(store: Store, request: Request, error: Exception) -> None:
    """Write a failure down, even a bug: a detached worker has nobody to tell."""
    is_known = isinstance(error, AgyMemoryError)
    message = str(error) if is_known else f"A bug stopped this: {error!r:.200}. Please report it."
    with store.writing():
        if isinstance(error, ModelError) and not isinstance(error, BadReply):
            queue.note_failed_call(store, request.entries, request.conversation.providers, message, error.pause)
        else:
            queue.note_bad_reply(store, request.entries, message)
