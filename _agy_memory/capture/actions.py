"""Keep an agent's edits and commands as events, and pair a failed command with the steps that fixed it."""

from __future__ import annotations

import os
from zlib import crc32

from ..action import EDITED, FAILED, FAILURE, RAN, SUCCESS, UNKNOWN, Action, from_event
from ..item import Item, Origin, Record, Source
from ..records import checked
from ..store import conversations, read, write
from ..store.database import Store
from ..store.gate import Writer
from ..text import display, shell
from ..text.secrets import Redactor, clean

IMPORTANCE = {SUCCESS: 0.2, UNKNOWN: 0.2, FAILURE: 0.3}
LONGEST_COMMAND = 400  # bytes
LONGEST_NAME = 48  # characters of a conversation's or a call's name in a key
MOST_FILES, MOST_NAMED = 200, 5


def event_of(action: Action, origin: Record, redactor: Redactor) -> Record:
    """Return the checked fields of an action's item. `origin` has its `agent`, `session`, `project` and `at`."""
    # Secrets go before anything is cut, which might leave half of one unknown.
    command, error = shell.without_file_content(clean(action.command, redactor)), clean(action.error, redactor)
    files = [clean(os.path.normpath(os.path.join(action.folder, file)), redactor) for file in action.files[:MOST_FILES]]
    text = EDITED + _named(files, action.folder) if files else RAN + display.cut(_one_line(command), LONGEST_COMMAND)
    call = action.call or f"{origin['at']:.6f}-{crc32(text.encode()):x}"
    key = f"action.{origin['session'][-LONGEST_NAME:]}.{call[-LONGEST_NAME:]}".replace(" ", "-")
    if action.outcome == FAILURE:
        text = f"{text}{FAILED}: {display.printable(shell.error_summary(error))}".removesuffix(": ")
    fields = {"kind": "event", "id": key, "category": "action", "source": Source.LOG, "text": text}
    details = {"outcome": action.outcome, "files": files or ""}
    return checked(origin | fields | {"importance": IMPORTANCE[action.outcome], "details": details})


def keep(store: Store, fields: Record) -> str:
    """Store an action inside the caller's transaction, and say what happened. A success resolves its failures."""
    known = read.by_key(store, fields["id"], fields["project"])
    if known and known.details.get("outcome") in (SUCCESS, FAILURE, fields["details"]["outcome"]):
        return write.UNCHANGED
    if known:  # its end was not logged yet when the hook ran
        ended = {name: fields[name] for name in ("text", "importance")}
        event = write.adjust(store, known, details=known.details | {"outcome": fields["details"]["outcome"]}, **ended)
    else:
        event = write.put(store, fields, Writer(Origin.OUTSIDE))[0]
    _note_success(store, event)
    return write.UPDATED if known else write.ADDED


def _one_line(command: str) -> str:
    """Return a command on one line. Its lines stay commands of their own, unless continued or inside quotes."""
    lines = [line for line in command.replace("\\\n", " ").splitlines() if line.strip()]
    is_plain = all(line.count('"') % 2 == line.count("'") % 2 == 0 and "<<" not in line for line in lines)
    return display.one_line(("; " if is_plain else " ").join(lines))


def _named(files: list[str], folder: str) -> str:
    return display.some_of([file.removeprefix(f"{folder}/") if folder else file for file in files], MOST_NAMED)


LESSON = 0.5  # the importance of a failure whose fix is known
LOOK_BACK = 40  # actions before a success, in which its failure is looked for
MOST_STEPS = 4  # between a failure and its success; after more, nobody knows which one helped
LONGEST_STEP = 160  # bytes


def _note_success(store: Store, event: Item) -> None:
    """Resolve a command's last failure, if it has now worked."""
    done = from_event(event)
    if done.outcome == SUCCESS and shell.steps(done.command):
        earlier = conversations.last_actions(store, event.session, LOOK_BACK)
        if any(each.details.get("outcome") == FAILURE for each in earlier):
            _resolve([each for each in earlier if each.n < event.n], done, store)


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
    """Return the steps that turned a failure into a success; empty if they teach nothing."""
    if not shell.error_lines(failure.error) or shell.is_failed_test(failure.error):
        return ""
    wanted = shell.steps(failure.command)
    changes = [each for each in (*between, success) if each.outcome != FAILURE]
    ran = [step for each in changes for step in shell.steps(each.command) if step not in wanted]
    edited = list(dict.fromkeys(file for each in changes for file in each.files))
    in_progress = {file for each in before for file in each.files}
    if any(file in in_progress or shell.is_test_file(file) for file in edited):
        return ""  # code that fails while it is being written is no lesson
    steps = [f"ran `{display.cut(step, LONGEST_STEP)}`" for step in dict.fromkeys(ran)]
    steps += [f"edited {os.path.basename(file)}" for file in edited]
    return ", ".join(steps) if len(steps) <= MOST_STEPS else ""
