"""Reads items: by key, by row, by the conditions of a Filter, or all of them page by page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .. import clock
from ..errors import AgyMemoryError, UsageError, did_you_mean
from ..item import (
    COLUMNS,
    DRAWN,
    FILE,
    FROM_AGENT,
    FROM_FILE,
    FROM_USER,
    KNOWLEDGE_KINDS,
    LOGGED,
    ON_DEMAND,
    POLICIES,
    QUOTE,
    QUOTED,
    SHORT_KEY,
    STANDING_CATEGORIES,
    STATED,
    TRANSCRIPT,
    WITHHELD,
    Item,
    Record,
    Value,
    short_name,
)
from ..project import EVERY, GLOBAL, parents_of
from ..records import from_json, text_argument
from ..text import dates, words
from . import project_names
from .database import Store, marks

FILTERS = ("kind", "category", "tag", "status", "project", "session", "agent", "file", "since", "until")
MOST_CHOICES = 200  # of one filter; SQLite takes no expression that is 1,000 deep

SELECTED = ", ".join(f"items.{column}" for column in COLUMNS)
_STANDING = f"(pinned OR category IN {STANDING_CATEGORIES})"  # as the index items_standing spells it
_LEADING = "pinned DESC, project = '', updated_at DESC, id"
_SPACED_KEYWORDS = "' ' || replace(lower(keywords), ',', ' ') || ' '"
_IS_CURRENT = "(ended = '' AND coalesce(expires > ?, 1))"  # as `Item.has_ended` judges
_CONDITIONS = {
    "category": "(category = ? OR instr(category, ? || '/') = 1)",  # a category path includes those below it
    "tag": f"instr({_SPACED_KEYWORDS}, ' ' || lower(?) || ' ')",
    "file": "EXISTS (SELECT 1 FROM json_each(details, '$.files') WHERE value GLOB ? OR value GLOB '*/' || ?)",
    "since": "updated_at >= ?",
    "until": "updated_at < ?",
    "row": "n = ?",
    "is_rule": f"(category IN {STANDING_CATEGORIES}) = ?",
    "current": _IS_CURRENT,
    "lapsed": f"NOT {_IS_CURRENT}",
    "findable": f"({_IS_CURRENT} OR ended = '{WITHHELD}')",
    "unloaded": f"""(NOT instr(details, '"{FILE}"') OR NOT EXISTS (
        SELECT 1 FROM json_each(?) WHERE json_extract(details, '$.{FILE}') GLOB value
    ))""",  # not from a file that fits one of a JSON list of patterns
    "quoted": f"json_extract(details, '$.{QUOTE}') = ?",
    "marked": "instr(details, '\"' || ? || '\"')",
    **{
        column: f"{column} = ?"
        for column in "kind status project session agent source speaker origin learned_in ended".split()
    },
}

# These types of event wait for a resolution.
_IS_OPEN = """(
    category IN ('error', 'todo') AND status != 'resolved' AND json_extract(details, '$.resolution') IS NULL
)"""

_IS_TOOL_USE = f"(category = 'action' AND source = '{LOGGED}' AND session != '')"
_IS_DRAWN = f"(instr(id, '{DRAWN}') AND category != 'todo')"  # the handover tells those better
_IS_FROM_RULES = f"(source IN ('{STATED}', '{TRANSCRIPT}'))"

PAGE = 1_000


class Filter:
    """Which items count: those seen from the project `seen_from` that meet every condition.

    A project sees its own items, and those global ones and those of its parents whose key it does not have itself.
    EVERY sees all.
    A condition that is None is no condition, and a tuple is met by any of its values. `current` is a time at which the
    item must not have ended, `findable` the same for a search by the user, and `lapsed` one by which it has.
    """

    def __init__(self, seen_from: str = EVERY, **conditions: Value) -> None:
        self.seen_from = seen_from
        self.conditions = {name: value for name, value in conditions.items() if value is not None}
        clauses, self.values = ["1"], list[Value]()
        if seen_from != EVERY:
            shadowed = "EXISTS (SELECT 1 FROM items AS own WHERE own.id = items.id AND own.project = ?)"
            beyond = (GLOBAL, *parents_of(seen_from))
            clauses.append(f"(items.project = ? OR +items.project IN ({marks(beyond)}) AND NOT {shadowed})")
            self.values += [seen_from, *beyond, seen_from]
        for name, wanted in self.conditions.items():
            choices = wanted if isinstance(wanted, tuple) else (wanted,)
            clauses.append(f"({' OR '.join([_CONDITIONS[name]] * len(choices)) or 0})")
            self.values += [choice for choice in choices for _ in range(_CONDITIONS[name].count("?"))]
        self.sql = " AND ".join(clauses)
        self.is_narrow = bool(self.conditions.keys() - {"current", "findable", "unloaded"})

    def also(self, **conditions: Value) -> Filter:
        return Filter(self.seen_from, **self.conditions | conditions)


ALL = Filter()


def filter_from(store: Store, given: Record, here: str) -> Filter:
    """The items that a caller means by the keyword arguments of `list` and `search`, standing in the project `here`."""
    conditions = {name: _condition(name, value) for name, value in given.items() if value is not None}
    if store.is_agents:
        conditions["current"] = clock.now()
    if (named := conditions.get("project")) == EVERY:
        return Filter(EVERY, **conditions | {"project": None})
    if named is not None:
        names = tuple(project_names.meant(store, name) for name in (named if isinstance(named, tuple) else [named]))
        conditions["project"] = names if isinstance(named, tuple) else names[0]
    if isinstance(session := conditions.get("session"), str):
        conditions["session"] = session_meant(store, session, names[0] if named else here)
    # Naming a project or a conversation is asking for it, wherever one stands.
    return Filter(EVERY if conditions.keys() & {"project", "session"} else here, **conditions)


def session_meant(store: Store, given: str, project: str, *, may_be_short: bool = True) -> str:
    """Return the conversation that a caller means by an id: the project's own, else the one of that name."""
    with store.reading():
        given, sql = text_argument(given, "session"), "SELECT name FROM conversations WHERE"
        name = store.value(f"{sql} id = ? AND project = ? ORDER BY active_at DESC", given, str(project))
        if not name and may_be_short and len(given) == 8 and not store.value(f"{sql} name = ?", given):
            ending = [it for it in store.column(f"{sql} substr(name, -8) = ?", given) if short_name(it) == given]
            name = ending[0] if len(ending) == 1 else None
        return str(name or given)


