"""Read facts from CSV as spreadsheets save it: any usual separator, a title above the header, local spellings."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timezone

from .. import clock
from ..errors import AgyMemoryError, UsageError
from ..item import Record, Value
from ..records import MAX_TEXT, check
from . import lines
from .intake import Located

# The headings of each field, the better first. Any other column becomes a detail.
_HEADINGS = {
    "text": "text fact facts memory content statement insight value note fakt fakten inhalt wert notiz",
    "id": "id key schlüssel",
    "category": "category topic kategorie thema",
    "keywords": "keywords tags stichwörter stichworte schlagwörter",
    "title": "title titel",
    "at": "updated_at at date timestamp created_at datum",
    **{name: name for name in "kind project status source agent importance confidence pinned".split()},
}
_SEPARATORS = "\t,;|"  # a single column gets the first, which its texts are least likely to hold
_MOST_TITLE_LINES = 20
_FLAGS = dict.fromkeys("true yes y x 1 wahr ja".split(), True)
_FLAGS |= dict.fromkeys("false no n 0 falsch nein".split(), False)
_LOCAL_DATE = re.compile(r"(\d{1,4})([-./])(\d{1,2})\2(\d{1,4}),?(?: +(\d{1,2}):(\d\d)(?::(\d\d))? *([ap]m)?)?", re.I)
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_HEADING = re.compile(r"[^\s.]+(?: [^\s.]+){0,2}")


def header_of(start: list[str]) -> tuple[int, str] | None:
    """Return which of a file's first lines is the header, and the separator. A title may spell one heading."""
    best, found = (0, 0), None
    for separator in _SEPARATORS:
        widest = 0
        for place, line in enumerate(start[:_MOST_TITLE_LINES]):
            cells = [cell for part in line.split(separator) if (cell := part.strip().strip('"'))]
            fields = _fields(cells)
            # One heading alone may be a value in a table that has no header.
            is_header = len(fields) > 1 or (widest < max(len(cells), 2) and all(map(_HEADING.fullmatch, cells)))
            if "text" in fields and is_header and (fit := (len(fields), len(cells) > 1)) > best:
                best, found = fit, (place, separator)
            widest = max(widest, len(cells))
    return found


def read(stream: io.BufferedReader, encoding: str, title_lines: int, separator: str) -> Iterator[Located]:
    rows = _rows(lines.as_text_stream(stream, encoding), title_lines, separator)
    place, header = next(rows, ("", []))
    for name, count in Counter(_name(heading) for heading in header if heading).items():
        if count > 1:
            raise AgyMemoryError(f"{place}: two columns are headed {name!r:.60}. Rename one.")
    fields = _fields(header)
    for place, cells in rows:
        try:
            if cells != header:
                yield place, _record(cells, header, fields, separator)
        except UsageError as error:
            raise AgyMemoryError(f"{place}: {error}") from error


def _name(heading: str) -> str:
    return "_".join(heading.lower().replace("-", " ").split()).rstrip(":*")


def _fields(header: list[str]) -> dict[str, int]:
    """Return the column of each field that has one."""
    columns = {_name(heading): column for column, heading in enumerate(header)}
    known = {field: [name for name in names.split() if name in columns] for field, names in _HEADINGS.items()}
    return {field: columns[names[0]] for field, names in known.items() if names}


def _record(cells: list[str], header: list[str], fields: dict[str, int], separator: str) -> Record:
    filled = {column: cell for column, cell in enumerate(cells) if cell}
    last = max(filled)
    if last >= len(header) or not header[last]:
        raise UsageError(f"{filled[last]!r:.60} is under no heading. Put quotes around a text with {separator!r}.")
    if fields["text"] not in filled:
        raise UsageError(f"the column {header[fields['text']]!r} is empty. Fill it, or remove the row.")
    given = {field: filled.pop(column) for field, column in fields.items() if column in filled}
    record = {field: check(field, cell, _SPELLINGS.get(field, str)) for field, cell in given.items()}
    details = {header[column] or f"column {column + 1}": cell for column, cell in filled.items()}
    return {"kind": "fact"} | record | ({"details": details} if details else {})


def _rows(text: io.TextIOWrapper, title_lines: int, separator: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the rows that are not blank, from the header on, each with its first line."""
    source, above = (line for _, line in lines.numbered_lines(text)), 0
    while title_lines:
        above += 1
        title_lines -= bool(next(source, "end").strip())
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    start = above + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield f"line {start}", cells
            start = above + reader.line_num + 1
    except csv.Error as error:
        raise AgyMemoryError(f'line {start}: it is not CSV ({error}). Close each quote, and write " as "".') from error


def _time(cell: str) -> Value:
    """Read ISO 8601, or a date that can mean only one day."""
    if not (date := _LOCAL_DATE.fullmatch(cell)):
        for spelling in _NAMED_MONTHS if re.search("[a-zA-Z]{3}", cell) else ():
            with suppress(ValueError):
                return datetime.strptime(re.sub("[-,. ]+", " ", cell), spelling).date().isoformat()
        return cell
    first, separator, second, third, hour, minute, seconds, half = date.groups()
    year, month, day = map(int, (first, second, third) if len(first) == 4 else (third, second, first))
    if year < 1000 or (len(first) < 4 and separator != "." and month != day and max(month, day) <= 12):
        raise UsageError(f"{cell!r} can mean more than one day. Write dates like 2026-05-08.")
    if month > 12 and len(first) < 4:
        month, day = day, month
    if not hour:
        return f"{year}-{month:02}-{day:02}"
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    try:
        return clock.parse(datetime(year, month, day, hours, int(minute), int(seconds or 0), tzinfo=timezone.utc))
    except ValueError:  # the check of the record names it
        return cell


_SPELLINGS: dict[str, Callable[[str], Value]] = {
    "kind": str.lower,
    "status": str.lower,
    "at": _time,
    "pinned": lambda cell: _FLAGS.get(cell.lower(), cell),
}
