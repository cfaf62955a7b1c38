"""Check imported records, whatever file they come from, before the first is stored."""

from __future__ import annotations

import pickle
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import IO

from .. import clock
from ..errors import AgyMemoryError, UsageError, notice
from ..item import HISTORY, POLICIES, TIMES, Key, Record, Source, Value
from ..records import (
    as_key,
    as_name,
    as_text,
    as_texts,
    check,
    checked,
    count_argument,
    ends_of,
    hex_hash,
    one_of,
    upgraded,
)
from ..store import checkouts, gate, markers, pauses, read
from ..store.database import Store
from ..store.gate import Writer
from ..store.transfer import CONVERSATION, FORGOTTEN, LINK, PAUSED, stated_at
from ..text.terms import generated_key

Located = tuple[str, Value]  # where a record stands, such as "line 7", and the record, not yet checked

# The records that are no items: for each field its check and, if it may be left out, its default.
_SHAPES: dict[str, dict[str, tuple[Value, ...]]] = {
    LINK: {"source": (as_key,), "relation": (as_name,), "target": (as_key,)},
    FORGOTTEN: {"hash": (as_key,), "at": (clock.parse,)},
    PAUSED: {
        "scope": (one_of(pauses.SCOPES),),
        "name": (as_key,),
        "at": (clock.parse,),
        "until": (clock.parse, pauses.NEVER),
        **dict.fromkeys(("host", "place"), (as_name, "")),
    },
    CONVERSATION: {
        **dict.fromkeys(("session", "id"), (as_key,)),
        **dict.fromkeys(("agent", "project"), (as_name, "")),
        **dict.fromkeys(("title", "summary"), (as_text, "")),
        "open": (as_texts, []),
        "read_to": (lambda value: count_argument(value, "a position", 2**31, least=0), 0),
    },
}
_ENDS = ("source", "target")
_PROJECTS = ("project", "source_project", "target_project")
_OF_A_WHOLE_STATE = ("updated_at", "revisions", "conflicts", "origin", "pinned", "session")
MEM0 = "mem0"  # the source of what that tool extracted


def all_checked(store: Store, located: Iterable[Located], by: Writer, after: float | None = None) -> Iterator[Record]:
    """Check every record before yielding the first. Forget markers come first, and links when their ends are there.

    Items from before `after` are left out. The records wait in a temporary file.
    """
    keys, present_name = _Keys(store), cache(partial(checkouts.stored_name, store))
    with tempfile.TemporaryFile() as item_spool, tempfile.TemporaryFile() as link_spool:
        for place, raw in located:
            try:
                if not (record := _as_a_note(check_record(raw), by.project) if by.is_foreign else check_record(raw)):
                    continue
                record |= {name: present_name(record[name]) for name in _PROJECTS if record.get(name)}
                if record["kind"] == FORGOTTEN:
                    known = keys.markers.setdefault(record["hash"], record)
                    known["at"] = max(known["at"], record["at"])
                elif record["kind"] == LINK:
                    pickle.dump(record, link_spool)
                elif record["kind"] in _SHAPES or keys.admit(record := _without_secrets(record), after):
                    pickle.dump(record, item_spool)
            except UsageError as error:
                raise AgyMemoryError(f"{place}: {error} Nothing was imported.") from error
        if keys.ahead:
            notice(f"Records that are dated in the future: {keys.ahead:,}. They count as of now.")
        yield from keys.markers.values()
        yield from _folded(_read_back(item_spool), keys.undated)
        yield from filter(keys.admit_link, _read_back(link_spool))


