"""What all of Memory's methods share: the file, the current project, and finding an item by its key."""

from __future__ import annotations

import os

from .. import clock
from ..config import database_path
from ..errors import AgyMemoryError, UsageError, did_you_mean
from ..item import POLICIES, Item, Value, storable
from ..project import EVERY, current_project, project_named
from ..store import read
from ..store.opening import File

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from ..llm.embedding import Function

    Self = TypeVar("Self", bound="Base")

FILTERS = ("kind", "category", "tag", "status", "project", "session", "agent", "file", "since", "until")
MOST_CHOICES = 200  # of one filter; SQLite takes no expression that is 1,000 deep


class Base:
    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, project: str | None = None, embed: Function | None = None
    ) -> None:
        """Nothing is opened or created until it is needed.

        `path` defaults to AGY_MEMORY_DB, else ~/.gemini/memory.db. `project` is the one whose items recall sees
        beside the global ones: a name or a folder, by default the working directory's. `embed` turns a list of
        texts into a list of vectors, and takes the place of AGY_MEMORY_EMBED.
        """
        if embed is not None and not callable(embed):
            raise UsageError(f"embed: expected a function, not {embed!r:.60}. AGY_MEMORY_EMBED names other embedders.")
        self._embed = embed
        self._store = File(database_path(path))
        self._project = current_project() if project is None else project_named(project)

    @property
    def path(self) -> str:
        return self._store.path

    def close(self) -> None:
        self._store.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _scope(self, project: str | None) -> str:
        return self._project if project is None else project_named(sound(project, "project"))

    def _item(self, key: str, project: str | None = None) -> Item:
        """The project's item of that key, else the global one. Call it inside a transaction."""
        key = sound(key, "id")
        if item := read.find(self._store, key, self._scope(project)):
            return item
        elsewhere = read.holders_of_key(self._store, key)
        if len(elsewhere) == 1 and project == EVERY:
            return elsewhere[0]
        if elsewhere:
            raise AgyMemoryError(f"{key!r} belongs to another project. Name it: --project {elsewhere[0].project!r}")
        hint = did_you_mean(key, read.keys_near(self._store, key)) or " `search` and `list` show the keys."
        raise AgyMemoryError(f"Nothing is stored under {key!r:.200}.{hint}")

    def _filter(self, given: dict[str, Value]) -> read.Filter:
        """The items that `list` and `search` mean by their keyword arguments."""
        conditions = {name: _condition(name, value) for name, value in given.items() if value is not None}
        if conditions.get("project") == EVERY:
            return read.Filter(EVERY, **conditions | {"project": None})
        # Naming a project or a conversation is asking for it, wherever one stands.
        return read.Filter(EVERY if conditions.keys() & {"project", "session"} else self._project, **conditions)


def sound(text: object, name: str) -> str:
    """Text as it would be stored, so that it finds itself. What is stored passes the fuller check of `records`."""
    if not isinstance(text, str):
        raise UsageError(f"{name}: expected text, not {text!r:.60}.")
    return storable(text)


def counted(number: object, name: str, most: int, least: int = 1) -> int:
    if isinstance(number, bool) or not isinstance(number, int) or number < least:
        raise UsageError(f"{name}: expected a whole number of {least} or more, not {number!r:.60}.")
    return min(number, most)


def amount(number: object, name: str) -> float:
    if isinstance(number, bool) or not isinstance(number, (int, float)) or not number >= 0:
        raise UsageError(f"{name}: expected a number of 0 or more, not {number!r:.60}.")
    return min(number, 1e12)


def present(now: object) -> float:
    """The time that a caller gives as `now`, else the clock's."""
    return clock.now() if now is None else clock.parse(now)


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
    if name == "kind" and sound(value, name) not in POLICIES:
        raise UsageError(f"kind: {value!r:.60} is unknown. Use one of {', '.join(POLICIES)}.")
    return project_named(sound(value, name)) if name == "project" else sound(value, name)


def _moment(value: Value, *, end: bool) -> float:
    """A time, or the start or end of days such as "2026-05-08", "yesterday" or "last week"."""
    from ..text import dates, words

    if isinstance(value, str) and ":" not in value:
        for period in dates.periods(words.words_of(f"in {value}"), clock.now()):
            return period.end if end else period.start
    return clock.parse(value)
