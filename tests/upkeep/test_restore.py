import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from _agy_memory.store import backups
from agy_memory import AgyMemoryError, Memory
from tests import legacy_files
from tests.support import ROOT
from tests.upkeep.support import execute, is_sound, many, stored


@pytest.fixture
def backup(memory):
    """It holds `before`, and the database `after` too."""
    memory.add("before", "One")
    path = memory.backup()
    memory.add("after", "Two")
    return Path(path)


def keys_in(path):
    with Memory(path) as opened:
        return set(stored(opened))


def test_a_backup_holds_what_only_the_wal_had_and_is_private(db, backup):
    assert keys_in(backup) == {"before"}
    assert (backup.stat().st_mode & 0o777, backup.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert list(backup.parent.iterdir()) == [backup]


def test_a_running_program_sees_the_restored_data_and_what_was_replaced_is_kept(memory, backup, cli):
    kept = cli("restore", backup.name).stdout.split()[-1]
    assert set(stored(memory)) == {"before"} and memory.search("two") == []
    memory.add("later", "Three")
    assert (keys_in(memory.path), keys_in(kept)) == ({"before", "later"}, {"before", "after"})
    assert is_sound(memory)


def test_a_restore_neither_ends_a_pause_nor_begins_one_anew(memory, backup, cli):
    cli("pause")
    during = memory.backup()
    memory.restore(backup)
    memory.sync_turn("Hello there", "Hello.")
    assert set(stored(memory)) == {"before"} and "paused" in cli("status").stdout

    cli("resume")
    memory.restore(during)
    memory.sync_turn("Hello there", "Hello.")
    assert len(stored(memory, "message")) == 2


def test_a_conversations_secret_is_still_known_after_a_restore(memory, backup):
    memory.sync_turn("The password is Tr0ub4dor-Zyxqua", "Noted.", session="s")
    memory.restore(backup)
    memory.sync_turn("Try again", "I tried Tr0ub4dor-Zyxqua once more.", session="s")
    assert "once more" in str(stored(memory)) and "Zyxqua" not in str(stored(memory))


def test_no_write_falls_between_the_kept_copy_and_the_restore(db, memory, backup, monkeypatch):
    create = backups.create

    def create_and_try_a_write(*arguments):
        with closing(sqlite3.connect(db, timeout=0)) as other, pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN IMMEDIATE")
        return create(*arguments)

    monkeypatch.setattr(backups, "create", create_and_try_a_write)
    assert keys_in(memory.restore(backup)["kept"]) == {"before", "after"}


def test_it_gives_up_on_a_file_that_stays_locked(db, memory, backup, monkeypatch):
    monkeypatch.setattr(backups, "PATIENCE", 0)
    monkeypatch.setattr("_agy_memory.store.database._READ_PATIENCE_MS", 10)
    with closing(sqlite3.connect(db)) as other, pytest.raises(AgyMemoryError, match="locked"):
        other.execute("BEGIN IMMEDIATE")
        memory.restore(backup)
    assert set(stored(memory)) == {"before", "after"}


SPOILERS = {
    "cut short": lambda path: os.truncate(path, 50_000),
    "a page lost": lambda path: path.write_bytes((data := path.read_bytes())[:4096] + bytes(4096) + data[8192:]),
    "text": lambda path: path.write_text("not a database, " * 100),
    "empty": lambda path: path.write_bytes(b""),
    "missing": lambda path: path.unlink(),
    "newer": lambda path: execute(path, "PRAGMA user_version = 9999"),
    "foreign": lambda path: (path.unlink(), execute(path, "CREATE TABLE other (x)")),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_bad_backup_is_refused_before_anything_changes(memory, backup, spoil):
    spoil(backup)
    with pytest.raises(AgyMemoryError, match=backup.name):
        memory.restore(backup)
    assert set(stored(memory)) == {"before", "after"}
    assert set(backup.parent.iterdir()) <= {backup}


@pytest.mark.parametrize("name", ["cut short", "a page lost", "text", "empty", "missing"])
def test_a_ruined_database_is_replaced_and_kept(db, memory, backup, name):
    memory.close()
    SPOILERS[name](db)
    kept = memory.restore(backup)["kept"]
    assert set(stored(memory)) == {"before"} and is_sound(memory)
    assert kept == "" if name in ("empty", "missing") else os.path.getsize(kept)


def test_restoring_over_a_damaged_file_keeps_its_pauses_and_what_it_had_forgotten(db, memory, backup):
    exported = list(memory.export_records())
    memory.forget("after")
    memory.pause()
    memory.close()
    db.write_bytes(bytes(4096) + db.read_bytes()[4096:])
    memory.restore(backup)
    assert memory.status()["paused"]
    memory.resume()
    memory.import_records(exported)
    assert set(stored(memory)) == {"before"}


@pytest.mark.parametrize("name", ["newer", "foreign"])
def test_a_database_that_is_not_ours_is_not_replaced(db, memory, backup, name):
    memory.close()
    SPOILERS[name](db)
    before = db.read_bytes()
    for call in (lambda: memory.restore(backup), memory.backup, memory.optimize):
        with pytest.raises(AgyMemoryError):
            call()
    memory.close()
    assert db.read_bytes() == before


def test_a_legacy_backup_with_another_page_size_is_restored(db, memory, backup, cli):
    legacy_files.create(old := db.with_name("old.bak"), "G3")
    execute(old, "PRAGMA journal_mode = DELETE; PRAGMA page_size = 1024; VACUUM")
    cli("restore", old)
    memory.add("later", "Three")
    assert {"nas", "later"} <= set(stored(memory)) and "before" not in stored(memory)


KILLED = """
import os, sqlite3, sys
from agy_memory import Memory

class Dying(sqlite3.Connection):
    def backup(self, target, progress=None, **options):
        target.execute("PRAGMA cache_size = 5")  # so that uncommitted pages reach the WAL

        def watch(status, remaining, total):
            progress(status, remaining, total)
            if remaining <= int(sys.argv[2]):
                os.kill(os.getpid(), 9)
        super().backup(target, progress=progress and watch, **options)

connect = sqlite3.connect
sqlite3.connect = lambda *given, **named: connect(*given, **named, factory=Dying)
Memory().restore(sys.argv[1])
"""


@pytest.mark.parametrize(("pages_left", "is_restored"), [(10**6, False), (1, False), (0, True)])
def test_a_kill_leaves_the_old_content_or_the_new(memory, pages_left, is_restored):
    memory.import_records(many(200))
    backup = memory.backup()
    memory.add("after", "Two")
    done = subprocess.run([sys.executable, "-c", KILLED, backup, str(pages_left)], cwd=ROOT)
    assert done.returncode == -signal.SIGKILL
    assert len(stored(memory)) == (200 if is_restored else 201) and is_sound(memory)
