"""`forget`: an item, a conversation or a project goes for good, and the file and its backups are rewritten."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .. import clock
from ..capture import scrubbing, syncing
from ..errors import AgyMemoryError, notice
from ..item import HISTORY, WITHHELD, Item
from ..results import Forgotten, Named
from ..store import conversations, endings, forget, mentions, read, state
from ..store.database import Store
from ..store.forget import Erased
from ..text import inert

EXCERPT = 200  # bytes


def item(
    store: Store, doomed: Item, *, with_messages: bool, also: Sequence[Item] = (), dry_run: bool = False
) -> Forgotten:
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
        endings.end(store, withheld, WITHHELD, now)
        erased.withheld += withheld
        named = {each.n for each in erased.gone + erased.withheld}
        erased.mentions = [each for each in holders if each.n not in named]
        return erased

    return _carried_out(store, erase, dry_run)


def conversation(store: Store, session: str, *, dry_run: bool = False) -> Forgotten:
    """Forget all that was said, done and learned in it."""
    with store.reading():  # a mistyped name creates no file
        if not (read.count(store, read.Filter(session=session)) or state.knows(store, session)):
            raise AgyMemoryError(f"Nothing is stored from the session {session!r:.200}. Check its name.")
    return _carried_out(store, lambda now: forget.erase_history(store, [], now, [session]), dry_run)


def project(store: Store, name: str, *, dry_run: bool = False) -> Forgotten:
    """Forget all that belongs to it or was learned there."""
    with store.reading():
        if not name or not any(
            read.count(store, read.Filter(**{column: str(name)})) for column in ("project", "learned_in")
        ):
            raise AgyMemoryError(f"Nothing is stored for the project {name!r:.200}. `projects` lists them.")
    return _carried_out(
        store, lambda now: forget.erase_history(store, [], now, conversations.of_project(store, name), name), dry_run
    )


def _unchanged(store: Store, seen: Item) -> Item:
    """Return an item as it is now. Raise if it has another text than the one that was to go."""
    if (fresh := read.afresh(store, seen)).text != seen.text:
        raise AgyMemoryError(f"{seen.id!r} has changed meanwhile, so nothing was forgotten. Look at it again.")
    return fresh


def _carried_out(store: Store, erase: Callable[[float], Erased], dry_run: bool) -> Forgotten:
    """A dry run does the same and takes it back, so that it lists exactly what would go."""
    with store.rehearsing() if dry_run else store.writing():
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
    text = inert.cut(inert.one_line(item.text[: 2 * EXCERPT]), EXCERPT)
    return {"kind": item.kind, "project": item.project, "text": text}
