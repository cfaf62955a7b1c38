"""One run of `import`: files of any known format into the store, and an account of what happened."""

from __future__ import annotations

import gc
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from typing import TypeVar

from .. import clock
from ..errors import AgyMemoryError, BusyError, UsageError
from ..formats import histories, intake, lines, sources
from ..formats.markdown import reader
from ..formats.recognise import Conversations, UnknownFormatError, content_of
from ..hosts import host_named
from ..hosts.host import Host
from ..item import FROM_FILE, FROM_USER
from ..llm import embedding, providers
from ..project import GLOBAL, is_tracked, project_of
from ..records import hex_hash, text_argument
from ..results import Imported, ImportedProject
from ..store import forget, projects, schema, state, transfer, write
from ..store.database import Store
from ..store.gate import THE_USER, Writer
from . import background, scrubbing, transcripts
from .notes import Notes, repository_of
from .transcripts import PastTurn
from .turn import Turn

STANDARD_INPUT = "-"
ENDED = "no longer current"  # the outcome for a note that its file has lost
_EXPORTS = ("agy-memory records", "database")
TURNS_A_BATCH = 500
ACTION_LENGTH = 1_000  # characters that take as long to store as one action

Thing = TypeVar("Thing")
Progress = Callable[[int, int, int], None]  # bytes read, bytes in all (0 if unknown), and things merged


