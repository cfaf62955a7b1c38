"""Import files of any known format, keep imported notes in step with their files, and report what happened."""

from __future__ import annotations

import gc
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from typing import TypeVar

from .. import clock
from ..config import names_a_model
from ..errors import AgyMemoryError, BusyError, UsageError
from ..formats import histories, intake, lines, sources
from ..formats.intake import Located
from ..formats.markdown import reader
from ..formats.sources import Conversations, UnknownFormatError, content_of
from ..hosts import host_named
from ..hosts.host import Host
from ..item import KNOWLEDGE_KINDS, Detail, End, Item, Origin, Record, Source, Value
from ..llm import embedding, providers
from ..project import GLOBAL, Place, is_tracked, project_of
from ..records import as_text, hex_hash, text_argument
from ..results import Imported, ImportedProject
from ..store import forget, projects, read, schema, state, transfer, withdrawal, write
from ..store.caller import Caller, moment
from ..store.database import Store
from ..store.gate import THE_USER, Writer
from . import background, scrubbing, transcripts
from .transcripts import ImportedTurn
from .turn import Turn

STANDARD_INPUT = "-"
ENDED = "no longer current"  # the outcome for a note that its file has lost
_EXPORTS = ("agy-memory records", "database")
TURNS_A_BATCH = 500
ACTION_LENGTH = 1_000  # characters that take as long to store as one action

Thing = TypeVar("Thing")
Progress = Callable[[int, int, int], None]  # bytes read, bytes in all (0 if unknown), and things merged


def run(
    caller: Caller, path: Value, host: str | None, *, dry_run: bool = False, own: bool = False, **options: Value
) -> Imported:
    """Import a path, or else all transcripts of a host, and start the worker if a model has work to do."""
    if (path is None) == (host is None):
        raise UsageError("Give either a path or --from HOST.")
    if path and os.path.realpath(path := os.path.expanduser(path)) == os.path.realpath(caller.store.path):
        raise UsageError(f"{path} is the database itself. Name the one to import into with --db.")
    with transfer.scratch_copy(caller.store) if dry_run else nullcontext(caller.store) as target:
        job = Import(Caller(target, caller.here), **options)
        if path is None:
            job.host(host_named(str(host)))
        else:
            job.path(path, is_own=own)
        report = job.finish()
    if report["outcomes"] and not dry_run and (options.get("llm") or names_a_model(embedding.SETTING)):
        background.start(caller.store)
    return report


def of_records(caller: Caller, records: Iterable[Record]) -> dict[str, int]:
    """Import a program's records, and count them by what happened."""
    job = Import(caller)
    job.records((f"record {number}", record) for number, record in enumerate(records, 1))
    return job.finish()["outcomes"]


