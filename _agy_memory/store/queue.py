"""Queue the turns that wait for a digest. An entry names its messages and holds no text, so it goes with them.

A conversation is due when its last entry is. A failed call makes all wait that are for the same providers.
"""

from __future__ import annotations

from .. import clock
from ..item import REPLY, TYPE_CHECKING, Item, Record
from . import changes, conversations, read, state
from .database import Store

if TYPE_CHECKING:
    from ..results import QueueFigures

BACKOFF = (60, 300, 1_800, 7_200)  # seconds to wait after each bad reply; one more, and the turns are set aside
PAUSES = (300, 1_800, 7_200, 21_600)  # and after each call that failed in a row
MANY_TURNS = 30  # a conversation that never pauses is due when so many wait

_ACTIVE = f"attempts <= {len(BACKOFF)}"
_JOINED = "queue JOIN items ON items.n = item"
_OF_ONE = "session = ? AND project = ? AND agent = ? AND providers = ?"
_FAILURES = "model_failures"  # by providers: the last `error`, its `count` in a row, `until` when to wait, `is_told`


class QueuedTurn:
    def __init__(self, n: int, user: Item, reply: Item | None, attempts: int = 0) -> None:
        self.n, self.user, self.reply, self.attempts = n, user, reply, attempts

    @property
    def content(self) -> list[object]:
        return [self.n, *((item.id, item.text) for item in (self.user, self.reply) if item)]


class Waiting:
    """Name a conversation with turns that wait. Those without a session count as one, in each project."""

    def __init__(self, session: str, project: str, agent: str, providers: str, due_at: float) -> None:
        self.session, self.project, self.agent, self.providers, self.due_at = session, project, agent, providers, due_at

    @property
    def is_for_the_agent(self) -> bool:
        """Tell whether no model is to be asked, so that it waits for `digest --request`."""
        return self.providers.startswith('[["conversation"')


def add(store: Store, user: Item, reply: Item | None, providers: str, due_at: float) -> None:
    """Queue a turn in the transaction that stores it. One that already waits is replaced: its reply has grown."""
    if providers:
        store.run("DELETE FROM queue WHERE item = ?", user.n)
        sql = "INSERT INTO queue (item, reply, providers, not_before) VALUES (?, ?, ?, ?)"
        store.run(sql, user.n, reply and reply.n, providers, due_at)


def add_unread(store: Store, prompts: list[Item], providers: str) -> None:
    """Queue those of some stored prompts that no digest has read, and that do not wait already."""
    for prompt in prompts:
        is_waiting = store.value("SELECT 1 FROM queue WHERE item = ?", prompt.n)
        if not (is_waiting or prompt.has_ended(clock.now()) or conversations.is_read(store, prompt)):
            by_place = "session = ? AND session != '' AND position = ? AND speaker = 'assistant'"
            by_key = read.by_key(store, prompt.id + REPLY, prompt.project)
            add(store, prompt, by_key or read.first(store, by_place, prompt.session, prompt.position + 1), providers, 0)


def waiting(store: Store) -> list[Waiting]:
    """Return the conversations in the order in which they were queued, those that have failed last."""
    due = f"iif(count(*) >= {MANY_TURNS} AND max(error) = '', 0, max(not_before))"
    sql = f"SELECT session, project, agent, providers, {due} FROM {_JOINED} WHERE {_ACTIVE} GROUP BY 1, 2, 3, 4"
    order = "ORDER BY iif(max(error) = '', 0, max(not_before)), min(queue.n)"
    found = [Waiting(*row) for row in store.all(f"{sql} {order}")]
    failures = state.get(store, _FAILURES, {}) if found else {}
    for each in found:
        each.due_at = max(each.due_at, failures.get(each.providers, {}).get("until", 0))
    return found


def entries(store: Store, conversation: Waiting) -> list[QueuedTurn]:
    """Return a conversation's turns in their order."""
    sql = f"SELECT queue.n, item, reply, attempts FROM {_JOINED} WHERE {_OF_ONE} AND {_ACTIVE} ORDER BY position, item"
    found = store.all(sql, conversation.session, conversation.project, conversation.agent, conversation.providers)
    messages = {item.n: item for item in read.fetch(store, [n for row in found for n in row[1:3] if n])}
    current = {n: message for n, message in messages.items() if not message.has_ended(clock.now())}
    found = [row for row in found if row[1] in current]
    return [QueuedTurn(n, current[user], current.get(reply), tries) for n, user, reply, tries in found]


