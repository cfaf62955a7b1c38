"""Run the checks of `doctor`. Each names what it finds wrong and, where that is safe, brings the repair along."""

from __future__ import annotations

import os
import shlex
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .. import clock
from ..capture import models, scrubbing, spool
from ..capture.live import legacy_model
from ..config import SETTINGS_FILE
from ..errors import AgyMemoryError
from ..hosts import failures, senders, wiring
from ..item import HISTORY, Item, Origin, Record
from ..llm import chat, providers, reranking
from ..llm.embedding import configured
from ..results import Check
from ..store import backups, checkouts, forget, gate, index, queue, read, repair, revisions, upgrade, write
from ..store.database import DamagedError, Store
from ..store.opening import File
from ..text import display
from . import projects
from .run import Run, exclusively

MOST_NAMED = 10
STRAY = "~/.gemini/memory.db"  # below the working directory, where the legacy engine put it by not expanding the tilde


class Finding(NamedTuple):
    problem: str
    repair: Callable[[], object] | None = None  # a text that it returns says what it did
    is_fine: bool = False  # it is only worth knowing


def examine(run: Run, *, fix: bool) -> list[Check]:
    """Return one record for each check that passes and for each finding. Checks that need a sound file wait for one."""
    results: list[Check] = []
    is_sound = True
    for name, (check, reads_file) in CHECKS.items():
        if is_sound or not reads_file:
            found = [_handled(name, finding, fix=fix) for finding in list(_findings(check, run))]
            results += found or [{"check": name, "state": "ok"}]
            is_sound &= check is not _integrity or all(result["state"] == "fixed" for result in found)
    return results


def _findings(check: Callable[[Run], Iterable[Finding]], run: Run) -> Iterator[Finding]:
    try:
        yield from check(run)
    except (AgyMemoryError, OSError) as error:
        yield Finding(str(error))


def _handled(name: str, finding: Finding, *, fix: bool) -> Check:
    if finding.is_fine:
        return {"check": name, "state": "ok", "message": finding.problem}
    if not finding.repair or not fix:
        return {"check": name, "state": "fixable" if finding.repair else "problem", "message": finding.problem}
    try:
        outcome = finding.repair()
    except (AgyMemoryError, OSError) as error:
        return {"check": name, "state": "problem", "message": f"{finding.problem} The repair failed: {error}"}
    message = f"{finding.problem} {outcome}" if isinstance(outcome, str) else finding.problem
    return {"check": name, "state": "fixed", "message": message}


def _permissions(run: Run) -> Iterator[Finding]:
    """Check that our files are private. The folder itself is not ours: it may be the home folder or a project."""
    path = os.path.realpath(run.store.path)
    ours = [path + ending for ending in ("", "-wal", "-shm", ".spool", ".worker", ".timer", ".sync", ".upkeep")]
    ours += [os.path.expanduser(SETTINGS_FILE), backups.folder_of(run.store.path)]
    for file in filter(os.path.exists, ours + [copy.path for copy in backups.copies(run.store.path)]):
        yield from _private(file)
    if os.path.exists(path) and not os.access(folder := os.path.dirname(path), os.W_OK):
        yield Finding(f"{folder} is read-only, so nothing can be stored. Make it writable.")


def _private(file: str) -> Iterator[Finding]:
    found = os.stat(file)
    mode, wanted = stat.S_IMODE(found.st_mode), 0o700 if stat.S_ISDIR(found.st_mode) else 0o600
    if os.geteuid() not in (0, found.st_uid):
        yield Finding(f"{file} belongs to another user. Have root give it to you with chown.")
    elif mode & 0o077:
        yield Finding(f"{file} is open to other users (mode {mode:o}).", lambda: os.chmod(file, wanted))


