import sqlite3
import time
from contextlib import closing

from tests.support import fact


def ago(days):
    return time.time() - days * 86_400


def episode(key, days, **fields):
    return {"kind": "episode", "id": key, "title": key, "text": f"The story of {key}", "at": ago(days), **fields}


def event(key, text, days=0, **fields):
    return {"kind": "event", "id": key, "text": text, "at": ago(days), **fields}


def many(count):
    return [fact(f"host.{n}", f"Host number {n} stands in rack {n} " + "and hums " * 10) for n in range(count)]


def stored(memory, kind=None):
    """By key, the records of all items, or of one kind."""
    items = (record for record in memory.export_records() if "id" in record)
    return {record["id"]: record for record in items if kind in (None, record["kind"])}


def optimized(memory, **options):
    result = memory.optimize(**options)
    assert result["failed"] == {}
    return result["steps"]


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def is_sound(memory):
    return {result["state"] for result in memory.doctor()} == {"ok"}
