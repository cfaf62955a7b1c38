"""Keep a user's machines alike through a folder that something else copies between them.

Each machine has a subfolder, which only it writes. Its changes go there in numbered files, each whole or absent. The
others read those in order. A line names a thing, with its record or the time at which it went.
"""

from __future__ import annotations

import gzip
import json
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .. import clock, files
from ..errors import AgyMemoryError, BusyError, UsageError
from ..formats import intake
from ..item import Item, Record, Value
from ..records import from_json
from ..results import Machine, Syncing
from ..store import (
    cache,
    changes,
    conversations,
    links,
    markers,
    pauses,
    projects,
    read,
    schema,
    state,
    transfer,
    write,
)
from ..store.changes import CONVERSATION, ITEM, LINK, MARKER, PROJECT, REMOVAL, Name
from ..store.database import Store
from ..store.gate import THE_USER
from . import background, scrubbing

LINES_A_FILE = 2_000
_MANIFEST = "machine.json.gz"  # its name, when it was last here, and its pauses
_SUFFIX = ".agy-memory"  # of a machine's subfolder; the folder may hold other things


def sync(store: Store, folder: str | os.PathLike[str] | None = None) -> Syncing:
    """Take in the other machines' changes and write this one's. A `folder` is kept for later runs."""
    with background.await_lock(store, background.SYNC):
        settings = _settings(store, folder)
        if not os.path.isdir(settings["folder"]):
            raise AgyMemoryError(f"{settings['folder']} is missing. Mount or create it, and run `sync` again.")
        own = Path(settings["folder"], settings["machine"] + _SUFFIX)
        others = sorted(path for path in own.parent.glob(f"*{_SUFFIX}") if path != own and path.is_dir())
        received = Counter[str]()
        store.is_applying_sync = True
        try:
            waiting = [other.stem for other in others if not _receive(store, other, settings, received)]
        finally:
            store.is_applying_sync = False
        scrubbing.scrub(store)
        sent = _send(store, own, settings)
    total, seen = received.total(), machines(store)
    return {"folder": settings["folder"], "sent": sent, "received": total, "waiting": waiting, "machines": seen}


def if_set_up(store: Store) -> Syncing | None:
    """Sync if a folder is set. A failure is also noted for `status`, since a worker has nobody to tell."""
    if not state.fetch(store, state.SYNC):
        return None
    try:
        return sync(store)
    except BusyError:
        raise
    except (AgyMemoryError, OSError) as error:
        with store.writing():
            state.put(store, state.SYNC, state.get(store, state.SYNC) | {"error": str(error)})
        raise AgyMemoryError(f"`sync` failed: {error}") from error


def sync_or_stop(store: Store, folder: str | os.PathLike[str] | None, stop: bool) -> Syncing | None:
    if not stop:
        return sync(store, folder)
    with background.await_lock(store, background.SYNC), store.writing():  # a run under way would save its state again
        state.remove(store, state.SYNC)
    return None


def machines(store: Store) -> list[Machine]:
    """Return this machine and the others, each with when it last wrote to the folder."""
    settings = state.fetch(store, state.SYNC, {"seen": {}})
    errors = {settings.get("machine"): settings.get("error", "")}
    seen = settings["seen"].items()
    return [{"id": it, "name": name, "at": clock.iso(at), "error": errors.get(it, "")} for it, (name, at) in seen]


def _settings(store: Store, folder: str | os.PathLike[str] | None) -> Record:
    """Return the state of the syncing. It begins anew for another folder, a copied database, or lost files."""
    with store.writing():
        held, machine = state.get(store, state.SYNC, {}), state.machine(store)
        folder = held.get("folder") if folder is None else os.path.abspath(os.path.expanduser(folder))
        if not folder:
            raise UsageError("Name the folder that your machines share: `agy-memory sync FOLDER`.")
        if (folder, machine) == (held.get("folder"), held.get("machine")):
            last = Path(folder, machine + _SUFFIX, _file_name(held["written"]))
            if not held["written"] or last.exists() or not os.path.isdir(folder):
                return dict(held)
        if not os.path.isdir(folder):
            raise AgyMemoryError(f"{folder} is no folder. Create it, or name one that your machines share.")
        if os.path.realpath(store.path).startswith(f"{os.path.realpath(folder)}/"):
            raise UsageError(f"The database lies in {folder}, and copying it would damage it. Choose another folder.")
        # After lost files the numbers start over, so the others must know them for new ones.
        settings = {"folder": folder, "machine": machine, "series": os.urandom(4).hex(), "written": 0, "epoch": ""}
        state.put(store, state.SYNC, settings := settings | {"read": {}, "seen": {}})
        changes.note_everything(store, links.MENTIONS)
        return settings


