"""Work in the background: store spooled turns, finish an upgrade, digest what is due, sync, and fill in vectors.

Whoever holds the lock beside the file is the worker. The system frees it when that process dies, and turns leave the
queue in the transaction that applies their digest, so a worker may be killed at any moment.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import FileIO
from itertools import count

from .. import clock
from ..errors import AgyMemoryError, BadReply, BusyError, ModelError, Unavailable, UsageError
from ..hosts import NAMES, host_named, wiring
from ..item import HISTORY_KINDS, KNOWLEDGE_KINDS, Item, Record, Value
from ..llm import providers
from ..llm.embedding import Embedder, configured, is_same_model
from ..llm.providers import object_in
from ..project import EVERY
from ..results import Digested, Plan
from ..store import cache, conversations, pauses, queue, read, transfer, upgrade, vectors
from ..store.caller import Caller, moment, page
from ..store.database import Store
from ..store.opening import File
from ..store.queue import Waiting
from ..text import secrets
from . import background, digest, models, notes, scrubbing, spool, syncing
from .digest import SCHEMA, Request

TICK = 5.0  # seconds between the timer's looks at the queue
LONGEST_WAIT = 3_600.0  # what is due later is left to the next conversation

Progress = Callable[[int, Plan], None]  # it gets the calls so far

Past = tuple[str, float, int]  # the conversations of a project since a time, and how many of them


def main(job: str, path: str, descriptor: str, delay: str) -> None:
    """Run as the detached process, which has inherited its job's lock."""
    with File(path) as store:
        if job == background.TIMER:
            with FileIO(int(descriptor)):
                _wait_for_idle_conversations(store, time.monotonic() + float(delay))
        else:
            _work(store, FileIO(int(descriptor)))


def past_selection(
    caller: Caller, since: Value = None, limit: int | None = None, project: str | None = None
) -> Past | None:
    """Return which past conversations a caller means; None if no argument names any."""
    if (since, limit, project) == (None, None, None):
        return None
    return EVERY if project in (None, EVERY) else caller.project(project), moment(since or 0), page(limit)[0]


def digest_all(store: Store, past: Past | None, dry_run: bool = False, progress: Progress | None = None) -> Digested:
    """Digest all that waits, whatever has failed before, and any `past` conversations."""
    progress = progress or (lambda calls, plan: None)
    if dry_run:
        with transfer.scratch_copy(store) as copy:
            if past:
                queue_past(copy, *past)
            return _report(copy, plan(copy), 0, [])
    spool.replay(store)
    if past:
        queue_past(store, *past)
    with background.await_lock(store):
        with store.writing():
            queue.end_waits(store)
        planned, calls = plan(store), count(1)
        progress(0, planned)
        changes = read_due(store, lambda: progress(next(calls), planned))
    _start_worker_if_needed(store)
    return _report(store, planned, next(calls) - 1, changes)


def drain(store: Store, session: str | None = None) -> list[Record]:
    """Digest what is due in this process, after any running worker, with a `session` that counts as over now."""
    spool.replay(store)
    if session is not None:
        with store.writing():
            queue.make_due(store, session)
    changes = []
    if due_conversations(store, clock.now()):
        with background.await_lock(store):
            changes = read_due(store)
    _start_worker_if_needed(store)
    return changes


def _report(store: Store, planned: Plan, calls: int, changes: list[Record]) -> Digested:
    with store.reading():
        return {"planned": planned, "calls": calls, "changes": changes, **queue.figures(store)}


def _start_worker_if_needed(store: Store) -> None:
    """Start a worker for those who came while this process held its lock."""
    if _has_work(store):
        background.start(store)


def _work(store: Store, lock: FileIO | None) -> None:
    while lock:
        with lock:
            spool.replay(store)
            upgrade.finish(store)
            scrubbing.scrub(store)
            read_due(store)
            with suppress(AgyMemoryError):  # `status` shows it, and the next run tries again
                syncing.if_set_up(store)
            seen = _count(store)
            with suppress(ModelError, UsageError):  # `status` shows the gap and `doctor` its cause
                if (embedder := configured()) and not pauses.holds_now(store):
                    fill_vectors(store, embedder)
        # Whoever came while the lock was held has left their work to us.
        lock = background.lock(store) if _has_work(store) or _count(store) != seen else None


def _has_work(store: Store) -> bool:
    return bool(spool.waiting(store.path) or due_conversations(store, clock.now()))


def _wait_for_idle_conversations(store: Store, not_before: float) -> None:
    """Work whenever a conversation becomes due, until none will soon."""
    while True:
        time.sleep(TICK)
        if not os.path.exists(store.path) or not due_conversations(store, clock.now() + LONGEST_WAIT):
            return
        if time.monotonic() >= not_before and _has_work(store):
            _work(store, background.lock(store))
        store.close()


def _count(store: Store) -> int:
    with store.reading():
        return read.count(store)


def due_conversations(store: Store, now: float) -> list[Waiting]:
    """Return the conversations that this process may send now."""
    with store.reading():
        return [each for each in unpaused(store) if each.due_at <= now and providers.for_queued_turn(each.providers)]


