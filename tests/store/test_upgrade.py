"""From the released formats to the present one: while hooks go on, and when the process is killed."""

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
from tests.store.test_formats import FORMATS, as_of_1001
from tests.support import ROOT

FIXTURE = ROOT / "tests/data/format-1000"
RECORDS = [json.loads(line) for line in FIXTURE.with_suffix(".jsonl").read_text().splitlines()]


def install(path, *statements, released=1000):
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.write_bytes(lzma.decompress(FIXTURE.with_name(f"format-{released}.db.xz").read_bytes()))
    path.chmod(0o600)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


def version(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def padding(size):
    return f"INSERT INTO cache VALUES ('padding', 0, hex(randomblob({size // 2})))"


def test_the_first_read_upgrades_it_once_after_a_backup(db, memory):
    install(db)
    assert memory.prefetch("Where is Immich hosted?", session="s").hits and memory.status()["items"]
    memory.add("new", "A new fact")
    assert (version(db), list(map(version, (db.parent / "archive").iterdir()))) == (schema.VERSION, [1000])


def test_two_projects_that_shared_an_id_get_a_conversation_each(db, memory):
    install(
        db,
        "UPDATE items SET session = 's4', project = 'blog', position = position + 9 WHERE session = 's5'",
        released=1001,
    )
    theirs = memory.list(session="s4", project="blog", kind="message")
    assert [each["text"] for each in theirs] == ["On staging.", "Where is Immich hosted?"]
    memory.forget(session="s4", project="blog")
    assert (memory.list(project="blog", kind="message"), len(memory.list(session="s4", kind="message"))) == ([], 3)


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


def test_a_hook_leaves_a_large_files_upgrade_to_the_worker(db, home, memory, monkeypatch, capsys):
    install(db, padding(2 * database.QUICK_TO_UPGRADE))
    chat = Chat("claude", home, monkeypatch, capsys)
    monkeypatch.setattr(upgrade, "from_format", lambda *_: pytest.fail("a hook that may be killed began it"))
    monkeypatch.setattr("_agy_memory.interfaces.hooks.UPGRADE_WAIT", 60)
    assert "192.168.1.150" in chat.start() + chat.ask("Where is Immich hosted?")
    chat.answer("On the staging server.")
    assert said(memory)[-2:] == ["Where is Immich hosted?", "On the staging server."]
    eventually(lambda: not upgrade.is_unfinished(memory._store))


@pytest.mark.parametrize("released", FORMATS[:-1])
def test_a_kill_at_any_moment_leaves_one_format_or_the_other_whole(home, released):
    held = as_of_1001(map(json.loads, FIXTURE.with_name(f"format-{released}.jsonl").read_text().splitlines()))
    script = "import sys, agy_memory; m = agy_memory.Memory(sys.argv[1]); print(flush=True); m.cache_put('a', 'b')"

    def run(path, seconds=None):
        install(path, padding(8_000_000), released=released)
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
            assert as_of_1001(memory.export_records()) == held
            memory.cache_put("a", "b")
            assert as_of_1001(memory.export_records()) == held and version(path) == schema.VERSION
            assert {check["state"] for check in memory.doctor() if check["check"] in ("integrity", "indexes")} == {"ok"}


def test_doctor_finds_no_fault_in_an_index_that_is_not_renewed_yet(db, memory, monkeypatch):
    install(db, "UPDATE items SET text = text || ' anew'")
    monkeypatch.setattr(upgrade.catch_up, "__defaults__", (1,))
    [check] = [each for each in memory.doctor() if each["check"] == "indexes"]
    assert check["state"] == "ok" and "earlier format" in check["message"]
