"""Store and read conversations: their messages in order, the reply to a prompt, and what the agent did.

A conversation is known by its host, its project and the id that the host gave it. Items hold its name as `session`.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from .. import clock
from ..item import (
    AGENT,
    ASSISTANT,
    EXCERPT_INFIX,
    HISTORY_KINDS,
    KNOWLEDGE_KINDS,
    REPLY,
    SCRIPT,
    TYPE_CHECKING,
    Detail,
    Item,
    Origin,
    Record,
    Source,
    Value,
)
from ..project import EVERY
from ..records import from_json, hex_hash, to_json
from . import changes, read
from .database import Store, in_pages, placeholders
from .read import Filter

if TYPE_CHECKING:
    from ..results import Session

_IN_SESSION = "session = ? AND session != ''"  # as the index items_by_session needs it
_IS_ACTION = f"+kind = 'event' AND +category = 'action' AND source = '{Source.LOG}'"
_IS_TYPED = f"kind = 'message' AND speaker NOT IN {(ASSISTANT, SCRIPT, AGENT)}"
_NEAREST = 2  # on each side
_EVER = float("inf")


def name_of(store: Store, host: str, project: str, given: str) -> str:
    """Return the name that a conversation has, or would get. It is the id, unless another conversation has that."""
    sql = "SELECT name, host, project FROM conversations WHERE id = ? OR name = ? ORDER BY active_at DESC"
    namesakes = store.all(sql, given, given) if given else []
    for name, its_host, its_project in namesakes:
        if its_project == project and (its_host == host or not (host and its_host)):
            return str(name)
    return f"{given}~{hex_hash(host, project)[:6]}" if any(name == given for name, _, _ in namesakes) else given


def note_active(store: Store, host: str, project: str, given: str, at: float) -> str:
    """Note that a conversation was active at a time, and return its name."""
    if name := name_of(store, host, project, given):
        sql = "INSERT INTO conversations (name, id, host, project, active_at) VALUES (?, ?, ?, ?, ?)"
        later = "ON CONFLICT (name) DO UPDATE SET active_at = excluded.active_at WHERE excluded.active_at > active_at"
        store.run(f"{sql} {later}", name, given, host, str(project), at)
        if name != given:
            changes.note(store, changes.CONVERSATION, name)
    return name


def namesakes(store: Store, host: str, given: str) -> list[tuple[str, str]]:
    """Return the name and project of each conversation to which a host gave this id, the last active first."""
    sql = "SELECT name, project FROM conversations WHERE id = ? AND host = ? ORDER BY active_at DESC"
    return store.all(sql, given, host)


def address(store: Store, name: str) -> tuple[str, str, str]:
    """Return a conversation's host, project and id."""
    return store.row("SELECT host, project, id FROM conversations WHERE name = ?", name) or ("", "", name)


def hash_of(message: Item) -> str:
    """Return a short hash of a message's conversation. Turns without one count as one a day."""
    return hex_hash(message.session or clock.local_day(message.at))[:8]


def of_project(store: Store, project: str) -> list[str]:
    return store.column("SELECT name FROM conversations WHERE project = ?", str(project))


def last_active(store: Store, project: str, host: str, since: float) -> str:
    """Return the name of the conversation that was last active in a project, with a host if that is known."""
    sql = "SELECT name FROM conversations WHERE project = ? AND ? IN ('', host) AND active_at > ?"
    return str(store.value(f"{sql} ORDER BY active_at DESC", str(project), host, since) or "")


class Digest:
    """Hold what a model wrote of a conversation as a whole. `open` is the work that was left."""

    def __init__(self, title: str = "", summary: str = "", open: Sequence[str] = ()) -> None:
        self.title, self.summary, self.open = title, summary, list(open)

    def __str__(self) -> str:
        return " ".join([self.title, self.summary, *self.open])


def digest_of(store: Store, name: str) -> Digest:
    """Return a conversation's digest. It is empty once one of its turns has expired, as it may retell that."""
    found = store.row("SELECT title, summary, open FROM conversations WHERE name = ? AND summary != ''", name)
    expired = f"SELECT 1 FROM items WHERE {_IN_SESSION} AND position > 0 AND expires <= ?"
    is_current = found and not store.value(expired, name, clock.now())
    return Digest(found[0], found[1], from_json(found[2])) if is_current else Digest()