def _receive(store: Store, other: Path, settings: Record, received: Counter[str]) -> bool:
    """Take in a machine's new files, up to one that has not arrived whole. Tell whether all have."""
    if not (manifest := _read(other / _MANIFEST)):
        return False
    series, position = settings["read"].get(other.stem, ("", 0))
    position = position if series == manifest["series"] else 0
    settings["seen"][other.stem] = (str(manifest["name"]), clock.parse(manifest["at"]))
    _merge(store, other, manifest["pauses"], Counter())
    while (file := _read(other / _file_name(position + 1))) and file["series"] == manifest["series"]:
        _apply(store, other, file["lines"], received)
        settings["read"][other.stem] = (manifest["series"], position := position + 1)
        _save(store, settings)
    return bool(position >= manifest["written"])


def _send(store: Store, own: Path, settings: Record) -> int:
    """Write what has changed here, and return how much that is. After a `forget`, write the earlier files anew."""
    with store.reading():
        epoch = str(cache.epoch(store))
    # A file that the state does not know of was written before a crash or a restore, and may have been read.
    while (file := _read(own / _file_name(settings["written"] + 1))) and file["series"] == settings["series"]:
        settings["written"], settings["epoch"] = settings["written"] + 1, ""
    if epoch != settings["epoch"]:
        _renew(store, own, settings)
    sent = 0
    while True:
        with store.reading():
            due = changes.unsent(store, LINES_A_FILE)
            lines = list(_lines(store, list(due.values())))
        if not due:
            break
        if lines:
            settings["written"], sent = settings["written"] + 1, sent + len(lines)
            _write(own / _file_name(settings["written"]), {"series": settings["series"], "lines": lines})
        with store.writing():
            changes.note_sent(store, list(due))
            _save(store, settings)
    with store.reading():
        paused = pauses.exported(store)
    name, now = os.uname().nodename, clock.now()
    position = {"series": settings["series"], "written": settings["written"]}
    _write(own / _MANIFEST, {"name": name, "at": now, "pauses": paused} | position)
    settings["seen"][settings["machine"]] = (name, now)
    _save(store, settings | {"epoch": epoch, "error": ""})
    return sent


def _renew(store: Store, own: Path, settings: Record) -> None:
    """Give each line of this machine's files its thing's present state, so that nothing forgotten is left in them."""
    for path in sorted(own.glob("[0-9]*.json.gz")):
        if (file := _read(path)) and file["series"] == settings["series"]:
            with store.reading():
                lines = list(_lines(store, [tuple(line["name"]) for line in file["lines"]]))
            if lines != file["lines"]:
                _write(path, file | {"lines": lines})
        else:  # of an earlier series, or damaged
            path.unlink()


def _lines(store: Store, names: list[Name]) -> Iterator[Record]:
    for name in names:
        kind, key, project, _ = name
        line: Record = {"name": list(name)}
        if known := changes.last(store, name) if kind not in (ITEM, MARKER) else None:
            line |= {"at": known[0], "is_gone": bool(known[1])}
        if kind == ITEM:
            records = [transfer.whole_record(store, item) for item in filter(None, [_by_own_key(store, key, project)])]
        elif kind in (MARKER, CONVERSATION) and key:
            records = (markers.exported if kind == MARKER else conversations.exported)(store, key)
        else:
            yield from [line] * bool(known and key)
            continue
        yield from (line | {"record": record} for record in records)


