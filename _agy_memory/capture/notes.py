"""Keeps imported notes in step with their files: each in its project, and current only while its file has it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from .. import clock
from ..formats.intake import Located
from ..formats.markdown import reader
from ..item import FILE, FROM_FILE, KNOWLEDGE_KINDS, NOTED, REMOVED, Item, Record
from ..project import GLOBAL, Place, project_of
from ..records import as_text
from ..store import endings, projects, read, write
from ..store.database import Store
from ..store.gate import Writer


class Notes:
    """One import of a Markdown file or folder. Without a `project`, it goes to the repository that it lies in."""

    def __init__(self, store: Store, path: str, project: str | None, *, is_own: bool, encoding: str) -> None:
        self._store, self._path, self._is_own, self._encoding = store, os.path.realpath(path), is_own, encoding
        repository, top = repository_of(store, path)
        self._project = str(repository if project is None else project)
        self._top = top if self._project == repository else ""
        self._texts: dict[str, str] = {}  # by key, what the files say now
        self.writer = Writer(FROM_FILE, self._project, is_foreign=True)
        self.exported: list[Located] = []  # the entries of the user's own export, which are no notes

    def records(self) -> Iterator[Located]:
        """Yield the notes. An entry that we exported is one too, unless the export is the user's own."""
        for file, (line, record) in reader.read(self._path, self._top, self._encoding):
            if self._is_own and ("updated_at" in record or record.get("kind") == "link"):
                self.exported.append((line, record))
            else:
                yield line, self._as_note(record, file)

    def end_removed(self) -> list[Item]:
        """Take out of recall what the files no longer say. Call it when the records are stored."""
        name, noted = self._named(self._path), read.Filter(project=self._project, source=NOTED, marked=FILE)
        inside = ("" if name == "." else f"{name}/",) if os.path.isdir(self._path) else ()
        with self._store.reading() as store:
            ours = [it for it in read.newest(store, noted) if it.details[FILE] == name or _lies_in(it, inside)]
            gone = [item for item in ours if item.id not in self._texts]
            # Format 1000 knew no project for a note, and kept it for all of them.
            twins = (read.exactly(store, key, GLOBAL) for key in (self._texts if self._project else ()))
            unfiled = (it for it in twins if it and it.source == NOTED and FILE not in it.details)
            gone += [it for it in unfiled if it.text == self._texts[it.id]]
        with self._store.writing() if gone else self._store.reading() as store:
            return endings.end(store, list(read.fetch(store, [item.n for item in gone])), REMOVED, clock.now())

    def _as_note(self, record: Record, file: str) -> Record:
        record = record | {"project": self._project}
        if record.get("kind") not in KNOWLEDGE_KINDS or "id" not in record:
            return record
        record["source"] = NOTED
        key, folders = as_text(record["id"]), file.split("/")[1:-1]
        with self._store.reading() as store:
            while (old := read.exactly(store, key, self._project)) and folders and self._is_anothers(old, record, file):
                record["id"] = key = f"{as_text(folders.pop())}/{key}"
        self._texts[key] = record["text"]
        details = (record.get("details") or {}) | {FILE: self._named(file)}
        if old and old.source == NOTED and old.kind != record["kind"]:  # it is read as another kind now
            with self._store.writing() as store:
                endings.end(store, [write.adjust(store, old, id=f"{old.id}.{old.kind}")], REMOVED, clock.now())
        elif old and old.ended == REMOVED:
            with self._store.writing() as store:
                endings.put_back(store, old)
        return record | {"details": details}

    def _is_anothers(self, old: Item, record: Record, file: str) -> bool:
        """Whether the key is taken by what a file of the same name in another folder says."""
        theirs = os.path.join(self._top, str(old.details.get(FILE, "")))
        is_namesake = os.path.basename(theirs) == os.path.basename(file) and os.path.isfile(theirs)
        return is_namesake and old.text != record["text"] and not os.path.samefile(theirs, file)

    def _named(self, path: str) -> str:
        return as_text(os.path.relpath(path, self._top) if self._top else str(path))


def _lies_in(note: Item, folders: tuple[str, ...]) -> bool:
    """Whether an import of one of the folders would have read its file."""
    file = str(note.details[FILE])
    rests = (file.removeprefix(folder) for folder in folders if file.startswith(folder))
    return any(all(map(reader.may_hold_memories, rest.split("/"))) and not rest.startswith("/") for rest in rests)


def repository_of(store: Store, path: str) -> tuple[str, str]:
    """Return the project and the top folder of the repository that a file or folder lies in; both empty if in none."""
    path = os.path.realpath(path)
    place = project_of(path if os.path.isdir(path) else os.path.dirname(path))
    return (projects.settled(store, place), place.top) if isinstance(place, Place) and place.top else (GLOBAL, "")
