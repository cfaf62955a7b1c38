"""Take what was forgotten out of the file's bytes, and out of the backups and archives that we made of it."""

from __future__ import annotations

import gzip
import json
import sqlite3
from contextlib import closing
from functools import partial

from ..errors import AgyMemoryError, BusyError, notice
from ..formats.intake import check_record
from ..item import HISTORY, HISTORY_KINDS, Record
from ..records import ends_of
from ..store import backups, forget, legacy, markers, schema, transfer
from ..store.database import Store, connect
from ..store.opening import scratch
from . import spool


def scrub(store: Store) -> list[str]:
    """Scrub if that is due. Return the files that may still hold something: the database, if in use, or copies."""
    with store.reading():
        due, known = forget.scrub_due_since(store), markers_of(store)
    if not due:
        return []
    spool.censor_notes(store)
    left = [] if forget.scrub(store) else [store.path]
    left += [copy.path for copy in backups.copies(store.path) if not _rewrite(store, copy, known)]
    if store.path not in left:
        forget.note_scrubbed(store, due)
    return left


def scrub_or_fail(store: Store) -> None:
    if store.path in scrub(store):
        raise BusyError("Another process keeps forgotten text in use in the file. Try again when that has finished.")


def markers_of(store: Store) -> list[Record]:
    return list(map(check_record, markers.exported(store)))


def apply_markers(path: str, known: list[Record], *, with_turns: bool) -> bool:
    """Upgrade a copy of ours, forget in it all that the markers name, and tell whether anything went."""
    with scratch(path) as copy:
        if has_lost := bool(forget.adopt_markers(copy, known, with_turns=with_turns)):
            forget.scrub(copy)
    with closing(connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")  # one file again
    return has_lost


def _rewrite(store: Store, copy: backups.Copy, known: list[Record]) -> bool:
    """Replace a copy, atomically, by one without what was forgotten. Tell whether it is clean now."""
    if not copy.is_backup and copy.reason != "pruned":
        return False  # a damaged file
    try:
        with backups.scratch_file(copy.path) as draft:
            clean = partial(_clean_backup, known=known) if copy.is_backup else _clean_archive
            if clean(store, copy.path, draft):
                backups.put_in_place(draft, copy.path)
    except (AgyMemoryError, OSError, EOFError, ValueError, sqlite3.Error) as error:
        notice(f"{copy.path} could not be rewritten: {error}")
        return False
    return True


def _clean_backup(store: Store, path: str, draft: str, known: list[Record]) -> bool:
    with closing(connect(path, frozen=True)) as connection:
        version = schema.version_of(connection, path)
    if version == schema.VERSION:
        with Store(path) as backup, backup.reading():
            if not forget.marked_items(backup, forget.unknown_markers(backup, known)):
                return False
    backups.duplicate(path, draft)
    if version != schema.LEGACY:
        return apply_markers(draft, known, with_turns=True)
    with store.reading():
        return legacy.erase(draft, lambda record: _is_forgotten(store, record))


def _clean_archive(store: Store, path: str, draft: str) -> bool:
    has_lost = False
    with gzip.open(path) as old, gzip.open(draft, "wb") as new, store.reading():
        for line in old:
            if _is_forgotten(store, check_record(json.loads(line))):
                has_lost = True
            else:
                new.write(line)
    return has_lost


def _is_forgotten(store: Store, record: Record) -> bool:
    if record["kind"] == transfer.LINK:
        return any(markers.blocks_key(store, *end, None, restoring=True) for end in ends_of(record))
    stated, project = transfer.stated_at(record), record.get("project", "")
    return (
        markers.blocks_key(store, record["id"], project, stated, restoring=True)
        or markers.blocks_session(store, record.get("session", ""), stated, record.get("learned_in") or project)
        or (record["kind"] in HISTORY_KINDS and markers.blocks_text(store, record["text"], stated, HISTORY))
    )
