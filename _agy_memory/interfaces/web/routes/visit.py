"""What all routes share."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ....item import Value
from ....project import EVERY
from ....store import project_names, read
from ....store.database import Store

PAGE = 30  # items in a list

Route = Callable[..., Value]


class Visit(NamedTuple):
    """The store, and the project in which `ui` was started. The page names projects as they are stored."""

    store: Store
    started_in: str

    @property
    def here(self) -> str:
        """That project by its present name."""
        return project_names.known(self.store, self.started_in)

    def place(self, project: str) -> str:
        """Return a project as the commands know it: by its present name, and with its folder if that is known."""
        return here if project == (here := self.here) else project_names.meant(self.store, project)

    def filter(self, project: str | None = None, **given: Value) -> read.Filter:
        return read.filter_from(self.store, given, EVERY).also(project=project)
