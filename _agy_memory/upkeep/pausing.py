"""`pause` and `resume`: the off switch, for one project or everywhere."""

from __future__ import annotations

from .. import clock
from ..errors import AgyMemoryError, UsageError, did_you_mean, notice
from ..project import EVERY, Place, mark_of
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
        pauses.begin(store, pauses.of_project(project, now, end))
        if project != EVERY and not isinstance(project, Place):
            names = [name for name, *_ in projects.sizes(store)]
            if project not in names:  # a misspelt name would pause nothing
                advice = did_you_mean(project, names) or " `--project .` means the one that you are in."
                notice(f"No project called {project!r:.200} has stored anything yet.{advice}")
        return listed(store)


def resume(store: Store, project: str, session: str | None = None) -> list[Paused]:
    """End the pause of a conversation, of a project, or that of EVERY project, and no other. Return those that stay."""
    with store.reading():
        running = pauses.running(store)
    if session:
        ending = [it for it in running if it.scope == pauses.CONVERSATION and it.name == session]
        ending = [it for it in ending if it.place == project] or ending
    else:
        own = {
            *filter(None, (project, mark_of(project), *(getattr(project, name, "") for name in ("own_name", "folder"))))
        }
        ending = [it for it in running if it.scope == pauses.PROJECT and own & {it.name, it.place, it.mark}]
    if not ending and any(pause.name == EVERY for pause in running):
        raise AgyMemoryError("Recording is paused everywhere. Run `agy-memory resume` without a flag.")
    with store.writing() if ending else store.reading():
        pauses.end(store, ending, clock.now())
        return listed(store)


def listed(store: Store) -> list[Paused]:
    """Return the pauses that hold now. Call it inside a transaction."""
    return [
        {
            "project": pause.name if pause.scope == pauses.PROJECT else None,
            "session": None if pause.scope == pauses.PROJECT else pause.name,
            "since": clock.iso(pause.began),
            "until": None if pause.ended == pauses.NEVER else clock.iso(pause.ended),
        }
        for pause in pauses.running(store)
    ]
