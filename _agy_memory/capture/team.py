"""Share a project's notes with its team through a file in the repository, and take in what the others share."""

from __future__ import annotations

import os
from collections.abc import Container
from pathlib import Path

from .. import clock
from ..errors import AgyMemoryError, UsageError
from ..files import write_whole
from ..formats import team_file
from ..formats.team_file import SECTIONS, SharedNote
from ..item import TEAM_FILE, Detail, End, Item, Origin, Source
from ..records import hex_hash
from ..results import Shared
from ..store import markers, projects, read, withdrawal, write
from ..store.checkouts import Branches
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
    held, project, written = team_file.entries(lines), projects.for_writing(store, place), list[tuple[Item, str]]()
    with store.reading():
        branches = Branches(store, project)
        items = read.newest(store, read.Filter(project=project, origin=(Origin.USER, Origin.QUOTED, Origin.AGENT)))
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
        elif is_chosen and there != entry.written() and (item.details.get(Detail.SHARED) != mark or not before):
            lines = team_file.with_entry(lines or team_file.NEW, entry)
            result["added"].append("\n".join(entry.written()))
            written.append((item, mark))
    if not dry_run and lines != before:
        _save(Path(path), lines)
        with store.writing():
            for item, mark in ((now, mark) for then, mark in written for now in read.by_rows(store, [then.n])):
                write.adjust(store, item, details=item.details | {Detail.SHARED: mark})
    return result


def import_notes(store: Store, place: str) -> str:
    """Store the team's notes inside the caller's transaction, and end those that are gone. Return any problem."""
    try:
        found = team_file.entries(team_file.read(os.path.join(getattr(place, "top", ""), TEAM_FILE)))
    except (AgyMemoryError, OSError) as error:
        return str(error)
    project = projects.for_writing(store, place)
    noted = read.newest(store, read.Filter(project=project, origin=Origin.FILE, marked=Detail.FILE))
    known = {item.id: item for item in noted if item.details.get(Detail.FILE) == TEAM_FILE}
    withdrawal.end(store, [item for key, item in known.items() if key not in found], End.REMOVED, clock.now())
    for key, entry in found.items():
        fields = {"status": ""} | SECTIONS[entry.section] | {"id": key, "project": str(project), "text": entry.text}
        if old := known.get(key):
            old = withdrawal.put_back(store, old) if old.ended == End.REMOVED else old
            write.adjust(store, old, kind=fields["kind"])
        elif _is_held_or_forgotten(store, project, entry, fields["kind"]):
            continue
        fields |= {"source": Source.NOTE, "details": {Detail.FILE: TEAM_FILE}}
        write.put(store, fields, Writer(Origin.FILE, project, is_foreign=True))
    return ""


def _entry_of(item: Item) -> SharedNote | None:
    """Return an item as the file would have it; None if it is of no sort that is shared."""
    fitting = (name for name, shape in SECTIONS.items() if shape["kind"] == item.kind)
    section = "Rules" if item.is_rule else "Facts" if item.kind == "fact" else next(fitting, "")
    if not section or "`" in item.id or not item.id.isprintable() or len(item.id) > 200:
        return None
    text = statements.without_request(item.text) if item.is_recorded else item.text
    if item.kind == "decision":
        reasons = {"Context": item.details.get("context"), "Reasoning": item.details.get("reasoning")}
        reasons["Outcome"] = item.status * (item.status not in SECTIONS["Decisions"].values())
        text = " ".join([text, *(f"({label}: {value})" for label, value in reasons.items() if value)])
    return SharedNote(section, item.id, text[:1].upper() + text[1:] if text != item.text and item.is_recorded else text)


def _is_held_or_forgotten(store: Store, project: str, entry: SharedNote, kind: str) -> bool:
    """Tell whether an entry is just what this user has shared, clashes with an item's kind, or was forgotten."""
    if own := read.find(store, entry.key, project):
        ours, was_shared = _entry_of(own), own.details.get(Detail.SHARED) == hex_hash(entry.written())[:8]
        if own.kind != kind or was_shared or (ours and ours.written() == entry.written()):
            return True
    is_key_forgotten = markers.blocks_key(store, entry.key, project, None, restoring=True)
    return is_key_forgotten or markers.blocks_text(store, entry.text, None)


def _why_private(item: Item, entry: SharedNote) -> str:
    if secrets.REDACTED in entry.text or secrets.find(f"{entry.key}: {entry.text}"):
        return "it seems to hold a secret"
    homes = ("/home/", "/Users/", os.path.expanduser("~/"))
    if Detail.MACHINE in item.details or any(home in entry.text for home in homes):
        return "it is about this machine"
    is_personal_rule = item.is_rule and statements.is_about_the_user(entry.text)
    return "it is about you" if is_personal_rule or statements.speaks_of_oneself(entry.text) else ""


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
