"""Turn other programs' and people's notes into records: lists, topic files, journals, decision records and JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from ...errors import AgyMemoryError
from ...item import POLICIES, Record, Source, Value
from ...records import MAX_NESTING, string
from . import syntax
from .export import file_name
from .syntax import LONGEST_HEADING, Block, blocks, detail_of, fingerprint, split_label, type_of, without_bullet

_SHAPES: dict[str, Record] = {  # by the type that a heading or a file's name gives
    "learning": {"kind": "learning"},
    "strategy": {"kind": "learning", "category": "strategy"},
    "decision": {"kind": "decision", "status": ""},
    "preference": {"kind": "fact", "category": "preference"},
}
_TOPIC_TYPES: dict[str, Record] = {  # by the `type` in the front matter of Claude Code's topic files
    "user": {"kind": "fact", "category": "profile"},
    "feedback": {"kind": "learning"},
    "project": {"kind": "fact", "category": "project"},
    "reference": {"kind": "fact", "category": "reference"},
}
_NESTED_TYPE = re.compile(r"""(?m)(?:^|[{,] ?)type: *["']?(\w+)""")  # below `metadata:`
_POINTER = re.compile(r"\[\[|\[[^\]]*\]\([^):]*\.md[#)]")  # an entry of an index
_TEXT_NAMES = ("text", "lesson", "insight", "strategy", "preference", "fact", "content", "description", "value")
_BOOKKEEPING = ("version", "$schema", "created", "created_at", "updated", "updated_at", "last_updated", "lastupdated")


def statements(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """Yield each list entry or paragraph as an item. Its headings, or else the file's `name`, say of what kind."""
    taken = set()
    for block in blocks(syntax.body_of(text)):
        if block.level or _POINTER.match(block.text):
            continue
        titles = [name.rpartition("/")[2], *(heading.text for heading in block.headings)]
        label, value = split_label(block.text)
        stem = _key(name, block.topic)
        key = f"{stem}.{file_name(label)}"  # with a label, a changed value replaces the old one
        if not (label and value) or key in taken:
            key = f"{stem}.{fingerprint(block.text)}"
        taken.add(key)
        fields = {"id": key, "text": block.text, "title": block.topic}
        fields["keywords"] = ", ".join(title for title in titles[1:] if title != block.topic and not type_of(title))
        yield block.line, _shape(titles, name) | fields


def learnings(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """Yield one learning a section, or one an entry of a plain list, or else the whole note as one."""
    fields = syntax.fields_of(text)
    found = blocks(fields["text"])
    sections = [block for block in found if block.level == 2]
    is_list = all(block.level or block.indent is not None for block in found) and not fields.get("details")
    are_parts = any(detail_of(section.text) for section in sections)  # "Context", "Fix": parts of one lesson
    is_labelled = any(detail_of(split_label(block.text)[0]) for block in found)
    if is_list and not are_parts and not is_labelled:
        yield from ((line, each | {"kind": "learning", "status": None}) for line, each in statements(text, name))
    elif len(sections) > 1 and not are_parts:
        lines = fields["text"].split("\n")
        starts = [0, *(section.line for section in sections)]
        ends = [*(section.line - 1 for section in sections), len(lines)]
        taken = set()
        for title, start, end in zip(["", *(section.text for section in sections)], starts, ends, strict=True):
            body = "\n".join(lines[start:end]).strip()
            key = _key(name, title)
            if key in taken:
                key += f".{fingerprint(body)}"
            taken.add(key)
            if any(not block.level for block in blocks(body)):
                lesson = {"kind": "learning", "id": key, "title": title, "text": body, "source": Source.NOTE}
                yield start, fields | lesson
    elif found:
        yield 1, fields | {"kind": "learning", "id": _key(name), "source": Source.NOTE}


def topic(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """Yield a whole note as one item: an article under its path, unless its front matter gives it a type."""
    fields: Record = syntax.fields_of(text) | {"source": Source.NOTE}
    details: Record = fields.get("details", {})
    nested = details.get("metadata")
    given = nested.get("type") if isinstance(nested, dict) else next(iter(_NESTED_TYPE.findall(str(nested))), None)
    shape = _TOPIC_TYPES.get(str(details.get("type") or given))
    if fields["text"] and shape:
        yield 1, {"title": details.get("name")} | fields | shape | {"id": _key(name)}
    elif fields["text"]:
        yield 1, fields | {"kind": "procedure", "id": name, "category": syntax.category_of(name)}


def from_json(value: Value, name: str, path: tuple[str, ...] = ()) -> Iterator[Record]:
    """Yield each value of a file such as `core/preferences.json` as an item, under the key of its place."""
    if len(path) > MAX_NESTING:
        raise AgyMemoryError(f"it is nested more than {MAX_NESTING} deep. Flatten it.")
    names = [part[:LONGEST_HEADING] for part in path if part]
    shape = _shape([name.rpartition("/")[2], *names], name) | {"id": _key(name, *names)}
    subject = " ".join(part.replace("_", " ") for part in names if not type_of(part))
    is_member = path[-1:] == ("",)
    if isinstance(value, dict) and is_member:
        field_name = next((name for name in _TEXT_NAMES if string(value.get(name)).strip()), None)
        text = value[field_name] if field_name else "; ".join(f"{each}: {inner}" for each, inner in value.items())
        details = {each: inner for each, inner in value.items() if each != field_name} if field_name else None
        if text:
            key = f"{shape['id']}.{fingerprint(str(value.get('id', text)))}"
            yield shape | {"id": key, "text": text, "title": subject, "details": details}
    elif isinstance(value, dict):
        for each, inner in value.items():
            if path or each.lower() not in _BOOKKEEPING:
                yield from from_json(inner, name, (*path, each))
    elif isinstance(value, list) and (not subject or any(isinstance(member, (dict, list)) for member in value)):
        yield from (record for member in value for record in from_json(member, name, (*path, "")))
    elif text := ", ".join(_spelled(each) for each in (value if isinstance(value, list) else [value])).strip():
        key = f"{shape['id']}.{fingerprint(text)}" if is_member else shape["id"]
        yield shape | {"id": key, "text": f"{subject}: {text}" if subject else text}


def _spelled(value: Value) -> str:
    return "" if value is None else ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _shape(titles: list[str], name: str) -> Record:
    """Return the kind and category of the innermost title that names a type."""
    folder, _, stem = name.rpartition("/")
    shapes = (_SHAPES.get(type_of(title)) for title in reversed(titles))
    plain = {"kind": "fact", "category": file_name(stem) if folder else "general"}
    return next(filter(None, shapes), plain) | {"source": Source.NOTE}


def _key(name: str, *parts: str) -> str:
    return ".".join(file_name(part) for part in (*name.split("/"), *parts) if part)


_DAYS = (
    re.compile(r"(?<!\d)(?P<year>(?:19[7-9]|20\d)\d)([-_./]?)(?P<month>\d\d)\2(?P<day>\d\d)(?!\d)"),
    re.compile(r"(?<!\d)(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>(?:19[7-9]|20\d)\d)(?!\d)"),
)
_TIME = re.compile(r"[*\[(]{0,3}([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?(?: ?([ap])m\b)?[*\])]{0,3}(?:[\s:·–—-]+|$)", re.I)
_CLOSING_TIME = re.compile(r"[(\[–—-] ?(?=\d\d?:\d\d)")  # as in "Second session (14:30)"
_NOTHING = ("", "none", "n/a", "nothing", "keine", "nichts")  # what a template's empty section says
_JOURNAL_KINDS = {"decision": "decision", "learning": "learning", "strategy": "learning"}  # other types are events


@dataclass
class _JournalEntry:
    line: int
    type: str
    at: datetime
    lines: list[str]
    details: Record = field(default_factory=dict)
    title: str = ""

    def take(self, lines: list[str]) -> None:
        """Add lines. Labelled ones, such as `Fix: …`, become details, and the others go on with the text."""
        for line in lines:
            label, value = split_label(without_bullet(line))
            name = detail_of(label) or ("lesson" if type_of(label) == "learning" else "")
            if name and value and name not in self.details:
                self.details[name] = value
            else:
                self.lines.append(line)


def day_of(path: str) -> datetime | None:
    """Return the day in a path without its suffix: in the name, or in the folders and the name as in `2026/05/08`."""
    name = path.rpartition("/")[2]
    for found in filter(None, (day.search(path[-10:] if name.isdecimal() else name) for day in _DAYS)):
        try:
            return datetime(int(found["year"]), int(found["month"]), int(found["day"]))
        except ValueError:
            continue  # a number that only looks like a day
    return None


def journal(text: str, day: datetime) -> Iterator[tuple[int, Record]]:
    for entry in _journal_entries(blocks(syntax.body_of(text)), day):
        yield entry.line, _journal_record(entry)
        if lesson := entry.details.get("lesson"):
            context = {"context": entry.details.get("context", entry.lines[0])}
            yield entry.line, _journal_record(_JournalEntry(entry.line, "learning", entry.at, [lesson], context))


def _journal_entries(found: list[Block], day: datetime) -> list[_JournalEntry]:
    entries: list[_JournalEntry] = []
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
            entries.append(_JournalEntry(block.line, type, at, [rest if own else first], title=block.topic))
            entries[-1].take(block.lines[1:])
            owner = block if block.level else None
    return [entry for entry in entries if "".join(entry.lines).strip(" .*_()").lower() not in _NOTHING]


def _timed(text: str, day: datetime) -> tuple[datetime, str]:
    """Return the time of day that the text opens with, and the rest."""
    if not (time := _TIME.match(text)):
        return day, text
    hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p") if time[3] else int(time[1])
    return day.replace(hour=hour, minute=int(time[2])), text[time.end() :]


def _journal_record(entry: _JournalEntry) -> Record:
    text, details = "\n".join(entry.lines).strip(), dict(entry.details)
    kind = _JOURNAL_KINDS.get(entry.type, "event")
    origin = f"{kind} {entry.at} {text}"  # not its type: ticking a task keeps its key
    key = f"journal.{entry.at:%Y-%m-%d}.{fingerprint(origin)}"
    record: Record = {"kind": kind, "id": key, "title": entry.title, "text": text, "source": Source.LOG}
    record["at"] = entry.at.timestamp()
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


SUPERSEDED = "superseded"
_STATUS = re.compile(r"(?i)\b(super[sc]eded|replaced|deprecated|obsolete|rejected|accepted|approved|proposed|draft)\b")
_STATUSES = {"superceded": SUPERSEDED, "replaced": SUPERSEDED, "obsolete": "deprecated", "approved": "accepted"}
_IN_FORCE = ("accepted", "proposed", "draft")
_STATUS_LINE = re.compile(r"(?im)^[-*| ]*status\W{1,20}?(\w[^|\n]*)")
_HEADING = re.compile(r"(?m)^#{2,3} +(.+)\n")
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\n]{0,500}\)")
# By how a section's heading begins, the detail that it gives.
_DECISION_DETAILS = {"context": "context", "considered": "alternatives", "alternative": "alternatives"}
_DECISION_DETAILS |= {"consequences": "reasoning", "rationale": "reasoning"}


def decision(text: str, key: str) -> Record | None:
    """Return a decision record (an ADR) as a decision; None if it lacks a status or a section with the decision."""
    fields = syntax.fields_of(text)
    opening, *parts = _HEADING.split(fields["text"] + "\n")
    sections = {title.lower().strip(" :*"): body.strip() for title, body in zip(parts[::2], parts[1::2], strict=True)}
    chosen = next((sections[name] for name in ("decision", "decision outcome") if sections.get(name)), "")
    matter = {name.lower(): value for name, value in fields.get("details", {}).items()}
    in_line = _STATUS_LINE.search(opening)
    stated = str(matter.get("status") or sections.get("status") or (in_line[1] if in_line else ""))
    statuses = [_STATUSES.get(word.lower(), word.lower()) for word in _STATUS.findall(stated)]
    if not chosen or not statuses:
        return None
    status = next((each for each in statuses if each not in _IN_FORCE), statuses[0])
    if status not in _IN_FORCE:  # with the choice itself, so that no excerpt has the one without the other
        line = next(it for it in stated.splitlines() if set(_STATUS.findall(it.lower())).difference(_IN_FORCE))
        chosen = f"{_LINK.sub(lambda link: link[1], line).strip(' *.')}: {chosen}"
    starts = _DECISION_DETAILS.items()
    details = {name: body for title, body in sections.items() for start, name in starts if title.startswith(start)}
    rest = {it: body for it, body in sections.items() if body and it not in ("status", "decision", "decision outcome")}
    others = [f"{it.capitalize()}: {body}" for it, body in rest.items() if not it.startswith(tuple(_DECISION_DETAILS))]
    details = {name: value for name, value in fields.get("details", {}).items() if name.lower() != "status"} | details
    record = {"kind": "decision", "id": key, "text": chosen, "status": status, "source": Source.NOTE}
    return fields | record | {"details": details | ({"notes": "\n\n".join(others)} if others else {})}
