import shutil
import sqlite3
from contextlib import closing

import pytest

from agy_memory import Memory
from tests import legacy_files
from tests.support import ids

TIMES = {"at": "2025-03-04T05:06:07Z", "updated_at": "2025-03-04T05:06:07Z"}


def tables(path):
    with closing(sqlite3.connect(path)) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}


@pytest.mark.parametrize("generation", legacy_files.GENERATIONS)
def test_reading_leaves_the_file_as_it_is(db, cli, generation):
    legacy_files.create(db, generation)
    before = db.read_bytes()
    assert "10.0.0.5" in cli("prefetch", "where is the NAS?", "--session", "s").stdout
    assert "10.0.0.5" in cli("show", "nas").stdout
    assert "10.0.0.5" in cli("list").stdout
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


@pytest.mark.parametrize("generation", legacy_files.GENERATIONS)
def test_the_first_write_adopts_after_a_backup(db, cli, generation):
    legacy_files.create(db, generation)
    before = tables(db)
    (line,) = cli("add", "--id", "new", "--fact", "A new fact").stderr.splitlines()
    (backup,) = (db.parent / "archive").iterdir()
    assert str(backup) in line
    assert tables(backup) == before
    assert {"memories", "vec_memories_rowids", "trg_vec_memories_ad"}.isdisjoint(tables(db))
    assert (db.stat().st_mode & 0o777, backup.stat().st_mode & 0o777) == (0o600, 0o600)
    assert cli("add", "--id", "newer", "--fact", "Another").stderr == ""
    cli("forget", "nas")
    assert b"10.0.0.5" not in db.read_bytes()

    shutil.copy(backup, db)  # the way back
    assert b"10.0.0.5" not in db.read_bytes() and "memories" in tables(db)
    assert "nas" not in cli("list").stdout.split()


def test_every_column_time_and_link_arrives(db, memory):
    legacy_files.create(db, "G3")
    memory.add("new", "A new fact")
    records = {record.get("id"): record for record in memory.export_records()}
    assert records["nas"] == TIMES | {
        "kind": "fact",
        "id": "nas",
        "category": "infra",
        "text": "The NAS is at 10.0.0.5",
        "keywords": "synology",
    }
    assert records["nas.episode"] == TIMES | {
        "kind": "episode",
        "id": "nas.episode",
        "category": "infra",
        "title": "NAS move",
        "status": "monitoring",
        "text": "Moving the shares to TrueNAS",
        "keywords": "storage",
        "details": {"period": "spring", "entities": "Ann, TrueNAS", "stance": "hopeful"},
    }
    assert records["nas.learning"]["details"] == {"context": "after a bad disk"}
    assert records[None] == {"kind": "link", "source": "service.immich", "relation": "hosted_on", "target": "nas"}
    (logged,) = memory.list(kind="event")
    assert logged["details"]["_log"]["diff_summary"] == '{"old": "x"}'


def test_odd_rows_survive_and_export_again(db, memory, tmp_path):
    legacy_files.create(db)
    legacy_files.execute(
        db,
        """INSERT INTO memories VALUES (NULL, NULL, 'no key', NULL, 'soon'),
        ('bytes', '', CAST(x'61ff62' AS TEXT), '', NULL),
        ('empty', '', '', '', NULL), ('nas.episode', '', 'holds the suffix', '', NULL);""",
    )
    memory.add("new", "A new fact")
    records = list(memory.export_records())
    texts = {record.get("id"): record.get("text") for record in records}
    assert (texts["bytes"], texts["nas.episode"]) == ("a\ufffdb", "holds the suffix")
    assert {"no key", "Moving the shares to TrueNAS"} <= set(texts.values())
    with Memory(tmp_path / "copy.db") as copy:
        copy.import_records(records)
        assert list(copy.export_records()) == records


def test_a_running_reader_follows_the_legacy_program_and_then_the_adoption(db, memory, cli):
    legacy_files.create(db)
    assert ids(memory.search("printer")) == []
    legacy_files.execute(db, "INSERT INTO memories (id, fact) VALUES ('printer', 'The printer is upstairs')")
    assert ids(memory.search("printer")) == ["printer"]
    cli("add", "--id", "scanner", "--fact", "The scanner is downstairs")
    assert ids(memory.search("scanner")) == ["scanner"]


def test_a_failed_adoption_changes_nothing(db, memory, monkeypatch):
    legacy_files.create(db)
    before = tables(db)
    monkeypatch.setattr("_agy_memory.store.links.add", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        memory.add("new", "A new fact")
    assert tables(db) == before
    monkeypatch.undo()
    assert memory.add("new", "A new fact")["id"] == "new"
    assert memory.show("nas")["links"]


def test_only_facts_lead_in_the_category_of_preferences(memory):
    memory.add("style", "Answer briefly", category="preferences")
    memory.add_learning("tea", "Green tea turns bitter", category="preferences")
    assert [hit.id for hit in memory.prefetch("sort this list").hits] == ["style"]