def is_read(store: Store, prompt: Item) -> bool:
    """Tell whether a digest has read a prompt."""
    sql = "SELECT 1 FROM conversations WHERE name = ? AND read_to >= ?"
    return bool(store.value(sql, prompt.session, prompt.position))


def keep_digest(store: Store, name: str, written: Digest) -> None:
    sql = "UPDATE conversations SET title = ?, summary = ?, open = ? WHERE name = ?"
    store.run(sql, written.title, written.summary, to_json(written.open), name)
    changes.note(store, changes.CONVERSATION, name)


def drop_digests(store: Store, gone: list[Item]) -> None:
    """Remove the digests that may retell some items: those of the conversations in which they were said."""
    for name in {item.session for item in gone if item.session}:
        keep_digest(store, name, Digest())


def digest_texts(store: Store) -> list[tuple[str, str]]:
    """Return the name of each conversation that has a digest, with all its words."""
    return store.all("SELECT name, title || ' ' || summary || ' ' || open FROM conversations WHERE summary != ''")


def with_open_work(store: Store, project: str, until: float, limit: int) -> list[str]:
    """Return the last conversations of a project, up to a time, that left something open."""
    sql = "SELECT name FROM conversations WHERE project = ? AND active_at <= ? AND open != '[]'"
    return store.column(f"{sql} ORDER BY active_at DESC LIMIT ?", project, until, limit)


def unread(store: Store, project: str, since: float) -> list[tuple[str, str, list[Item]]]:
    """Return the name, host and unread prompts of each conversation that has any, newest first."""
    sql = "SELECT name, host, read_to FROM conversations WHERE ? IN (?, project) AND active_at >= ?"
    sql += " ORDER BY active_at DESC"
    theirs = f"{_IN_SESSION} AND position > ? AND speaker = 'user' AND origin = '{Origin.USER}' ORDER BY position"
    active = store.all(sql, str(project), EVERY, since)
    return [(name, host, prompts) for name, host, last in active if (prompts := read.where(store, theirs, name, last))]


def exported(store: Store, name: str = "") -> list[Record]:
    """Return the records of the conversations that have a digest or a name of their own, or of the one named."""
    sql = "SELECT name, id, host, project, read_to FROM conversations WHERE (name != id OR read_to) AND EXISTS"
    sql += " (SELECT 1 FROM items WHERE session = name AND session != '')"
    found = store.all(f"{sql} AND {'name =' if name else 'name >'} ? ORDER BY name", name)
    return [
        {"kind": "conversation", "session": name, "id": given, "agent": host, "project": project}
        | ({"read_to": read_to, **vars(digest_of(store, name))} if read_to else {})
        for name, given, host, project, read_to in found
    ]


def adopt(store: Store, record: Record) -> bool:
    """Store the checked record of a conversation, and tell whether it is news. The digest that has read more stands."""
    sql = "INSERT OR IGNORE INTO conversations (name, id, host, project, active_at) VALUES (?, ?, ?, ?, 0)"
    name = name_of(store, record["agent"], record["project"], record["session"])
    is_new = store.run(sql, name, record["id"], record["agent"], record["project"]).rowcount
    further = "UPDATE conversations SET read_to = ?1 WHERE name = ?2 AND read_to < ?1"
    if is_further := store.run(further, record["read_to"], name).rowcount:
        keep_digest(store, name, Digest(record["title"], record["summary"], record["open"]))
    return bool(is_new or is_further)


def has_key(store: Store, *keys: str) -> bool:
    """Tell whether any project has one of the keys."""
    return bool(store.value(f"SELECT 1 FROM items WHERE id IN ({placeholders(keys)})", *keys))


def keys_from(store: Store, start: str) -> set[str]:
    """Return the keys that begin with `start`, in any project."""
    return set(store.column("SELECT id FROM items WHERE id >= ? AND id < ?", start, f"{start}~"))


