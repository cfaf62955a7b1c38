"""The Python API. Each method checks what it is given, calls the plain functions below, and prints nothing.

Importing and upkeep are imported by their methods: they take longer to load than most commands take to run.
"""

from __future__ import annotations

import builtins
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal, TypeVar, overload
from weakref import WeakSet

from . import clock
from .capture import events_and_decisions, explicit, live, reply_cache, spool
from .capture.turn import Turn
from .config import database_path
from .errors import UsageError
from .formats.markdown import article
from .item import FROM_USER, POLICIES, Item, Record, Value
from .llm.embedding import Function, configured
from .llm.reranking import Reranker
from .project import EVERY, GLOBAL, current_project, project_named
from .recall import brief, handover, injection, listing, pipeline, revisit
from .recall.context import DEFAULT_BUDGET
from .recall.hit import Context, Hit
from .records import amount_argument, count_argument, text_argument, to_record
from .results import (
    Aged,
    Check,
    Digested,
    Exported,
    Forgotten,
    Imported,
    Optimized,
    Paused,
    Plan,
    Project,
    Restored,
    Session,
    Shared,
    Status,
    Synced,
    Syncing,
)
from .store import cache, conversations, pauses, project_names, read, state, transfer, usage
from .store.database import Store
from .store.gate import Writer
from .store.opening import File
from .store.projects import settled
from .upkeep import aging, backing_up, forgetting, pausing
from .upkeep.run import Run

MOST_HITS = 10_000
MOST_ROWS = 2**62

Path = str | os.PathLike[str]
Hits = list[Hit]
Self = TypeVar("Self", bound="Memory")
Asking = TypeVar("Asking", bound=Callable[..., Value])


