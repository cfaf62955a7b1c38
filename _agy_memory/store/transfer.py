"""The whole store as records, and records merged into it. Importing the same records again changes nothing."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from ..item import Item, Record
from ..records import to_record
from . import forgetting, index, items, links, lookup, revisions, rows
from .database import Store

BATCH = 2_000  # records a transaction; small enough that other writers wait a fraction of a second
BATCH_CHARACTERS = 1_000_000
PAUSE = 0.008  # seconds between batches, longer than a waiting writer sleeps
FORGOTTEN = "forgotten"


def export(store: Store) -> Iterator[Record]:
    """Markers, then items in the order in which they were stored, then links, all of one moment."""
    with store.reading():
        yield from forgetting.markers(store)
        last = 0
        while page := rows.after(store, last, limit=200):
            yield from (whole_record(store, item) for item in page)
            last = page[-1].n
        yield from links.every(store, rows.ALL)


def whole_record(store: Store, item: Item) -> Record:
    attached = {"revisions": revisions.of(store, item), "conflicts": items.conflicts(store, item)}
    return to_record(item) | {name: records for name, records in attached.items() if records}


def merge_all(store: Store, records: Iterable[Record]) -> Counter[str]:
    """Merge checked records, committing in batches. Counts what happened to them."""
    outcomes = Counter[str]()
    markers: dict[str, float] = {}
    for number, batch in enumerate(batches(records)):
        time.sleep(PAUSE * bool(number))
        with store.writing():
            for record in batch:
                outcomes[merge(store, record)] += 1
                if record["kind"] == FORGOTTEN:
                    markers[record["hash"]] = record["at"]
    if markers and (removed := _apply_markers(store, markers)):
        outcomes["removed"] = removed
        forgetting.scrub(store)
    elif outcomes[items.ADDED] >= BATCH:
        with store.writing():
            if outcomes[items.ADDED] * 4 > sum(count for count, _ in lookup.totals(store).values()):
                index.merge(store)  # it costs what the whole store costs, so only a large share pays for it
    return +outcomes


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    remaining = iter(records)
    while True:
        batch, characters = [], 0
        for record in islice(remaining, BATCH):
            batch.append(record)
            if (characters := characters + len(record.get("text", ""))) > BATCH_CHARACTERS:
                break
        if not batch:
            return
        yield batch


def merge(store: Store, record: Record) -> str:
    """Merge one checked record inside the caller's transaction, and say what happened."""
    if record["kind"] == FORGOTTEN:
        return items.ADDED if forgetting.mark(store, record["hash"], record["at"]) else items.UNCHANGED
    return _merge_link(store, record) if record["kind"] == "link" else _merge_item(store, dict(record))


def _merge_item(store: Store, fields: Record) -> str:
    pasts, conflicts = fields.pop("revisions", []), fields.pop("conflicts", [])
    key, project = fields["id"], fields.get("project", "")
    if forgetting.bars(store, key, project, fields.get("updated_at", fields.get("at"))):
        return FORGOTTEN
    old = rows.exactly(store, key, project)
    if old and Item(**fields).is_placeholder:
        return items.UNCHANGED
    if old and old.kind == fields["kind"] and "updated_at" in fields:  # a whole state: what it omits is blank
        at = min(old.at, fields.get("at", old.at))
        item, outcome = items.replace(store, old, Item(**fields | {"n": old.n, "position": old.position, "at": at}))
    elif "updated_at" in fields:
        item, outcome = items.put(store, {"category": "", "status": ""} | fields)
    elif old and "at" not in fields and all(getattr(old, name) == value for name, value in fields.items()):
        item, outcome = old, items.UNCHANGED  # without a time, saying it again does not make it newer
    else:
        item, outcome = items.put(store, fields)
    if pasts:
        states = [revisions.as_item(item, {"updated_at": item.at} | past) for past in pasts]
        allowed = [past for past in states if not forgetting.bars(store, key, project, past.updated_at)]
        revisions.keep(store, item, [past for past in allowed if to_record(past) != to_record(item)])
    for conflict in conflicts if outcome in (items.ADDED, items.UPDATED) else ():
        items.add_conflict(store, item, conflict["text"], conflict.get("source", ""), conflict.get("at", item.at))
    return outcome


def _merge_link(store: Store, record: Record) -> str:
    ends = [(record[end], record.get(f"{end}_project", "")) for end in ("source", "target")]
    if any(forgetting.bars(store, *end, None) and not rows.find(store, *end) for end in ends):
        return FORGOTTEN
    source, target = (links.end(store, *end) for end in ends)
    return items.ADDED if links.add(store, source, record["relation"], target) else items.UNCHANGED


def _apply_markers(store: Store, markers: dict[str, float]) -> int:
    """Forget here what was forgotten elsewhere, unless it was stated again since."""
    with store.reading():
        keys = store.all("SELECT n, id, project, updated_at FROM items")
    doomed = [n for n, key, project, stated in keys if stated <= markers.get(forgetting.marker(key, project), -1e18)]
    for n in doomed:
        with store.writing():
            for item in rows.numbered(store, [n]):
                if item.updated_at <= (at := markers[forgetting.marker(item.id, item.project)]):
                    forgetting.forget(store, item, at)
    return len(doomed)
