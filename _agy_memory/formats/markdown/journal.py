"""A day's journal as typed items: its tasks, errors and other events, its decisions and its lessons."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from ...item import LOGGED, POLICIES, Record
from .blocks import Block, blocks, detail_of, fingerprint, split_label, type_of, without_bullet

_DAYS = (
    re.compile(r"(?<!\d)(?P<year>(?:19[7-9]|20\d)\d)([-_./]?)(?P<month>\d\d)\2(?P<day>\d\d)(?!\d)"),
    re.compile(r"(?<!\d)(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>(?:19[7-9]|20\d)\d)(?!\d)"),
)
_TIME = re.compile(r"[*\[(]{0,3}([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?(?: ?([ap])m\b)?[*\])]{0,3}(?:[\s:·–—-]+|$)", re.I)
_CLOSING_TIME = re.compile(r"[(\[–—-] ?(?=\d\d?:\d\d)")  # as in "Second session (14:30)"
_NOTHING = ("", "none", "n/a", "nothing", "keine", "nichts")  # what a template's empty section says
_KINDS = {"decision": "decision", "learning": "learning", "strategy": "learning"}  # other types are events


@dataclass
class _Entry:
    line: int
    type: str
    at: datetime
    lines: list[str]
    details: Record = field(default_factory=dict)
    title: str = ""

    def take(self, lines: list[str]) -> None:
        """Labelled lines, such as `Fix: …`, become details, and the others go on with the text."""
        for line in lines:
            label, value = split_label(without_bullet(line))
            name = detail_of(label) or ("lesson" if type_of(label) == "learning" else "")
            if name and value and name not in self.details:
                self.details[name] = value
            else:
                self.lines.append(line)


def day_of(path: str) -> datetime | None:
    """The day in a path without its suffix: in the name, or in the folders and the name as in `2026/05/08`."""
    name = path.rpartition("/")[2]
    for found in filter(None, (day.search(path[-10:] if name.isdecimal() else name) for day in _DAYS)):
        try:
            return datetime(int(found["year"]), int(found["month"]), int(found["day"]))
        except ValueError:
            continue  # a number that only looks like a day
    return None


def records(text: str, day: datetime) -> Iterator[tuple[int, Record]]:
    for entry in _entries(blocks(text), day):
        yield entry.line, _record(entry)
        if lesson := entry.details.get("lesson"):
            context = {"context": entry.details.get("context", entry.lines[0])}
            yield entry.line, _record(_Entry(entry.line, "learning", entry.at, [lesson], context))


def _entries(found: list[Block], day: datetime) -> list[_Entry]:
    entries: list[_Entry] = []
    owner: Block | None = None  # a heading that is itself an entry, such as "Decision: use restic"
    for block in found:
        at, inherited = day, ""
        for heading in block.headings:
            at, title = _timed(heading.text, at)
            at = _timed(_CLOSING_TIME.split(title)[-1], at)[0]
            inherited = type_of(title) or inherited
        start, (at, first) = at, _timed(block.lines[0], at)
        label, rest = split_label(first)
        own = type_of(label)
        is_under_owner = any(heading is owner for heading in block.headings) and not block.box
        section_start = block.headings[-1].line if block.headings else 0
        follows = bool(entries) and not block.level and entries[-1].line >= section_start
        if block.level and (type_of(first) or not first or not (own or inherited or at != start)):
            owner = None  # it only names what follows
        elif follows and (detail_of(label) or (is_under_owner and own in ("", "learning"))):
            entries[-1].take(block.lines)
        else:
            boxed = {"": "", "x": "task_complete", "X": "task_complete", "-": "general"}.get(block.box, "todo")
            type = boxed or own or inherited or "general"
            entries.append(_Entry(block.line, type, at, [rest if own else first], title=block.topic))
            entries[-1].take(block.lines[1:])
            owner = block if block.level else None
    return [entry for entry in entries if "".join(entry.lines).strip(" .*_()").lower() not in _NOTHING]


def _timed(text: str, day: datetime) -> tuple[datetime, str]:
    """The time of day that the text opens with, and the rest."""
    if not (time := _TIME.match(text)):
        return day, text
    hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p") if time[3] else int(time[1])
    return day.replace(hour=hour, minute=int(time[2])), text[time.end() :]


def _record(entry: _Entry) -> Record:
    text, details = "\n".join(entry.lines).strip(), dict(entry.details)
    kind = _KINDS.get(entry.type, "event")
    origin = f"{kind} {entry.at} {text}"  # not its type: ticking a task keeps its key
    key = f"journal.{entry.at:%Y-%m-%d}.{fingerprint(origin)}"
    record = {"kind": kind, "id": key, "title": entry.title, "text": text, "at": entry.at.timestamp(), "source": LOGGED}
    if kind == "decision":  # a journal's decision waits for nothing unless it says so
        outcome = details.get("outcome", "").lower().strip(" .")
        record["status"] = outcome if outcome in POLICIES[kind].statuses else ""
        if "chosen" in details:
            record["text"], details = details.pop("chosen"), {"context": text} | details
    elif entry.type != "learning":
        record["category"] = entry.type
    for name in details.keys() & {"files", "alternatives"}:
        details[name] = [part.strip(" `") for part in re.split("[,;]", details[name]) if part.strip(" `")]
    return record | {"details": details} if details else record
