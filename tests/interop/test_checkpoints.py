"""SQLite before 3.51.3 can lose a commit that overlaps a checkpoint. None of ours can be overlapped.

A preloaded `munmap` stops a checkpoint just after it has read the WAL's header, and another writer tries to commit.
"""

import ctypes
import os
import sqlite3
import subprocess
import sys

import pytest

from _agy_memory.store import database, repair
from agy_memory import Memory
from tests.support import ROOT

SHIM = """
#include <sys/syscall.h>
#include <stddef.h>
long syscall(long, ...);
void (*interruption)(void);
int munmap(void *address, size_t length) {
    void (*due)(void) = interruption;
    interruption = NULL;
    if (due) due();
    return syscall(SYS_munmap, address, length);
}
"""
IS_AFFECTED = sqlite3.sqlite_version_info < (3, 51, 3) and sqlite3.sqlite_version not in ("3.44.6", "3.50.7")


def race(path, way):
    """Print whether the other writer got in during the checkpoint, and whether its commit survived."""
    memory = Memory(path)
    memory.add("first", "A fact")
    store, writer = memory._store, database.connect(path)
    writer.executescript("PRAGMA busy_timeout = 20; CREATE TABLE padding (x); CREATE TABLE kept (x)")

    def pad(rows):
        for _ in range(rows):
            writer.execute("INSERT INTO padding VALUES (randomblob(3000))")

    def commit():
        try:
            writer.execute("INSERT INTO kept VALUES (1)")
            got_in.append(True)
        except sqlite3.OperationalError:
            got_in.append(False)

    pad(20)
    writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    mapped = database.connect(path)  # it unmaps the file when it sees that the WAL has changed
    mapped.executescript("PRAGMA mmap_size = 100000000; SELECT sum(length(x)) FROM padding")
    pad(20 if way != "automatic" else 700)
    writer.execute("PRAGMA wal_checkpoint")
    got_in, interruption, connect, waiting = [], ctypes.CFUNCTYPE(None)(commit), database.connect, [mapped]

    def armed(*arguments, **options):
        if not waiting:
            return connect(*arguments, **options)
        slot = ctypes.c_void_p.in_dll(ctypes.CDLL(None), "interruption")
        slot.value = ctypes.cast(interruption, ctypes.c_void_p).value
        return waiting.pop()

    database.connect = armed
    if way == "unguarded":
        armed().execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    elif way == "automatic":
        database.LONGEST_WAL = 0
        memory.add("second", "Another fact")
    else:
        repair.empty_wal(store)
    if not got_in[0]:
        commit()
    pad(40)
    writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for connection in (writer, mapped, memory):
        connection.close()
    try:
        reader = sqlite3.connect(path)
        is_whole = reader.execute(
            "SELECT count(*) FROM kept, pragma_integrity_check WHERE integrity_check = 'ok'"
        ).fetchone()
    except sqlite3.DatabaseError:
        is_whole = (0,)
    print(got_in[0], is_whole == (1,))


@pytest.mark.parametrize(
    ("way", "outcome"),
    [("unguarded", f"True {not IS_AFFECTED}"), ("automatic", "False True"), ("forget", "False True")],
)
def test_no_commit_overlaps_a_checkpoint(home, way, outcome):
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", home / "shim.so"], input=SHIM.encode(), check=True)
    script = f"from tests.interop.test_checkpoints import race; race({str(home / 'm.db')!r}, {way!r})"
    environment = os.environ | {"LD_PRELOAD": str(home / "shim.so")}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == outcome, done.stderr


def test_sqlite_starts_none_by_itself(memory):
    memory.add("first", "A fact")
    assert memory._store.value("PRAGMA wal_autocheckpoint") == 0
    sources = [path.name for path in (ROOT / "_agy_memory").rglob("*.py") if "wal_checkpoint" in path.read_text()]
    assert sources == ["database.py"]
