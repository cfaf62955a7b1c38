"""From format 1000 to the present one: while hooks go on, and when the process is killed."""

import json
import lzma
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from _agy_memory.store import database, schema, upgrade
from agy_memory import Memory
from tests.interfaces.hosts.chat import Chat, said
from tests.stand_ins import eventually
from tests.support import ROOT

FIXTURE = ROOT / "tests/data/format-1000"
RECORDS = [json.loads(line) for line in FIXTURE.with_suffix(".jsonl").read_text().splitlines()]


def install(path, *statements):
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.write_bytes(lzma.decompress(FIXTURE.with_suffix(".db.xz").read_bytes()))
    path.chmod(0o600)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


def version(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def padding(size):
    return f"INSERT INTO cache VALUES ('padding', 0, hex(randomblob({size // 2})))"


def test_reading_leaves_the_file_as_it_is_and_follows_anothers_upgrade(db, memory):
    install(db)
    assert memory.prefetch("Where is Immich hosted?", session="s").hits and memory.status()["items"]
    assert version(db) == 1000
    with Memory(db) as other:
        other.add("new", "A new fact")
    assert (memory.show("new")["text"], version(db)) == ("A new fact", schema.VERSION)


def test_counters_markers_and_merged_keys_come_along(db, memory):
    install(
        db,
        "INSERT OR REPLACE INTO state VALUES ('cache_hits', '7')",
        """UPDATE items SET details = '{"_merged": ["zaehler"]}' WHERE id = 'strom'""",
        f"INSERT INTO forgotten VALUES ('retired:{'a' * 20}', 1)",
    )
    memory.add("zaehler", "Der Zähler hängt im Flur")
    assert (memory.show("strom")["text"], memory.status()["cache"]["hits"]) == ("Der Zähler hängt im Flur", 7)
    assert [each for each in memory.export_records() if each["kind"] == "forgotten"] == RECORDS[:1]


def test_no_hook_waits_for_a_large_files_upgrade_and_no_turn_is_lost(db, home, memory, monkeypatch, capsys):
    install(db, padding(2 * database.QUICK_TO_UPGRADE))
    chat = Chat("claude", home, monkeypatch, capsys)
    chat.anew()
    with closing(sqlite3.connect(db, isolation_level=None)) as upgrading:
        upgrading.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(database.Store, "_insist", lambda *_: pytest.fail("a hook waited"))
        assert "192.168.1.150" in chat.start() + chat.ask("Where is Immich hosted?")
        chat.run("ping immich")
        chat.answer("On the staging server.")
    eventually(lambda: "On the staging server." in said(memory) and not upgrade.is_unfinished(memory._store))
    assert said(memory)[-2:] == ["Where is Immich hosted?", "On the staging server."]
    assert (memory.list(kind="event", project="*")[0]["text"], version(db)) == ("Ran ping immich", schema.VERSION)


def test_a_kill_at_any_moment_leaves_one_format_or_the_other_whole(home):
    script = "import sys, agy_memory; m = agy_memory.Memory(sys.argv[1]); print(flush=True); m.cache_put('a', 'b')"

    def run(path, seconds=None):
        install(path, padding(8_000_000))
        with subprocess.Popen([sys.executable, "-c", script, path], cwd=ROOT, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            began = time.monotonic()
            if seconds is not None:
                time.sleep(seconds)
                process.kill()
        return time.monotonic() - began

    whole, moments = run(home / "timed.db"), random.Random(1)
    for number in range(8):
        run(path := home / f"{number}.db", moments.uniform(0, whole))
        with Memory(path) as memory:
            assert list(memory.export_records()) == RECORDS
            memory.cache_put("a", "b")
            assert list(memory.export_records()) == RECORDS and version(path) == schema.VERSION
            assert {check["state"] for check in memory.doctor() if check["check"] in ("integrity", "indexes")} == {"ok"}


def test_doctor_finds_no_fault_in_an_index_that_is_not_renewed_yet(db, memory):
    install(db, "UPDATE items SET text = text || ' anew'")
    [check] = [each for each in memory.doctor() if each["check"] == "indexes"]
    assert check["state"] == "ok" and "earlier format" in check["message"]
