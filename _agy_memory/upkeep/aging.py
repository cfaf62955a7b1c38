"""Do what time does to items: age episodes, promote what has proved important, and prune the rest."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from typing import NamedTuple

from .. import clock
from ..clock import DAY
from ..config import count_setting
from ..formats.jsonl import to_line
from ..item import (
    ENOUGH_CONVERSATIONS,
    HISTORY,
    KNOWLEDGE_KINDS,
    STANDING_CATEGORIES,
    Detail,
    Item,
    Record,
    Source,
    without,
)
from ..recall import activation
from ..records import amount_argument
from ..results import Aged
from ..store import backups, changes, links, markers, read, reports, transfer, write
from ..store.database import Store, in_pages
from ..store.gate import Writer
from ..store.read import Filter
from ..text.terms import generated_key
from . import duplicates
from .run import Run

DAYS_TO_COOLING, DAYS_TO_HISTORIC = 30, 90

# The most confidence that an extracted item keeps while nobody states, confirms or fetches it.
GRACE_DAYS = 30
FIRST_CEILING, LAST_CEILING = 0.8, 0.3
HALF_LIFE_DAYS = 180


def age_episodes(run: Run, to_cooling: float = DAYS_TO_COOLING, to_historic: float = DAYS_TO_HISTORIC) -> Aged:
    """Move episodes on, and only ever forward: a status that the user has set further on stays."""
    to_cooling = amount_argument(to_cooling, "days_to_cooling")
    to_historic = amount_argument(to_historic, "days_to_historic")
    running = Filter(kind="episode", status=("active", "cooling"))
    over = running.also(until=run.now - to_historic * DAY)
    quiet = running.also(status="active", since=run.now - to_historic * DAY, until=run.now - to_cooling * DAY)
    return {
        "cooled": run.adjust((episode, {"status": "cooling"}) for episode in read.walk(run.store, quiet)),
        "historic": run.adjust((episode, {"status": "historic"}) for episode in read.walk(run.store, over)),
    }


def decay(run: Run) -> int:
    with run.store.reading() as store:
        last_used = reports.last_used(store)
    changes = []
    for item in read.walk(run.store, Filter(kind=KNOWLEDGE_KINDS, source=(Source.MODEL, Source.TRANSCRIPT))):
        most = ceiling((run.now - max(item.updated_at, last_used.get(item.n, 0))) / DAY)
        if item.confidence > most and not (item.pinned or item.is_note):  # a note has its quotation
            changes.append((item, {"confidence": most}))
    return run.adjust(changes)


def ceiling(days: float) -> float:
    """Return the most confidence after so many days. Steps of 0.05 spare rewriting an item every night."""
    if days <= GRACE_DAYS:
        return 1.0
    return max(round(FIRST_CEILING * 0.5 ** (days / HALF_LIFE_DAYS) * 20) / 20, LAST_CEILING)


IMPORTANT = 0.8

_INHERITED = ("project", "importance", "agent", "session", "at", "learned_in", "source", "origin", "keywords")

_NO_INFLUENCE = (links.MENTIONS, links.LEARNED_FROM, duplicates.DISTINCT)  # any other link of a decision shaped it


def promote(run: Run) -> Record:
    with run.store.reading() as store:
        shaped = reports.linked_with(store, "decision", _NO_INFLUENCE)
    events = [it for it in read.walk(run.store, Filter(kind="event", current=run.now)) if _why_promoted(it, shaped)]
    with run.store.reading() as store:
        due = [it for it in events if not it.is_recorded and it.category != "action" and _is_new(store, it)]
    created = run.each(due, lambda event: _make_knowledge(run, event, shaped))
    reasons = ((item, _why_promoted(item, shaped)) for item in read.walk(run.store, Filter(kind=KNOWLEDGE_KINDS)))
    changes = [(item, reason) for item, reason in reasons if reason != item.details.get(Detail.PROMOTED, "")]
    marked = run.adjust((item, {"details": item.details | {Detail.PROMOTED: why}}) for item, why in changes if why)
    run.adjust((item, {"details": without(item.details, Detail.PROMOTED)}) for item, reason in changes if not reason)
    return {"from_history": created, "marked": marked}


def _why_promoted(item: Item, shaped: dict[int, int]) -> str:
    reasons = {
        "asked": item.details.get(Detail.ASKED),
        "repeated": len(str(item.details.get(Detail.CONVERSATIONS, "")).split()) >= ENOUGH_CONVERSATIONS,
        "important": item.importance > IMPORTANT and item.source not in (Source.MODEL, Source.LOG),
        "decisive": item.n in shaped and item.source not in (Source.MODEL, Source.LOG, Source.LINK),
    }
    is_out = item.has_ended(clock.now())
    return next((reason for reason, holds in reasons.items() if holds and not is_out), "")


def _key_for(event: Item) -> str:
    return generated_key("fact", event.text, " ".join(event.text.lower().split()).rstrip(".!"))


def _is_new(store: Store, event: Item) -> bool:
    is_forgotten = any(markers.blocks_key(store, _key_for(event), home, event.at) for home in {"", event.project})
    is_known = read.in_any_project(store, _key_for(event)) or links.has_incoming(store, event, links.PROMOTED_FROM)
    return not (is_forgotten or is_known)


def _make_knowledge(run: Run, event: Item, shaped: dict[int, int]) -> bool:
    if not run.are_unchanged(event) or read.in_any_project(run.store, key := _key_for(event)):
        return False
    fields = {name: getattr(event, name) for name in _INHERITED} | {"kind": "learning", "id": key, "text": event.text}
    if event.category != "learning":  # any other event holds only for its day
        fields |= {"kind": "fact", "text": f"{event.text} ({clock.local_day(event.at)})"}
    links.add(run.store, item := write.put(run.store, fields, Writer(event.origin))[0], links.PROMOTED_FROM, event)
    for decision in read.by_rows(run.store, [shaped[event.n]] if event.n in shaped else []):
        links.add(run.store, item, "shaped", decision)
        shaped[item.n] = decision.n
    return True


MAX_ITEMS_SETTING = "AGY_MEMORY_MAX_ITEMS"
ACTIVATION = 0.1  # what one unit of activation is worth in importance: a month-old item trails today's by about 0.3


class Candidate(NamedTuple):
    """Rank an item for pruning. The lowest goes first."""

    is_knowledge: bool
    is_best_of_conversation: bool
    is_promoted: bool
    worth: float
    n: int


def prune(run: Run) -> Record:
    most = count_setting(MAX_ITEMS_SETTING, 0)
    with run.store.reading() as store:
        excess = read.count(store) - most if most else 0
    doomed = sorted(candidate.n for candidate in sorted(_candidates(run))[:excess]) if excess > 0 else []
    if run.dry_run or not doomed:
        return {"pruned": len(doomed)}
    path = backups.new_name(run.store.path, "pruned.jsonl.gz")
    archived = _archive(run.store, doomed, path)

    def remove(n: int) -> int:
        """Remove an item, if the archive holds it as it is now."""
        found = [item for item in read.by_rows(run.store, [n]) if hash(_line(run.store, item)) == archived[n]]
        for item in found:
            write.remove(run.store, item)
            changes.note(run.store, changes.REMOVAL, item.id, item.project, is_gone=True)
            markers.retire(run.store, item.id, item.project, max(run.now, item.updated_at))
        return len(found)

    return {"pruned": run.each(archived, remove), "archive": path}


def _candidates(run: Run) -> Iterator[Candidate]:
    """Yield all items but those that lead every prompt or wait for a model."""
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
            candidate = Candidate(is_knowledge, False, Detail.PROMOTED in item.details, worth, item.n)
            if is_knowledge or not item.session:
                yield candidate
            elif best.setdefault(item.session, candidate) is not candidate:
                worse, best[item.session] = sorted((best[item.session], candidate))
                yield worse
    yield from (candidate._replace(is_best_of_conversation=True) for candidate in best.values())


def _archive(store: Store, numbers: list[int], path: str) -> dict[int, int]:
    """Write items to an archive. Return, by row, a hash of each as it was written."""
    written = {}
    with backups.drafted(path) as draft, gzip.open(draft, "wt", compresslevel=6, encoding="utf-8") as archive:
        for page in in_pages(numbers):
            with store.reading():
                for item in read.fetch(store, page):
                    written[item.n] = hash(line := _line(store, item))
                    archive.writelines([line, *map(to_line, links.of(store, item))])
    return written


def _line(store: Store, item: Item) -> str:
    return to_line(transfer.whole_record(store, item))
