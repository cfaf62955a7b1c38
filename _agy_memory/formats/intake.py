"""The check that imported records pass, whatever file they come from, before the first is stored."""

from __future__ import annotations

import pickle
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from .. import clock
from ..errors import AgyMemoryError, UsageError
from ..item import HISTORY, LINKED, POLICIES, Record, Value
from ..records import as_key, as_name, check, checked, digest
from ..text.words import WORD, read

Key = tuple[str, str]  # an id and its project
Located = tuple[str, Value]  # where a record stands, such as "line 7", and the record, not yet checked

_SHAPES: dict[str, dict[str, Callable[[Value], Value]]] = {
    "link": {"source": as_key, "relation": as_name, "target": as_key},
    "forgotten": {"hash": as_key, "at": clock.parse},
}
_LINK_PROJECTS = ("source_project", "target_project")


def all_checked(located: Iterable[Located], kind_held: Callable[[Key], str | None]) -> Iterator[Record]:
    """Check every record before yielding the first, and yield links last, when their ends are there.

    `kind_held` tells which kind a key already holds in the store. The records wait in a temporary file.
    """
    kinds: dict[Key, str] = {}
    repeats, undated = Counter[str](), Counter[Key]()
    with tempfile.TemporaryFile() as item_spool, tempfile.TemporaryFile() as link_spool:
        for place, raw in located:
            try:
                record = check_record(raw)
                if record["kind"] in POLICIES:
                    record["id"] = record.get("id") or _key_for(record, repeats)
                    _claim(key := _key(record), record, kinds, kind_held)
                    if "at" not in record and "updated_at" not in record:
                        undated[key] += 1
            except UsageError as error:
                raise AgyMemoryError(f"{place}: {error} Nothing was imported.") from error
            pickle.dump(record, link_spool if record["kind"] == "link" else item_spool)
        yield from _folded(_unspooled(item_spool), undated)
        yield from _unspooled(link_spool)


def _key(record: Record) -> Key:
    return record.get("id", ""), record.get("project", "")


def _claim(key: Key, record: Record, kinds: dict[Key, str], kind_held: Callable[[Key], str | None]) -> None:
    if record["kind"] == "entity" and record.get("source") == LINKED:
        return
    held = kinds.get(key) or kind_held(key) or record["kind"]
    if held != record["kind"]:
        raise UsageError(f"the key {key[0]!r} is taken by kind {held}. Give this {record['kind']} another key.")
    kinds[key] = sys.intern(held)


def _folded(records: Iterator[Record], undated: Counter[Key]) -> Iterator[Record]:
    """Records without a time that share a key become one, the earlier its revisions: they then import alike twice."""
    earlier: dict[Key, Record] = {}
    for record in records:
        key = _key(record)
        if undated[key] and "at" not in record and "updated_at" not in record:
            if past := earlier.pop(key, None):
                revisions = past.pop("revisions", []) + [past] * (past["text"] != record["text"])
                record = past | record | {"revisions": revisions + record.get("revisions", [])}
            undated[key] -= 1
            if undated[key]:
                earlier[key] = record
                continue
        yield record


def _unspooled(spool: IO[bytes]) -> Iterator[Record]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)  # only what this process has just written, to a file without a name


def check_record(raw: Value) -> Record:
    if not isinstance(raw, dict):
        raise UsageError('a record must be an object, such as {"kind": "fact", "text": "…"}.')
    fields = {name: value for name, value in raw.items() if value is not None}
    kind = fields.get("kind", "link" if "relation" in fields else None)
    shape = _SHAPES.get(kind) if isinstance(kind, str) else None
    if missing := [name for name in shape or ("kind", "text") if name not in fields]:
        raise UsageError(f"the record has no {' and no '.join(missing)}. Add it.")
    if shape:
        projects = {name: fields.get(name, fields.get("project", "")) for name in _LINK_PROJECTS if kind == "link"}
        record = {name: check(name, fields[name], convert) for name, convert in shape.items()}
        return {"kind": kind} | record | {name: check(name, value, as_name) for name, value in projects.items()}
    attached = {name: _attached(name, fields.pop(name)) for name in ("revisions", "conflicts") if name in fields}
    return checked(fields) | attached


def _attached(name: str, records: Value) -> list[Record]:
    if not isinstance(records, list) or not all(isinstance(past, dict) and past.get("text") for past in records):
        raise UsageError(f"{name}: expected a list of objects that each have a text.")
    return [check(name, past, checked) for past in records]


def _key_for(record: Record, repeats: Counter[str]) -> str:
    """The same record gets the same key in every import; "yes" twice in one conversation gets two."""
    if POLICIES[record["kind"]].layer == HISTORY:
        origin = digest(*(record.get(name) for name in ("agent", "session", "speaker", "at", "text")))[:16]
        repeats[origin] += 1
        return f"{record['kind']}.{origin}" + (f".{repeats[origin]}" if repeats[origin] > 1 else "")
    words = [word.spelling[:20] for word in read((record.get("title") or record["text"])[:200]) if word.shape == WORD]
    return f"{record['kind']}.{'-'.join([*words[:4], digest(record['text'])[:8]])}"
