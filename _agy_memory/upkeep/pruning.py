"""Keeps the number of items within a maximum. What goes is first written to an archive that `import` reads."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from typing import NamedTuple

from ..config import count_setting
from ..formats.jsonl import to_line
from ..item import HISTORY, PROMOTED, STANDING_CATEGORIES, Item, Record
from ..recall import activation
from ..store import backups, changes, links, markers, read, reports, transfer, write
from ..store.database import Store
from .run import Run

SETTING = "AGY_MEMORY_MAX_ITEMS"
ACTIVATION = 0.1  # what one unit of activation is worth in importance: a month-old item trails today's by about 0.3


class Candidate(NamedTuple):
    """They go in this order."""

    is_knowledge: bool
    is_last_of_conversation: bool
    is_promoted: bool
    worth: float
    n: int


def prune(run: Run) -> Record:
    most = count_setting(SETTING, 0)
    with run.store.reading() as store:
        excess = read.count(store) - most if most else 0
    doomed = sorted(candidate.n for candidate in sorted(_candidates(run))[:excess]) if excess > 0 else []
    if run.dry_run or not doomed:
        return {"pruned": len(doomed)}
    path = backups.new_name(run.store.path, "pruned.jsonl.gz")
    archived = _archive(run.store, doomed, path)

    def remove(n: int) -> int:
        """Only what the archive holds as it is now."""
        found = [item for item in read.numbered(run.store, [n]) if hash(_line(run.store, item)) == archived[n]]
        for item in found:
            write.remove(run.store, item)
            changes.note(run.store, changes.REMOVAL, item.id, item.project, is_gone=True)
            markers.retire(run.store, item.id, item.project, max(run.now, item.updated_at))
        return len(found)

    return {"pruned": run.each(archived, remove), "archive": path}


def _candidates(run: Run) -> Iterator[Candidate]:
    """All items but those that lead every prompt or wait for a model."""
    with run.store.reading() as store:
        queued = reports.queued(store)
    best: dict[str, Candidate] = {}
    for page in read.pages(run.store):
        with run.store.reading() as store:
            levels = activation.levels(store, page, run.now)
        for item in page:
            is_knowledge = item.layer != HISTORY
            if item.pinned or item.n in queued or (is_knowledge and item.category in STANDING_CATEGORIES):
                continue
            worth = item.importance + ACTIVATION * levels[item.n]
            candidate = Candidate(is_knowledge, False, PROMOTED in item.details, worth, item.n)
            if is_knowledge or not item.session:
                yield candidate
            elif best.setdefault(item.session, candidate) is not candidate:
                worse, best[item.session] = sorted((best[item.session], candidate))
                yield worse
    yield from (candidate._replace(is_last_of_conversation=True) for candidate in best.values())


def _archive(store: Store, numbers: list[int], path: str) -> dict[int, int]:
    """Returns, by row, a hash of the item as it was written."""
    written = {}
    with backups.drafted(path) as draft, gzip.open(draft, "wt", compresslevel=6, encoding="utf-8") as archive:
        for start in range(0, len(numbers), read.PAGE):
            with store.reading():
                for item in read.fetch(store, numbers[start : start + read.PAGE]):
                    written[item.n] = hash(line := _line(store, item))
                    archive.writelines([line, *map(to_line, links.of(store, item))])
    return written


def _line(store: Store, item: Item) -> str:
    return to_line(transfer.whole_record(store, item))
