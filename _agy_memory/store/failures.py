"""SQLite's errors in words that name the cause and the fix."""

import sqlite3
import time

from ..errors import AgyMemoryError, BusyError


class DamagedError(AgyMemoryError):
    """The file's content is not what SQLite wrote."""


_SURPRISES = (TypeError, ValueError, LookupError, AttributeError)  # what a row of the wrong shape causes
_CHECK_SECONDS = 1.0  # a hook may be waiting
_REPAIR = "Run `agy-memory doctor`, or restore a backup."
_OTHER_PYTHON = "Use a Python with SQLite 3.34 or later, such as the one from python.org or your package manager."
# By a part of SQLite's message, because Python 3.10 does not give the error's code.
_EXPLANATIONS: dict[str, tuple[type[AgyMemoryError], str]] = {
    "locked": (BusyError, "{path} is locked by another process. Try again when that has finished."),
    "locking protocol": (BusyError, "{path} is locked by another process. Try again when that has finished."),
    "no such module: fts5": (AgyMemoryError, f"This Python's SQLite was built without FTS5. {_OTHER_PYTHON}"),
    "json_each": (AgyMemoryError, f"This Python's SQLite was built without JSON functions. {_OTHER_PYTHON}"),
    "not a database": (DamagedError, f"{{path}} is not a database, or its start is damaged. Check the path. {_REPAIR}"),
    "malformed": (DamagedError, f"{{path}} is damaged. {_REPAIR}"),
    "vtable constructor": (DamagedError, f"{{path}} has a damaged index. {_REPAIR}"),
    "is full": (AgyMemoryError, "The disk that holds {path} is full, so nothing was changed. Free some space."),
    "readonly": (AgyMemoryError, "{path} or its folder is read-only, so nothing was changed. Make both writable."),
    "unable to open": (AgyMemoryError, "Cannot open {path}. Check that it is a file, and that you may use its folder."),
    "disk I/O": (AgyMemoryError, "Reading or writing {path} failed. Check the disk's free space and health."),
}


def explain(error: sqlite3.Error, path: str) -> AgyMemoryError:
    for symptom, (kind, message) in _EXPLANATIONS.items():
        if symptom in str(error):
            return kind(message.format(path=path))
    return AgyMemoryError(f"SQLite failed on {path}: {error}. {_REPAIR}")


def blame_damage(connection: sqlite3.Connection, error: BaseException) -> None:
    """SQLite reads a misplaced page without complaint. If what looks like our bug is such damage, raise as it would."""
    if not isinstance(error, _SURPRISES) or isinstance(error, AgyMemoryError):
        return
    deadline = time.monotonic() + _CHECK_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 1_000)
    try:
        is_sound = connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except sqlite3.OperationalError:  # out of time: the error stands as it is
        return
    finally:
        connection.set_progress_handler(None, 0)
    if not is_sound:
        raise sqlite3.DatabaseError("database disk image is malformed") from error
