import os
import pty
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from _agy_memory import clock
from _agy_memory.capture import spool
from _agy_memory.capture.turn import Turn, store_turn
from _agy_memory.store import index, write
from _agy_memory.store.gate import THE_USER
from agy_memory import AgyMemoryError, Memory
from tests import legacy_files
from tests.support import ROOT, fact, link, message
from tests.upkeep.support import ago, is_sound, many, optimized, stored


def traces(db, *words):
    """The words that any file beside the database holds, backups aside."""
    paths = [path for path in db.parent.rglob("*") if path.is_file() and "archive" not in path.parts]
    # In another process, because closing a file drops this one's locks on it.
    content = subprocess.run(["cat", *paths], capture_output=True, check=True).stdout.lower()
    # A digest or a time holds any four digits now and then.
    content = re.sub(rb"[0-9a-f]{10,}(\.[0-9]+)?", b" ", content)
    return [word for word in words if word.encode() in content]


def test_a_number_is_a_trace_in_a_text_and_not_in_a_digest_or_a_time(db, memory):
    memory.cache_put("marks", "7186ae5c44b99c44 1798287186.307186")
    assert traces(db, "7186") == []
    memory.add("relay", "The relay is at 7186")
    assert traces(db, "7186") == ["7186"]


def test_no_byte_is_left_while_another_program_has_the_file_open(db, memory):
    words = ("zqxkey", "wombatx", "quokkax", "numbatx", "dingox", "10.77.77.77")
    memory.import_records(many(300))
    with Memory(db) as server:
        memory.add("vault.zqxkey", "The old phrase is wombatx " + "filler " * 2_000 + "numbatx")
        memory.add("vault.zqxkey", "The phrase is quokkax at 10.77.77.77", keywords="quokkax")
        memory.link("vault.zqxkey", "place.dingox", "kept_in")
        memory.import_records(many(600))
        assert "quokkax" in server.prefetch("which phrase is at 10.77.77.77?", session="s").text
        assert traces(db, *words) == list(words)

        memory.forget("vault.zqxkey")

        assert traces(db, *words) == []
        assert server.search("quokkax") == []
    assert len(stored(memory)) == 600
    assert is_sound(memory)


def test_a_scrub_that_a_reader_held_up_is_made_good(db, memory, capsys, monkeypatch):
    monkeypatch.setattr("_agy_memory.store.database._READ_PATIENCE_MS", 10)
    monkeypatch.setattr("_agy_memory.store.repair.CHECKPOINT_PATIENCE", 0.05)
    memory.add("pin", "The phrase is quokkax")
    with closing(sqlite3.connect(db, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM items").fetchall()
        memory.forget("pin")
        assert "traces may stay" in capsys.readouterr().err
        reader.execute("COMMIT")
        assert traces(db, "quokkax") and not is_sound(memory)
        assert optimized(memory)["compact"] == {"vacuumed": True}
        assert not traces(db, "quokkax") and is_sound(memory)


def test_the_index_survives_the_merges_of_a_thousand_forgets(memory):
    memory.import_records(fact(f"k{n}", f"w{n}x v{n}x") for n in range(250))
    with memory._store.writing() as store:
        for n in range(1_100):
            write.put(store, fact("changing", "even" if n % 2 else "odd"), THE_USER)
            index.merge_all(store)
    memory.forget("k7")
    assert is_sound(memory) and [hit.id for hit in memory.search("w8x")] == ["k8"]


@pytest.fixture
def stated(memory):
    memory.add("staging.ip", "Staging server IP is 192.168.1.50")
    memory.add("staging.ip", "Staging server IP is 192.168.1.150")
    texts = {
        "old": "our staging IP is 192.168.1.50",
        "new": "the staging server moved to 192.168.1.150",
        "question": "what is the staging server IP?",
        "twin": "the staging server IP of the other team is 192.168.1.15",
    }
    memory.import_records(message(key, text) for key, text in texts.items())


def test_the_messages_that_stated_it_are_named(memory, stated):
    memory.backup()
    result = memory.forget("staging.ip")
    assert result == {"forgotten": ["staging.ip"], "reverted": [], "messages": ["old", "new"], "backups": 0}
    assert len(stored(memory)) == 4


def test_they_go_on_request(db, memory, stated):
    assert memory.forget("staging.ip", messages=True)["forgotten"] == ["staging.ip", "old", "new"]
    assert set(stored(memory)) == {"question", "twin"}
    assert traces(db, "192.168.1.50", "192.168.1.150") == []


def test_a_bare_value_takes_no_unrelated_messages(memory):
    memory.import_records([fact("disks", "4"), fact("lamp", "on"), message("m", "4 of them are on")])
    assert memory.forget("disks")["messages"] == memory.forget("lamp")["messages"] == []


@pytest.mark.parametrize(("answers", "code", "left"), [("n\n", 1, 5), ("y\nn\n", 0, 4), ("y\ny\n", 0, 2)])
def test_a_terminal_is_asked_about_the_item_and_then_its_messages(memory, stated, answers, code, left):
    ours, theirs = pty.openpty()
    os.write(ours, answers.encode())
    command = [sys.executable, ROOT / "agy_memory.py", "forget", "staging.ip"]
    done = subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=300)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, len(stored(memory))) == (code, left)


