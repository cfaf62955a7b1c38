"""Keeps an agent's edits and commands as events, without any file's content, and pairs a failure with its fix."""

from __future__ import annotations

import os
from zlib import crc32

from ..action import EDITED, FAILED, FAILURE, RAN, SUCCESS, UNKNOWN, Action, from_event
from ..item import LOGGED, Item, Record
from ..records import checked
from ..store import conversations, read, write
from ..store.database import Store
from ..text import inert, shell
from ..text.secrets import Redactor
from .cleaning import clean

IMPORTANCE = {SUCCESS: 0.2, UNKNOWN: 0.2, FAILURE: 0.3}
LESSON = 0.5  # the importance of a failure whose fix is known
LONGEST_COMMAND, LONGEST_STEP = 400, 160  # bytes
LONGEST_NAME = 48  # characters of a conversation's or a call's name in a key
MOST_FILES, MOST_NAMED = 200, 5
LOOK_BACK = 40  # actions before a success, in which its failure is looked for
MOST_STEPS = 4  # between a failure and its success; after more, nobody knows which one helped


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
        event = write.put(store, fields)[0]
    done = from_event(event)
    if done.outcome == SUCCESS and shell.steps(done.command):
        earlier = conversations.last_actions(store, event.session, LOOK_BACK)
        if any(each.details.get("outcome") == FAILURE for each in earlier):
            _resolve([each for each in earlier if each.n < event.n], done, store)
    return write.UPDATED if known else write.ADDED


def _resolve(earlier: list[Item], success: Action, store: Store) -> None:
    """Give the last failure of this command, as its resolution, the steps that were taken since."""
    actions = list(map(from_event, earlier))
    for at, tried in reversed(list(enumerate(actions))):
        if not shell.is_rerun(success.command, tried.command):
            continue
        # `make | tail` succeeds whatever make does.
        is_proof = not shell.hides_failure(success.command) or success.command == tried.command
        is_open = tried.outcome == FAILURE and "resolution" not in earlier[at].details
        if is_open and is_proof and (steps := _fix(actions[:at], tried, actions[at + 1 :], success)):
            write.adjust(store, earlier[at], importance=LESSON, details=earlier[at].details | {"resolution": steps})
        if tried.outcome == FAILURE or not shell.hides_failure(tried.command):
            return


def _fix(before: list[Action], failure: Action, between: list[Action], success: Action) -> str:
    """The steps that turned a failure into a success; empty if they teach nothing."""
    if not shell.error_lines(failure.error) or shell.is_failed_test(failure.error):
        return ""
    wanted = shell.steps(failure.command)
    changes = [each for each in (*between, success) if each.outcome != FAILURE]
    ran = [step for each in changes for step in shell.steps(each.command) if step not in wanted]
    edited = list(dict.fromkeys(file for each in changes for file in each.files))
    in_progress = {file for each in before for file in each.files}
    if any(file in in_progress or shell.is_test_file(file) for file in edited):
        return ""  # code that fails while it is being written is no lesson
    steps = [f"ran `{inert.cut(step, LONGEST_STEP)}`" for step in dict.fromkeys(ran)]
    steps += [f"edited {os.path.basename(file)}" for file in edited]
    return ", ".join(steps) if len(steps) <= MOST_STEPS else ""


def _one_line(command: str) -> str:
    """Its lines stay commands of their own, unless one is continued or is part of a quotation."""
    lines = [line for line in command.replace("\\\n", " ").splitlines() if line.strip()]
    is_plain = all(line.count('"') % 2 == line.count("'") % 2 == 0 and "<<" not in line for line in lines)
    return inert.one_line(("; " if is_plain else " ").join(lines))


def _named(files: list[str], folder: str) -> str:
    names = ", ".join(file.removeprefix(f"{folder}/") if folder else file for file in files[:MOST_NAMED])
    return f"{names} and {len(files) - MOST_NAMED} more" if len(files) > MOST_NAMED else names
