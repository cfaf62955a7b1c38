"""Provide what the steps of `optimize` share: the lock, the options, and writing in short transactions."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from io import FileIO
from typing import TypeVar

from .. import clock, files
from ..errors import BusyError
from ..item import Item, Record
from ..llm.embedding import Function
from ..store import read, write
from ..store.database import Store

SLICE = 0.05  # seconds of work in one transaction

Thing = TypeVar("Thing")


@dataclass
class Run:
    store: Store
    dry_run: bool = False
    age: bool = True
    consolidate: bool = False
    imports: bool = False  # whether the transcripts of the hosts that are set up come in first
    embed: Function | None = None
    progress: Callable[[int, int], None] | None = None  # of embedding
    project: str = ""  # the one in which it was started
    now: float = field(default_factory=clock.now)
    data_version: object = None  # tells whether another process has written since the run began

    def write(self, change: Callable[[Store], object]) -> None:
        if not self.dry_run:
            with self.store.writing() as store:
                change(store)

    def each(self, things: Iterable[Thing], change: Callable[[Thing], int]) -> int:
        """Change each thing, letting other writers in between, and sum the results. A dry run only counts."""
        waiting, results = list(things)[::-1], list[int]()

        def work_a_while(store: Store) -> bool:
            end = time.monotonic() + SLICE
            results.append(change(waiting.pop()))
            while waiting and time.monotonic() < end:
                results.append(change(waiting.pop()))
            return bool(waiting)

        if self.dry_run or not waiting:
            return len(waiting)
        self.store.repeat(work_a_while)
        return sum(results)

    def adjust(self, changes: Iterable[tuple[Item, Record]]) -> int:
        """Give each item its new fields, without a revision, and return how many took them."""

        def apply(change: tuple[Item, Record]) -> bool:
            item, fields = change
            return self.are_unchanged(item) and bool(write.adjust(self.store, item, **fields))

        return self.each(changes, apply)

    def are_unchanged(self, *seen: Item) -> bool:
        """Tell whether items that were read earlier are still the same. What has changed since is left alone."""
        current = {item.n: vars(item) for item in read.by_rows(self.store, [item.n for item in seen])}
        return all(current.get(item.n) == vars(item) for item in seen)


def exclusively(path: str) -> FileIO:
    """Return the lock that allows one `optimize`, `restore` or repair of a file at a time."""
    if lock := files.lock(f"{os.path.realpath(path)}.upkeep"):
        return lock
    raise BusyError(f"{path} is being optimized, restored or repaired. Try again when that has finished.")
