"""How far an import has come in a file of conversations, so that the next one goes on from there."""

from __future__ import annotations

import os

from ..records import digest
from . import state
from .database import Store


class Bookmark:
    """It holds for one `version` of the file, and saves only time: a turn that is read again is not stored again.

    Without a version, as for a pipe, nothing is kept.
    """

    def __init__(self, store: Store, path: str, version: str) -> None:
        self._store, self._version = store, version[:16]
        self._name = f"import.{digest(os.path.realpath(path))[:16]}"
        with store.reading():
            kept_for, turns, is_finished = state.get(store, self._name, (None, 0, False))
        self.turns: int = turns if kept_for == self._version else 0
        self.is_finished: bool = is_finished and kept_for == self._version

    def move(self, turns: int) -> None:
        """In the transaction that stores them."""
        self.turns += turns
        self._save()

    def finish(self) -> None:
        self.is_finished = True
        self._store.if_free(self._save)

    def _save(self) -> None:
        if self._version:
            state.put(self._store, self._name, (self._version, self.turns, self.is_finished))
