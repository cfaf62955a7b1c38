"""`forget`: an item, a conversation or a project goes for good, and the file is rewritten."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .. import clock
from ..capture import spool, tellings
from ..capture.rules import learning
from ..errors import AgyMemoryError, notice
from ..item import WITHHELD, Item
from ..results import Forgotten, Named
from ..store import backups, endings, forget, pauses, read, state
from ..store.database import Store
from ..text import inert

EXCERPT = 200  # bytes


class _Outcome(NamedTuple):
    gone: list[Item]
    reverted: list[Item]  # they only lost a conversation's values
    withheld: list[Item]  # they tell the item, and stay out of recall
    mentions: list[Item]  # they hold its value, and are about something else


def item(store: Store, doomed: Item, *, with_messages: bool, dry_run: bool = False) -> Forgotten:
    """An item with its lessons. What tells it goes too, or else leaves recall."""

    def erase(now: float) -> _Outcome:
        known = [fresh := read.afresh(store, doomed), *forget.lessons_of(store, fresh)]
        told = list({entry.n: entry for each in known for entry in tellings.of(store, each)}.values())
        told = endings.with_partners(store, [fresh]) if with_messages and fresh.kind == "message" else told
        mentions = tellings.mentions(store, fresh) if fresh.kind != "message" else []
        for each in known:
            tellings.mark_forgotten(store, each, now)
        if fresh.kind == "fact":
            learning.unlink(store, fresh)
        gone = [went for each in known + told * with_messages for went in forget.erase(store, each, now)]
        left = list(read.fetch(store, [entry.n for entry in told]))
        endings.end(store, left, WITHHELD, now)
        named = {each.n for each in gone + left}
        return _Outcome(gone, [], left, [each for each in mentions if each.n not in named])

    return _carried_out(store, erase, dry_run)


def conversation(store: Store, session: str, *, dry_run: bool = False) -> Forgotten:
    """All that was said, done and learned in it."""
    with store.reading():  # a mistyped name creates no file
        if not forget.touched_by(store, session) and not state.knows(store, session):
            raise AgyMemoryError(f"Nothing is stored from the session {session!r:.200}. Check its name.")
    return _carried_out(store, lambda now: _Outcome(*forget.erase_conversation(store, session, now), [], []), dry_run)


def project(store: Store, name: str, *, dry_run: bool = False) -> Forgotten:
    """All that belongs to it. Its past counts as paused, so that its transcripts are not imported again."""
    with store.reading():
        if not name or not read.count(store, read.Filter(project=name)):
            raise AgyMemoryError(f"Nothing is stored for the project {name!r:.200}. `projects` lists them.")

    def erase(now: float) -> _Outcome:
        pauses.begin(store, pauses.PROJECT, name, -pauses.NEVER, now)
        own = read.after(store, 0, read.Filter(project=name), limit=-1)
        return _Outcome([went for each in own for went in forget.erase(store, each, now)], [], [], [])

    return _carried_out(store, erase, dry_run)


def _carried_out(store: Store, erase: Callable[[float], _Outcome], dry_run: bool) -> Forgotten:
    """A dry run does the same and takes it back, so that it lists exactly what would go."""
    with store.rehearsing() if dry_run else store.writing():
        outcome = erase(clock.now())
    if not dry_run:
        spool.drop_notes(store.path)
        if not forget.scrub(store):
            notice("Another process is using the file, so traces may stay in it until the next `agy-memory optimize`.")
    result: Forgotten = {
        "forgotten": [each.id for each in outcome.gone],
        "reverted": [each.id for each in outcome.reverted],
        "messages": [each.id for each in outcome.withheld],
        "backups": len(backups.copies(store.path)),
    }
    if outcome.mentions:
        result["mentions"] = [each.id for each in outcome.mentions]
    if dry_run:
        result["items"] = {each.id: _named(each) for group in outcome for each in group}
    return result


def _named(item: Item) -> Named:
    text = inert.cut(inert.one_line(item.text[: 2 * EXCERPT]), EXCERPT)
    return {"kind": item.kind, "project": item.project, "text": text}