def read_due(store: Store, after_call: Callable[[], None] = lambda: None) -> list[Record]:
    """Digest all that is due, and return what changed. What fails becomes due later, so each is tried once."""
    changes, began = list[Record](), clock.now()
    while waiting := due_conversations(store, began):
        for conversation in waiting:
            with store.reading():
                is_held_back = queue.failures(store).get(conversation.providers, {}).get("until", 0) > began
            changes += [] if is_held_back else _digest_one(store, conversation, after_call)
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
    calls = [it for each in due_conversations(store, float("inf")) for it in _parts(store, each) if it.is_worth_a_call]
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
            return _finish(store, request, digest.parse_reply(models.redacted(object_in(text, *SCHEMA["required"]))))
    raise AgyMemoryError(f"No request {ticket!r:.40} waits: it was answered, or has changed. Run `digest --request`.")


def unpaused(store: Store) -> list[Waiting]:
    """Return the conversations that wait, and that no pause holds back."""
    waiting = [] if pauses.holds_now(store) else queue.waiting(store)
    ids = {it: conversations.address(store, it.session)[2] for it in waiting}
    return [it for it in waiting if not pauses.holds_now(store, it.project, ids[it])]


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


def _digest_one(store: Store, conversation: Waiting, after_call: Callable[[], None]) -> list[Record]:
    """Digest one conversation, up to the first part that fails."""
    changes = []
    with store.writing(durable=False):  # a turn that has expired meanwhile is not to be read
        queue.drop_ended(store)
    for request in _parts(store, conversation):
        try:
            changes += _ask(store, request)
        except models.Overtaken:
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
    answer = models.ask(store, allowed, request.prompt, digest.parse_reply)
    with store.writing():
        queue.note_success(store, request.conversation.providers)
        return _finish(store, request, answer)


def _finish(store: Store, request: Request, answer: digest.Reply | None) -> list[Record]:
    """Apply a reply and take its turns out of the queue, unless they have changed since they were read."""
    with store.writing():
        models.check_epoch(store, request.epoch)
        waiting = [entry.content for entry in queue.entries(store, request.conversation)]
        if any(entry.content not in waiting for entry in request.entries):
            raise models.Overtaken("The conversation has changed since this request. Run `digest --request`.")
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


BATCH = 32
MOST_REFUSALS = 50  # then the fault is not in the texts
BEYOND_LAST_ROW = 2**62


def fill_vectors(store: Store, embedder: Embedder, progress: Callable[[int, int], None] | None = None) -> int:
    """Embed the items that lack this model's vector, and return their number. Call it outside any transaction.

    Each batch is committed, and then `progress` gets how many items have a vector, of how many. If the embedder
    fails, this raises ModelError, and the next call goes on from there.
    """
    with store.reading():
        has_items = vectors.coverage(store, embedder.name)["items"]
    if not has_items:
        return 0
    _embed(store, embedder, [])  # even without gaps, learn whether the name still stands for the same model
    with store.reading():
        before, added = vectors.coverage(store, embedder.name), 0
    refusals: list[ModelError] = []
    try:
        for batch in _batches(store, embedder):
            added += _embed_skipping_refused(store, embedder, batch, refusals)
            if progress:
                progress(min(before["embedded"] + added, before["items"]), before["items"])
    finally:
        _pack(store, embedder)
    if refusals:
        raise refusals[0]
    return added


def _batches(store: Store, embedder: Embedder) -> Iterator[list[Item]]:
    """Yield the items without a vector, the likeliest to be asked for first: knowledge, and the newest."""
    for kinds in (KNOWLEDGE_KINDS, HISTORY_KINDS):
        before = BEYOND_LAST_ROW
        while True:
            with store.reading():
                batch = vectors.gaps(store, embedder.name, kinds, before, BATCH)
            if not batch:
                break
            yield batch
            before = batch[-1].n


def _embed_skipping_refused(store: Store, embedder: Embedder, items: list[Item], refusals: list[ModelError]) -> int:
    """Embed a batch, halving it on failure: a text that the embedder refuses must not hold up the others."""
    try:
        return _embed(store, embedder, items)
    except ModelError as error:
        if isinstance(error, Unavailable) or error.pause or len(refusals) >= MOST_REFUSALS:
            raise
        _embed(store, embedder, [])  # raises if it now refuses everything
        if half := len(items) // 2:
            halves = items[:half], items[half:]
            return sum(_embed_skipping_refused(store, embedder, part, refusals) for part in halves)
        refusals.append(ModelError(f"{items[0].id!r:.80} has no vector. {error}"))
        return 0


def _embed(store: Store, embedder: Embedder, items: list[Item]) -> int:
    texts = [secrets.redact_named(item.id, vectors.embedded_text(item)) for item in items]
    fingerprint, made = embedder.documents(texts)
    with store.writing(durable=False):  # what a power cut takes is embedded again
        if not is_same_model(fingerprint, vectors.fingerprint(store, embedder.name)):
            vectors.start_anew(store, embedder.name, fingerprint)
        return vectors.put(store, embedder.name, zip(items, made, strict=True))


def _pack(store: Store, embedder: Embedder) -> None:
    with store.reading():
        blocks = vectors.blocks_to_pack(store, embedder.name)
    for block in blocks:
        with store.writing(durable=False):
            vectors.pack(store, embedder.name, block)
