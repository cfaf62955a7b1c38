import sqlite3
import stat
from pathlib import Path

import pytest

from _agy_memory.capture import background, live, spool
from _agy_memory.capture.turn import Turn


@pytest.fixture
def lock(memory, db, monkeypatch):
    """Holds the write lock. No worker starts, so that the test decides when the spool is replayed."""
    monkeypatch.setattr(live, "PATIENCE", 0.01)
    monkeypatch.setattr(background, "start", lambda store: None)
    memory.add("grafana.port", "Grafana runs on port 3000")
    connection = sqlite3.connect(db, isolation_level=None)
    connection.execute("BEGIN IMMEDIATE")
    yield connection
    connection.close()


def test_a_turn_waits_beside_a_locked_file_and_keeps_its_place(memory, lock):
    assert memory.sync_turn("Grafana now runs on port 3001. API_TOKEN=abc123", "OK", session="s")["spooled"]
    [path] = spool.waiting(memory.path)
    assert "abc123" not in path.read_text()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    lock.rollback()
    memory.sync_turn("Grafana now runs on port 3002", session="s")
    record = memory.show("grafana.port", history=True)
    assert [each["text"].rstrip(".")[-4:] for each in (*record["revisions"], record)] == ["3000", "3001", "3002"]
    assert spool.waiting(memory.path) == []


@pytest.mark.parametrize("session", ["", "s"])
def test_a_crash_before_the_file_is_removed_stores_nothing_twice(memory, lock, session):
    memory.sync_turn("Grafana now runs on port 3001", "OK", session=session)
    [path] = spool.waiting(memory.path)
    content = path.read_bytes()
    lock.rollback()
    memory.sync_turn("thanks", session=session)
    before = list(memory.export_records())
    path.write_bytes(content)
    assert spool.replay(memory._store) == 1
    assert list(memory.export_records()) == before


def test_a_damaged_file_is_set_aside_and_blocks_nothing(memory, capsys):
    spool.put(memory.path, Turn("first", at=1.0))
    spool.put(memory.path, Turn("second", at=2.0))
    spool.waiting(memory.path)[0].write_text('{"user": "fi')
    spool.replay(memory._store)
    assert [record["text"] for record in memory.list(kind="message")] == ["second"]
    [aside] = Path(f"{memory.path}.spool").iterdir()
    assert str(aside) in capsys.readouterr().err
