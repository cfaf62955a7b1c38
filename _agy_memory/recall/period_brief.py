"""Look back on a week or a month of work for `brief --since`, and say nothing where the data is too thin."""

from __future__ import annotations

import shlex
from collections import Counter
from typing import NamedTuple

from .. import action, clock
from ..clock import local_day
from ..item import USER, Item
from ..project import EVERY, path_in
from ..store import conversations, read
from ..store.database import Store
from ..store.read import Filter
from ..text import advice, compare, display, shell, terms
from . import brief, context
from .hit import Context, Hit

MOST_CONVERSATIONS = 100
MOST_READ = 20_000  # the newest events, and prompts, in which errors and edits are counted
MOST_LINES = 5  # on errors, on corrections and on files
OFTEN = 3  # times, from which an error keeps coming back or a file changes much
SEVERAL = 2  # conversations; what happens within one is only work in progress
SUDDEN = 3  # times its earlier rate
LOOK_BACK = 4  # periods of the same length, from which that rate is taken

MOST_COMPARED = 2_000  # the newest corrections; each is compared with the others
LONGEST = 160  # bytes of an error, and of its fix


class Sighting(NamedTuple):
    line: str
    item: Item  # the failed command, the stored error, or the prompt in which it was pasted


def sections_of(store: Store, only: Filter, start: float, now: float) -> brief.Sections:
    """Return what was worked on and concluded, what is open, and what kept coming back."""
    only = only.also(current=now)
    own = only if only.seen_from == EVERY else only.also(project=only.seen_from)
    events, prompts = (
        read.between(store, own.also(**sort), start - LOOK_BACK * (now - start), now, MOST_READ)
        for sort in ({"kind": "event"}, {"kind": "message", "speaker": USER})
    )
    recurring, sudden = _errors(events + prompts, start, now)
    work = _work(store, only, start, now)
    worked_on = f"Worked on since {clock.local_day(start)}: {display.counted(len(work), 'conversation')}"
    worked_on += " or more" * (len(work) == MOST_CONVERSATIONS)
    return {
        worked_on: work,
        "Concluded": brief.concluded(store, only, start, now),
        **brief.open_work(store, only, now),
        "Errors that are suddenly frequent": sudden,
        "Errors that keep coming back": recurring,
        "Corrections that you had to repeat": _corrections(store, own, start)[:MOST_LINES],
        "Files that changed most": _files([event for event in events if event.at >= start]),
    }


def _work(store: Store, only: Filter, start: float, now: float) -> list[Context]:
    """Return a line for each conversation, those with the most work first."""
    sessions = conversations.latest(store, (only.seen_from,), MOST_CONVERSATIONS, start, now)
    stories = [brief.Story(store, session, only, (start, now)) for session in sessions]
    stories = sorted((story for story in stories if story.weight), key=lambda story: -story.weight)  # not all forgotten
    return [Context(story.in_retrospect(), map(Hit, story.quoted or [story.last])) for story in stories]


def _errors(history: list[Item], start: float, now: float) -> tuple[list[Context], list[Context]]:
    """Return the lines on the errors that recur, and on those that are far more frequent than they were."""
    by_terms: dict[frozenset[str], list[Sighting]] = {}
    for item in sorted(history, key=lambda item: item.at):
        for line in _error_lines(item)[:1]:
            by_terms.setdefault(frozenset(shell.error_terms(line)), []).append(Sighting(line, item))
    # An error is only new if enough was recorded before.
    before = start - min((item.at for item in history), default=start)
    recurring, sudden = list[Context](), list[Context]()
    errors = [(sightings, [each for each in sightings if each.item.at >= start]) for sightings in by_terms.values()]
    for sightings, lately in sorted(errors, key=lambda error: -_times(error[1])):
        times, earlier = _times(lately), _times(sightings) - _times(lately)
        is_sudden = before >= now - start and times * before >= SUDDEN * earlier * (now - start)
        if is_sudden and times >= OFTEN and _occasions([each.item for each in lately]) >= SEVERAL:
            sudden.append(_error_entry(sightings, times))
        elif lately and times + earlier >= OFTEN and _occasions([each.item for each in sightings]) >= SEVERAL:
            recurring.append(_error_entry(sightings, times))
    return recurring[:MOST_LINES], sudden[:MOST_LINES]