def _integrity(run: Run) -> Iterator[Finding]:
    try:
        with run.store.reading() as store:
            damage = repair.damage(store)
    except DamagedError:
        damage = "SQLite cannot read it"
    if damage:
        backup = backups.newest_good(run.store.path)
        advice = f"The newest good backup is {backup}." if backup else "There is no good backup."
        yield Finding(f"{run.store.path} is damaged ({damage}). {advice}", lambda: _salvage(run.store))


def _salvage(store: Store) -> str:
    with exclusively(store.path), backups.scratch_file(backups.new_name(store.path, "staged")) as staged:
        store.close()
        with File(staged) as target:
            count = repair.salvage(os.path.realpath(store.path), target)
        if not count:
            raise AgyMemoryError("No item could be read, so the file was left as it is. Restore a backup.")
        kept = backups.install(store.path, staged)
    return f"Items salvaged: {count}. The damaged file is kept at {kept}. Importing a backup adds what is missing."


def _indexes(run: Run) -> Iterator[Finding]:
    try:
        with run.store.reading() as store:
            orphans, adds_up = repair.orphans(store), index.index_adds_up(store)
    except DamagedError:  # its pages are sound, and what FTS5 keeps on them is not
        orphans, adds_up = 0, False
    if orphans:
        problem = f"Rows that refer to deleted items: {orphans}."
        yield Finding(problem, lambda: run.write(lambda store: repair.orphans(store, remove=True)))
    if not adds_up:
        yield Finding("The search index does not match the items.", lambda: _rebuild(run))
    elif upgrade.is_unfinished(run.store):
        yield Finding("It is still that of an earlier format, and works. `optimize` renews it.", is_fine=True)
    elif stale := list(index.misindexed(run.store)):
        problem = f"Items that the search index lacks, or holds with an old text: {len(stale)}."
        yield Finding(problem, lambda: run.each(stale, lambda n: index.reindex(run.store, n)))


def _rebuild(run: Run) -> str | None:
    try:
        run.write(index.rebuild)
    except DamagedError:  # FTS5 cannot even empty it
        return _salvage(run.store)
    return None


def _unfinished(run: Run) -> Iterator[Finding]:
    if waiting := sum(spool.count_waiting(run.store).values()):
        problem = f"Turns, or rows of the legacy program, that wait to be taken in: {waiting}."
        yield Finding(problem, lambda: spool.store_waiting(run.store))
    with run.store.reading() as store:
        is_due = forget.scrub_due_since(store)
    if is_due:
        yield Finding("Forgotten text may be left in the file's bytes.", lambda: scrubbing.scrub_or_fail(run.store))


def _models(run: Run) -> Iterator[Finding]:
    """Check the models. This asks the servers for their lists of models, and sends them no text."""
    with run.store.reading() as store:
        set_aside, failed = queue.figures(store)["set_aside"], queue.failures(store)
    for each in failed.values():
        yield Finding(f"Digests wait, since the last call failed. {each['error']} `agy-memory digest` tries again.")
    if set_aside:
        problem = f"Turns set aside because a model kept failing on them: {set_aside}. Their messages are stored."
        yield Finding(f"{problem} `doctor --fix` gives each one more try.", lambda: run.write(queue.retry_set_aside))
    models.daily_cap()  # raises if its setting is wrong
    for provider in providers.configured():
        try:
            chat.probe(provider)
        except AgyMemoryError as error:
            yield Finding(f"{provider}: {error}")


def _secrets(run: Run) -> Iterator[Finding]:
    recorded, explicit = _find_secrets(run.store)
    if recorded:
        problem = f"Recorded items that hold a secret: {len(recorded)}, such as {recorded[0].id}."
        yield Finding(problem, lambda: _redact(run, recorded))
    if explicit:
        keys = ", ".join(item.id for item in explicit[:MOST_NAMED])
        yield Finding(f"Stored on purpose, with what seems a secret ({len(explicit)}): {keys}.", is_fine=True)


def _destination(run: Run) -> Iterator[Finding]:
    yield Finding(providers.where_turns_go(legacy_model(run.store)), is_fine=True)