def without_history(only: Filter) -> Filter:
    """The same for a list, which has only knowledge unless a filter asks for more."""
    return only if only.conditions.keys() & {"kind", "session", "file"} else only.also(kind=KNOWLEDGE_KINDS)


def load(row: Sequence[Value]) -> Item:
    """The item in a row that starts with SELECTED."""
    item = Item.__new__(Item)
    item.__dict__ = fields = dict(zip(COLUMNS, row, strict=False))
    item.pinned = bool(item.pinned)
    item.details = {} if fields["details"] == "{}" else from_json(fields["details"])
    return item


def shown(store: Store, item: Item) -> bool:
    """Tell whether an item passes the gate out. While `store.showing`, nothing that has ended is read, by any query."""
    return store.shown_at is None or not item.has_ended(store.shown_at)


def where(store: Store, clause: str, *values: Value) -> list[Item]:
    """Return the items for which an SQL clause holds. It is for the other modules of `store`."""
    items = map(load, store.all(f"SELECT {SELECTED} FROM items WHERE {clause}", *values))
    return [item for item in items if shown(store, item)]


def exactly(store: Store, key: str, project: str) -> Item | None:
    """The item of that key in just that project, or the one into which it was merged."""
    own, former = (
        "SELECT n FROM items WHERE id = ? AND project = ?",
        "SELECT item FROM former_keys WHERE id = ? AND project = ?",
    )
    return next(iter(where(store, f"n = coalesce(({own}), ({former}))", key, project, key, project)), None)


