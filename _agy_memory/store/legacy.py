"""Read the tables of the AGY Memory Engine, of any generation, and move them into ours."""

from __future__ import annotations

from collections.abc import Callable

from .. import clock
from ..errors import UsageError
from ..item import Detail, Record, Value
from ..records import MAX_NAME, as_text, hex_hash
from . import links, markers, read, write
from .database import Store
from .gate import THE_USER

# In the order in which they keep an id that several hold. Columns that are not named here become details.
_LAYERS = {
    "memories": ("fact", {"fact": "text", "category": "category", "keywords": "keywords"}),
    "episodes": (
        "episode",
        {"narrative": "text", "topic": "category", "title": "title", "status": "status", "keywords": "keywords"},
    ),
    "learnings": ("learning", {"insight": "text", "category": "category", "keywords": "keywords"}),
}
_LINKS, _LOG = "entity_links", "consolidation_log"
_DATA = (*_LAYERS, _LINKS, _LOG)
# Indexes and bookkeeping. The `vec_` tables are those that hold sqlite-vec's data, and go like any other.
_DERIVED = (
    *(f"{table}_fts" for table in (*_LAYERS, _LINKS)),
    *"memories_trigram meta_generation batch_receipts entity_revisions".split(),
    *"vector_index_config vector_index_state vector_index_jobs".split(),
)
_VECTOR_DATA = tuple(f"vec_{table}_" for table in _LAYERS)


def absorb(store: Store) -> int:
    """Move the legacy tables' rows into ours and drop the tables, which its program may make anew. Count the rows."""
    records = records_in(store)
    store_all(store, records)
    for trigger, table in store.all("SELECT name, tbl_name FROM sqlite_master WHERE type = 'trigger'"):
        if table in _DATA:
            store.run(f"DROP TRIGGER {_quoted(trigger)}")
    for table in _tables(store):
        if table in _DATA or table in _DERIVED or table.startswith(_VECTOR_DATA):
            store.run(f"DROP TABLE IF EXISTS {_quoted(table)}")
    return len(records)


def erase(path: str, is_forgotten: Callable[[Record], bool]) -> bool:
    """Delete the forgotten rows from a legacy backup, which keeps its format, and tell whether there were any."""
    with Store(path) as store:
        store._connect(path)
        has_lost = _erase_rows(store, is_forgotten)
        store.run("VACUUM")
    return has_lost


def _erase_rows(store: Store, is_forgotten: Callable[[Record], bool]) -> bool:
    items = [(table, str(row.get("id", "")), _item(table, row)) for table in _LAYERS for row in _rows(store, table)]
    gone = [(table, key) for table, key, record in items if is_forgotten(record)]
    tables = _tables(store)
    for trigger in store.column("SELECT name FROM sqlite_master WHERE name GLOB 'trg_vec_*'") if gone else ():
        store.run(f"DROP TRIGGER {_quoted(trigger)}")  # they fail without the extension
    for table, key in gone:
        store.run(f"DELETE FROM {table} WHERE id = ?", key)
        for index in (name for name in (f"{table}_fts", f"{table}_trigram") if name in tables):
            store.run(f"DELETE FROM {index} WHERE id = ?", key)
        if _LINKS in tables:
            store.run(f"DELETE FROM {_LINKS} WHERE ? IN (source_id, target_id)", key)
        if _LOG in tables:
            store.run(f"DELETE FROM {_LOG} WHERE target_id = ? OR instr(merged_ids, json_quote(?))", key, key)
    for index in (name for name in tables if gone and name in _DERIVED and name.endswith(("_fts", "_trigram"))):
        store.run(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
    return bool(gone)


def records_in(store: Store) -> list[Record]:
    records = [_item(table, row) for table in _LAYERS for row in _rows(store, table)]
    records += [_log_event(row) for row in _rows(store, _LOG)]
    return records + [{"kind": "link", **row} for row in _rows(store, _LINKS)]


def store_all(store: Store, records: list[Record]) -> None:
    wanted = {record.get("id") for record in records}
    for record in records:
        if record["kind"] == "link":
            keys = (_key(record.get(end, "unnamed"), "entity") for end in ("source_id", "target_id"))
            ends = (write.link_end(store, key, "", THE_USER) for key in keys)
            links.add(store, next(ends), _name(record.get("relation", "")), next(ends))
            continue
        key = record["id"]
        while _is_taken(store, key, record["kind"]) or (key != record["id"] and key in wanted):
            key += f".{record['kind']}"
        if not markers.blocks_key(store, key, "", record.get("updated_at"), restoring=True):
            write.put(store, record | {"id": key}, THE_USER)


def _is_taken(store: Store, key: str, kind: str) -> bool:
    holder = read.by_key(store, key, "")
    return holder is not None and holder.kind != kind and not holder.is_placeholder


def _item(table: str, row: Record) -> Record:
    kind, renames = _LAYERS[table]
    key = str(row.pop("id", "")) or f"{kind}.{hex_hash(row)[:12]}"
    record: Record = {field: str(row.pop(column, "")) for column, field in renames.items()}
    names = {field: record[field] for field in ("category", "status") if field in record} | {"id": key}
    row |= {field: name for field, name in names.items() if _name(name) != name}
    record |= {field: _name(name) for field, name in names.items()} | {"kind": kind, "id": _key(key, kind)}
    record["text"] = record["text"] if record["text"].strip() else record["id"]  # an item cannot be empty
    return record | _times(row, "updated_at") | {"details": row}


def _key(value: Value, kind: str) -> str:
    return _name(value) if str(value).strip() else f"{kind}.{hex_hash(value)[:12]}"


def _name(value: Value) -> str:
    """Shorten a name that is beyond our limit, or our own export could not be imported. The legacy engine had none."""
    name, most = str(value), MAX_NAME - 96  # with room for suffixes
    return name if len(name) <= most else f"{name[:most]}.{hex_hash(name)[:12]}"


def _log_event(row: Record) -> Record:
    """Return a row of the log of merges as an event. It has the only copy of the merged rows, which are not current."""
    text = f"{row.get('action', 'merge')} of {row.get('target_id', 'memories')}: {row.get('rationale', '')}"
    record = {"kind": "event", "id": f"consolidation.{hex_hash(row)[:12]}", "category": "consolidation", "text": text}
    return record | _times(row, "timestamp") | {"details": {Detail.LEGACY_ROW: row}}


def _times(row: Record, column: str) -> Record:
    try:
        moment = clock.parse(row.get(column))
    except UsageError:  # it stays in the row, and so among the details
        return {}
    del row[column]
    return {"at": moment, "updated_at": moment}


def _rows(store: Store, table: str) -> list[Record]:
    """Return a table's rows, each with the columns that have a value."""
    if table not in _tables(store):
        return []
    store.connection.text_factory = bytes  # the legacy engine let invalid UTF-8 in
    try:
        cursor = store.run(f"SELECT * FROM {table} ORDER BY rowid")
        names = [column[0] for column in cursor.description]
        found = [zip(names, row, strict=True) for row in cursor]
    finally:
        store.connection.text_factory = str
    return [{name: _decoded(value) for name, value in row if value not in (None, b"")} for row in found]


def _decoded(value: Value) -> Value:
    if isinstance(value, bytes):
        return as_text(value.decode(errors="replace"), len(value))
    return value if abs(value) < 1e308 else str(value)  # JSON has no infinity


def _tables(store: Store) -> list[str]:
    return store.column("SELECT name FROM sqlite_master WHERE type = 'table'")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
