"""Read a memory folder, ours or another agent's: a file's place and name say what it holds."""

from __future__ import annotations

import json
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ...errors import AgyMemoryError, notice
from ...item import Record
from ...text import display
from ...text.secrets import redact
from .. import histories, lines
from ..intake import Located
from ..sources import MARKDOWN
from . import entries, export, notes

MAX_FILE = 500_000_000  # bytes

_PROCEDURES = ("procedural", "procedures")
_LEARNINGS = ("learnings", "lessons")
_PLACES = (*_PROCEDURES, *_LEARNINGS, "semantic", "core")
_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_NO_MEMORIES = ("node_modules", "templates", "_templates", "_template.md")

Found = Iterator[tuple[int, Record]]  # each record with its line


def read(path: str | os.PathLike[str], top: str = "", encoding: str = lines.UTF8) -> Iterator[tuple[str, Located]]:
    """Yield the records of a folder or a file, each with its file. `top` is that of the repository they go to."""
    given = Path(os.path.abspath(os.path.expanduser(path)))
    files = list(_files(given, encoding)) if given.is_dir() else [given]
    root = given if given.is_dir() else given.parent
    if root.name.lower() in _PLACES and not (root / export.INDEX).exists():
        root = root.parent  # a part of a memory folder gets the same keys alone as with the whole
    for file in files:
        start = Path(top) if top and file.name in _INSTRUCTIONS else root  # each package may have one of that name
        name = unicodedata.normalize("NFC", os.fsencode(file.relative_to(start)).decode(errors="replace"))
        try:
            for line, record in _records(name, _text(file, encoding), file.stat().st_mtime):
                yield from ((str(file), (f"{name}, line {line}", each)) for each in entries.with_links(record))
        except AgyMemoryError as error:
            raise AgyMemoryError(f"{name}: {error} Nothing was imported.") from error


def is_export(path: str) -> bool:
    """Tell whether a file or folder is one that an export wrote: it, or a folder just above it, has our index."""
    indexes = (folder / export.INDEX for folder in (Path(path), *list(Path(path).parents)[:2]))
    return any(index.is_file() and export.around_seal(index.read_text(lines.UTF8, "replace")) for index in indexes)


def _files(root: Path, encoding: str) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(root, onerror=fail):
        folders[:] = sorted(filter(may_hold_memories, folders))
        for path in (Path(folder, name) for name in [*folders, *sorted(filter(may_hold_memories, names))]):
            suffix = path.suffix.lower()
            is_note = suffix in MARKDOWN or (suffix == ".json" and path.parent.name.lower() == "core")
            if path.is_symlink() and (is_note or path.is_dir()):
                notice(display.one_line(f"{path} is a symbolic link and was left out. Import it by itself."))
            elif is_note and path.is_file() and not histories.is_history(str(path), encoding):
                yield path


def may_hold_memories(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _NO_MEMORIES


def _text(file: Path, encoding: str) -> str:
    if file.stat().st_size > MAX_FILE:
        raise AgyMemoryError(f"it has more than {MAX_FILE:,} bytes. Split it.")
    with file.open("rb") as stream:
        return lines.whole_text(stream, encoding)


def _records(name: str, text: str, edited_at: float) -> Found:
    stem, suffix = os.path.splitext(name)
    folders = stem.split("/")
    place = next((at for at, folder in enumerate(folders[:-1]) if folder.lower() in _PLACES), None)
    home, key = ("", stem) if place is None else (folders[place].lower(), "/".join(folders[place:]))
    is_index = folders[-1].lower() == export.INDEX.lower().removesuffix(".md")
    if parts := export.around_seal(text):
        text = parts[1] if is_index and not home else "".join(parts)
    if suffix.lower() == ".json":
        yield from ((1, record) for record in notes.from_json(_json(text), key))
    elif home in _PROCEDURES:
        own = entries.document(text, edited_at)
        yield from [(1, own)] if own else notes.topic(redact(text), key.partition("/")[2])
    else:
        own_entries, text = entries.sections(text, edited_at)
        yield from own_entries
        text = redact(text)  # as a whole, since a table's heading may give its cells away
        if not home and (day := notes.day_of(stem)):
            yield from notes.journal(text, day)
        elif parts or own_entries or is_index or home == "core":
            yield from notes.statements(text, key)
        elif decision := notes.decision(text, key):
            yield 1, decision
        else:
            yield from notes.learnings(text, key) if home in _LEARNINGS else notes.topic(text, key)


def _json(text: str) -> object:
    try:
        return json.loads(text) if text.strip() else None
    except (ValueError, RecursionError) as error:
        reason = f"line {error.lineno}: {error.msg}" if isinstance(error, json.JSONDecodeError) else "too deep or long"
        raise AgyMemoryError(f"it is not JSON ({reason}). Correct or remove it.") from error
