"""Shares a project's notes with its team through a file in the repository, and takes in what the others have shared."""

from __future__ import annotations

import os
from collections.abc import Container
from pathlib import Path

from .. import clock
from ..errors import AgyMemoryError, UsageError
from ..files import write_whole
from ..formats import team_file
from ..formats.team_file import SECTIONS, Entry
from ..item import FILE, FROM_AGENT, FROM_FILE, FROM_USER, MACHINE, NOTED, QUOTED, REMOVED, SHARED, TEAM_FILE, Item
from ..records import hex_hash
from ..results import Shared
from ..store import endings, markers, projects, read, write
from ..store.branches import Branches
from ..store.database import Store
from ..store.gate import Writer
from ..text import secrets, statements

_MERGES = f"/{TEAM_FILE} merge=union"  # so two people's additions at one place are no conflict


def share(store: Store, place: str, *, dry_run: bool, only: Container[str] | None = None) -> Shared:
    """Add to the team's file the notes that it has not had yet, and take out those that have ended.

    With `only`, do so for those entries of a dry run alone, so that nothing is written that the user has not seen.
    """
    if not (top := getattr(place, "top", "")):
        raise UsageError("`share` writes a file to commit, and this is no git checkout. Run it in one.")
    lines = before = team_file.read(path := os.path.join(top, TEAM_FILE))
    result: Shared = {"path": path, "added": [], "removed": [], "withheld": {}}
    held, project, written = team_file.entries(lines), projects.settled(store, place), list[tuple[Item, str]]()
    with store.reading():
        branches = Branches(store, project)
        items = read.newest(store, read.Filter(project=project, origin=(FROM_USER, QUOTED, FROM_AGENT)))
        notes = [(item, entry) for item in items if (entry := _entry_of(item)) and branches.holds_here(item.branch)]
    for item, entry in sorted(notes, key=lambda pair: pair[0].id):
        there, mark = held[item.id].written() if item.id in held else [], hex_hash(entry.written())[:8]
        is_chosen = only is None or "\n".join(entry.written()) in only
        if item.has_ended(clock.now()):
            if is_chosen and there == entry.written():
                lines = team_file.without(lines, item.id)
                result["removed"].append("\n".join(there))
        elif reason := _why_private(item, entry):
            result["withheld"][item.id] = reason
        # A note that was shared as it is now, and differs in the file, was changed by the team.
        elif is_chosen and there != entry.written() and (item.details.get(SHARED) != mark or not before):
            lines = team_file.with_entry(lines or team_file.NEW, entry)
            result["added"].append("\n".join(entry.written()))
            written.append((item, mark))
    if not dry_run and lines != before:
        _save(Path(path), lines)
        with store.writing():
            for item, mark in ((now, mark) for then, mark in written for now in read.numbered(store, [then.n])):
                write.adjust(store, item, details=item.details | {SHARED: mark})
    return result


def take_in(store: Store, place: str) -> str:
    """Store the team's notes inside the caller's transaction, and end those that are gone. Return any problem."""
    try:
        found = team_file.entries(team_file.read(os.path.join(getattr(place, "top", ""), TEAM_FILE)))
    except (AgyMemoryError, OSError) as error:
        return str(error)
    project = projects.settled(store, place)
    noted = read.newest(store, read.Filter(project=project, origin=FROM_FILE, marked=FILE))
    known = {item.id: item for item in noted if item.details.get(FILE) == TEAM_FILE}
    endings.end(store, [item for key, item in known.items() if key not in found], REMOVED, clock.now())
    for key, entry in found.items():
        fields = {"status": ""} | SECTIONS[entry.section] | {"id": key, "project": str(project), "text": entry.text}
        if old := known.get(key):
            old = endings.put_back(store, old) if old.ended == REMOVED else old
            write.adjust(store, old, kind=fields["kind"])
        elif (
            ((own := read.find(store, key, project)) and (own.kind != fields["kind"] or _is_in_the_file(own, entry)))
            or markers.bars(store, key, project, None, restoring=True)
            or markers.bars_text(store, entry.text, None)
        ):
            continue
        fields |= {"source": NOTED, "details": {FILE: TEAM_FILE}}
        write.put(store, fields, Writer(FROM_FILE, project, is_foreign=True))
    return ""


def _entry_of(item: Item) -> Entry | None:
    """Return an item as the file would have it; None if it is of no sort that is shared."""
    fitting = (name for name, shape in SECTIONS.items() if shape["kind"] == item.kind)
    section = "Rules" if item.is_rule else "Facts" if item.kind == "fact" else next(fitting, "")
    if not section or "`" in item.id or not item.id.isprintable() or len(item.id) > 200:
        return None
    text = statements.without_request(item.text) if item.is_recorded else item.text
    if item.kind == "decision":
        told = {"Context": item.details.get("context"), "Reasoning": item.details.get("reasoning")}
        told["Outcome"] = item.status * (item.status not in SECTIONS["Decisions"].values())
        text = " ".join([text, *(f"({label}: {value})" for label, value in told.items() if value)])
    return Entry(section, item.id, text[:1].upper() + text[1:] if text != item.text and item.is_recorded else text)


def _is_in_the_file(own: Item, entry: Entry) -> bool:
    """Tell whether an entry is just what this user has shared, now or before."""
    ours = _entry_of(own)
    return bool(ours and ours.written() == entry.written()) or own.details.get(SHARED) == hex_hash(entry.written())[:8]


def _why_private(item: Item, entry: Entry) -> str:
    reasons = {
        "it seems to hold a secret": secrets.REDACTED in entry.text or secrets.find(f"{entry.key}: {entry.text}"),
        "it is about this machine": MACHINE in item.details
        or any(it in entry.text for it in ("/home/", "/Users/", os.path.expanduser("~/"))),
        "it is about you": statements.speaks_of_oneself(entry.text)
        or (item.is_rule and statements.is_about_the_user(entry.text)),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _save(path: Path, lines: list[str]) -> None:
    """Write the file, in the line ends that it has, and have git merge it line by line."""
    is_new, attributes = not path.exists(), path.with_name(".gitattributes")
    end = "\r\n" if not is_new and b"\r\n" in path.read_bytes() else "\n"
    write_whole(path, end.join([*lines, ""]).encode())
    held = attributes.read_bytes() if attributes.is_file() else b""
    if is_new:
        path.chmod(0o644)
    if is_new and TEAM_FILE.encode() not in held and not attributes.is_symlink():
        attributes.write_bytes(held + b"\n" * (held[-1:] not in b"\n") + f"{_MERGES}\n".encode())
