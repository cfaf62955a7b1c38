"""A decision's lesson stands on the decision and, for recall, as a learning of its own. This keeps the two alike."""

from __future__ import annotations

from .. import clock
from ..item import OUTCOMES, REWRITTEN, TAKEN_BACK, Item
from ..recall import revisit
from ..store import endings, links, read, write
from ..store.database import Store
from ..store.gate import Writer

MOST_LINKS = 200


def key_of(store: Store, decision: Item) -> str:
    """Return the key of its lesson. Each try has its own, so that a later success does not erase a warning."""
    number = sum(choice.status in OUTCOMES for choice in revisit.choices(store, decision)[:-1]) + 1
    return f"{decision.id}.lesson-{number}" if number > 1 else f"{decision.id}.lesson"


def follow(store: Store, old: Item, new: Item, by: Writer, *, is_undone: bool = False) -> None:
    """After a lesson or a decision's copy of it has changed, change the other one too.

    A choice that is tried again loses its lesson and keeps the learning. An outcome that `is_undone`, or is
    corrected without a new lesson, loses both.
    """
    if new.kind == "learning" and new.text != old.text:
        for decision in _linked(store, new, "decision"):
            if decision.details.get("lesson") == old.text:
                write.put(store, _address(decision) | {"details": {"lesson": new.text}}, by)
                write.adjust(store, new, details=new.details | {REWRITTEN: True})
    elif new.kind == "decision" and (lesson := new.details.get("lesson")) != old.details.get("lesson"):
        own = key_of(store, new)
        for learning in _linked(store, new, "learning"):
            if learning.id == own and lesson:
                if learning.ended == TAKEN_BACK:
                    endings.put_back(store, learning)
                write.put(store, _address(learning) | {"text": str(lesson), "details": {REWRITTEN: ""}}, by)
            elif (is_undone or new.status in OUTCOMES) and learning.id == own:
                endings.end(store, [learning], TAKEN_BACK, clock.now())


def _linked(store: Store, item: Item, kind: str) -> list[Item]:
    rows = [n for n, relation, _ in links.neighbours(store, item.n, MOST_LINKS) if relation == links.LEARNED_FROM]
    return read.numbered(store, rows, read.Filter(kind=kind))


def _address(item: Item) -> dict[str, object]:
    return {"kind": item.kind, "id": item.id, "project": item.project}
