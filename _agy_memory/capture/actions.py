"""Keeps an agent's edits and commands as events, without any file's content."""

from __future__ import annotations

import os
from zlib import crc32

from ..action import EDITED, FAILED, FAILURE, RAN, SUCCESS, UNKNOWN, Action
from ..item import LOGGED, OUTSIDE, Record
from ..records import checked
from ..store import read, write
from ..store.database import Store
from ..store.gate import Writer
from ..text import inert, shell
from ..text.secrets import Redactor
from . import fixes
from .cleaning import clean

IMPORTANCE = {SUCCESS: 0.2, UNKNOWN: 0.2, FAILURE: 0.3}
LONGEST_COMMAND = 400  # bytes
LONGEST_NAME = 48  # characters of a conversation's or a call's name in a key
MOST_FILES, MOST_NAMED = 200, 5


def event_of(action: Action, origin: Record, redactor: Redactor) -> Record:
    """The checked fields of an action's item. `origin` has its `agent`, `session`, `project` and `at`."""
    # Secrets go before anything is cut, which might leave half of one unknown.
    command, error = clean(action.command, redactor), clean(action.error, redactor)
    files = [clean(os.path.normpath(os.path.join(action.folder, file)), redactor) for file in action.files[:MOST_FILES]]
    text = EDITED + _named(files, action.folder) if files else RAN + inert.cut(_one_line(command), LONGEST_COMMAND)
    call = action.call or f"{origin['at']:.6f}-{crc32(text.encode()):x}"
    key = f"action.{origin['session'][-LONGEST_NAME:]}.{call[-LONGEST_NAME:]}".replace(" ", "-")
    if action.outcome == FAILURE:
        text = f"{text}{FAILED}: {inert.printable(shell.essence(error))}".removesuffix(": ")
    fields = {"kind": "event", "id": key, "category": "action", "source": LOGGED, "text": text}
    details = {"outcome": action.outcome, "files": files or ""}
    return checked(origin | fields | {"importance": IMPORTANCE[action.outcome], "details": details})


def keep(store: Store, fields: Record) -> str:
    """Store an action inside the caller's transaction, and say what happened. A success resolves its failures."""
    known = read.exactly(store, fields["id"], fields["project"])
    if known and known.details.get("outcome") in (SUCCESS, FAILURE, fields["details"]["outcome"]):
        return write.UNCHANGED
    if known:  # its end was not logged yet when the hook ran
        ended = {name: fields[name] for name in ("text", "importance")}
        event = write.adjust(store, known, details=known.details | {"outcome": fields["details"]["outcome"]}, **ended)
    else:
        event = write.put(store, fields, Writer(OUTSIDE))[0]
    fixes.note_success(store, event)
    return write.UPDATED if known else write.ADDED


def _one_line(command: str) -> str:
    """Its lines stay commands of their own, unless one is continued or is part of a quotation."""
    lines = [line for line in command.replace("\\\n", " ").splitlines() if line.strip()]
    is_plain = all(line.count('"') % 2 == line.count("'") % 2 == 0 and "<<" not in line for line in lines)
    return inert.one_line(("; " if is_plain else " ").join(lines))


def _named(files: list[str], folder: str) -> str:
    names = ", ".join(file.removeprefix(f"{folder}/") if folder else file for file in files[:MOST_NAMED])
    return f"{names} and {len(files) - MOST_NAMED} more" if len(files) > MOST_NAMED else names
