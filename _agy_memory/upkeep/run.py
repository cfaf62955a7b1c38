"""What the steps of `optimize` share: the lock, the options, and writing in short transactions."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from io import FileIO
from typing import TypeVar

from .. import files
from ..errors import BusyError
from ..item import Item, Record
from ..llm.embedding import Function
from ..store import read, write
from ..store.database import Store

SLICE = 0.05  # seconds of work in one transaction
PAUSE = 0.01  # seconds between two, longer than a waiting writer sleeps

Thing = TypeVar("Thing")


@dataclass
class Run:
    store: Store
    now: float
    dry_run: bool = False
    age: bool = True
    consolidate: bool = False
    imports: bool = False  # whether the transcripts of the hosts that are set up come in first
    embed: Function | None = None
    progress: Callable[[int, int], None] | None = None  # of embedding
    project: str = ""  # the one in which it was started
    data_version: object = None  # tells whether another process has written since the run began

    def write(self, change: Callable[[Store], object]) -> None:
        if not self.dry_run:
            with self.store.writing() as store:
                change(store)

    def each(self, things: Iterable[Thing], change: Callable[[Thing], int]) -> int:
        """Change each thing, letting other writers in between, and sum the results. A dry run only counts."""
        waiting = list(things)[::-1]
        if self.dry_run:
            return len(waiting)
        total = 0
        while waiting:
            with self.store.writing():
                end = time.monotonic() + SLICE
                total += change(waiting.pop())
                while waiting and time.monotonic() < end:
                    total += change(waiting.pop())
            if waiting:
                time.sleep(PAUSE)
        return total

    def adjust(self, changes: Iterable[tuple[Item, Record]]) -> int:
        """Give each item its new fields, without a revision. Returns how many took them."""

        def apply(change: tuple[Item, Record]) -> bool:
            item, fields = change
            return self.are_unchanged(item) and bool(write.adjust(self.store, item, **fields))

        return self.each(changes, apply)

    def until_done(self, step: Callable[[Store], bool]) -> None:
        """Repeat a step, each time in a transaction of its own, while it says that there is more to do."""
        is_more = not self.dry_run
        while is_more:
            with self.store.writing() as store:
                is_more = step(store)
            if is_more:
                time.sleep(PAUSE)

    def are_unchanged(self, *seen: Item) -> bool:
        """Whether items that were read earlier are still the same. What an agent has changed since is left alone."""
        current = {item.n: vars(item) for item in read.numbered(self.store, [item.n for item in seen])}
        return all(current.get(item.n) == vars(item) for item in seen)


def exclusively(path: str) -> FileIO:
    """One `optimize`, `restore` or repair of a file at a time: the lock is held until its `with` block ends."""
    if lock := files.lock(f"{os.path.realpath(path)}.upkeep"):
        return lock
    raise BusyError(f"{path} is being optimized, restored or repaired. Try again when that has finished.")