class Import:
    def __init__(
        self,
        caller: Caller,
        project: str | None = None,
        after: Value = None,
        llm: bool = False,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._store, self._after, self._progress = caller.store, None if after is None else moment(after), progress
        self._providers = providers.chosen() if llm else ""
        if llm and not self._providers:
            raise UsageError("--llm needs a model. Name one in AGY_MEMORY_LLM.")
        self._encoding = lines.encoding_named(encoding and text_argument(encoding, "encoding"))
        self._project = None if project is None else str(caller.home(project))  # for all that names none
        self._kinds = defaultdict[str, Counter[str]](Counter)
        self._formats = Counter[str]()
        self._is_all_own = False  # whether the user vouches for files that were only found, too
        self._secrets: dict[str, list[str]] = {}  # by conversation, the fingerprints of those that it has seen
        self._period: list[float] = []  # the times of the first turn and the last
        self._arrivals = defaultdict[str, _Arrivals](_Arrivals)  # by project
        self._skipped: list[str] = []
        self._problems: list[str] = []
        self._read = self._total = self._merged = self._new_turns = 0

    def finish(self) -> Imported:
        """Scrub the file and its backups of what the import's markers have removed, and return the report."""
        if any(outcomes[forget.REMOVED] for outcomes in self._kinds.values()):
            scrubbing.scrub(self._store)
        arrivals = sorted(self._arrivals.items(), key=lambda pair: (-len(pair[1].sessions), pair[0]))
        return {
            "outcomes": dict(sum(self._kinds.values(), Counter[str]())),
            "kinds": {kind: dict(outcomes) for kind, outcomes in self._kinds.items()},
            "formats": dict(self._formats),
            "conversations": len(self._secrets.keys() - {""}),
            "period": list(map(clock.iso, self._period)),
            "projects": [each.report(project) for project, each in arrivals],
            "skipped": self._skipped,
            "problems": self._problems,
        }

    def records(self, located: Iterable[intake.Located], by: Writer = THE_USER, name: str = "") -> None:
        """Merge records. With a `name`, one that is wrong is that file's fault."""
        checked = intake.all_checked(self._store, located, by, self._after)
        transfer.merge_all(self._store, _with_file_errors(name, checked) if name else checked, self._count, by)

    def host(self, host: Host) -> None:
        """Import a host's transcripts, and the notes that it keeps for each project."""
        self.files(sources.in_import_order(host.transcripts()), is_own=True)
        for notes, folder in host.note_folders():
            if not folder and self._project is None:
                self._skipped.append(f"{notes}: its project is not known. Import it by its path, with --project.")
                continue
            try:
                home = str(projects.for_writing(self._store, project_of(folder))) if folder else self._project
                self._markdown(notes, home, is_own=False)
            except BusyError:
                raise
            except (AgyMemoryError, OSError) as error:
                self._problems.append(f"{notes}: {error}")

    def _with_default_project(self, located: Iterable[intake.Located]) -> Iterator[intake.Located]:
        for place, record in located:
            is_homeless = self._project and isinstance(record, dict) and not record.get("project")
            yield place, record | {"project": self._project} if is_homeless else record

    def path(self, path: str, *, is_own: bool = False) -> None:
        """Import a file or folder. What `is_own`, or is named and no part of a repository, has the user's trust."""
        is_page, self._is_all_own = path.lower().endswith(sources.MARKDOWN), is_own
        is_note = is_page and not histories.is_history(path, self._encoding)
        if is_note or (os.path.isdir(path) and sources.has_notes(path, self._encoding)):
            self._markdown(path, self._project, is_own=is_own or self._is_own_export(path))
        if os.path.isdir(path):
            self.files(sources.files_in(path, self._encoding), is_own=is_own)
        elif not is_note:
            is_found = path != STANDARD_INPUT and not is_own and is_tracked(path)
            if is_found and self._project is None and not is_page:
                fix = "If it is your own export, add --own. To take it as notes of a project, add --project ."
                raise UsageError(f"{path} is part of a repository. {fix}")
            self.files([path], are_named=True, is_own=not is_found)
        if not self._formats and not self._problems:
            reason = self._skipped[0] if self._skipped else "`agy-memory import --help` lists the formats."
            raise AgyMemoryError(f"{path} holds no file of a known format. {reason}")

    def _is_own_export(self, path: str) -> bool:
        """Tell whether Markdown is named as an export itself, and lies neither below one nor in a repository."""
        path = os.path.realpath(path)
        if any(f"{path}/".startswith(f"{folder}/") for folder in state.fetch(self._store, state.EXPORTS, [])):
            return True
        return not repository_of(self._store, path)[1] and reader.is_export(path)

    def files(self, paths: list[str], *, is_own: bool, are_named: bool = False) -> None:
        """Import files. One that cannot be read is reported and stops no other, unless the user named it."""
        sizes = [os.path.getsize(path) if os.path.isfile(path) else 0 for path in paths]
        self._total, done = sum(sizes), 0
        for path, size in zip(paths, sizes, strict=True):
            try:
                self._file(path, done, is_named=are_named, is_own=is_own)
            except (_FileError, OSError) as error:
                if are_named:
                    raise
                self._problems.append(f"{path}: {error.strerror}." if isinstance(error, OSError) else str(error))
            self._read = done = done + size
        transfer.tidy_after(self._store, self._new_turns)

    def _markdown(self, path: str, project: str | None, *, is_own: bool) -> None:
        notes = Notes(self._store, path, project, is_own=is_own, encoding=self._encoding)
        found = list(notes.records())
        self.records(notes.exported)
        self.records(found, notes.writer)
        for item in notes.end_removed():
            self._count(item.kind, ENDED)
        self._formats["Markdown"] += 1

    def _file(self, path: str, done: int, *, is_named: bool, is_own: bool) -> None:
        name, is_input = ("standard input", True) if path == STANDARD_INPUT else (path, False)
        with open(0 if is_input else path, "rb", closefd=not is_input) as file:
            is_lasting, status = not is_input and file.seekable(), os.fstat(file.fileno())
            is_lasting &= not os.path.exists(f"{path}-wal")  # a database may have changed in its WAL alone
            # A new format may take more from a file than the last one did.
            marks = status.st_size, status.st_mtime_ns, self._after, self._providers, self._project, schema.VERSION
            version = hex_hash(*marks) if is_lasting else ""

            def on_read() -> None:
                self._read = done + file.tell() if is_lasting else 0
                self._show_progress()

            for source in _with_file_errors(name, sources.Unpacker(file, on_read).sources(name, is_named=is_named)):
                try:
                    self._source(source, Bookmark(self._store, source.name, version), path, is_own=is_own)
                except _FileError as error:
                    if source.is_named:
                        raise
                    is_foreign = isinstance(error.__cause__, UnknownFormatError)
                    (self._skipped if is_foreign else self._problems).append(str(error))

    def _source(self, source: sources.Input, bookmark: Bookmark, path: str, *, is_own: bool) -> None:
        """Import a file, or a member of the archive at `path`."""
        try:
            content = content_of(source, self._encoding)
        except AgyMemoryError as error:
            raise _FileError(f"{source.name}: {error}") from error
        self._formats[content.format] += 1
        is_chat = isinstance(content, Conversations)  # these come as a member of the archive that the user named
        is_own = is_own and (source.is_named or is_chat or self._is_all_own)
        repository = GLOBAL if is_own else repository_of(self._store, path)[0]
        as_notes = Writer(Origin.FILE, repository if self._project is None else self._project, is_foreign=True)
        if isinstance(content, Conversations):
            if bookmark.turns:
                self._count(transcripts.TURN, write.UNCHANGED, bookmark.turns)
            if not bookmark.is_finished:
                by = as_notes if repository else Writer(Origin.USER, self._project or GLOBAL)
                if content.format in (histories.SPECSTORY, histories.AIDER) and path != STANDARD_INPUT:
                    by = self._writer_of_history(path)
                self._conversations(source.name, content, bookmark, by)
        elif is_own:
            self.records(self._with_default_project(content.located), THE_USER, source.name)
        elif as_notes.project or content.format not in _EXPORTS:
            self.records(content.located, as_notes, source.name)
        else:  # as notes of no project, all that it holds of any project would be global
            raise _FileError(f"{source.name}: it is an export. If it is your own, name it, or add --own.")

    def _writer_of_history(self, path: str) -> Writer:
        """Return who wrote a history, and for which project. One that came with its repository may be a stranger's."""
        project, top = repository_of(self._store, path)
        if self._project is not None:
            project = self._project
        elif not top and (home := histories.home_of(path)):
            project = projects.for_writing(self._store, project_of(home))
        is_found = top and not self._is_all_own and is_tracked(path)
        return Writer(Origin.FILE, project, is_foreign=True) if is_found else Writer(Origin.USER, project)

    def _conversations(self, name: str, content: Conversations, bookmark: Bookmark, by: Writer) -> None:
        turns = transcripts.turns_of(self._store, content, self._providers, by)
        wanted = (past for past in turns if self._after is None or past.turn.at >= self._after)
        for batch in transfer.batches(islice(wanted, bookmark.turns, None), _characters, TURNS_A_BATCH):
            with _without_collection():
                prepared = list(self._prepared(name, batch))
                transcripts.read_ahead(self._store, prepared)
                with self._store.writing() as store:
                    kept = [transcripts.keep(store, it, is_prompt_only=not content.has_replies) for it in prepared]
                    bookmark.move(len(batch))
            for past, outcomes in zip(prepared, kept, strict=True):
                if (transcripts.TURN, write.ADDED) in outcomes or (transcripts.TURN, write.UPDATED) in outcomes:
                    self._arrivals[str(past.turn.project)].add(past.turn)
            for kind, outcome in chain.from_iterable(kept):
                self._new_turns += (kind, outcome) == (transcripts.TURN, write.ADDED)
                self._count(kind, outcome)
        self._store.ready.clear()
        if content.failure:
            raise _FileError(f"{name}: {content.failure} The conversations before it were imported.")
        if content.damage:
            self._skipped.append(f"{name}: {content.damage}")
        bookmark.finish()

    def _prepared(self, name: str, turns: list[ImportedTurn]) -> Iterator[ImportedTurn]:
        for past in turns:
            turn = past.turn
            try:
                yield (past := transcripts.prepared(past, self._secrets_of(turn.session)))
            except UsageError as error:
                self._skipped.append(f"{name}: the turn of {clock.local_time(turn.at)}: {error}")
            else:
                self._secrets[turn.session] = past.turn.secrets
                self._period = _widened(self._period, turn.at)

    def _secrets_of(self, session: str) -> list[str]:
        if session in self._secrets:
            return self._secrets[session]
        return list(state.fetch(self._store, state.SECRETS, [], session=text_argument(session, "session")))

    def _count(self, kind: str, outcome: str, times: int = 1) -> None:
        self._kinds[kind][outcome] += times
        self._merged += times
        self._show_progress()

    def _show_progress(self) -> None:
        if self._progress:
            self._progress(self._read, self._total, self._merged)


class _Arrivals:
    """Gather the conversations of one project to which an import has added."""

    def __init__(self) -> None:
        self.sessions: set[str] = set()
        self._period: list[float] = []
        self._can_digest = False

    def add(self, turn: Turn) -> None:
        self.sessions.add(turn.session)
        self._period = _widened(self._period, turn.at)
        self._can_digest |= bool(turn.user and turn.session) and turn.is_the_users

    def report(self, project: str) -> ImportedProject:
        count, period = len(self.sessions), list(map(clock.iso, self._period))
        return {"project": project, "conversations": count, "period": period, "can_digest": self._can_digest}


def _widened(period: list[float], at: float) -> list[float]:
    return [min([at, *period]), max([at, *period])] if at else period


class _FileError(AgyMemoryError):
    """Report a fault of one file. One of the store, such as a full disk, ends the whole run."""


def _with_file_errors(name: str, things: Iterable[Thing]) -> Iterator[Thing]:
    try:
        yield from things
    except AgyMemoryError as error:
        raise _FileError(f"{name}: {error}") from error


def _characters(past: ImportedTurn) -> int:
    return len(past.turn.user) + len(past.turn.assistant) + ACTION_LENGTH * len(past.steps)


class Bookmark:
    """Keep how far one `version` of a file was read, if it has one. A turn read again is not stored again anyway."""

    def __init__(self, store: Store, path: str, version: str) -> None:
        self._store, self._version = store, version[:16]
        self._name = f"import.{hex_hash(os.path.realpath(path))[:16]}"
        kept_for, turns, is_finished = state.fetch(store, self._name, (None, 0, False))
        self.turns: int = turns if kept_for == self._version else 0
        self.is_finished: bool = is_finished and kept_for == self._version

    def move(self, turns: int) -> None:
        """Advance by some turns, in the transaction that stores them."""
        self.turns += turns
        self._save()

    def finish(self) -> None:
        self.is_finished = True
        self._store.try_write_now(self._save)

    def _save(self) -> None:
        if self._version:
            state.put(self._store, self._name, (self._version, self.turns, self.is_finished))


@contextmanager
def _without_collection() -> Iterator[None]:
    """Turn off the garbage collector. A batch makes no cycles, and looking for them takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Notes:
    """Import a Markdown file or folder. Without a `project`, it goes to the repository that it lies in."""

    def __init__(self, store: Store, path: str, project: str | None, *, is_own: bool, encoding: str) -> None:
        self._store, self._path, self._is_own, self._encoding = store, os.path.realpath(path), is_own, encoding
        repository, top = repository_of(store, path)
        self._project = str(repository if project is None else project)
        self._top = top if self._project == repository else ""
        self._texts: dict[str, str] = {}  # by key, what the files say now
        self.writer = Writer(Origin.FILE, self._project, is_foreign=True)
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
        name = self._named(self._path)
        noted = read.Filter(project=self._project, source=Source.NOTE, marked=Detail.FILE)
        inside = ("" if name == "." else f"{name}/",) if os.path.isdir(self._path) else ()
        with self._store.reading() as store:
            ours = [it for it in read.newest(store, noted) if it.details[Detail.FILE] == name or _lies_in(it, inside)]
            gone = [item for item in ours if item.id not in self._texts]
            # Format 1000 knew no project for a note, and kept it for all of them.
            twins = (read.by_key(store, key, GLOBAL) for key in (self._texts if self._project else ()))
            unfiled = (it for it in twins if it and it.source == Source.NOTE and Detail.FILE not in it.details)
            gone += [it for it in unfiled if it.text == self._texts[it.id]]
        with self._store.writing() if gone else self._store.reading() as store:
            return withdrawal.end(store, list(read.fetch(store, [item.n for item in gone])), End.REMOVED, clock.now())

    def _as_note(self, record: Record, file: str) -> Record:
        record = record | {"project": self._project}
        if record.get("kind") not in KNOWLEDGE_KINDS or "id" not in record:
            return record
        record["source"] = Source.NOTE
        key, folders = as_text(record["id"]), file.split("/")[1:-1]
        with self._store.reading() as store:
            while (old := read.by_key(store, key, self._project)) and folders and self._is_anothers(old, record, file):
                record["id"] = key = f"{as_text(folders.pop())}/{key}"
        self._texts[key] = record["text"]
        details = (record.get("details") or {}) | {Detail.FILE: self._named(file)}
        if old and old.source == Source.NOTE and old.kind != record["kind"]:  # it is read as another kind now
            with self._store.writing() as store:
                withdrawal.end(store, [write.adjust(store, old, id=f"{old.id}.{old.kind}")], End.REMOVED, clock.now())
        elif old and old.ended == End.REMOVED:
            with self._store.writing() as store:
                withdrawal.put_back(store, old)
        return record | {"details": details}

    def _is_anothers(self, old: Item, record: Record, file: str) -> bool:
        """Tell whether the key is taken by what a file of the same name in another folder says."""
        theirs = os.path.join(self._top, str(old.details.get(Detail.FILE, "")))
        is_namesake = os.path.basename(theirs) == os.path.basename(file) and os.path.isfile(theirs)
        return is_namesake and old.text != record["text"] and not os.path.samefile(theirs, file)

    def _named(self, path: str) -> str:
        return as_text(os.path.relpath(path, self._top) if self._top else str(path))


def _lies_in(note: Item, folders: tuple[str, ...]) -> bool:
    """Tell whether an import of one of the folders would have read a note's file."""
    file = str(note.details[Detail.FILE])
    rests = (file.removeprefix(folder) for folder in folders if file.startswith(folder))
    return any(all(map(reader.may_hold_memories, rest.split("/"))) and not rest.startswith("/") for rest in rests)


def repository_of(store: Store, path: str) -> tuple[str, str]:
    """Return the project and the top folder of the repository that a file or folder lies in; both empty if in none."""
    path = os.path.realpath(path)
    place = project_of(path if os.path.isdir(path) else os.path.dirname(path))
    return (projects.for_writing(store, place), place.top) if isinstance(place, Place) and place.top else (GLOBAL, "")
