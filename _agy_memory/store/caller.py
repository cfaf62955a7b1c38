"""Resolve the projects, keys, conversations and filters that a caller names, as seen from where the caller stands."""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, UsageError, did_you_mean
from ..item import POLICIES, SHORT_KEY, Item, Origin, Record, Value
from ..project import EVERY, GLOBAL, project_named
from ..records import check, count_argument, one_of, text_argument
from ..text import dates, words
from . import checkouts, projects, read
from .database import Store
from .gate import Writer
from .read import Filter

FILTERS = ("kind", "category", "tag", "status", "project", "session", "agent", "file", "since", "until")
MOST_CHOICES = 200  # of one filter; SQLite takes no expression that is 1,000 deep
MOST_ROWS = 2**62


class Caller:
    """Hold a store, and the project `here` in which its caller works. An agent also has its `host`."""

    def __init__(self, store: Store, here: str, host: str = "") -> None:
        self.store, self.here, self.host = store, here, host

    @property
    def writer(self) -> Writer:
        is_agent = self.store.is_for_agent
        return Writer(Origin.AGENT if is_agent else Origin.USER, self.project(), is_foreign=is_agent, host=self.host)

    def place(self, given: str | None = None) -> str:
        """Return the project of a name or a folder, by default the caller's own, without asking the store."""
        return self.here if given is None else project_named(text_argument(given, "project"))

    def project(self, given: str | None = None) -> str:
        """Return the name under which that project is stored now."""
        return checkouts.stored_name(self.store, self.place(given))

    def home(self, given: str | None) -> str:
        """Return the project into which to write: the given one, else the global one."""
        return GLOBAL if given is None else projects.for_writing(self.store, self.place(given))

    def seen_from(self, project: str | None, agent: str | None) -> Filter:
        """Return the items that recall sees in a project: of all writers, or of one agent."""
        return Filter(self.project(project), agent=None if agent is None else text_argument(agent, "agent"))

    def session(self, given: Value, project: str | None = None) -> str:
        return read.session_meant(self.store, given, self.project(project))

    def item(self, key: str, project: str | None = None) -> Item:
        """Return the project's item of a key, else the global one. Raise if there is none."""
        key, project = text_argument(key, "id"), self.project(project)
        with self.store.reading() as store:
            if item := read.find(store, key, project):
                return item
            if key.startswith("message.") and len(key) == SHORT_KEY:
                begun = read.where(store, "id > ? AND id < ? AND length(id) = ?", key, f"{key}~", SHORT_KEY + 8)
                if len(begun) == 1 and (item := read.find(store, key := begun[0].id, project)):
                    return item
            elsewhere = read.in_any_project(store, key)
            if len(elsewhere) == 1 and project == EVERY:
                return elsewhere[0]
            if elsewhere:
                raise AgyMemoryError(f"{key!r} belongs to another project. Name it: --project {elsewhere[0].project!r}")
            sides = ("< ? ORDER BY id DESC", "> ? ORDER BY id")
            near = [it for side in sides for it in store.column(f"SELECT id FROM items WHERE id {side} LIMIT 300", key)]
        hint = did_you_mean(key, near) or " `search` and `list` show the keys."
        raise AgyMemoryError(f"Nothing is stored under {key!r:.200}.{hint}")

    def filter(self, given: Record) -> Filter:
        """Return the items that the keyword arguments of `list` and `search` mean."""
        conditions = {name: _condition(name, value) for name, value in given.items() if value is not None}
        if self.store.is_for_agent:
            conditions["current"] = clock.now()
        if (named := conditions.get("project")) == EVERY:
            return Filter(EVERY, **conditions | {"project": None})
        if named is not None:
            conditions["project"] = tuple(map(self.project, named)) if isinstance(named, tuple) else self.project(named)
        if isinstance(session := conditions.get("session"), str):
            project = next(iter(named), None) if isinstance(named, tuple) else named
            conditions["session"] = self.session(session, project)
        # Naming a project or a conversation is asking for it, wherever one stands.
        return Filter(EVERY if conditions.keys() & {"project", "session"} else self.project(), **conditions)


def page(limit: int | None, offset: int = 0) -> tuple[int, int]:
    """Return a caller's limit and offset, checked."""
    most = MOST_ROWS if limit is None else count_argument(limit, "limit", MOST_ROWS)
    return most, count_argument(offset, "offset", MOST_ROWS, least=0)


def moment(value: Value, *, end: bool = False) -> float:
    """Return a time, or the start or end of days such as "2026-05-08", "yesterday" or "last week"."""
    if isinstance(value, str) and ":" not in value:
        for period in dates.periods(words.words_of(f"in {value}"), clock.now()):
            return period.end if end else period.start
    return clock.parse(value)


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
        return moment(value, end=name == "until")
    return check(name, value, one_of(POLICIES)) if name == "kind" else text_argument(value, name)