def near(store: Store, stem: str, at: float, reach: float) -> list[Item]:
    """Return the few prompts whose key begins with `stem` that are nearest to a time, within `reach` seconds."""
    keyed = f"{{0}}id >= ? AND {{0}}id < ? AND id NOT GLOB '*{REPLY}'"
    found = read.where(store, f"{keyed.format('')} LIMIT {_NEAREST + 1}", stem, f"{stem}~")
    if len(found) > _NEAREST:  # the words were said often, so go by the time
        clause = f"kind = 'message' AND {keyed.format('+')} AND at BETWEEN ? AND ? ORDER BY at"
        found = read.where(store, f"{clause} DESC LIMIT {_NEAREST}", stem, f"{stem}~", at - reach, at)
        found += read.where(store, f"{clause} LIMIT {_NEAREST}", stem, f"{stem}~", at, at + reach)
    return sorted((it for it in found if abs(it.at - at) <= reach), key=lambda it: (abs(it.at - at), it.n))


def first_messages(store: Store, session: str, limit: int, after: int = 0, since: float = -_EVER) -> list[Item]:
    """Return the start of a conversation, or of its part after a position or since a time."""
    clause = f"{_IN_SESSION} AND position > ? AND +at >= ? ORDER BY position LIMIT ?"
    return read.where(store, clause, session, after, since, limit)


def said_elsewhere(store: Store, text: str, project: str, session: str, at: float, reach: float) -> list[Item]:
    """Return the messages of a project's other conversations that have this text, and a time within `reach` seconds."""
    # Without the plus, SQLite compiles this anew for each value, to see whether items_by_session applies.
    clause = "kind = 'message' AND project = ? AND at BETWEEN ? AND ? AND +session != ? AND text = ?"
    return read.where(store, clause, project, at - reach, at + reach, session, text) if at else []


def last_messages(store: Store, session: str, limit: int, until: float = _EVER) -> list[Item]:
    """Return the end of a conversation, or of its part up to a time; oldest first."""
    clause = f"{_IN_SESSION} AND position > 0 AND +at <= ? ORDER BY position DESC LIMIT ?"
    return read.where(store, clause, session, until, limit)[::-1]


def last_terms(store: Store, session: str, messages: int) -> set[str]:
    """Return the terms of a conversation's last messages."""
    sql = f"SELECT terms FROM items JOIN indexed ON item = n WHERE {_IN_SESSION} AND position > 0"
    return set(" ".join(store.column(f"{sql} ORDER BY position DESC LIMIT ?", session, messages)).split())


def last_times(store: Store, session: str, messages: int) -> list[tuple[int, float]]:
    """Return the row and the time of each of a conversation's last messages, newest first."""
    sql = f"SELECT n, at FROM items WHERE {_IN_SESSION} AND position > 0 ORDER BY position DESC LIMIT ?"
    return store.all(sql, session, messages)


def around(store: Store, message: Item, reach: int) -> list[int]:
    """Return the rows of a message and of those before and after it, in their order."""
    sql = f"SELECT n FROM items WHERE {_IN_SESSION} AND position BETWEEN max(?, 1) AND ? ORDER BY position"
    return store.column(sql, message.session, message.position - reach, message.position + reach)


def turns_around(store: Store, item: Item, reach: int) -> list[Item]:
    """Return the messages of the turn in which something was said or done, and of `reach` turns before and after it."""
    quoted = [it for it in read.source_messages(store, item) if it.session == item.session]
    item = next(iter(quoted), item)
    middle = item if item.position else prompt_before(store, item)
    if not middle:
        pair = [item.n, *partners(store, [item.n]).values()]
        return sorted(read.by_rows(store, pair, Filter(kind="message")), key=lambda message: message.n)
    start = middle.position - (middle.speaker == "assistant") - 2 * reach
    return first_messages(store, middle.session, 4 * reach + 2 + min(start - 1, 0), after=max(start - 1, 0))


def partners(store: Store, numbers: Sequence[int]) -> dict[int, int]:
    """Map the row of a prompt to its reply's, and the reverse. Their keys pair them, or else their positions."""
    other_key = f"iif(it.id GLOB '*{REPLY}', substr(it.id, 1, length(it.id) - {len(REPLY)}), it.id || '{REPLY}')"
    by_key = f"SELECT n FROM items WHERE id = {other_key} AND project = it.project AND +kind = 'message'"
    by_place = """
        SELECT n FROM items WHERE session = it.session AND session != '' AND position > 0 AND it.position > 0
        AND position = it.position + iif(it.speaker = 'assistant', -1, 1)
        AND (speaker = 'assistant') != (it.speaker = 'assistant') AND project = it.project
    """
    sql = f"SELECT n, coalesce(({by_key}), ({by_place})) FROM items AS it WHERE n IN ({placeholders(numbers)})"
    return {n: other for n, other in store.all(f"{sql} AND +kind = 'message'", *numbers) if other}