def _embedder(run: Run) -> Iterable[Finding]:
    if embedder := configured(run.embed):
        embedder.query("test")
    return ()


def _reranker(run: Run) -> Iterator[Finding]:
    if url := reranking.address():
        reranking.scores_of(reranking.served, "test", ["a test", "another"], reranking.TIMEOUT)
        yield Finding(f"Searches and their best hits go to {url}.", is_fine=True)


def _hosts(run: Run) -> Iterator[Finding]:
    yield from map(Finding, wiring.problems())
    if last := failures.last():
        problem = f"The hook {last['hook']} failed at {clock.local_time(last['at'])}: {last['error']}"
        yield Finding(problem, failures.clear)


def _senders(run: Run) -> Iterator[Finding]:
    if others := senders.seen(run.store.path):
        named, folder = display.some_of(others, MOST_NAMED), senders.folder_of(run.store.path)
        advice = "If one is you, run `agy-memory setup hermes --sender PLATFORM:ID`."
        yield Finding(f"These have a memory of their own in {folder}: {named}. {advice}", is_fine=True)


def _projects(run: Run) -> Iterator[Finding]:
    for name in projects.orphans(run.store, checkouts.stored_name(run.store, run.project)):
        merging = f"agy-memory projects --merge {shlex.quote(name)} --into ."
        yield Finding(f"The project {name} may be this folder's under an earlier name. If so, run `{merging}`.")


def _stray_file(run: Run) -> Iterator[Finding]:
    folders = {os.getcwd(), os.path.expanduser("~")}
    for file in filter(os.path.isfile, sorted(os.path.join(folder, STRAY) for folder in folders)):
        if os.path.realpath(file) != os.path.realpath(run.store.path):
            fix = f"Run `agy-memory import {shlex.quote(file)}`, then delete that file by its full path."
            yield Finding(f"The legacy engine left a database in a folder that is named `~`. {fix}")


# Each check, and whether it needs a sound file.
CHECKS: dict[str, tuple[Callable[[Run], Iterable[Finding]], bool]] = {
    "permissions": (_permissions, False),
    "integrity": (_integrity, True),
    "indexes": (_indexes, True),
    "unfinished work": (_unfinished, True),
    "secrets": (_secrets, True),
    "models": (_models, True),
    "where turns go": (_destination, True),
    "embedder": (_embedder, False),
    "reranker": (_reranker, False),
    "hosts": (_hosts, False),
    "senders": (_senders, False),
    "projects": (_projects, True),
    "stray file": (_stray_file, False),
}


def _find_secrets(store: Store) -> tuple[list[Item], list[Item]]:
    """Return the items that hold a secret, or once did: those that were recorded, and those of explicit writes."""
    found = []
    for page in read.pages(store):
        with store.reading():
            found += [item for item in page if any(map(_redacted_fields, revisions.with_present(store, item)))]
    recorded = {item.n for item in found if item.layer == HISTORY or item.is_recorded or item.origin != Origin.USER}
    return [item for item in found if item.n in recorded], [item for item in found if item.n not in recorded]


def _redact(run: Run, items: list[Item]) -> str:
    """Redact the items and their past, and rewrite the file. Return what is left to say."""

    def clean(seen: Item) -> int:
        for item in read.by_rows(run.store, [seen.n]):
            pasts = [past.but(**_redacted_fields(past)) for past in revisions.states(run.store, item)]
            revisions.drop(run.store, item)
            revisions.keep(run.store, write.adjust(run.store, item, **_redacted_fields(item)), pasts)
        forget.drop_traces(run.store)
        return 1

    run.each(items, clean)
    scrubbing.scrub_or_fail(run.store)
    return "They are redacted." + " Earlier backups still hold them." * bool(backups.copies(run.store.path))


def _redacted_fields(item: Item) -> Record:
    return {name: value for name, value in gate.redacted(vars(item)).items() if value != getattr(item, name)}