def run(
    store: Store,
    path: str | None,
    host: str | None,
    *,
    project: str | None = None,
    after: float | None = None,
    dry_run: bool = False,
    llm: bool = False,
    own: bool = False,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Imported:
    """Import a path, or else all transcripts of a host, and start the worker if a model has work to do."""
    if (path is None) == (host is None):
        raise UsageError("Give either a path or --from HOST.")
    if path and os.path.realpath(path) == os.path.realpath(store.path):
        raise UsageError(f"{path} is the database itself. Name the one to import into with --db.")
    models = providers.chosen() if llm else ""
    if llm and not models:
        raise UsageError("--llm needs a model. Name one in AGY_MEMORY_LLM.")
    with transfer.rehearsal(store) if dry_run else nullcontext(store) as target:
        home = None if project is None else str(projects.settled(target, project))
        job = Import(target, project=home, after=after, models=models, encoding=encoding, progress=progress)
        if path is None:
            job.host(host_named(str(host)))
        else:
            job.path(path, is_own=own)
        job.finish()
    report = job.report()
    if report["outcomes"] and not dry_run and (models or embedding.is_set()):
        background.start(store)
    return report


class Import:
    def __init__(
        self,
        store: Store,
        *,
        project: str | None = None,
        after: float | None = None,
        models: str = "",
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._store, self._after, self._providers, self._progress = store, after, models, progress
        self._project = project  # for all that names none
        self._encoding = lines.encoding_named(encoding)
        self._kinds = defaultdict[str, Counter[str]](Counter)
        self._formats = Counter[str]()
        self._is_all_own = False  # whether the user vouches for files that were only found, too
        self._secrets: dict[str, list[str]] = {}  # by conversation, the fingerprints of those that it has seen
        self._period: list[float] = []  # the times of the first turn and the last
        self._arrivals = defaultdict[str, _Arrivals](_Arrivals)  # by project
        self._skipped: list[str] = []
        self._problems: list[str] = []
        self._read = self._total = self._merged = self._new_turns = 0

    def report(self) -> Imported:
        arrivals = sorted(self._arrivals.items(), key=lambda pair: (-len(pair[1].sessions), pair[0]))
        return {
            "outcomes": dict(sum(self._kinds.values(), Counter[str]())),
            "kinds": {kind: dict(outcomes) for kind, outcomes in self._kinds.items()},
            "formats": dict(self._formats),
            "conversations": len(self._secrets.keys() - {""}),
            "period": [clock.iso(moment) for moment in self._period],
            "projects": [each.report(project) for project, each in arrivals],
            "skipped": self._skipped,
            "problems": self._problems,
        }

    def records(self, located: Iterable[intake.Located], by: Writer = THE_USER, name: str = "") -> None:
        """Merge records. With a `name`, one that is wrong is that file's fault."""
        checked = intake.all_checked(self._store, located, by, self._after)
        transfer.merge_all(self._store, _blaming(name, checked) if name else checked, self._count, by)

    def finish(self) -> None:
        """Scrub the file and its backups of what the import's markers have removed."""
        if any(outcomes[forget.REMOVED] for outcomes in self._kinds.values()):
            scrubbing.scrub(self._store)

    def host(self, host: Host) -> None:
        """Its transcripts, and the notes that it keeps for each project."""
        self.files(sources.in_order(host.transcripts()), is_own=True)
        for notes, folder in host.note_folders():
            if not folder and self._project is None:
                self._skipped.append(f"{notes}: its project is not known. Import it by its path, with --project.")
                continue
            try:
                home = str(projects.settled(self._store, project_of(folder))) if folder else self._project
                self._markdown(notes, home, is_own=False)
            except BusyError:
                raise
            except (AgyMemoryError, OSError) as error:
                self._problems.append(f"{notes}: {error}")

    def _homed(self, located: Iterable[intake.Located]) -> Iterator[intake.Located]:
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
            self.files(sources.below(path, self._encoding), is_own=is_own)
        elif not is_note:
            is_found = path != STANDARD_INPUT and not is_own and is_tracked(path)
            if is_found and self._project is None and not is_page:
                raise UsageError(
                    f"{path} is part of a repository. If it is your own export, add --own. "
                    "To take it as notes of a project, add --project ."
                )
            self.files([path], are_named=True, is_own=not is_found)
        if not self._formats and not self._problems:
            reason = self._skipped[0] if self._skipped else "`agy-memory import --help` lists the formats."
            raise AgyMemoryError(f"{path} holds no file of a known format. {reason}")

    def _is_own_export(self, path: str) -> bool:
        """Tell whether Markdown is named as an export itself, and not found below a folder or in a stranger's
        repository.
        """
        path = os.path.realpath(path)
        with self._store.reading() as store:
            if any(f"{path}/".startswith(f"{folder}/") for folder in state.get(store, state.EXPORTS, [])):
                return True
        return not repository_of(self._store, path)[1] and reader.is_export(path)

    def files(self, paths: list[str], *, is_own: bool, are_named: bool = False) -> None:
        """A file that cannot be read is a problem in the report and stops no other, unless the user named it."""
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
            is_lasting = is_lasting and not path.endswith(".db")  # a database may have changed in its WAL alone
            # A new format may take more from a file than the last one did.
            marks = status.st_size, status.st_mtime_ns, self._after, self._providers, self._project, schema.VERSION
            version = hex_hash(*marks) if is_lasting else ""

            def on_read() -> None:
                self._read = done + file.tell() if is_lasting else 0
                self._show_progress()

            for source in _blaming(name, sources.Unpacker(file, on_read).sources(name, is_named=is_named)):
                try:
                    self._source(source, Bookmark(self._store, source.name, version), path, is_own=is_own)
                except _FileError as error:
                    if source.is_named:
                        raise
                    is_foreign = isinstance(error.__cause__, UnknownFormatError)
                    (self._skipped if is_foreign else self._problems).append(str(error))

    def _source(self, source: sources.Source, bookmark: Bookmark, path: str, *, is_own: bool) -> None:
        """Import a file, or a member of the archive at `path`."""
        try:
            content = content_of(source, self._encoding)
        except AgyMemoryError as error:
            raise _FileError(f"{source.name}: {error}") from error
        self._formats[content.format] += 1
        is_chat = isinstance(content, Conversations)  # these come as a member of the archive that the user named
        is_own = is_own and (source.is_named or is_chat or self._is_all_own)
        repository = GLOBAL if is_own else repository_of(self._store, path)[0]
        as_notes = Writer(FROM_FILE, repository if self._project is None else self._project, is_foreign=True)
        if isinstance(content, Conversations):
            if bookmark.turns:
                self._count(transcripts.TURN, write.UNCHANGED, bookmark.turns)
            if not bookmark.is_finished:
                by = as_notes if repository else Writer(FROM_USER, self._project or GLOBAL)
                if content.format in (histories.SPECSTORY, histories.AIDER) and path != STANDARD_INPUT:
                    by = self._writer_of_history(path)
                self._conversations(source.name, content, bookmark, by)
        elif is_own:
            self.records(self._homed(content.located), THE_USER, source.name)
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
            project = projects.settled(self._store, project_of(home))
        is_found = top and not self._is_all_own and is_tracked(path)
        return Writer(FROM_FILE, project, is_foreign=True) if is_found else Writer(FROM_USER, project)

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

    def _prepared(self, name: str, turns: list[PastTurn]) -> Iterator[PastTurn]:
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
        with self._store.reading() as store:
            return list(state.get(store, state.SECRETS, [], session=text_argument(session, "session")))

    def _count(self, kind: str, outcome: str, times: int = 1) -> None:
        self._kinds[kind][outcome] += times
        self._merged += times
        self._show_progress()

    def _show_progress(self) -> None:
        if self._progress:
            self._progress(self._read, self._total, self._merged)


class _Arrivals:
    """The conversations of one project to which an import has added."""

    def __init__(self) -> None:
        self.sessions: set[str] = set()
        self._period: list[float] = []
        self._can_digest = False

    def add(self, turn: Turn) -> None:
        self.sessions.add(turn.session)
        self._period = _widened(self._period, turn.at)
        self._can_digest |= bool(turn.user and turn.session) and turn.is_the_users

    def report(self, project: str) -> ImportedProject:
        period = [clock.iso(moment) for moment in self._period]
        return {
            "project": project,
            "conversations": len(self.sessions),
            "period": period,
            "can_digest": self._can_digest,
        }


def _widened(period: list[float], at: float) -> list[float]:
    return [min([at, *period]), max([at, *period])] if at else period


class _FileError(AgyMemoryError):
    """The fault is one file's. One of the store, such as a full disk, ends the whole run."""


def _blaming(name: str, things: Iterable[Thing]) -> Iterator[Thing]:
    try:
        yield from things
    except AgyMemoryError as error:
        raise _FileError(f"{name}: {error}") from error


def _characters(past: PastTurn) -> int:
    return len(past.turn.user) + len(past.turn.assistant) + ACTION_LENGTH * len(past.steps)


class Bookmark:
    """It holds for one `version` of the file, and saves only time: a turn that is read again is not stored again.

    Without a version, as for a pipe, nothing is kept.
    """

    def __init__(self, store: Store, path: str, version: str) -> None:
        self._store, self._version = store, version[:16]
        self._name = f"import.{hex_hash(os.path.realpath(path))[:16]}"
        with store.reading():
            kept_for, turns, is_finished = state.get(store, self._name, (None, 0, False))
        self.turns: int = turns if kept_for == self._version else 0
        self.is_finished: bool = is_finished and kept_for == self._version

    def move(self, turns: int) -> None:
        """In the transaction that stores them."""
        self.turns += turns
        self._save()

    def finish(self) -> None:
        self.is_finished = True
        self._store.if_free(self._save)

    def _save(self) -> None:
        if self._version:
            state.put(self._store, self._name, (self._version, self.turns, self.is_finished))


@contextmanager
def _without_collection() -> Iterator[None]:
    """A batch makes many objects and no cycles. Looking for those would take a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
