"""What was stored with a released format opens whole. A fixture never changes: a new format gets a new one."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from _agy_memory.errors import AgyMemoryError
from _agy_memory.item import COLUMNS, FIELDS
from _agy_memory.recall import lookup
from _agy_memory.records import _CHECKS
from _agy_memory.store import backups, read, schema
from _agy_memory.text.terms import Terms
from agy_memory import Memory
from tests.support import ROOT, ids
from tests.upkeep.support import execute, stored

FORMATS = (1000, 1001, 1002)


@pytest.fixture(params=FORMATS)
def records(request, db):
    """Puts that format's database in place, and returns what it held."""
    fixture = ROOT / f"tests/data/format-{request.param}"
    db.parent.mkdir(mode=0o700)
    db.touch(0o600)
    db.write_bytes(lzma.decompress(fixture.with_suffix(".db.xz").read_bytes()))
    return [json.loads(line) for line in fixture.with_suffix(".jsonl").read_text().splitlines()]


def as_of_1001(records):
    """Return records in the terms of formats 1000 and 1001, which had no origins and kept the end among the details."""
    earlier = []
    for record in (dict(each) for each in records if each.get("kind") != "pause"):
        details = {f"_{name}": record.pop(name, None) for name in ("ended", "branch")} | record.pop("details", {})
        record |= {"expires": record.pop("ended_at")} if "ended_at" in record else {}
        record.pop("origin", None)
        record["revisions"] = as_of_1001(record.get("revisions", ()))
        earlier.append(record | {name: it for name, it in details.items() if it is not None and name != "_rules"})
    return earlier


def test_the_current_format_has_a_fixture():
    assert schema.VERSION in FORMATS, "add a database of the new format to tests/data, with its export"


def test_its_export_opens_whole_too(records, home, memory):
    has_pauses = any(record["kind"] == "pause" for record in records)
    with Memory(home / "new.db") as other:
        other.import_records(records)
        held = [each for each in memory.export_records() if has_pauses or each["kind"] != "pause"]
        assert list(other.export_records()) == held
        assert memory.import_records(records).keys() == {"unchanged"}


def test_it_is_read_where_it_cannot_be_upgraded(records, db, memory, monkeypatch):
    def refuse(*_):
        raise AgyMemoryError("The disk is full.")

    monkeypatch.setattr(backups, "create", refuse)
    assert as_of_1001(memory.export_records()) == as_of_1001(records)
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone()[0] in FORMATS


def test_it_opens_whole_and_takes_writes(records, memory, cli):
    assert as_of_1001(memory.export_records()) == as_of_1001(records)
    assert ids(memory.search("Zähler"))[0] == "strom"
    assert "192.168.1.150" in memory.prefetch("Where is Immich hosted?").text
    assert memory.import_records([{"kind": "fact", "id": "gone", "text": "A passing secret"}]) == {"forgotten": 1}
    memory.add("strom", "Der Zähler hängt im Flur")
    assert ids(memory.search("Keller")) == []
    cli("doctor")


def test_it_is_known_after_the_legacy_engine_has_overwritten_its_number(records, db, memory):
    execute(db, "PRAGMA user_version = 212")
    assert as_of_1001(memory.export_records()) == as_of_1001(records), "teach `version_of` in store/schema.py"


def test_its_items_are_salvaged_without_the_first_page(records, db, memory):
    db.write_bytes(bytes(4096) + db.read_bytes()[4096:])
    memory.doctor(fix=True)
    texts = {record["id"]: record["text"] for record in records if "text" in record}
    salvaged = {key: record["text"] for key, record in stored(memory).items() if "text" in record}
    assert salvaged == texts, "add its layout to `_COLUMNS_BY_COUNT` in store/repair.py"


@pytest.mark.parametrize("records", [1001], indirect=True)
@pytest.mark.parametrize("lost", ["sqlite_master", "items_by_time"])
def test_its_pauses_are_salvaged(records, db, memory, lost):
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("INSERT INTO handed SELECT 's', 0, min(n) FROM items")  # it has a column less than now
        page = dict(connection.execute("SELECT name, rootpage FROM sqlite_master")).get(lost, 1)
    data = db.read_bytes()
    db.write_bytes(data[: (page - 1) * 4096] + bytes(4096) + data[page * 4096 :])
    memory.doctor(fix=True)
    assert [pause["project"] for pause in memory.status()["paused"]] == ["example.org/me/private"]


def test_each_field_of_an_item_has_its_column_in_order_and_its_check(memory):
    memory.add("nas", "The NAS is called Tank")
    with memory._store.reading() as store:
        columns = store.column("SELECT name FROM pragma_table_info('items')")
    assert columns == list(COLUMNS), "salvage reads by position: rebuild the table as `_FORMAT_1002` does"
    assert set(_CHECKS) == set(FIELDS), "give each field a check in `_CHECKS` in records.py"


def test_its_index_is_what_this_version_makes(records, memory):
    """If this fails, the way texts become terms has changed: add a migration that rebuilds the index."""
    with memory._store.reading() as store:
        stored = dict(store.all("SELECT item, terms FROM indexed"))
        assert stored == {item.n: Terms(item).packed for item in read.walk(store)}


@pytest.mark.parametrize("records", [1001], indirect=True)
def test_what_no_export_holds_is_there_too(records, memory):
    assert [pause["project"] for pause in memory.status()["paused"]] == ["example.org/me/private"]
    assert memory.show("deploy.day", project="shop")["project"] == "example.org/me/shop"
    assert memory.prefetch("What is my locker number?").text.count("218") == 0
    with memory._store.reading() as store:
        assert "staging.ip" in [then.id for then, _ in lookup.turns_of(store, "s5", 1)[0].given.values()]


@pytest.mark.parametrize("records", [1002], indirect=True)
def test_digests_origins_branches_and_conflicts_are_there(records, memory):
    assert list(memory.export_records()) == records
    assert "Move the refunds" in memory.brief(project="example.org/me/app").text
    assert [conflict["text"] for conflict in memory.show("units")["conflicts"]] == ["Use imperial units"]