class _Keys:
    """Give each record of one import its key, and see that no key takes two kinds."""

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.reading():
            self._is_empty = not read.has_any(store)
        self.markers: dict[str, Record] = {}
        self.ahead = 0  # records that lost a time in the future
        self.undated: set[Key] = set()  # the keys that came again in a record without a time
        self._kinds: dict[int, str] = {}  # by the hash of the key, which takes a third of its memory
        self._early: set[int] = set()
        self._repeats = Counter[str]()
        self._moved: dict[Key, str] = {}

    def admit(self, record: Record, after: float | None) -> bool:
        stated = stated_at(record)
        key = (record.get("id") or self._made_for(record), record.get("project", ""))
        if ahead := [name for name in TIMES if clock.is_ahead(record.get(name, 0))]:
            # Without them it is dated now, and yet does not become newer with each import.
            self.ahead += 1
            for name in TIMES if "updated_at" in ahead else ahead:
                record.pop(name, None)
        if after is not None and stated is not None and stated < after:
            self._early.add(hash(key))
            return False
        if not (record["kind"] == "entity" and record.get("source") == Source.LINK):
            key = self._claim(key, record)
        record["id"] = key[0]
        return True

    def admit_link(self, link: Record) -> bool:
        ends = dict(zip(_ENDS, ends_of(link), strict=True))
        link |= {end: self._moved[key] for end, key in ends.items() if key in self._moved}
        return not any(hash(key) in self._early and not self._kind_stored(key) for key in ends.values())

    def _claim(self, key: Key, record: Record) -> Key:
        if moved := self._other_key(key, record):
            self._moved[key] = moved
            key = (moved, key[1])
        if hash(key) in self._kinds and stated_at(record) is None:
            self.undated.add(key)
        self._kinds[hash(key)] = sys.intern(record["kind"])
        return key

    def _other_key(self, key: Key, record: Record) -> str:
        """Return KEY.KIND for a record whose key another kind has, as when two machines each used it; else nothing."""
        (name, project), kind = key, record["kind"]
        own = (name.removesuffix(f".{kind}"), project)
        if own in self._moved and self._kind_stored(own) == kind and not self._kind_stored(key):
            return own[0]  # our own item, coming back
        held = self._kinds.get(hash(key)) or self._kind_stored(key) or kind
        if held == kind or self._is_forgotten(key, record):
            return ""
        other = (f"{name}.{kind}", project)
        taken = self._kinds.get(hash(other)) or self._kind_stored(other)
        if "updated_at" not in record or hash(key) in self._kinds or taken not in ("", kind):
            raise UsageError(f"the key {name!r} is taken by kind {held}. Give this {kind} another key.")
        if not taken:
            notice(f"The key {name!r:.200} is taken by kind {held}, so the imported {kind} gets {other[0]!r:.200}.")
        return other[0]

    def _kind_stored(self, key: Key) -> str:
        """Return the kind under a key; empty if it is free, or will be once this import's markers are applied."""
        if self._is_empty:
            return ""
        with self._store.reading() as store:
            item = read.by_key(store, *key)
        if not item or item.is_placeholder:
            return ""
        marker = self.markers.get(markers.of_item(*key)) if self.markers else None
        return item.kind if marker is None or marker["at"] < item.stated_at else ""

    def _is_forgotten(self, key: Key, record: Record) -> bool:
        with self._store.reading() as store:
            return "updated_at" in record and markers.blocks_key(store, *key, stated_at(record))

    def _made_for(self, record: Record) -> str:
        """Return a key that is the same in every import of the record. "Yes" twice in one conversation gets two."""
        kind = record["kind"]
        if POLICIES[kind].layer != HISTORY:
            return generated_key(kind, record.get("title") or record["text"], record["text"])
        origin = hex_hash(*(record.get(name) for name in ("agent", "session", "speaker", "at", "text")))
        key = f"{kind}.{origin[:16]}"
        if hash((key, record.get("project", ""))) not in self._kinds:
            return key
        self._repeats[key] += 1
        return f"{key}.{self._repeats[key] + 1}"


def _as_a_note(record: Record, project: str) -> Record:
    """Return what a record amounts to in a file that is not the user's own: a write to its project, or nothing."""
    if record["kind"] in _SHAPES:
        return record | {f"{end}_project": project for end in _ENDS} if record["kind"] == LINK else {}
    note = {name: value for name, value in record.items() if name not in _OF_A_WHOLE_STATE} | {"project": project}
    return note if record["kind"] != "message" and not record.get("ended") else {}


def _without_secrets(record: Record) -> Record:
    """Redact what nobody wrote for us on purpose. A whole state, as exports hold it, was judged when it was stored."""
    is_whole = "updated_at" in record and record.get("source") != MEM0
    is_recorded = record["kind"] == "message" or record.get("source") in (*Source.RECORDED, MEM0)
    return gate.redacted(record) if is_recorded and not is_whole else record


def _folded(records: Iterator[Record], repeats: set[Key]) -> Iterator[Record]:
    """Fold undated records of one key into one with revisions, so that a second import changes nothing."""
    earlier: dict[Key, Record] = {}
    for record in records:
        key = (record.get("id", ""), record.get("project", ""))
        if key not in repeats or stated_at(record) is not None:
            yield record
        elif past := earlier.get(key):
            revisions = past.pop("revisions", [])
            if past["text"] != record["text"]:
                revisions.append(past)
            revisions += record.get("revisions", [])
            earlier[key] = past | record | {"revisions": revisions}
        else:
            earlier[key] = record
    yield from earlier.values()


def _read_back(spool: IO[bytes]) -> Iterator[Record]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)  # only what this process has just written, to a file without a name


def check_record(raw: Value) -> Record:
    if not isinstance(raw, dict):
        raise UsageError('a record must be an object, such as {"kind": "fact", "text": "…"}.')
    fields = {name: value for name, value in raw.items() if value is not None}
    kind = fields.get("kind", LINK if "relation" in fields else None)
    shape = _SHAPES.get(kind) if isinstance(kind, str) else None
    needed = [name for name, (_, *default) in shape.items() if not default] if shape else ("kind", "text")
    if missing := [name for name in needed if name not in fields]:
        raise UsageError(f"the record has no {' and no '.join(missing)}. Add it.")
    if shape:
        names = [f"{end}_project" for end in _ENDS if kind == LINK]
        projects = {name: fields.get(name, fields.get("project", "")) for name in names}
        record = {name: check(name, fields[name], it[0]) if name in fields else it[1] for name, it in shape.items()}
        if kind == FORGOTTEN and fields.get("reason") in markers.REASONS and fields["reason"] != markers.RETIRED:
            record["reason"] = fields["reason"]
        return {"kind": kind} | record | {name: check(name, value, as_name) for name, value in projects.items()}
    attached = {name: _attached(name, fields.pop(name)) for name in ("revisions", "conflicts") if name in fields}
    return upgraded(checked(fields)) | attached


def _attached(name: str, records: Value) -> list[Record]:
    if not isinstance(records, list) or not all(isinstance(past, dict) and past.get("text") for past in records):
        raise UsageError(f"{name}: expected a list of objects that each have a text.")
    return [upgraded(check(name, past, checked)) for past in records]
