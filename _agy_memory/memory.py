"""Declare the Python API: signatures and docstrings, and for each method a call to a plain function below.

Importing and upkeep are imported by their methods: they take longer to load than most commands take to run.
"""

from __future__ import annotations

import builtins
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal, TypeVar, cast, overload
from weakref import WeakSet

from . import clock, results
from .capture import explicit, live
from .capture.turn import Turn
from .config import database_path
from .item import Record, Value
from .llm.embedding import Function
from .llm.reranking import Reranker
from .project import EVERY, project_named
from .recall import injection, lookup
from .recall.context import DEFAULT_BUDGET
from .recall.hit import Context, Hit
from .records import function_argument
from .store import cache, transfer
from .store.caller import Caller
from .store.database import Store
from .store.opening import File
from .upkeep import aging, copies, privacy
from .upkeep.run import Run

Path = str | os.PathLike[str]
Hits = list[Hit]
Self = TypeVar("Self", bound="Memory")
Asking = TypeVar("Asking", bound=Callable[..., Value])


class Memory:
    """Keep long-term memory in one SQLite file. Use it in a `with` block, or call `close`.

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
        """Name the file. Nothing is opened or created until it is needed.

        `path` defaults to AGY_MEMORY_DB, else ~/.gemini/memory.db. `project` is the one whose items recall sees beside
        the global ones: a name or a folder, by default the working directory's. `embed` turns a list of texts into a
        list of vectors, and takes the place of AGY_MEMORY_EMBED. `rerank` gives a query and a list of texts a score for
        each text, and takes the place of AGY_MEMORY_RERANK.
        """
        self.path, self._project = database_path(path), project_named(project)
        self._embed, self._rerank = function_argument(embed, "embed"), function_argument(rerank, "rerank")
        self._own, self._stores = threading.local(), WeakSet[Store]()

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
        """Return the few memories that matter for a prompt, or none, as text of at most `budget` bytes.

        With a `session`, its recent turns give the prompt a subject, and `only_new` leaves out what it was given
        before. With `agent`, only what that agent wrote counts. With `peek` or `explain`, nothing counts as used.
        """
        store, only = self._store, self._caller.seen_from(project, agent)
        return injection.prefetch(store, prompt, only, budget, session, "", only_new, peek or explain, now, self._embed)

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
        """Return the best hits of any kind, however weak, best first; with `group`, by kind.

        It takes the filters of `list`, and outside any project it searches all. Each hit always has its `signals`.
        """
        hits = lookup.search(self._caller, query, limit, now, self._embed, self._rerank, filters)
        return lookup.by_kind(hits) if group else hits

    def show(
        self,
        id: str,
        *,
        history: bool = False,
        around: int | None = None,
        project: str | None = None,
        peek: bool = False,
    ) -> Record:
        """Return an item's record with its `links`, any `conflicts`, and on request its `revisions`, oldest first.

        With `around`, its `turns` are the messages of so many turns before and after it in its conversation. This
        counts as a use of the item, unless it is only a `peek`.
        """
        return lookup.show(self._caller, id, project, history, around, peek)

    def list(
        self, *, limit: int | None = None, offset: int = 0, sessions: bool = False, **filters: Value
    ) -> builtins.list[Record]:
        """Return records of items, newest first, then of their links; at most `limit` of each, after `offset` items.

        Filters: kind, category, tag, status, project (`*` for all), session, agent, file, since, until. Events and
        messages come only with `kind`, `session` or `file`. With `file`, each edit says `why`: the prompt behind it.
        """
        return (lookup.sessions if sessions else lookup.records)(self._caller, filters, limit, offset)

    def sessions(
        self, *, limit: int | None = None, offset: int = 0, **filters: Value
    ) -> builtins.list[results.Session]:
        """Return the conversations, last active first. It takes the filters of `list`."""
        return lookup.sessions(self._caller, filters, limit, offset)

    def revisit(self, situation: str, limit: int = 3, *, project: str | None = None) -> dict[str, Hits]:
        """Return what the past says about a situation: at most `limit` hits each, and none that are weak.

        `warnings` are choices that failed, `worked` those that succeeded, `decisions` the others. Then come `lessons`,
        `events`, `episodes` and `procedures`. If what these choices turned down was tried in others, those follow as
        `alternatives`.
        """
        return lookup.experience(self._caller, situation, limit, project)

    def brief(
        self,
        *,
        budget: int = DEFAULT_BUDGET,
        project: str | None = None,
        session: str | None = None,
        since: Value = None,
        now: datetime | None = None,
    ) -> Context:
        """Return where the project's work stands and what is open, or where one `session` stands, in `budget` bytes.

        With `since`, a day or words such as "last week", it looks back on that time: the work, the errors that keep
        coming back, the corrections that had to be repeated, and the files that changed most.
        """
        return lookup.summary(self._caller, budget, project, session, since, now)

    # Write

    def add(self, id: str, fact: str, **fields: Value) -> Record:
        """Store a fact under a topic key. A value that was there becomes a revision."""
        return explicit.add(self._caller, "fact", id, fact, fields)

    def add_episode(self, id: str, topic: str, title: str, narrative: str, **fields: Value) -> Record:
        """Store a running story. It also takes `period`, `status`, `entities` and `stance`."""
        return explicit.add(self._caller, "episode", id, narrative, {"category": topic, "title": title} | fields)

    def add_learning(self, id: str, insight: str, **fields: Value) -> Record:
        """Store a lesson. It also takes `context`: when the lesson applies."""
        return explicit.add(self._caller, "learning", id, insight, fields)

    def add_procedure(self, id: str, title: str | None, text: str, **fields: Value) -> Record:
        """Store a how-to or an article in Markdown under a path such as `deployment/docker-compose`.

        Front matter gives the title, tags and confidence that are not given here. Its other fields become details.
        """
        return explicit.add_procedure(self._caller, id, title, text, fields)

    def add_event(self, type: str, summary: str, *, id: str | None = None, **fields: Value) -> Record:
        """Store something that happened. It also takes `tags`, `files` (or `file`) and `resolution`.

        For an error, the record's `similar` lists the earlier errors like it, those with a resolution first.
        One that gives a replaced value is `outdated`.
        """
        return explicit.add_event(self._caller, id, type, summary, fields)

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
        reasons = {"context": context, "alternatives": alternatives, "reasoning": reasoning}
        return explicit.add_decision(self._caller, id, chosen, fields | reasons)

    def outcome(self, id: str, status: str, lesson: str | None = None, *, project: str | None = None) -> Record:
        """Close a decision as a success, failure or partial. The lesson becomes a linked learning, named `learning`."""
        return explicit.outcome(self._store, self._caller.item(id, project), status, lesson, self._caller.writer)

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
        verdicts = {"confirm": confirm, "helpful": helpful, "unhelpful": unhelpful}
        return explicit.update(self._store, self._caller.item(id, project), fields | verdicts, self._caller.writer)

    def revert(self, id: str, *, to: int | None = None, project: str | None = None) -> Record:
        """Make the last revision, or the one numbered `to`, the current value. The present one becomes a revision."""
        return explicit.revert(self._store, self._caller.item(id, project), to)

    def link(self, source: str, target: str, relation: str, *, project: str | None = None) -> Record:
        """Relate two keys. An unknown one becomes an entity, in `project` if that is given."""
        return explicit.link(self._caller, source, relation, target, project)

    def unlink(self, source: str, target: str, relation: str | None = None, *, project: str | None = None) -> int:
        """Remove one relation, or all between the two keys in both directions. Return how many links went."""
        return explicit.unlink(self._store, source, relation, target, self._caller.project(project))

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
    ) -> results.Forgotten:
        """Remove an item with its past and its links, or a whole conversation, for good, and rewrite the whole file.

        With `messages`, the turns and tool events that state the item go too; without, they only leave recall. With
        `everything` and `yes`, a whole `project` goes. Return the keys that were `forgotten`, those `reverted` to a
        value from elsewhere, those of the `messages` that stay, any `mentions` of the value that are about something
        else, and the number of `backups` that could not be rewritten.
        """
        how = {"messages": messages, "dry_run": dry_run, "yes": yes}
        return privacy.forget_named(self._caller, id, session, project, everything, **how)

    def pause(self, *, project: str | None = None, for_: Value = None) -> builtins.list[results.Paused]:
        """Record nothing, in one project or everywhere, until `resume` or `for_` a span such as "2h".

        Return the pauses that now hold.
        """
        return privacy.pause(self._store, EVERY if project is None else self._caller.project(project), for_)

    def resume(self, *, project: str | None = None, session: str | None = None) -> builtins.list[results.Paused]:
        """End the pause of one project, of one conversation, or else the general one. Return the pauses that stay."""
        named = EVERY if project is None and not session else self._caller.project(project)
        return privacy.resume(self._store, named, session)

    def sync_turn(
        self,
        user: str,
        assistant: str = "",
        *,
        session: str | None = None,
        project: str | None = None,
        dry_run: bool = False,
        wait: bool = False,
    ) -> results.Synced:
        """Keep both sides of a turn, without secrets, and what the user stated in it.

        Return the keys of the `messages`, the `changes` to knowledge as records with an `outcome`, and whether the
        turn was `spooled` because the file was locked. Show the user any `notice`: it says that recording stopped, or
        what was forgotten.
        If AGY_MEMORY_LLM names a model, that digests the conversation a few minutes after its last turn, or with `wait`
        before this returns.
        """
        turn = Turn(user, assistant, session or "", self._caller.place(project))
        return live.sync(self._store, turn, dry_run=dry_run, wait=wait)

    def digest(
        self,
        *,
        since: Value = None,
        limit: int | None = None,
        project: str | None = None,
        dry_run: bool = False,
        progress: Callable[[int, results.Plan], None] | None = None,
    ) -> results.Digested:
        """Have a model read all conversations that wait; with `since`, `limit` or `project`, past ones too, newest
        first.

        Return what was `planned` in conversations, calls and bytes, the `calls` that were made, the `changes`, and what
        still waits. `progress` is called with the calls so far and the plan, first before any call.
        """
        from .capture import worker

        past = worker.past_selection(self._caller, since, limit, project)
        return worker.digest_all(self._store, past, dry_run, progress)

    # Move

    def import_records(self, records: Iterable[Record]) -> dict[str, int]:
        """Merge records into the store, after checking them all. Count them by what happened, such as "added"."""
        from .capture import importing

        return importing.of_records(self._caller, records)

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
    ) -> results.Imported:
        """Merge a file or folder of any known format, or all transcripts of a `host`. Only what is new is added.

        What names no project goes to `project`. Without that, notes go to the repository that they lie in.
        With `own`, what is found in a folder or a repository is trusted as your own export. `after` is a day or a time.
        Text is UTF-8, unless `encoding` names another.
        With `llm`, the turns are queued for the model that AGY_MEMORY_LLM names.
        `progress` gets the bytes read, the bytes in all, and how many things were merged.

        Return, whatever `stats` is, the `outcomes` in all and by `kinds`, the files by `formats`, the number of
        `conversations` read and their `period`, and a line for each thing `skipped` and each file with `problems`.
        """
        from .capture import importing

        options = {"project": project, "after": after, "llm": llm, "encoding": encoding, "progress": progress}
        return importing.run(self._caller, path, host, dry_run=dry_run, own=own, **options)

    def export_records(self, *, conversations: bool = False, **filters: Value) -> Iterator[Record]:
        """Yield everything, of all projects and of one moment, with revisions, links and forget markers.

        With a filter of `list`, yield only the current items that pass it, and their links. Of a `project` that is its
        knowledge, unless its `conversations` or another `kind` are asked for.
        """
        return transfer.export_for(self._caller, filters, conversations)

    def export_markdown(self, folder: Path) -> results.Exported:
        """Write a folder of Markdown files that `import_path` reads back.

        Count the files that were `written`, `unchanged` and `removed`, and name those that were `kept` because they
        were edited or are not ours.
        """
        return copies.export_markdown(self._store, folder)

    def backup(self) -> str:
        """Make a verified copy in the `archive` folder, which is never rotated, and return its path."""
        return copies.back_up(self._store)

    def share(
        self, *, project: str | None = None, dry_run: bool = False, only: Sequence[str] | None = None
    ) -> results.Shared:
        """Write the project's notes to `.agy-memory.md` at the top of its checkout, to be committed.

        Return the entries that were `added` and `removed`, and by key why others were `withheld`. `only` limits
        it to some of the entries that a dry run has returned.
        """
        from .capture import team

        return team.share(self._store, self._caller.place(project), dry_run=dry_run, only=only)

    def sync(self, folder: Path | None = None, *, stop: bool = False) -> results.Syncing | None:
        """Exchange changes with the user's other machines through a folder, which later runs keep using until `stop`.

        Return how many changes were `sent` and `received`, the `machines`, and those whose files are still `waiting`.
        """
        from .capture import syncing

        return syncing.sync_or_stop(self._store, folder, stop)

    def restore(self, file: Path) -> results.Restored:
        """Go back to a backup, given by path or by its name in the `archive` folder. Running programs see the change.

        Return the path that was `restored`, and where the content that it replaced is `kept`.
        """
        return copies.restore(self._store, file)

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
    ) -> results.Optimized:
        """Back up, then age, merge, promote, prune and tidy. Return what the `steps` did, and why any `failed`.

        With `import_`, the transcripts of the hosts that are set up are imported first. While vectors are filled,
        `progress` is called with how many items have one, of how many.
        """
        from .upkeep import optimize

        run = Run(self._store, dry_run or not apply, age and not no_age, consolidate, import_, self._embed, progress)
        return optimize.optimize(run)

    def age_episodes(self, days_to_cooling: int = 30, days_to_historic: int = 90) -> results.Aged:
        """Move on the episodes that nobody has updated for so long. Return how many `cooled` and became `historic`."""
        return aging.age_episodes(Run(self._store), days_to_cooling, days_to_historic)

    def projects(self, *, merge: str | None = None, into: str | None = None) -> builtins.list[results.Project]:
        """Return the projects with their size and last use, after giving all of `merge` to the one named `into`.

        If there is none of that name, this renames it. The old name still leads to the project.
        """
        from .upkeep import projects

        return projects.listed_after_merge(self._caller, merge, into)

    def status(self) -> results.Status:
        """Return counts, size and growth, and the state of the queue, cache, vectors, backups and last `optimize`."""
        from .upkeep import status

        return status.figures(self._store, self._embed)

    def doctor(self, *, fix: bool = False) -> builtins.list[results.Check]:
        """Check the file and its surroundings, and with `fix` repair what is safe to repair.

        Each record names its `check` and a `state`: ok, or with a `message` fixed, fixable or problem.
        """
        from .upkeep import doctor

        return doctor.examine(Run(self._store, embed=self._embed, project=self._project), fix=fix)

    # The cache of model replies. A reply is any JSON value but None, `ttl` is in seconds, and `forget` empties it.

    def cache_get(self, prompt: Value, *, model: str = "", system: str = "", temperature: float = 0) -> Value:
        """Return the reply that was put for exactly this request, or None. `prompt` may also be a list of messages."""
        return cache.get(self._store, cache.checked_key(prompt, model, system, temperature))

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
        cache.put_checked(self._store, cache.checked_key(prompt, model, system, temperature), reply, ttl)

    def cached(self, *, model: str = "", ttl: float = clock.DAY) -> Callable[[Asking], Asking]:
        """Decorate a function, plain or async, that asks a model. Its name and all its arguments are the prompt."""
        return lambda function: cache.cached(function, lambda: self._store, model, ttl)

    @property
    def _caller(self) -> Caller:
        """Return this thread's caller. Each has its own connection, so that recall never waits behind a write."""
        if not hasattr(self._own, "caller"):
            self._own.caller = Caller(store := File(self.path), self._project)
            self._stores.add(store)
        return cast(Caller, self._own.caller)

    @property
    def _store(self) -> Store:
        return self._caller.store
