"""Pairs a failed command with the steps after which it worked."""

from __future__ import annotations

import os

from ..action import FAILURE, SUCCESS, Action, from_event
from ..item import Item
from ..store import conversations, write
from ..store.database import Store
from ..text import inert, shell

LESSON = 0.5  # the importance of a failure whose fix is known
LOOK_BACK = 40  # actions before a success, in which its failure is looked for
MOST_STEPS = 4  # between a failure and its success; after more, nobody knows which one helped
LONGEST_STEP = 160  # bytes


def note_success(store: Store, event: Item) -> None:
    """If an action is a command that worked, resolve its last failure."""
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
