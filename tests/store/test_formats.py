"""What was stored with a released format opens whole. A fixture never changes: a new format gets a new one."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from _agy_memory.errors import AgyMemoryError
from _agy_memory.recall import listing
from _agy_memory.store import backups, read
from _agy_memory.text.terms import Terms
from agy_memory import Memory
from tests.support import ROOT, ids

RELEASED = (1000, 1001)


@pytest.fixture(params=RELEASED)
def records(request, db):
    """Puts that format's database in place, and returns what it held."""
    fixture = ROOT / f"tests/data/format-{request.param}"
    db.parent.mkdir(mode=0o700)
    db.touch(0o600)
    db.write_bytes(lzma.decompress(fixture.with_suffix(".db.xz").read_bytes()))
    return [json.loads(line) for line in fixture.with_suffix(".jsonl").read_text().splitlines()]


def as_released(records):
    """Return records in the terms of the released formats, which had no origins and kept the end among the details."""
    earlier = []
    for record in (dict(each) for each in records if each.get("kind") != "pause"):
        details = {f"_{name}": record.pop(name, None) for name in ("ended", "branch")} | record.pop("details", {})
        record |= {"expires": record.pop("ended_at")} if "ended_at" in record else {}
        record.pop("origin", None)
        record["revisions"] = as_released(record.get("revisions", ()))
        earlier.append(record | {name: it for name, it in details.items() if it is not None and name != "_rules"})
    return earlier


def test_its_export_opens_whole_too(records, home, memory):
    with Memory(home / "new.db") as other:
        other.import_records(records)
        assert list(other.export_records()) == [each for each in memory.export_records() if each["kind"] != "pause"]
        assert memory.import_records(records).keys() == {"unchanged"}


def test_it_is_read_where_it_cannot_be_upgraded(records, db, memory, monkeypatch):
    def refuse(*_):
        raise AgyMemoryError("The disk is full.")

    monkeypatch.setattr(backups, "create", refuse)
    assert as_released(memory.export_records()) == as_released(records)
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone()[0] in RELEASED


def test_it_opens_whole_and_takes_writes(records, memory, cli):
    assert as_released(memory.export_records()) == as_released(records)
    assert ids(memory.search("Zähler"))[0] == "strom"
    assert "192.168.1.150" in memory.prefetch("Where is Immich hosted?").text
    assert memory.import_records([{"kind": "fact", "id": "gone", "text": "A passing secret"}]) == {"forgotten": 1}
    memory.add("strom", "Der Zähler hängt im Flur")
    assert ids(memory.search("Keller")) == []
    cli("doctor")


def test_its_index_is_what_this_version_makes(records, memory):
    """If this fails, the way texts become terms has changed: add a migration that rebuilds the index."""
    with memory._store.reading() as store:
        stored = dict(store.all("SELECT item, terms FROM indexed"))
        assert stored == {item.n: Terms(item).packed for item in read.after(store, 0)}


@pytest.mark.parametrize("records", [1001], indirect=True)
def test_what_no_export_holds_is_there_too(records, memory):
    assert [pause["project"] for pause in memory.status()["paused"]] == ["example.org/me/private"]
    assert memory.show("deploy.day", project="shop")["project"] == "example.org/me/shop"
    assert memory.prefetch("What is my locker number?").text.count("218") == 0
    with memory._store.reading() as store:
        assert "staging.ip" in [then.id for then, _ in listing.turns_of(store, "s5", 1)[0].given.values()]