def whole_turns(store: Store, entries: list[Item]) -> list[Item]:
    """Return the whole turns of some messages with the events that quote them, oldest first. Others stand alone."""
    found = {entry.n: entry for entry in entries}
    for page in in_pages(list(found)):
        others = partners(store, page)
        found |= {entry.n: entry for entry in read.by_rows(store, list(others.values()))}
    for message in [entry for entry in found.values() if entry.kind == "message"]:
        for key in keys_from(store, message.id + EXCERPT_INFIX):
            found |= {event.n: event for event in read.in_any_project(store, key) if event.project == message.project}
    return [entry for _, entry in sorted(found.items())]


def turn_with_actions(store: Store, prompt: Item, until: float) -> list[Item]:
    """Return a prompt's whole turn, with what the agent did from then up to a time."""
    return whole_turns(store, [prompt]) + last_actions(store, prompt.session, -1, prompt.at, until)


def end_of_turn(store: Store, prompt: Item) -> float:
    """Return the time just before a conversation's next prompt, if there is one."""
    following = first_messages(store, prompt.session, 2, after=prompt.position)
    return next((message.at - 1e-3 for message in following if message.speaker != ASSISTANT), _EVER)


def learned_from(store: Store, message: Item) -> list[Item]:
    """Return the knowledge whose present value was learned from a message."""
    stored = stored_in(store, message.session, KNOWLEDGE_KINDS, -1)
    return [item for item in stored if item.details.get(Detail.SAID_IN) == message.id]


def prompt_before(store: Store, event: Item) -> Item | None:
    """Return the prompt that the agent was working on when something happened."""
    clause = f"{_IN_SESSION} AND position > 0 AND speaker = 'user' AND +at <= ? ORDER BY position DESC LIMIT 1"
    return read.first(store, clause, event.session, event.at)


def last_actions(store: Store, session: str, limit: int, since: float = -_EVER, until: float = _EVER) -> list[Item]:
    """Return the edits and commands that were logged last in a conversation, oldest first."""
    clause = f"{_IN_SESSION} AND position = 0 AND {_IS_ACTION} AND +at BETWEEN ? AND ? ORDER BY n DESC LIMIT ?"
    return read.where(store, clause, session, since, until, limit)[::-1]


def commands_with(store: Store, signs: Sequence[str], project: str, limit: int) -> list[Item]:
    """Return the last commands that were logged in a project and hold one of the signs, newest first."""
    holds = " OR ".join(["instr(text, ?)"] * len(signs))
    clause = f"kind = 'event' AND category = 'action' AND project = ? AND source = '{Source.LOG}' AND text GLOB 'Ran *'"
    return read.where(store, f"{clause} AND ({holds}) ORDER BY at DESC LIMIT ?", project, *signs, limit)


def latest(store: Store, projects: Sequence[str], limit: int, since: float, until: float) -> list[str]:
    """Return the conversations that a person had in some projects in a time, the last active first."""
    began = "SELECT at FROM items WHERE session = name AND session != '' AND +at BETWEEN ?1 AND ?2 LIMIT 1"
    theirs = f"{'1' if EVERY in projects else 'project IN (SELECT value FROM json_each(?3))'} AND ?3 != ''"
    sql = f"SELECT name FROM conversations WHERE {theirs} AND active_at >= ?1 AND EXISTS ({began})"
    newest = store.run(f"{sql} ORDER BY active_at DESC, rowid DESC", since, until, to_json(projects))
    return list(islice((name for (name,) in newest if not _is_scripted(store, name)), limit))


def last_spoken_in(store: Store, project: str, until: float, messages: int) -> list[str]:
    """Return the conversations that have a project's last messages. This is much cheaper than `latest`."""
    sql = "SELECT session FROM items WHERE kind = 'message' AND project = ? AND at <= ? ORDER BY at DESC LIMIT ?"
    return list(dict.fromkeys(filter(None, store.column(sql, project, until, messages))))


