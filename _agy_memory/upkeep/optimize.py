"""Run the steps of `optimize`, each of which reports what it did as a few named figures."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import nullcontext

from .. import clock
from ..capture import importing, scrubbing, spool, syncing, worker
from ..errors import AgyMemoryError
from ..hosts import wiring
from ..item import Record
from ..llm.embedding import configured
from ..results import LastRun, Optimized
from ..store import backups, cache, forget, index, queue, read, repair, reports, state, upgrade, usage, vectors
from ..store.caller import Caller
from ..store.database import Store
from . import aging, duplicates, status
from .duplicates import CONFLICT, DUPLICATE
from .run import Run, exclusively

MOST_SIZES = 400  # days for which the file's size is remembered


def optimize(run: Run) -> Optimized:
    """Back up, then run each step. One that fails is named in `failed`, and the rest go on."""
    began, path = time.monotonic(), run.store.path
    is_dry = run.dry_run
    # Where there is no memory yet, none is created.
    run.dry_run |= not os.path.exists(path) and not run.imports and not spool.count_waiting(run.store)["spooled"]
    with nullcontext() if run.dry_run else exclusively(path):
        done, failed, size = {"backup": _back_up(run)}, {}, reports.file_size(run.store)
        for name, step in STEPS.items():
            try:
                done[name] = step(run)
            except (AgyMemoryError, OSError) as error:
                failed[name] = str(error)
        seconds = round(time.monotonic() - began, 2)
        summary: LastRun = {"at": clock.iso(run.now), "seconds": seconds, "failed": [*failed]}
        run.write(lambda store: _note(store, run.now, summary))
    with run.store.reading() as store:
        return {
            "at": clock.iso(run.now),
            "seconds": seconds,
            "kinds": reports.by_kind(store),
            "links": reports.link_counts(store)[0],
            "bytes": [size, reports.size_at_rest(store)],
            "dry_run": is_dry,
            "steps": done,
            "failed": failed,
        }


def _back_up(run: Run) -> Record:
    if run.dry_run:
        return {}
    with run.store.reading():  # refuses another program's file
        exists = os.path.exists(run.store.path)
    made = backups.create(run.store.path, backups.NIGHTLY) if exists else ""
    surplus = backups.surplus(run.store.path)
    for file in surplus:
        os.remove(file)
    with run.store.writing():  # adopts a legacy file
        run.data_version = repair.data_version(run.store)
    return {"path": made, "rotated": len(surplus)}


def _collect(run: Run) -> Record:
    return spool.count_waiting(run.store) if run.dry_run else spool.store_waiting(run.store)


def _import(run: Run) -> Record:
    if not run.imports:
        return {}
    caller = Caller(run.store, run.project)
    results = {host: importing.run(caller, None, host, dry_run=run.dry_run) for host in wiring.connected_hosts()}
    added = {host: result["outcomes"].get("added", 0) for host, result in results.items()}
    return {"added": added, "problems": [problem for result in results.values() for problem in result["problems"]]}


def _drain(run: Run) -> Record:
    changes = [] if run.dry_run else worker.drain(run.store)
    with run.store.reading() as store:
        return {"notes": len(changes), **queue.figures(store)}


def _sync(run: Run) -> Record:
    done = None if run.dry_run else syncing.if_set_up(run.store)
    return {"sent": done["sent"], "received": done["received"]} if done else {}


def _age(run: Run) -> Record:
    return {**aging.age_episodes(run), "decayed": aging.decay(run)} if run.age else {}


def _merge(run: Run) -> Record:
    merged, by_model = duplicates.merge_exact(run), {}
    found = duplicates.similar(run.store)
    if run.consolidate:
        merged += duplicates.merge_near(run, _left(run, found[DUPLICATE], merged))
        by_model = duplicates.ask_model(run, _left(run, found[DUPLICATE], merged))
    found = {kind: _left(run, pairs, merged)[: duplicates.MOST_PAIRS] for kind, pairs in found.items()}
    run.write(lambda store: duplicates.note_pairs(store, found))
    lists = {"merged": merged, "near_duplicates": found[DUPLICATE], "possible_conflicts": found[CONFLICT]}
    return {name: [[item.id for item in pair] for pair in pairs] for name, pairs in lists.items()} | by_model


def _left(run: Run, pairs: list[duplicates.Pair], merged: list[duplicates.Pair]) -> list[duplicates.Pair]:
    """Return the pairs of which neither has gone, or in a dry run would have, as they are now."""
    gone = {twin.n for _, twin in merged}
    present = {item.n: item for item in read.fetch(run.store, list({item.n for pair in pairs for item in pair} - gone))}
    return [(present[one.n], present[other.n]) for one, other in pairs if one.n in present and other.n in present]


def _embed(run: Run) -> Record:
    if not (embedder := configured(run.embed)):
        return {}
    filled = 0 if run.dry_run else worker.fill_vectors(run.store, embedder, run.progress)
    with run.store.reading() as store:
        coverage = vectors.coverage(store, embedder.name)
    return {"filled": filled, "missing": coverage["items"] - coverage["embedded"]}


def _check_keywords(run: Run) -> Record:
    with run.store.reading() as store:
        return {"without_keywords": reports.without_keywords(store), "unfindable": index.unfindable(store)}


def _expire(run: Run) -> Record:
    with run.store.reading() as store:
        expired = cache.count_expired(store, run.now)
    run.write(lambda store: cache.prune(store, run.now))
    run.write(lambda store: usage.drop_handed(store, run.now))
    return {"expired": expired}


def _index(run: Run) -> Record:
    """Bring the index up to date. A rebuild keeps writers waiting, so it is only for one that does not add up."""
    if not run.dry_run:
        upgrade.finish(run.store)
    with run.store.reading() as store:
        is_broken = not index.index_adds_up(store)
    if is_broken:
        run.write(index.rebuild)
        return {"rebuilt": True}
    return {"reindexed": run.each(index.misindexed(run.store), lambda n: index.reindex(run.store, n))}


def _compact(run: Run) -> Record:
    """Compact the file. VACUUM blocks writers, so it waits for a run without any, unless forgotten bytes are left."""
    if not run.dry_run:
        run.store.repeat(index.merge_some)
    with run.store.reading() as store:
        is_due, pays = bool(forget.scrub_due_since(store)), repair.vacuum_pays(store)
    if run.dry_run:
        return {"vacuumed": is_due or pays}
    if is_due:
        scrubbing.scrub_or_fail(run.store)
    if is_due or not pays:
        return {"vacuumed": is_due}
    if repair.data_version(run.store) != run.data_version:
        return {"vacuumed": False, "postponed": True}
    run.store.vacuum()
    repair.empty_wal(run.store)
    return {"vacuumed": True}


def _note(store: Store, now: float, summary: LastRun) -> None:
    sizes = state.get(store, status.SIZES, {}) | {clock.local_day(now): reports.size_at_rest(store)}
    state.put(store, status.SIZES, dict(list(sizes.items())[-MOST_SIZES:]))
    state.put(store, status.LAST_RUN, summary)


STEPS: dict[str, Callable[[Run], Record]] = {
    "index": _index,  # first, because every later write relies on it
    "collect": _collect,
    "import": _import,
    "queue": _drain,
    "age": _age,
    "merge": _merge,
    "promote": aging.promote,
    "prune": aging.prune,
    "sync": _sync,
    "vectors": _embed,  # after pruning, so that nothing is embedded only to go
    "keywords": _check_keywords,
    "cache": _expire,
    "compact": _compact,
}
