"""Carry out `forget`, which also rewrites the file and its backups, and `pause` and `resume`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .. import clock
from ..capture import scrubbing, spool, syncing
from ..errors import AgyMemoryError, UsageError, did_you_mean, notice
from ..item import HISTORY, End, Item
from ..project import EVERY, Place, mark_of
from ..records import text_argument
from ..results import Forgotten, Named, Paused
from ..store import conversations, forget, mentions, pauses, projects, read, state, withdrawal
from ..store.caller import Caller
from ..store.database import Store
from ..store.forget import Erased
from ..text import display

EXCERPT = 200  # bytes


def forget_named(
    caller: Caller, key: str | None, session: str | None, place: str | None, everything: bool, **how: bool
) -> Forgotten:
    """Forget the item, the conversation or the whole project that a caller names."""
    if (key is not None) + bool(session) + everything != 1 or (everything and place is None):
        raise UsageError("Name either an item's key, a --session, or a --project with --everything.")
    if everything and not (how["yes"] or how["dry_run"]):
        raise UsageError("The whole project would go. Confirm with --yes.")
    spool.store_waiting(caller.store)  # they would be out of reach
    if everything:
        return forget_project(caller.store, caller.project(place), how["dry_run"])
    if key is None:
        return forget_conversation(caller.store, caller.session(session, place), how["dry_run"])
    return forget_item(caller.store, caller.item(key, place), how["messages"], how["dry_run"])


def forget_item(store: Store, doomed: Item, with_messages: bool, dry_run: bool, also: Sequence[Item] = ()) -> Forgotten:
    """Forget an item with its lessons, or a message with what it alone taught. Its turns go too, or leave recall.

    `also` names further items that go in the same step, such as those that hold its value.
    """

    def erase(now: float) -> Erased:
        chosen = [_unchanged(store, each) for each in (doomed, *also)]
        entries = [each for each in chosen if each.layer == HISTORY]
        entries = conversations.whole_turns(store, entries) if with_messages else entries
        known = [it for each in chosen if each.layer != HISTORY for it in (each, *forget.lessons_of(store, each))]
        stating = list({entry.n: entry for each in known for entry in mentions.turns_stating(store, each)}.values())
        holders = mentions.holders(store, chosen[0]) if doomed.layer != HISTORY else []
        for each in known:
            mentions.mark_forgotten(store, each, now)
        gone = [went for each in known + stating * with_messages for went in forget.erase(store, each, now)]
        erased = forget.erase_history(store, entries, now) if entries else Erased()
        erased.gone[:0] = gone
        withheld = list(read.fetch(store, [entry.n for entry in stating]))
        withdrawal.end(store, withheld, End.WITHHELD, now)
        erased.withheld += withheld
        named = {each.n for each in erased.gone + erased.withheld}
        erased.mentions = [each for each in holders if each.n not in named]
        return erased

    return _carried_out(store, erase, dry_run)


def forget_conversation(store: Store, session: str, dry_run: bool) -> Forgotten:
    """Forget all that was said, done and learned in a conversation."""
    with store.reading():  # a mistyped name creates no file
        if not (read.has_any(store, read.Filter(session=session)) or state.knows(store, session)):
            raise AgyMemoryError(f"Nothing is stored from the session {session!r:.200}. Check its name.")
    return _carried_out(store, lambda now: forget.erase_history(store, [], now, [session]), dry_run)


def forget_project(store: Store, name: str, dry_run: bool) -> Forgotten:
    """Forget all that belongs to a project or was learned there."""
    with store.reading():
        if not name or not any(read.has_any(store, read.Filter(**{it: str(name)})) for it in ("project", "learned_in")):
            raise AgyMemoryError(f"Nothing is stored for the project {name!r:.200}. `projects` lists them.")
        sessions = conversations.of_project(store, name)
    return _carried_out(store, lambda now: forget.erase_history(store, [], now, sessions, name), dry_run)


def _unchanged(store: Store, seen: Item) -> Item:
    """Return an item as it is now. Raise if it has another text than the one that was to go."""
    if (fresh := read.reload(store, seen)).text != seen.text:
        raise AgyMemoryError(f"{seen.id!r} has changed meanwhile, so nothing was forgotten. Look at it again.")
    return fresh


def _carried_out(store: Store, erase: Callable[[float], Erased], dry_run: bool) -> Forgotten:
    """Erase, scrub and report. A dry run erases too and takes it back, so that it lists exactly what would go."""
    with store.trying_out() if dry_run else store.writing():
        erased = erase(clock.now())
    left = [] if dry_run else scrubbing.scrub(store)
    if store.path in left:
        notice("Another process is using the file, so traces may stay in it until the next `agy-memory optimize`.")
    if not dry_run:
        try:
            syncing.if_set_up(store)
        except AgyMemoryError as error:
            notice(f"It is forgotten here, and stays in the shared folder until `sync` works again. {error}")
    result: Forgotten = {
        "forgotten": [each.id for each in erased.gone],
        "reverted": [each.id for each in erased.reverted],
        "messages": [each.id for each in erased.withheld],
        "backups": len(set(left) - {store.path}),
    }
    if erased.mentions:
        result["mentions"] = [each.id for each in erased.mentions]
    if dry_run:
        result["items"] = {each.id: _named(each) for group in vars(erased).values() for each in group}
    return result


def _named(item: Item) -> Named:
    return {"kind": item.kind, "project": item.project, "text": display.excerpt(item.text, EXCERPT)}


def pause(store: Store, project: str, span: object = None) -> list[Paused]:
    """Record nothing from now on, until a `span` is over or `resume` is called. Return the pauses that now hold."""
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
        return running_pauses(store)


def resume(store: Store, project: str, session: str | None = None) -> list[Paused]:
    """End the pause of a conversation, of a project, or that of EVERY project, and no other. Return those that stay."""
    if session is not None and not text_argument(session, "session"):  # as from an unset variable in a script
        raise UsageError("session: it is empty. Name the conversation, or leave it out to end another pause.")
    with store.reading():
        running = pauses.running(store)
    if session:
        ending = [it for it in running if it.scope == pauses.CONVERSATION and it.name == session]
        ending = [it for it in ending if it.place == project] or ending
    else:
        own = {project, mark_of(project), getattr(project, "own_name", ""), getattr(project, "folder", "")} - {""}
        ending = [it for it in running if it.scope == pauses.PROJECT and own & {it.name, it.place, it.mark}]
    if not ending and any(pause.name == EVERY for pause in running):
        raise AgyMemoryError("Recording is paused everywhere. Run `agy-memory resume` without a flag.")
    with store.writing() if ending else store.reading():
        pauses.end(store, ending, clock.now())
        return running_pauses(store)


def running_pauses(store: Store) -> list[Paused]:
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
