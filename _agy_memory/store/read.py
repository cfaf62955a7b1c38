"""Read items: by key, by row, by the conditions of a Filter, or all of them page by page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..errors import AgyMemoryError
from ..item import (
    COLUMNS,
    EXCERPT_INFIX,
    KNOWLEDGE_KINDS,
    ON_DEMAND,
    STANDING_CATEGORIES,
    Detail,
    End,
    Item,
    Origin,
    Source,
    Value,
    short_name,
)
from ..project import EVERY, GLOBAL, parents_of
from ..records import from_json, text_argument
from .database import PAGE, Store, in_pages, placeholders

SELECTED = ", ".join(f"items.{column}" for column in COLUMNS)
_STANDING = f"(pinned OR category IN {STANDING_CATEGORIES})"  # as the index items_standing spells it
_LEADING = "pinned DESC, project = '', updated_at DESC, id"
_SPACED_KEYWORDS = "' ' || replace(lowered(keywords), ',', ' ') || ' '"

_IS_LOGGED_ACTION = f"(category = 'action' AND source = '{Source.LOG}' AND session != '')"  # as `Item` judges an event
_IS_CURRENT = "(ended = '' AND coalesce(expires > ?, 1))"  # as `Item.has_ended` judges

_PLAIN_COLUMNS = "kind status project session agent source speaker origin learned_in ended".split()
_CONDITIONS = {
    "category": "(category = ? OR instr(category, ? || '/') = 1)",  # a category path includes those below it
    "tag": f"instr({_SPACED_KEYWORDS}, ' ' || lowered(?) || ' ')",
    "file": """EXISTS (
        SELECT 1 FROM json_each(details, '$.files')
        WHERE '/' || value GLOB '*/' || ? OR '/' || value GLOB '*/' || replace(?, '[', '[[]')
    )""",  # as a pattern, or with brackets that are part of the name, as in app/[id]/page.tsx
    "since": "updated_at >= ?",
    "until": "updated_at < ?",
    "happened_by": "at <= ?",
    "is_routine": f"({_IS_LOGGED_ACTION} AND json_extract(details, '$.resolution') IS NULL) = ?",
    "row": "n = ?",
    "is_rule": f"(category IN {STANDING_CATEGORIES}) = ?",
    "current": _IS_CURRENT,
    "lapsed": f"NOT {_IS_CURRENT}",
    "findable": f"({_IS_CURRENT} OR ended = '{End.WITHHELD}')",
    "unloaded": f"""(NOT instr(details, '"{Detail.FILE}"') OR NOT EXISTS (
        SELECT 1 FROM json_each(?) WHERE json_extract(details, '$.{Detail.FILE}') GLOB value
    ))""",  # not from a file that fits one of a JSON list of patterns
    "quoted": f"json_extract(details, '$.{Detail.QUOTE}') = ?",
    "marked": "instr(details, '\"' || ? || '\"')",
    **{column: f"{column} = ?" for column in _PLAIN_COLUMNS},
}

# These types of event wait for a resolution.
_IS_OPEN = """(
    category IN ('error', 'todo') AND status != 'resolved' AND json_extract(details, '$.resolution') IS NULL
)"""

_IS_EXCERPT = f"(instr(id, '{EXCERPT_INFIX}') AND category != 'todo')"  # the handover has those in better words
_IS_FROM_RULES = f"(source IN ('{Source.LIVE}', '{Source.TRANSCRIPT}'))"


class Filter:
    """Select the items that are seen from the project `seen_from` and meet every condition.

    A project sees its own items, and those global ones and those of its parents whose key it does not have itself.
    EVERY sees all. A condition that is None is no condition, and a tuple is met by any of its values. `current` is a
    time at which the item must not have ended, `findable` the same for a search by the user, and `lapsed` one by which
    it has.
    """

    def __init__(self, seen_from: str = EVERY, **conditions: Value) -> None:
        self.seen_from = seen_from
        self.conditions = {name: value for name, value in conditions.items() if value is not None}
        clauses, self.values = ["1"], list[Value]()
        if seen_from != EVERY:
            shadowed = "EXISTS (SELECT 1 FROM items AS own WHERE own.id = items.id AND own.project = ?)"
            beyond = (GLOBAL, *parents_of(seen_from))
            clauses.append(f"(items.project = ? OR +items.project IN ({placeholders(beyond)}) AND NOT {shadowed})")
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
    """Narrow a filter to knowledge, unless it asks for a kind, a conversation or a file."""
    return only if only.conditions.keys() & {"kind", "session", "file"} else only.also(kind=KNOWLEDGE_KINDS)


def load(row: Sequence[Value]) -> Item:
    """Return the item in a row that starts with SELECTED."""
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


def first(store: Store, clause: str, *values: Value) -> Item | None:
    """Return the first item for which an SQL clause holds, or None."""
    return next(iter(where(store, clause, *values)), None)


def by_key(store: Store, key: str, project: str) -> Item | None:
    """Return the item of that key in just that project, or the one into which it was merged."""
    own = "SELECT n FROM items WHERE id = ?1 AND project = ?2"
    former = "SELECT item FROM former_keys WHERE id = ?1 AND project = ?2"
    return first(store, f"n = coalesce(({own}), ({former}))", key, project)


def find(store: Store, key: str, project: str) -> Item | None:
    """Return the project's item of that key, else a parent's, else the global one."""
    return next(filter(None, (by_key(store, key, name) for name in (project, *parents_of(project), GLOBAL))), None)


def reload(store: Store, item: Item) -> Item:
    """Return an item that was read earlier, as it is now. Raise if it has gone."""
    return required(by_key(store, item.id, item.project))


def required(item: Item | None = None) -> Item:
    if item is None:
        raise AgyMemoryError("This is no longer stored. It was forgotten, merged or pruned.")
    return item


def in_any_project(store: Store, key: str) -> list[Item]:
    return where(store, "id = ? ORDER BY project", key)


def source_messages(store: Store, item: Item) -> list[Item]:
    """Return the message from which an item was learned, in each project that has it."""
    return in_any_project(store, str(item.details.get(Detail.SAID_IN, "")))


def by_rows(store: Store, numbers: Sequence[int], only: Filter = ALL) -> list[Item]:
    return where(store, f"n IN ({placeholders(numbers)}) AND {only.sql}", *numbers, *only.values) if numbers else []


def newest(store: Store, only: Filter, limit: int = -1, offset: int = 0) -> list[Item]:
    return where(store, f"{only.sql} ORDER BY at DESC, n DESC LIMIT ? OFFSET ?", *only.values, limit, offset)


def between(store: Store, only: Filter, start: float, end: float, limit: int) -> list[Item]:
    """Return the last items of a time, newest first."""
    return where(store, f"{only.sql} AND at BETWEEN ? AND ? ORDER BY at DESC LIMIT ?", *only.values, start, end, limit)


def has_any(store: Store, only: Filter = ALL) -> bool:
    return bool(store.value(f"SELECT 1 FROM items WHERE {only.sql}", *only.values))


def count(store: Store, only: Filter = ALL) -> int:
    return int(store.value(f"SELECT count(*) FROM items WHERE {only.sql}", *only.values))


def standing(store: Store, only: Filter, limit: int) -> tuple[list[Item], int]:
    """Return the first items that lead every prompt (pinned, the project's, the newest), and how many there are."""
    # Only the user makes a rule for all projects. What others wrote outside any project leads only there.
    is_at_home = f"origin IN {Origin.AGENT, Origin.FILE} AND (project != '' OR ? = '')"
    is_rule = f"kind = 'fact' AND status != '{ON_DEMAND}' AND (origin IN {Origin.USER, Origin.QUOTED} OR {is_at_home})"
    clause, values = f"{_STANDING} AND (pinned OR {is_rule}) AND {only.sql}", [only.seen_from, *only.values]
    rows = store.column(f"SELECT n FROM items INDEXED BY items_standing WHERE {clause} ORDER BY {_LEADING}", *values)
    found = {item.n: item for item in by_rows(store, rows[:limit])}
    return [found[n] for n in rows[:limit] if n in found], len(rows)


def open_events(store: Store, only: Filter, since: float, limit: int) -> list[Item]:
    """Return the unresolved errors and todos since a time, newest first."""
    clause = f"kind = 'event' AND at >= ? AND {_IS_OPEN} AND NOT {_IS_EXCERPT} AND {only.sql}"
    return where(store, f"{clause} ORDER BY at DESC, n DESC LIMIT ?", since, *only.values, limit)


def pending_decisions(store: Store, only: Filter, said_since: float, limit: int) -> list[Item]:
    """Return the decisions without an outcome, newest first. Those found in conversations come last, if recent."""
    only = only.also(kind="decision", status="pending")
    clause = f"(NOT {_IS_FROM_RULES} OR updated_at >= ?) AND {only.sql}"
    order = f"{_IS_FROM_RULES}, at DESC, n DESC"
    return where(store, f"{clause} ORDER BY {order} LIMIT ?", said_since, *only.values, limit)


def finished_events(store: Store, only: Filter, since: float, earliest: float, limit: int) -> list[Item]:
    """Return the events that happened or were resolved since then, weightiest first. None is older than `earliest`."""
    is_recent = "(at >= ? OR updated_at >= ? AND category IN ('error', 'todo'))"
    clause = f"kind = 'event' AND at >= ? AND {is_recent} AND NOT ({_IS_OPEN} OR {_IS_LOGGED_ACTION} OR {_IS_EXCERPT})"
    clause += f" AND {only.sql}"
    order = "importance DESC, at DESC, n DESC"
    return where(store, f"{clause} ORDER BY {order} LIMIT ?", earliest, since, since, *only.values, limit)


def walk(store: Store, only: Filter = ALL) -> Iterator[Item]:
    return (item for page in pages(store, only) for item in page)


def pages(store: Store, only: Filter = ALL) -> Iterator[list[Item]]:
    """Yield every item that passes. No transaction stays open between pages, so the caller may write as it goes."""
    last = 0
    while True:
        with store.reading():
            # NOT INDEXED: by way of the index of kinds, each page would sort all items of its kind.
            sql = f"SELECT {SELECTED} FROM items NOT INDEXED WHERE n > ? AND {only.sql} ORDER BY n LIMIT {PAGE}"
            page = [load(row) for row in store.all(sql, last, *only.values)]
            passing = [item for item in page if shown(store, item)]
        if not page:
            return
        yield passing
        last = page[-1].n


def fetch(store: Store, numbers: Sequence[int]) -> Iterator[Item]:
    """Yield the items of any number of rows, in the given order and without those that are gone."""
    for page in in_pages(numbers):
        with store.reading():
            found = {item.n: item for item in by_rows(store, page)}
        yield from (found[n] for n in page if n in found)