def find(store: Store, key: str, project: str) -> Item | None:
    """The project's item of that key, else a parent's, else the global one."""
    return next(filter(None, (exactly(store, key, name) for name in (project, *parents_of(project), GLOBAL))), None)


def named(store: Store, key: str, project: str) -> Item:
    """The item that a caller means by a key: the project's, else the global one. Raises if there is none."""
    key = text_argument(key, "id")
    with store.reading():
        if item := find(store, key, project):
            return item
        is_short = key.startswith("message.") and len(key) == SHORT_KEY
        begun = where(store, "id > ? AND id < ? AND length(id) = ?", key, f"{key}~", SHORT_KEY + 8) if is_short else []
        if len(begun) == 1 and (item := find(store, key := begun[0].id, project)):
            return item
        elsewhere = holders_of_key(store, key)
        if len(elsewhere) == 1 and project == EVERY:
            return elsewhere[0]
        if elsewhere:
            raise AgyMemoryError(f"{key!r} belongs to another project. Name it: --project {elsewhere[0].project!r}")
        hint = did_you_mean(key, keys_near(store, key)) or " `search` and `list` show the keys."
    raise AgyMemoryError(f"Nothing is stored under {key!r:.200}.{hint}")


def afresh(store: Store, item: Item) -> Item:
    """An item that was read earlier, as it is now. Raises if it has gone."""
    return still_there(exactly(store, item.id, item.project))


def still_there(item: Item | None = None) -> Item:
    if item is None:
        raise AgyMemoryError("This is no longer stored. It was forgotten, merged or pruned.")
    return item


def holders_of_key(store: Store, key: str) -> list[Item]:
    return where(store, "id = ? ORDER BY project", key)


def keys_near(store: Store, key: str) -> list[str]:
    """A bounded choice of keys from which to suggest one for a mistyped key."""
    sides = (f"SELECT id FROM items WHERE id {side} LIMIT 300" for side in ("< ? ORDER BY id DESC", "> ? ORDER BY id"))
    return [near for sql in sides for near in store.column(sql, key)]


def numbered(store: Store, numbers: Sequence[int], only: Filter = ALL) -> list[Item]:
    return where(store, f"n IN ({marks(numbers)}) AND {only.sql}", *numbers, *only.values) if numbers else []


def newest(store: Store, only: Filter, limit: int = -1, offset: int = 0) -> list[Item]:
    return where(store, f"{only.sql} ORDER BY at DESC, n DESC LIMIT ? OFFSET ?", *only.values, limit, offset)


def happened(store: Store, only: Filter, start: float, end: float, limit: int) -> list[Item]:
    """The last items of a time, newest first."""
    return where(store, f"{only.sql} AND at BETWEEN ? AND ? ORDER BY at DESC LIMIT ?", *only.values, start, end, limit)


def after(store: Store, n: int, only: Filter = ALL, limit: int = 1_000) -> list[Item]:
    """The next page of a walk through the items in the order in which they were stored."""
    return where(store, f"n > ? AND {only.sql} ORDER BY n LIMIT ?", n, *only.values, limit)


def count(store: Store, only: Filter = ALL) -> int:
    return int(store.value(f"SELECT count(*) FROM items WHERE {only.sql}", *only.values))


def standing(store: Store, only: Filter, limit: int) -> tuple[list[Item], int]:
    """The first items that lead every prompt, and how many there are in all: pinned, the project's, then the newest."""
    # Only the user makes a rule for all projects. What others wrote outside any project leads only there.
    is_at_home = f"origin IN {FROM_AGENT, FROM_FILE} AND (project != '' OR ? = '')"
    is_rule = f"kind = 'fact' AND status != '{ON_DEMAND}' AND (origin IN {FROM_USER, QUOTED} OR {is_at_home})"
    clause, values = f"{_STANDING} AND (pinned OR {is_rule}) AND {only.sql}", [only.seen_from, *only.values]
    rows = store.column(f"SELECT n FROM items INDEXED BY items_standing WHERE {clause} ORDER BY {_LEADING}", *values)
    found = {item.n: item for item in numbered(store, rows[:limit])}
    return [found[n] for n in rows[:limit] if n in found], len(rows)