class Memory:
    """Long-term memory in one SQLite file. Use it in a `with` block, or call `close`.

    Writes are global unless given a `project`, and return the record as it now stands. Their `fields` are any further
    fields of a record, such as `category`, `keywords`, `importance` or `pinned`; omitted ones keep their values.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        project: str | None = None,
        embed: Function | None = None,
        rerank: Reranker | None = None,
    ) -> None:
        """Nothing is opened or created until it is needed.

        `path` defaults to AGY_MEMORY_DB, else ~/.gemini/memory.db. `project` is the one whose items recall sees
        beside the global ones: a name or a folder, by default the working directory's. `embed` turns a list of
        texts into a list of vectors, and takes the place of AGY_MEMORY_EMBED. `rerank` gives a query and a list of
        texts a score for each text, and takes the place of AGY_MEMORY_RERANK.
        """
        if rerank is not None and not callable(rerank):
            raise UsageError(f"rerank: expected a function, not {rerank!r:.60}. AGY_MEMORY_RERANK names a server.")
        if embed is not None and not callable(embed):
            raise UsageError(f"embed: expected a function, not {embed!r:.60}. AGY_MEMORY_EMBED names other embedders.")
        self._path, self._embed, self._rerank = database_path(path), embed, rerank
        self._project = current_project() if project is None else project_named(project)
        self._own, self._stores = threading.local(), WeakSet[Store]()

    @property
    def path(self) -> str:
        return self._path

    def close(self) -> None:
        for store in builtins.list(self._stores):
            store.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Recall

    def prefetch(
        self,
        prompt: str,
        *,
        budget: int = DEFAULT_BUDGET,
        project: str | None = None,
        session: str | None = None,
        agent: str | None = None,
        only_new: bool = False,
        peek: bool = False,
        explain: bool = False,
        now: datetime | None = None,
    ) -> Context:
        """The few memories that matter for a prompt, or none, as text of at most `budget` bytes.

        With a `session`, its recent turns give the prompt a subject, and `only_new` leaves out what it was given
        before. With `agent`, only what that agent wrote counts. With `peek` or `explain`, nothing counts as used.
        """
        only = read.Filter(self._scope(project), agent=None if agent is None else text_argument(agent, "agent"))
        return injection.prefetch(
            self._store,
            prompt,
            only,
            budget=budget,
            session=session or "",
            only_new=only_new,
            peek=peek or explain,
            now=_moment(now),
            embed=self._embed,
        )

    @overload
    def search(
        self, query: str, limit: int = ..., now: datetime | None = ..., *, group: Literal[True], **filters: Value
    ) -> dict[str, Hits]: ...

    @overload
    def search(self, query: str, limit: int = ..., now: datetime | None = ..., **filters: Value) -> Hits: ...

    def search(
        self,
        query: str,
        limit: int = 10,
        now: datetime | None = None,
        *,
        group: bool = False,
        explain: bool = False,
        **filters: Value,
    ) -> Hits | dict[str, Hits]:
        """The best hits of any kind, however weak, best first; with `group`, by kind. It takes the filters of `list`.

        Outside any project, it searches all of them. Each hit has its `signals`, so `explain` changes nothing.
        """
        everywhere = {} if self._project or filters.get("project") is not None else {"project": EVERY}
        only, limit = self._filter(filters | everywhere), count_argument(limit, "limit", MOST_HITS)
        hits = pipeline.search(self._store, query, only, limit, _moment(now), self._embed, self._rerank)
        grouped = {kind: members for kind in POLICIES if (members := [hit for hit in hits if hit.kind == kind])}
        return grouped if group else hits

    def show(
        self,
        id: str,
        *,
        history: bool = False,
        around: int | None = None,
        project: str | None = None,
        peek: bool = False,
    ) -> Record:
        """An item's record with its `links`, any `conflicts`, and on request its `revisions`, oldest first.

        With `around`, its `turns` are the messages of so many turns before and after it in its conversation.
        This counts as a use of the item, unless it is only a `peek`.
        """
        with self._store.reading() as store:
            item = self._item(id, project)
            record = listing.one(store, item, self._scope(project), history=history, around=around)
        if not (peek or pauses.holds_now(store, self._scope(None))):
            store.if_free(lambda: usage.use(store, [item], clock.now()))
        return record

    def list(
        self, *, limit: int | None = None, offset: int = 0, sessions: bool = False, **filters: Value
    ) -> builtins.list[Record]:
        """Records of items, newest first, then of their links; at most `limit` of each, after the first `offset` items.

        Filters: kind, category, tag, status, project (`*` for all), session, agent, file, since, until.
        History is left out unless a filter asks for it. With `file`, each edit says `why`: the prompt behind it.
        """
        if sessions:
            return [dict(each) for each in self.sessions(limit=limit, offset=offset, **filters)]
        only, page = read.without_history(self._filter(filters)), _page(limit, offset)
        with self._store.reading() as store:
            return listing.newest(store, only, *page)

    def sessions(self, *, limit: int | None = None, offset: int = 0, **filters: Value) -> builtins.list[Session]:
        """The conversations, last active first. It takes the filters of `list`."""
        only, page = self._filter(filters), _page(limit, offset)
        with self._store.reading() as store:
            return conversations.listed(store, only, *page)

    def revisit(self, situation: str, limit: int = 3, *, project: str | None = None) -> dict[str, Hits]:
        """What the past says about a situation: at most `limit` hits each, and none that are weak.

        `warnings` are choices that failed, `worked` those that succeeded, `decisions` the others. Then come
        `lessons`, `events`, `episodes` and `procedures`. If what these choices turned down was tried in others, those
        follow as `alternatives`.
        """
        situation, limit = text_argument(situation, "situation"), count_argument(limit, "limit", 100)
        with self._store.showing() as store:
            return revisit.revisit(store, situation, clock.now(), read.Filter(self._scope(project)), limit)

    def brief(
        self,
        *,
        budget: int = DEFAULT_BUDGET,
        project: str | None = None,
        session: str | None = None,
        since: Value = None,
        now: datetime | None = None,
    ) -> Context:
        """Where the project's work stands and what is open, or where one `session` stands, within `budget` bytes.

        With `since`, a day or words such as "last week", it looks back on that time: the work, the errors that keep
        coming back, the corrections that had to be repeated, and the files that changed most.
        """
        only, budget = read.Filter(self._scope(project)), count_argument(budget, "budget", 10**9)
        if session and since is not None:
            raise UsageError("Give either --session or --since.")
        if since is not None:
            from .recall import period_brief

            start = self._filter({"since": since}).conditions["since"]
            with self._store.showing(_moment(now)) as store:
                return period_brief.of_period(store, only, start, _moment(now), budget)
        with self._store.showing(_moment(now)) as store:
            if session:
                return brief.of_session(store, self._session(session, project), only, budget)
            return brief.of_project(store, only, _moment(now), budget)

    # Write

    def add(self, id: str, fact: str, **fields: Value) -> Record:
        """Store a fact under a topic key. A value that was there becomes a revision."""
        return self._add("fact", id, fact, fields)

    def add_episode(self, id: str, topic: str, title: str, narrative: str, **fields: Value) -> Record:
        """Store a running story. It also takes `period`, `status`, `entities` and `stance`."""
        return self._add("episode", id, narrative, {"category": topic, "title": title} | fields)

    def add_learning(self, id: str, insight: str, **fields: Value) -> Record:
        """Store a lesson. It also takes `context`: when the lesson applies."""
        return self._add("learning", id, insight, fields)

    def add_procedure(self, id: str, title: str | None, text: str, **fields: Value) -> Record:
        """Store a how-to or an article in Markdown under a path such as `deployment/docker-compose`.

        Front matter gives the title, tags and confidence that are not given here. Its other fields become details.
        """
        written = article.fields_of(text_argument(text, "text"))
        written["category"] = article.category_of(text_argument(id, "id"))
        given = {name: value for name, value in (fields | {"title": title}).items() if value is not None}
        return self._add("procedure", id, written.pop("text"), written | given)

    def add_event(self, type: str, summary: str, *, id: str | None = None, **fields: Value) -> Record:
        """Store something that happened. It also takes `tags`, `files` (or `file`) and `resolution`.

        For an error, the record's `similar` lists the earlier errors like it, those with a resolution first.
        One that gives a replaced value is `outdated`.
        """
        fields = {"keywords": fields.pop("tags", None), "files": fields.pop("file", None)} | fields | {"category": type}
        return events_and_decisions.add_event(self._store, id, summary, self._homed(fields), self._writer)

    def add_decision(
        self,
        id: str,
        context: str,
        chosen: str,
        alternatives: Sequence[str] | None = None,
        reasoning: str | None = None,
        **fields: Value,
    ) -> Record:
        """Store a choice, pending until `outcome` closes it. An earlier choice under the key becomes a revision."""
        reasons = {"context": context, "alternatives": fields.pop("alternative", alternatives), "reasoning": reasoning}
        fields = self._homed(fields | reasons)
        return to_record(events_and_decisions.add_decision(self._store, id, chosen, fields, self._writer))

    def outcome(self, id: str, status: str, lesson: str | None = None, *, project: str | None = None) -> Record:
        """Close a decision as a success, failure or partial. The lesson becomes a linked learning, named `learning`."""
        return events_and_decisions.outcome(self._store, self._item(id, project), status, lesson, self._writer)

    def update(
        self,
        id: str,
        *,
        project: str | None = None,
        confirm: bool = False,
        helpful: bool = False,
        unhelpful: bool = False,
        **fields: Value,
    ) -> Record:
        """Change fields of an item of any kind. It also takes `resolution`, which closes an error or a todo.

        `confirm` makes an extracted or imported item the user's word, and drops what was proposed instead.
        `helpful` and `unhelpful` move it up or down in later recall.
        """
        item = self._item(id, project)
        return to_record(
            explicit.update(
                self._store, item, fields, self._writer, confirm=confirm, helpful=helpful, unhelpful=unhelpful
            )
        )

    def revert(self, id: str, *, to: int | None = None, project: str | None = None) -> Record:
        """Make the last revision, or the one numbered `to`, the current value. The present one becomes a revision."""
        return to_record(explicit.revert(self._store, self._item(id, project), to))

    def link(self, source: str, target: str, relation: str, *, project: str | None = None) -> Record:
        """Relate two keys. An unknown one becomes an entity, in `project` if that is given."""
        return explicit.link(
            self._store, source, relation, target, self._scope(project), self._home(project), self._writer
        )

    def unlink(self, source: str, target: str, relation: str | None = None, *, project: str | None = None) -> int:
        """Remove one relation, or all between the two keys in both directions. Returns how many links went."""
        return explicit.unlink(self._store, source, relation, target, self._scope(project))

    def forget(
        self,
        id: str | None = None,
        *,
        messages: bool = False,
        session: str | None = None,
        project: str | None = None,
        everything: bool = False,
        dry_run: bool = False,
        yes: bool = False,
    ) -> Forgotten:
        """Remove an item with its past and its links, or a whole conversation, for good. Rewrites the whole file.

        With `messages`, the turns and tool events that state the item go too; without, they only leave recall. With
        `everything` and `yes`, a whole `project` goes. Return the keys that were `forgotten`, those `reverted` to a
        value from elsewhere, those of the `messages` that stay, any `mentions` of the value that are about something
        else, and the number of `backups` that could not be rewritten.
        """
        if (id is not None) + bool(session) + everything != 1 or (everything and project is None):
            raise UsageError("Name either an item's key, a --session, or a --project with --everything.")
        if everything and not (yes or dry_run):
            raise UsageError("The whole project would go. Confirm with --yes.")
        spool.collect_strays(self._store)  # they would be out of reach
        if everything:
            return forgetting.project(self._store, self._scope(project), dry_run=dry_run)
        if id is None:
            return forgetting.conversation(self._store, self._session(session, project), dry_run=dry_run)
        return forgetting.item(self._store, self._item(id, project), with_messages=messages, dry_run=dry_run)

    def pause(self, *, project: str | None = None, for_: Value = None) -> builtins.list[Paused]:
        """Record nothing, in one project or everywhere, until `resume` or `for_` a span such as "2h".

        Returns the pauses that now hold.
        """
        return pausing.pause(self._store, EVERY if project is None else self._scope(project), for_)

    def resume(self, *, project: str | None = None, session: str | None = None) -> builtins.list[Paused]:
        """End the pause of one project, of one conversation, or else the general one. Return the pauses that stay."""
        named = EVERY if project is None and not session else self._scope(project)
        return pausing.resume(self._store, named, session and text_argument(session, "session"))

    def sync_turn(
        self,
        user: str,
        assistant: str = "",
        *,
        session: str | None = None,
        project: str | None = None,
        dry_run: bool = False,
        wait: bool = False,
    ) -> Synced:
        """Keep both sides of a turn, without secrets, and what the user stated in it.

        Returns the keys of the `messages`, the `changes` to knowledge as records with an `outcome`, and whether the
        turn was `spooled` because the file was locked. Show the user any `notice`: it says that recording stopped, or
        what was forgotten.
        If AGY_MEMORY_LLM names a model, that digests the conversation a few minutes after its last turn, or with `wait`
        before this returns.
        """
        turn = Turn(user, assistant, session or "", self._place(project))
        return live.sync(self._store, turn, dry_run=dry_run, wait=wait)

    def digest(
        self,
        *,
        since: Value = None,
        limit: int | None = None,
        project: str | None = None,
        dry_run: bool = False,
        progress: Callable[[int, Plan], None] = lambda calls, plan: None,
    ) -> Digested:
        """Have a model read all conversations that wait.

        With `since`, `limit` or `project`, past ones too, newest first.

        Return what was `planned` in conversations, calls and bytes, the `calls` that were made, the `changes`, and what
        still waits. `progress` is told the calls so far and the plan, first before any call.
        """
        from .capture import worker

        return worker.digest(self._store, past=self._past(since, limit, project), dry_run=dry_run, progress=progress)

    # Move

    def import_records(self, records: Iterable[Record]) -> dict[str, int]:
        """Merge records into the store, after checking them all. Counts them by what happened, such as "added"."""
        from .capture.importing import Import

        job = Import(self._store)
        job.records((f"record {number}", record) for number, record in enumerate(records, 1))
        job.finish()
        return job.report()["outcomes"]

    def import_path(
        self,
        path: Path | None = None,
        *,
        host: str | None = None,
        project: str | None = None,
        after: Value = None,
        dry_run: bool = False,
        llm: bool = False,
        own: bool = False,
        encoding: str | None = None,
        stats: bool = True,
        progress: Callable[[int, int, int], None] | None = None,
    ) -> Imported:
        """Merge a file or folder of any known format, or all transcripts of a `host`. Only what is new is added.

        What names no project goes to `project`. Without that, notes go to the repository that they lie in.
        With `own`, what is found in a folder or a repository is trusted as your own export. `after` is a day or a time.
        Text is UTF-8, unless `encoding` names another.
        With `llm`, the turns are queued for the model that AGY_MEMORY_LLM names.
        `progress` is told the bytes read, the bytes in all, and how many things were merged.

        Returns, whatever `stats` is, the `outcomes` in all and by `kinds`, the files by `formats`, the number of
        `conversations` read and their `period`, and a line for each thing `skipped` and each file with `problems`.
        """
        from .capture import importing

        path = None if path is None else os.path.expanduser(path)
        since = self._filter({"since": after}).conditions.get("since")
        place = None if project is None else self._place(project)
        return importing.run(
            self._store,
            path,
            host,
            project=place,
            after=since,
            dry_run=dry_run,
            llm=llm,
            own=own,
            encoding=encoding and text_argument(encoding, "encoding"),
            progress=progress,
        )

    def export_records(self, *, conversations: bool = False, **filters: Value) -> Iterator[Record]:
        """Yield everything, of all projects and of one moment, with revisions, links and forget markers.

        With a filter of `list`, yield only the current items that pass it, and their links. Of a `project` that is its
        knowledge, unless its `conversations` or another `kind` are asked for.
        """
        with File(self.path) as store:  # its own connection, so that the caller may write between two records
            if not filters:
                yield from transfer.export(store)
                return
            only = self._filter({"project": EVERY} | filters)
            yield from transfer.export_some(
                store, only if conversations or "project" not in filters else read.without_history(only)
            )

    def export_markdown(self, folder: Path) -> Exported:
        """Write a folder of Markdown files that `import_path` reads back.

        Counts the files that were `written`, `unchanged` and `removed`, and names those that were `kept` because they
        were edited or are not ours.
        """
        from .formats.markdown import pages, writer

        with self._store.showing() as store:
            told = [pages.Told(day, it.heading, it.last.project, it.fields()) for day, it in handover.by_day(store)]
            result = writer.write(transfer.export(store), folder, told)
        store.if_free(lambda: state.add(store, state.EXPORTS, os.path.realpath(os.path.expanduser(folder))))
        return result

    def backup(self) -> str:
        """Make a verified copy in the `archive` folder, which is never rotated. Returns its path."""
        return backing_up.back_up(self._store)

    def share(self, *, project: str | None = None, dry_run: bool = False, only: Sequence[str] | None = None) -> Shared:
        """Write the project's notes to `.agy-memory.md` at the top of its checkout, to be committed.

        Return the entries that were `added` and `removed`, and by key why others were `withheld`. `only` limits
        it to some of the entries that a dry run has returned.
        """
        from .capture import team

        return team.share(self._store, self._place(project), dry_run=dry_run, only=only)

    def sync(self, folder: Path | None = None, *, stop: bool = False) -> Syncing | None:
        """Exchange changes with the user's other machines through a folder, which later runs keep using until `stop`.

        Return how many changes were `sent` and `received`, the `machines`, and those whose files are still `waiting`.
        """
        from .capture import syncing

        if stop:
            syncing.stop(self._store)
            return None
        return syncing.sync(self._store, None if folder is None else os.fspath(folder))

    def restore(self, file: Path) -> Restored:
        """Go back to a backup, given by path or by its name in the `archive` folder. Running programs see the change.

        Returns the path that was `restored`, and where the content that it replaced is `kept`.
        """
        return backing_up.restore(self._store, os.fspath(file))

    # Upkeep

    def optimize(
        self,
        *,
        dry_run: bool = False,
        age: bool = True,
        consolidate: bool = False,
        import_: bool = False,
        no_age: bool = False,
        apply: bool = True,
        progress: Callable[[int, int], None] | None = None,
    ) -> Optimized:
        """Back up, then age, merge, promote, prune and tidy. Returns what the `steps` did, and why any `failed`.

        With `import_`, the transcripts of the hosts that are set up are imported first. While vectors are filled,
        `progress` is told how many items have one, of how many.
        """
        from .upkeep import optimize

        run = Run(self._store, clock.now(), dry_run or not apply, age and not no_age, consolidate, import_)
        run.embed, run.progress = self._embed, progress
        return optimize.optimize(run)

    def age_episodes(self, days_to_cooling: int = 30, days_to_historic: int = 90) -> Aged:
        """Move on the episodes that nobody has updated for so long. Returns how many `cooled` and became `historic`."""
        cooling = amount_argument(days_to_cooling, "days_to_cooling")
        historic = amount_argument(days_to_historic, "days_to_historic")
        return aging.age_episodes(Run(self._store, clock.now()), cooling, historic)

    def projects(self, *, merge: str | None = None, into: str | None = None) -> builtins.list[Project]:
        """The projects with their size and last use, after giving all of the one to `merge` to the one named `into`.

        If there is none of that name, this renames it. The old name still leads to the project.
        """
        from .upkeep import projects

        if (merge is None) != (into is None):
            raise UsageError("Give both --merge and --into, or neither.")
        if merge is not None:
            names = {each["project"] for each in projects.listed(self._store)}
            projects.merge(self._store, merge if merge in names else self._scope(merge), self._home(into))
        return projects.listed(self._store)

    def status(self) -> Status:
        """Counts, size and growth, and the state of the queue, cache, vectors, backups and the last `optimize`."""
        from .upkeep import status

        return status.figures(self._store, configured(self._embed), clock.now())

    def doctor(self, *, fix: bool = False) -> builtins.list[Check]:
        """Check the file and its surroundings, and with `fix` repair what is safe to repair.

        Each record names its `check` and a `state`: ok, or with a `message` fixed, fixable or problem.
        """
        from .upkeep import doctor

        return doctor.examine(Run(self._store, clock.now(), embed=self._embed, project=self._project), fix=fix)

    # The cache of model replies. A reply is any JSON value but None, `ttl` is in seconds, and `forget` empties it.

    def cache_get(self, prompt: Value, *, model: str = "", system: str = "", temperature: float = 0) -> Value:
        """The reply that was put for exactly this request, or None. `prompt` may also be a list of messages."""
        return cache.get(self._store, reply_cache.key_of(prompt, model, system, temperature))

    def cache_put(
        self,
        prompt: Value,
        reply: Value,
        *,
        model: str = "",
        system: str = "",
        temperature: float = 0,
        ttl: float = clock.DAY,
    ) -> None:
        """Keep a model's reply to a request for `ttl` seconds."""
        key = reply_cache.key_of(prompt, model, system, temperature)
        reply_cache.put(self._store, key, reply, amount_argument(ttl, "ttl"))

    def cached(self, *, model: str = "", ttl: float = clock.DAY) -> Callable[[Asking], Asking]:
        """Decorates a function, plain or async, that asks a model. Its name and all its arguments are the prompt."""
        model, ttl = text_argument(model, "model"), amount_argument(ttl, "ttl")
        return lambda function: reply_cache.wrapped(function, lambda: self._store, model, ttl)

    @property
    def _store(self) -> Store:
        """Each thread has a connection of its own, so that recall never waits behind a write."""
        store: Store | None = getattr(self._own, "store", None)
        if store is None:
            self._stores.add(store := self._open())
            self._own.store = store
        return store

    def _open(self) -> Store:
        return File(self._path)

    @property
    def _writer(self) -> Writer:
        return Writer(FROM_USER, self._scope(None))

    def _session(self, given: Value, project: str | None) -> str:
        return read.session_meant(self._store, given, self._scope(project))

    def _place(self, project: str | None) -> str:
        return self._project if project is None else project_named(text_argument(project, "project"))

    def _scope(self, project: str | None) -> str:
        return project_names.known(self._store, self._place(project))

    def _home(self, project: str | None) -> str:
        return GLOBAL if project is None else settled(self._store, self._place(project))

    def _homed(self, fields: Record) -> Record:
        return fields | {"project": self._home(fields.get("project"))}

    def _item(self, key: str, project: str | None = None) -> Item:
        return read.named(self._store, key, self._scope(project))

    def _filter(self, given: Record) -> read.Filter:
        return read.filter_from(self._store, given, self._scope(None))

    def _past(self, since: Value, limit: int | None, project: str | None) -> tuple[str, float, int] | None:
        """Return which past conversations a caller means: of what project, since when and how many; None for none."""
        if (since, limit, project) == (None, None, None):
            return None
        start = self._filter({"since": since}).conditions.get("since", 0)
        return EVERY if project in (None, EVERY) else self._scope(project), start, _page(limit, 0)[0]

    def _add(self, kind: str, key: str, text: str, fields: Record) -> Record:
        return to_record(explicit.add(self._store, kind, key, text, self._homed(fields), self._writer))


def _moment(now: object) -> float:
    return clock.now() if now is None else clock.parse(now)


def _page(limit: int | None, offset: int) -> tuple[int, int]:
    most = MOST_ROWS if limit is None else count_argument(limit, "limit", MOST_ROWS)
    return most, count_argument(offset, "offset", MOST_ROWS, least=0)
