"""Read and change the team's file: notes under five headings, which people read, edit and merge like code."""

from __future__ import annotations

import io
import os
import re
from typing import NamedTuple

from ..errors import AgyMemoryError
from ..item import SETTLED, Record
from ..records import decoded
from ..text import display
from ..text.terms import generated_key

LARGEST = 300_000  # bytes
# By heading, what its notes are stored as. An entry under any other is a fact.
SECTIONS: dict[str, Record] = {
    "Rules": {"kind": "fact", "category": "rule"},
    "Decisions": {"kind": "decision", "category": "general", "status": SETTLED},
    "Facts": {"kind": "fact", "category": "general"},
    "Fixes": {"kind": "learning", "category": "fix"},
    "How-tos": {"kind": "procedure", "category": "howto"},
}
_OPENING = """\
# Project notes

What this project has learned, for its people and their agents. `agy-memory share` adds to it.
Edit it like code: a note is a list entry, and removing it ends the note for everyone.
"""

NEW = _OPENING.splitlines() + [line for heading in SECTIONS for line in ("", f"## {heading}")]
_ENTRY = re.compile(r"[-*+]\s+(?:`(?P<key>[^`]{1,200})`:(?:\s+|$))?(?P<text>.*)")


class SharedNote(NamedTuple):
    section: str
    key: str
    text: str
    lines: range = range(0)

    def written(self) -> list[str]:
        text = display.printable(self.text) if self.section == "How-tos" else display.one_line(self.text)
        first, *others = text.split("\n")
        return [f"- `{self.key}`: {first}", *(f"  {line}".rstrip() for line in others)]


def read(path: str) -> list[str]:
    """Return the file's lines; none if it is missing. Raise if it cannot be taken as it stands."""
    if not os.path.lexists(path):
        return []
    if os.path.islink(path) or not os.path.isfile(path):
        raise AgyMemoryError(f"{path} is a link or a folder, so it was not read. Make it a plain file.")
    if os.path.getsize(path) > LARGEST:
        raise AgyMemoryError(f"{path} has more than {LARGEST:,} bytes, so it was not read. Shorten it.")
    with open(path, "rb") as file:
        lines = [line.rstrip() for line in io.StringIO(decoded(file.read(), path), None)]
    if any("\0" in line for line in lines):  # UTF-16 without its mark
        raise AgyMemoryError(f"{path} is not UTF-8, so it was not read. Save it in that encoding.")
    if any(line.startswith(("<<<<<<< ", ">>>>>>> ")) for line in lines):
        raise AgyMemoryError(f"{path} has conflict markers, so it was not read. Resolve the merge.")
    return lines


def entries(lines: list[str]) -> dict[str, SharedNote]:
    """Return the notes by key. Of two with one key, as a merge may leave them, the later counts."""
    found, section = {}, "Facts"
    for at, line in enumerate(lines):
        if line.startswith("#"):
            section = _section_named(line)
        elif entry := _ENTRY.fullmatch(line):
            end = _end_of_entry(lines, at)
            parts = [entry["text"], *(each.expandtabs(2).removeprefix("  ") for each in lines[at + 1 : end])]
            if text := "\n".join(parts).strip() if section == "How-tos" else " ".join(" ".join(parts).split()):
                key = entry["key"] or generated_key("team", text, text)
                found[key] = SharedNote(section, key, text, range(at, end))
    return found


def without(lines: list[str], key: str) -> list[str]:
    while entry := entries(lines).get(key):
        before = lines[: entry.lines.start]
        lines = (before[:-1] if before[-1:] == [""] else before) + lines[entry.lines.stop :]
    return lines


def with_entry(lines: list[str], new: SharedNote) -> list[str]:
    """Return the lines with a note in its section, in the order of the keys. All else stays as it was written."""
    lines = without(lines, new.key)
    headings = [at for at, it in enumerate(lines) if it[:1] == "#" and it.strip("# ").lower() == new.section.lower()]
    if not headings:
        return [*lines, "", f"## {new.section}", "", *new.written()]
    before = (it.lines.stop for it in entries(lines).values() if it.section == new.section and it.key < new.key)
    at = max([headings[0] + 1, *before])
    return [*lines[:at], "", *new.written(), *lines[at:]]


def _section_named(heading: str) -> str:
    return next((name for name in SECTIONS if name.lower() == heading.strip("# ").lower()), "Facts")


def _end_of_entry(lines: list[str], start: int) -> int:
    """Return where an entry ends. It goes on in indented lines, and in those that an editor has wrapped."""
    end = start + 1
    for at in range(end, len(lines)):
        is_wrapped = at == end and not lines[at].startswith(("#", "<!--")) and not _ENTRY.fullmatch(lines[at])
        if lines[at] and not (lines[at][0].isspace() or is_wrapped):
            break
        end = at + 1 if lines[at] else end
    return end