def open_events(store: Store, only: Filter, since: float, limit: int) -> list[Item]:
    """Newest first."""
    clause = (
        f"kind = 'event' AND at >= ? AND {_IS_OPEN} AND NOT {_IS_DRAWN} AND {only.sql} ORDER BY at DESC, n DESC LIMIT ?"
    )
    return where(store, clause, since, *only.values, limit)


def pending_decisions(store: Store, only: Filter, said_since: float, limit: int) -> list[Item]:
    """Newest first. Those that the rules found in a conversation come last, and only if they were said since then."""
    only = only.also(kind="decision", status="pending")
    clause = f"(NOT {_IS_FROM_RULES} OR updated_at >= ?) AND {only.sql}"
    order = f"{_IS_FROM_RULES}, at DESC, n DESC"
    return where(store, f"{clause} ORDER BY {order} LIMIT ?", said_since, *only.values, limit)


def done(store: Store, only: Filter, since: float, earliest: float, limit: int) -> list[Item]:
    """The events that happened or were resolved since then, weightiest first. None is older than `earliest`."""
    is_recent = "(at >= ? OR updated_at >= ? AND category IN ('error', 'todo'))"
    clause = f"kind = 'event' AND at >= ? AND {is_recent} AND NOT ({_IS_OPEN} OR {_IS_TOOL_USE} OR {_IS_DRAWN})"
    clause += f" AND {only.sql}"
    order = "importance DESC, at DESC, n DESC"
    return where(store, f"{clause} ORDER BY {order} LIMIT ?", earliest, since, since, *only.values, limit)


def walk(store: Store, only: Filter = ALL) -> Iterator[Item]:
    return (item for page in pages(store, only) for item in page)


def pages(store: Store, only: Filter = ALL) -> Iterator[list[Item]]:
    """Every item that passes. No transaction stays open between pages, so the caller may write as it goes."""
    last = 0
    while True:
        with store.reading():
            # NOT INDEXED: by way of the index of kinds, each page would sort all items of its kind.
            sql = f"SELECT {SELECTED} FROM items NOT INDEXED WHERE n > ? AND {only.sql} ORDER BY n LIMIT {PAGE}"
            page = [load(row) for row in store.all(sql, last, *only.values)]
        if not page:
            return
        yield [item for item in page if shown(store, item)]
        last = page[-1].n


def fetch(store: Store, numbers: Sequence[int]) -> Iterator[Item]:
    """Any number of rows, in the given order and without those that are gone."""
    for start in range(0, len(numbers), PAGE):
        page = numbers[start : start + PAGE]
        with store.reading():
            found = {item.n: item for item in numbered(store, page)}
        yield from (found[n] for n in page if n in found)


def _condition(name: str, value: Value) -> Value:
    if name not in FILTERS:
        raise UsageError(f"{name!r} is no filter. Use one of {', '.join(FILTERS)}.")
    if not isinstance(value, (list, tuple)):
        return _choice(name, value)
    if len(value) > MOST_CHOICES:
        raise UsageError(f"{name}: {len(value):,} values are more than the limit of {MOST_CHOICES}. Give fewer.")
    return tuple(_choice(name, each) for each in value)


def _choice(name: str, value: Value) -> Value:
    if name in ("since", "until"):
        return _moment(value, end=name == "until")
    if name == "kind" and text_argument(value, name) not in POLICIES:
        raise UsageError(f"kind: {value!r:.60} is unknown. Use one of {', '.join(POLICIES)}.")
    return text_argument(value, name)


def _moment(value: Value, *, end: bool) -> float:
    """A time, or the start or end of days such as "2026-05-08", "yesterday" or "last week"."""
    if isinstance(value, str) and ":" not in value:
        for period in dates.periods(words.words_of(f"in {value}"), clock.now()):
            return period.end if end else period.start
    return clock.parse(value)
