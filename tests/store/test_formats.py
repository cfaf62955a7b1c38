"""What was stored with a released format opens whole. A fixture never changes: a new format gets a new one."""

import json
import lzma

import pytest

from _agy_memory.recall import turns
from _agy_memory.store import read, schema
from _agy_memory.text.terms import Terms
from tests.support import ROOT, ids


@pytest.fixture(params=range(schema.FIRST_VERSION, schema.VERSION + 1))
def records(request, db):
    """Puts that format's database in place, and returns what it held."""
    fixture = ROOT / f"tests/data/format-{request.param}"
    db.parent.mkdir(mode=0o700)
    db.touch(0o600)
    db.write_bytes(lzma.decompress(fixture.with_suffix(".db.xz").read_bytes()))
    return [json.loads(line) for line in fixture.with_suffix(".jsonl").read_text().splitlines()]


def test_it_opens_whole_and_takes_writes(records, memory, cli):
    assert list(memory.export_records()) == records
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
        assert "staging.ip" in ids(turns.of_session(store, "s5", 1)[0].given)
