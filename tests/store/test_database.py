import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from _agy_memory.errors import BusyError
from _agy_memory.store import schema
from _agy_memory.store.opening import File
from agy_memory import AgyMemoryError, Memory
from tests.legacy_files import execute
from tests.support import ROOT, fact, ids

ADD = ("add", "--id", "a", "--fact", "Some fact")


def test_new_files_and_folders_are_private(home, cli):
    cli(*ADD, env={"AGY_MEMORY_DB": "~/deep/er/x.db"})
    modes = [(home / name).stat().st_mode & 0o777 for name in ("deep", "deep/er", "deep/er/x.db")]
    assert modes == [0o700, 0o700, 0o600]


@pytest.mark.parametrize("name", ["m.db", "odd ?#%20 name.db", "file:x.db"])
def test_a_bare_name_is_in_the_working_directory(home, cli, name):
    cli(*ADD, env={"AGY_MEMORY_DB": name})
    assert [path.name for path in home.iterdir()] == [name]


def test_settings_come_from_flag_then_environment_then_file(home, cli):
    (home / ".gemini").mkdir()
    (home / ".gemini/memory.env").write_text("# mine\nexport AGY_MEMORY_DB=~/file.db   # a comment\n")
    cli(*ADD, "--db", "flag.db", env={"AGY_MEMORY_DB": "unused.db"})
    cli(*ADD, env={"AGY_MEMORY_DB": "environment.db"})
    cli(*ADD)
    assert sorted(path.name for path in home.glob("*.db")) == ["environment.db", "file.db", "flag.db"]


def test_reading_creates_nothing(home, cli):
    assert cli("prefetch", "where is the NAS?", "--session", "s").stdout == ""
    cli("list")
    cli("update", "a", "--text", "b", code=1)
    assert list(home.iterdir()) == []


def newer(db):
    with Memory(db) as memory:
        memory.add("a", "Some fact")
    execute(db, f"PRAGMA user_version = {schema.VERSION + 1}")


def damaged(db):
    with Memory(db) as memory:
        memory.add("a", "Some fact")
    db.write_bytes(db.read_bytes()[:100] + b"\xff" * 50_000)


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (newer, "newer agy-memory"),
        (lambda db: execute(db, "CREATE TABLE bookmarks (url)"), "another program's database"),
        (lambda db: execute(db, "CREATE TABLE memories (id, content)"), "another program's database"),
        (lambda db: db.write_text("a letter to Ann " * 100), "not a database"),
        (damaged, "damaged"),
    ],
)
def test_a_file_that_is_not_for_us_is_named_and_left_alone(db, cli, prepare, message):
    db.parent.mkdir()
    prepare(db)
    before = db.read_bytes()
    for command in (ADD, ("list",)):
        (line,) = cli(*command, code=1).stderr.splitlines()
        assert message in line and str(db) in line
    assert db.read_bytes() == before


def test_a_python_without_fts5_is_told_so(memory, db, monkeypatch):
    class WithoutFts5(sqlite3.Connection):
        def execute(self, sql, *values):
            if "USING fts5" in sql:
                raise sqlite3.OperationalError("no such module: fts5")
            return super().execute(sql, *values)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *args, **options: connect(*args, factory=WithoutFts5, **options))
    for call in (lambda: memory.search("x"), lambda: memory.add("a", "b")):
        with pytest.raises(AgyMemoryError, match="without FTS5"):
            call()
    assert not db.exists()


def test_a_later_format_is_reached_by_migration_after_a_backup(memory, db, monkeypatch):
    memory.add("a", "Some fact")
    memory.close()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (x)"])
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)
    assert memory.show("a", peek=True)["text"] == "Some fact"
    memory.add("b", "The first write upgrades it")
    with closing(sqlite3.connect(db)) as connection:
        assert connection.execute("SELECT count(*), user_version FROM later, pragma_user_version").fetchone()[0] == 0
        assert connection.execute("PRAGMA user_version").fetchone() == (schema.VERSION,)
    assert len(list((db.parent / "archive").iterdir())) == 1


def test_sixteen_processes_create_and_write_at_once(memory):
    command = [sys.executable, ROOT / "agy_memory.py", "add", "--fact", "Some fact", "--id"]
    writers = [subprocess.Popen([*command, f"k{n}"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) for n in range(16)]
    assert [writer.communicate()[1] for writer in writers] == [b""] * 16
    assert len(memory.list()) == 16


def test_threads_share_one_memory(memory):
    def work(n):
        memory.add(f"k{n}", f"Fact about zebra{n}")
        return ids(memory.search(f"zebra{n}"))[0]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(40))) == [f"k{n}" for n in range(40)]


def test_recall_does_not_wait_for_a_writer(memory, db):
    memory.import_records([fact("nas", "The NAS is upstairs", at="2020-01-01")])
    other = File(str(db))
    with other.writing():
        assert ids(memory.prefetch("where is the NAS?", session="s")) == ["nas"]
        with pytest.raises(BusyError), memory._store.writing(patience=0.01):
            pass
    other.close()


def test_a_failed_transaction_leaves_nothing(memory):
    memory.add("kept", "About walruses")
    with pytest.raises(ZeroDivisionError), memory._store.writing():
        memory.add("lost", "About penguins")
        raise ZeroDivisionError
    memory.add("later", "About seals")
    assert (ids(memory.search("penguins")), len(memory.list())) == ([], 2)


def test_a_file_that_was_deleted_under_a_running_program_is_made_anew(memory, db):
    memory.add("old", "Before")
    for file in db.parent.iterdir():
        os.remove(file)
    memory.add("new", "After")
    with Memory(db) as other:
        assert [record["id"] for record in other.list()] == ["new"]
