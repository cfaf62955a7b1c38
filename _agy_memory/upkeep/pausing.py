"""`pause` and `resume`: the off switch, for one project or everywhere."""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, UsageError, did_you_mean, notice
from ..project import EVERY, Place
from ..results import Paused
from ..store import pauses, projects
from ..store.database import Store


def pause(store: Store, project: str, span: object = None) -> list[Paused]:
    """Record nothing from now on, until a `span` is over or `resume` is called. Returns the pauses that now hold."""
    now = clock.now()
    end = pauses.NEVER if span is None else clock.parse_end(span)
    if end <= now:
        raise UsageError(f"{span!r:.60} is over already. Give a span such as 30m, 2h or 7d, or a later day.")
    with store.writing():
        pauses.begin(store, pauses.PROJECT, project, now, end)
        if project != EVERY and not isinstance(project, Place):
            names = [name for name, *_ in projects.sizes(store)]
            if project not in names:  # a misspelt name would pause nothing
                advice = did_you_mean(project, names) or " `--project .` means the one that you are in."
                notice(f"No project called {project!r:.200} has stored anything yet.{advice}")
        return listed(store)


def resume(store: Store, project: str | None, session: str | None = None) -> list[Paused]:
    """End the pause of a conversation or of a project, or else those of all projects. Returns any that still hold."""
    with store.reading():
        running = [(scope, name) for scope, name, _, _ in pauses.running(store, clock.now())]
    wanted = (pauses.CONVERSATION, session) if session else (pauses.PROJECT, project)
    ending = [(scope, name) for scope, name in running if scope == wanted[0] and wanted[1] in (name, None)]
    if not ending and (pauses.PROJECT, EVERY) in running:
        raise AgyMemoryError("Recording is paused everywhere. Run `agy-memory resume` without a flag.")
    with store.writing() if ending else store.reading():
        for scope, name in ending:
            pauses.end(store, scope, name, clock.now())
        return listed(store)


def listed(store: Store) -> list[Paused]:
    """The pauses that hold now. Call it inside a transaction."""
    return [
        {
            "project": name if scope == pauses.PROJECT else None,
            "session": None if scope == pauses.PROJECT else name,
            "since": clock.iso(start),
            "until": None if end == pauses.NEVER else clock.iso(end),
        }
        for scope, name, start, end in pauses.running(store, clock.now())
    ]