def _apply(store: Store, other: Path, lines: list[Record], received: Counter[str]) -> None:
    by_kind = {kind: [line for line in lines if line["name"][0] == kind] for kind in changes.KINDS}
    _merge(store, other, [line["record"] for line in by_kind[MARKER]], received)
    with store.writing():
        for _, old, _, new in (line["name"] for line in _adopt_newer(store, by_kind[PROJECT])):
            if old != new and read.has_any(store, read.Filter(project=old)):
                projects.merge(store, old, new)
        items = [line["record"] for line in by_kind[ITEM] if _revive_if_newer(store, line["record"])]
    _merge(store, other, [line["record"] for line in by_kind[CONVERSATION]] + items, received)
    with store.writing():
        for line in _adopt_newer(store, by_kind[CONVERSATION]):  # open work was closed, or the digest dropped
            transfer.take_digest(store, intake.check_record(line["record"]))
        for line in _adopt_newer(store, by_kind[REMOVAL]):
            _, key, project, keeper = line["name"]
            received[REMOVAL] += _remove(store, key, project, keeper, line["at"])
        for line in _adopt_newer(store, by_kind[LINK]):
            received[LINK] += _link(store, line)


def _merge(store: Store, other: Path, records: list[Record], received: Counter[str]) -> None:
    def note(kind: str, outcome: str) -> None:
        received[kind] += outcome not in (write.UNCHANGED, transfer.FORGOTTEN)

    if records:
        checked = intake.all_checked(store, ((str(other), record) for record in records), THE_USER)
        transfer.merge_all(store, checked, note, THE_USER)


def _adopt_newer(store: Store, lines: list[Record]) -> list[Record]:
    """Return those changes to things without a date of their own that are the last known."""
    return [it for it in lines if changes.adopt(store, tuple(it["name"]), it.get("at", 0), it.get("is_gone", False))]


def _revive_if_newer(store: Store, record: Record) -> bool:
    key = record["id"], record.get("project", "")
    removed_at = changes.removed_at(store, *key)
    if removed_at and (is_later := clock.parse(record["updated_at"]) > removed_at):
        write.free_key(store, *key)
    return not removed_at or is_later


def _remove(store: Store, key: str, project: str, keeper: str, at: float) -> bool:
    """Remove what was pruned or merged away, unless it has changed since, or the item that absorbed it is not here."""
    item = _by_own_key(store, key, project)
    if not item or item.updated_at > at or (keeper and not _by_own_key(store, keeper, project)):
        return False
    write.remove(store, item)
    markers.retire(store, key, project, at)
    return True


def _link(store: Store, line: Record) -> bool:
    _, key, project, rest = line["name"]
    relation, *target = from_json(rest)
    ends = [(key, project), (target[0], target[1])]
    found = [read.by_key(store, *end) for end in ends]
    if line["is_gone"]:
        return bool(found[0] and found[1] and links.remove(store, found[0], found[1], relation))
    for end, item in zip(ends, found, strict=True):
        if markers.blocks_key(store, *end, line["at"] if item else None, restoring=bool(item)):
            changes.drop(store, [tuple(line["name"])])
            return False
    source, other = (item or write.link_end(store, *end, THE_USER) for end, item in zip(ends, found, strict=True))
    return source.n != other.n and links.add(store, source, relation, other)


def _by_own_key(store: Store, key: str, project: str) -> Item | None:
    """Return the item of just that key, and not one that has absorbed it."""
    item = read.by_key(store, key, project)
    return item if item and item.id == key else None


def _save(store: Store, settings: Record) -> None:
    with store.writing():
        state.put(store, state.SYNC, settings)


def _file_name(number: int) -> str:
    return f"{number:06}.json.gz"


def _write(path: Path, content: Record) -> None:
    files.write_whole(path, gzip.compress(json.dumps({"format": schema.VERSION} | content).encode(), 3, mtime=0))


def _read(path: Path) -> Value:
    """Return a file's content; None if it is missing, or has only arrived in part."""
    try:
        content = json.loads(gzip.decompress(path.read_bytes()))
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error, ValueError):
        return None
    if not isinstance(content, dict) or content.get("format") != schema.VERSION:
        raise AgyMemoryError(f"{path} is from another version of agy-memory. Upgrade all of your machines.")
    return content