def finish(store: Store, done: list[QueuedTurn]) -> None:
    """Take turns out in the transaction that applies their digest, so that it is applied exactly once."""
    store.run_many("DELETE FROM queue WHERE n = ?", ((entry.n,) for entry in done))
    sql = "UPDATE conversations SET read_to = max(read_to, ?) WHERE name = ?"
    store.run(sql, done[-1].user.position, done[-1].user.session)
    changes.note(store, changes.CONVERSATION, done[-1].user.session)


def note_bad_reply(store: Store, failed: list[QueuedTurn], error: str) -> None:
    retry = clock.now() + BACKOFF[min(failed[0].attempts, len(BACKOFF) - 1)]
    sql = "UPDATE queue SET attempts = attempts + 1, not_before = ?, error = ? WHERE n = ?"
    store.run_many(sql, ((retry, error, entry.n) for entry in failed))


def note_failed_call(store: Store, failed: list[QueuedTurn], providers: str, error: str, pause: float) -> None:
    """Let all turns for these providers wait, longer each time, without counting it against any of them."""
    failures = state.get(store, _FAILURES, {})
    last = failures.get(providers, {"count": 0, "is_told": False})
    until = clock.now() + max(pause, PAUSES[min(last["count"], len(PAUSES) - 1)])
    failures[providers] = last | {"error": error, "count": last["count"] + 1, "until": until}
    state.put(store, _FAILURES, failures)
    store.run_many("UPDATE queue SET not_before = ?, error = ? WHERE n = ?", ((until, error, it.n) for it in failed))


def note_success(store: Store, providers: str) -> None:
    if (failures := state.get(store, _FAILURES, {})).pop(providers, None):
        state.put(store, _FAILURES, failures)


def failures(store: Store) -> dict[str, Record]:
    """Return, by providers, the last failed call of those for which turns still wait."""
    failed = state.get(store, _FAILURES, {}).items()
    return {name: it for name, it in failed if store.value("SELECT 1 FROM queue WHERE providers = ?", name)}


def note_told(store: Store) -> None:
    _change_failures(store, is_told=True)


def _change_failures(store: Store, **changes: object) -> None:
    state.put(store, _FAILURES, {name: failure | changes for name, failure in failures(store).items()})


def make_due(store: Store, session: str | None = None) -> None:
    """Count one conversation as over, or all. What waits after a failure goes on waiting."""
    theirs = "item IN (SELECT n FROM items WHERE items.n = queue.item AND session = coalesce(?, session))"
    store.run(f"UPDATE queue SET not_before = 0 WHERE error = '' AND {theirs}", session)


def end_waits(store: Store) -> None:
    """End every wait. Turns that were set aside stay so."""
    store.run("UPDATE queue SET not_before = 0")
    _change_failures(store, until=0)


def retry_set_aside(store: Store) -> int:
    """Give each turn that was set aside one more try, and return how many those were."""
    return store.run(f"UPDATE queue SET attempts = {len(BACKOFF)}, not_before = 0 WHERE NOT {_ACTIVE}").rowcount


def drop_messages(store: Store, messages: list[Item]) -> None:
    """Keep from any model what has left recall."""
    store.run_many("DELETE FROM queue WHERE item = ?", ((message.n,) for message in messages))


def drop_ended(store: Store) -> None:
    ended = "SELECT 1 FROM items WHERE items.n = item AND (ended != '' OR expires <= ?)"
    store.run(f"DELETE FROM queue WHERE EXISTS ({ended})", clock.now())


def clear_errors(store: Store) -> None:
    """Remove the providers' complaints after a `forget`, as they may quote the prompt."""
    gone = "A call failed. `agy-memory digest` tries again."
    store.run("UPDATE queue SET error = ? WHERE error != ''", gone)
    _change_failures(store, error=gone)


def figures(store: Store) -> QueueFigures:
    turns, aside = map(int, store.row(f"SELECT total({_ACTIVE}), total(NOT {_ACTIVE}) FROM queue"))
    error = store.value(f"SELECT error FROM queue WHERE error != '' ORDER BY {_ACTIVE} DESC, not_before DESC LIMIT 1")
    return {"waiting": turns, "conversations": len(waiting(store)), "set_aside": aside, "last_error": error or ""}