def _error_lines(item: Item) -> list[str]:
    """Return the errors that an entry reports. A test that fails and a search that finds nothing are none."""
    if item.is_logged_action:
        done = action.from_event(item)
        output = done.error[:LONGEST] if shell.steps(done.command) else ""
    elif item.kind == "event":
        return [item.text] * (item.category == "error" and not item.is_excerpt and bool(shell.error_terms(item.text)))
    else:
        output = item.text
    return [] if shell.is_failed_test(output) else shell.error_lines(output)


def _error_entry(sightings: list[Sighting], lately: int) -> Context:
    line, last = sightings[-1]
    fixes = [each.item.details["resolution"] for each in sightings if "resolution" in each.item.details]
    earlier = _times(sightings) - lately
    count = display.counted(lately, "time") + (f", and {earlier} before" if earlier else "")
    fix = f"; last fix: {display.escaped(str(fixes[-1]), LONGEST)}" if fixes else ""
    return Context(f"• {display.escaped(line, LONGEST)} ({count}{fix}) [{context.reference(Hit(last))}]", [Hit(last)])


def _corrections(store: Store, only: Filter, start: float) -> list[Context]:
    """Return the corrections that were repeated and are no rule yet, each with the command that makes one."""
    rules = read.standing(store, only.also(project=None), brief.MOST_ENTRIES)[0]
    known = [compare.gist(rule.text) for rule in rules]
    return [
        _correction_entry(sentence, messages)
        for sentence, messages in _repeated(store, only)
        if messages[-1].at >= start and not any(compare.are_near(compare.gist(sentence), rule) for rule in known)
    ]


def _correction_entry(sentence: str, messages: list[Item]) -> Context:
    rule, last = display.escaped(sentence), messages[-1]
    key = terms.generated_key("rule", rule, rule)
    command = ["agy-memory", "add", "--id", key, "--category", "rule", "--fact", rule]
    if last.project and all(message.project == last.project for message in messages):
        command += ["--project", last.project]
    said = f"• “{rule}” ({display.counted(len(messages), 'conversation')}) [{context.reference(Hit(last))}]"
    return Context(f"{said}\n  {display.one_line(shlex.join(command))}", [Hit(last)])


def _files(events: list[Item]) -> list[Context]:
    edits: dict[str, list[Item]] = {}
    for event in events:
        for path in action.from_event(event).edited:
            edits.setdefault(path, []).append(event)
    counted = Counter({path: sum(event.repeats for event in each) for path, each in edits.items()})
    often = [path for path, count in counted.most_common() if count >= OFTEN and _occasions(edits[path]) >= SEVERAL]
    lines = []
    for path in often[:MOST_LINES]:
        last, occasions = edits[path][0], _occasions(edits[path])
        name = display.escaped(path_in(last.project, path))
        lines.append(Context(f"• {name} ({counted[path]} edits in {occasions} conversations)", [Hit(last)]))
    return lines


def _times(sightings: list[Sighting]) -> int:
    return sum(each.item.repeats for each in sightings)


def _occasions(entries: list[Item]) -> int:
    """Return in how many conversations something happened. Outside any, each day counts as one."""
    return len({entry.session or clock.local_day(entry.at) for entry in entries})


def _repeated(store: Store, only: Filter) -> list[tuple[str, list[Item]]]:
    """Return the corrections of several conversations, most frequent first, each with its last message in each."""
    messages = read.walk(store, only.also(kind="message", speaker=USER))
    said = [(message, sentence) for message in messages for sentence in advice.corrections_in(message.text)]
    groups: dict[compare.Gist, dict[str, tuple[Item, str]]] = {}
    for message, sentence in sorted(said, key=lambda pair: pair[0].at)[-MOST_COMPARED:]:
        gist = compare.gist(advice.without_lead_in(sentence))
        like = next((known for known in groups if compare.are_near(known, gist)), gist)
        groups.setdefault(like, {})[message.session or local_day(message.at)] = (message, sentence)
    often = [sorted(each.values(), key=lambda pair: pair[0].at) for each in groups.values() if len(each) >= SEVERAL]
    often.sort(key=len, reverse=True)
    return [(advice.without_lead_in(each[-1][1]), [message for message, _ in each]) for each in often]