def last_on_branch(store: Store, project: str, branch: str, since: float, until: float) -> str:
    """Return the last conversation that was held on a branch in a time, if it was one of the project's last."""
    lately = "SELECT session, branch FROM items WHERE kind = 'message' AND project = ? AND at BETWEEN ? AND ?"
    sql = f"SELECT session FROM ({lately} ORDER BY at DESC LIMIT 2000) WHERE branch = ?"
    return str(store.value(sql, str(project), since, until, branch) or "")


def days(store: Store) -> list[tuple[str, str, str, float, float]]:
    """Return each conversation on each local day: its name, the day, its project, and its first and last time."""
    day = "date(at, 'unixepoch', 'localtime')"
    active = f"session != '' AND at > 0 AND (kind = 'message' OR {_IS_ACTION})"
    sql = f"SELECT session, {day}, max(project), min(at), max(at) FROM items WHERE {active} GROUP BY 1, 2"
    return store.all(f"{sql} HAVING {day} IS NOT NULL ORDER BY min(at), 1")


def stored_in(store: Store, session: str, kinds: tuple[str, ...], limit: int) -> list[Item]:
    """Return what a conversation stored besides its messages, newest first."""
    clause = f"{_IN_SESSION} AND position = 0 AND +kind IN ({placeholders(kinds)})"
    return read.where(store, f"{clause} ORDER BY updated_at DESC, n DESC LIMIT ?", session, *kinds, limit)


def listed(store: Store, only: Filter, limit: int, offset: int = 0) -> list[Session]:
    """Return the conversations, last active first. A later pin or edit moves none of them."""
    start, end = (f"coalesce({it}(iif(kind IN {HISTORY_KINDS}, at, NULL)), {it}(updated_at))" for it in ("min", "max"))
    sql = f"SELECT session, max(agent), max(project), sum(kind = 'message'), count(*), {start}, {end} FROM items"
    sql += f" WHERE session != '' AND {only.sql} GROUP BY session ORDER BY 7 DESC, 1 LIMIT ? OFFSET ?"
    found: list[Session] = []
    for session, agent, project, messages, items, start, end in store.all(sql, *only.values, limit, offset):
        row: Value = {"session": session, "agent": agent, "project": project, "messages": messages, "items": items}
        opening = "".join(first.text[:200] for first in first_messages(store, session, 1))
        row |= {"at": clock.iso(start), "updated_at": clock.iso(end), "opening": opening}
        found.append(row | vars(digest_of(store, session)))
    return found


def newest(store: Store, project: str | None, limit: int, offset: int) -> list[str]:
    """Return a page of the names of all conversations, or of a project's. Its cost does not grow with the store."""
    theirs = "project = ?" if project is not None else "? IS NULL"
    is_stored = f"EXISTS (SELECT 1 FROM items WHERE session = name AND session != '' AND +kind IN {HISTORY_KINDS})"
    sql = f"SELECT name FROM conversations WHERE {theirs} AND {is_stored} ORDER BY active_at DESC LIMIT ? OFFSET ?"
    return store.column(sql, project, limit, offset)


def projects(store: Store) -> list[str]:
    """Return the projects in which something was said. It leaps through the index from each to the next."""
    first = "SELECT min(project) FROM items INDEXED BY messages_by_project WHERE kind = 'message'"
    leaps = f"{first} UNION ALL SELECT ({first} AND project > name) FROM spoken WHERE name NOTNULL"
    return store.column(f"WITH RECURSIVE spoken (name) AS ({leaps}) SELECT name FROM spoken WHERE name NOTNULL")


def number_of(store: Store, name: str) -> int | None:
    """Return the number by which the page's addresses name a conversation."""
    return next(iter(store.column("SELECT n FROM conversations WHERE name = ?", name)), None)


def name_of_number(store: Store, n: int) -> str:
    return str(store.value("SELECT name FROM conversations WHERE n = ?", n) or "")


def _is_scripted(store: Store, session: str) -> bool:
    """Tell whether a conversation has messages, and none of them from a person."""
    spoken = f"SELECT 1 FROM items WHERE {_IN_SESSION} AND position > 0"
    return bool(store.value(spoken, session)) and not store.value(f"{spoken} AND +{_IS_TYPED}", session)