def test_the_command_says_what_still_holds_it(memory, stated, cli):
    memory.backup()
    damaged = Path(memory.backup())
    damaged.write_bytes(b"no database any more" * 100)
    _, messages, backups = cli("forget", "staging.ip").stdout.splitlines()
    assert messages.endswith("old, new") and "may still hold it: 1" in backups


def test_waiting_turns_and_legacy_rows_are_reached(db, memory):
    memory.add("phrase", "The door phrase is quokkax")
    spool.put(str(db), Turn("the door phrase is quokkax", session="s"))
    legacy_files.execute(db, legacy_files.G1 + "INSERT INTO memories (id, fact) VALUES ('phrase', 'Now quokkax');")
    memory.forget("phrase", messages=True)
    assert traces(db, "quokkax") == []


def test_a_conversation_goes_whole_and_leaves_other_values(db, memory):
    memory.add("staging.ip", "Staging server IP is 192.168.1.50")
    memory.sync_turn("Remember that our staging server IP changed to 192.168.1.150", "Noted, wombatx.", session="one")
    memory.sync_turn("Remember that my dentist is Dr. Quokkax", session="one")
    memory.add_event("error", "The numbatx job failed", session="one")
    memory.add("router", "The router is black")
    with memory._store.writing() as store:
        said = clock.parse(memory.list(kind="message", session="one")[0]["at"])
        write.add_conflict(store, memory._caller.item("router"), "The router is dingox", "model", said)
    other = memory.sync_turn("How are you?", session="two")["messages"]
    before = list(memory.export_records())

    result = memory.forget(session="one")

    assert (len(result["forgotten"]), result["reverted"]) == (5, ["staging.ip"])
    memory.import_records(before)
    assert set(stored(memory)) == {"staging.ip", "router", *other}
    assert stored(memory)["staging.ip"]["text"] == "Staging server IP is 192.168.1.50"
    assert traces(db, "192.168.1.150", "wombatx", "quokkax", "numbatx", "dingox") == []
    assert is_sound(memory)


def test_a_forgotten_conversation_takes_no_older_turn_but_may_go_on(memory):
    memory.sync_turn("The first turn", session="one")
    memory.forget(session="one")
    with memory._store.writing() as store:
        assert store_turn(store, Turn("One that no hook saw", session="one", at=ago(1))).outcome == "forgotten"
    assert memory.sync_turn("A later turn", session="one")["messages"]


def test_a_twin_that_was_merged_into_it_stays_forgotten_too(memory):
    memory.import_records([fact("nas.ip", "The NAS IP is 10.0.0.5"), fact("infra.nas.ip", "The NAS IP is 10.0.0.5")])
    before = list(memory.export_records())
    optimized(memory)
    memory.forget("infra.nas.ip")
    memory.import_records([*before, link("nas.ip", "in", "rack")])
    assert stored(memory) == {}


@pytest.mark.parametrize("given", [{}, {"id": "a", "session": "s"}, {"session": ""}, {"session": "s"}, {"id": "a"}])
def test_a_wrong_name_is_refused_and_creates_no_file(db, memory, given):
    with pytest.raises(AgyMemoryError):
        memory.forget(**given)
    assert not db.parent.exists()
