"""Takes items out of recall, and puts them back. They stay stored, with the time and the reason among their details."""

from __future__ import annotations

from ..item import DRAWN, ENDED, EXPIRES, Item
from . import conversations, queue, read, write
from .database import Store

_MOMENT = 1e-6  # seconds; a state that is so much later is not undone by an earlier export


def with_partners(store: Store, entries: list[Item]) -> list[Item]:
    """The whole turns of some messages, with the events that quote them, oldest first. Other items stand alone."""
    found = {entry.n: entry for entry in entries}
    for start in range(0, len(entries), read.PAGE):
        partners = conversations.partners(store, [entry.n for entry in entries[start : start + read.PAGE]])
        found |= {entry.n: entry for entry in read.numbered(store, list(partners.values()))}
    for message in [entry for entry in found.values() if entry.kind == "message"]:
        for key in conversations.keys_from(store, message.id + DRAWN):
            found |= {event.n: event for event in read.holders_of_key(store, key) if event.project == message.project}
    return [entry for _, entry in sorted(found.items())]


def end(store: Store, items: list[Item], reason: str, at: float) -> list[Item]:
    """End those that are still current. Their common time ties them together for `resume`."""
    current = [item for item in items if not item.has_ended(at)]
    queue.drop_messages(store, current)
    return [_changed(store, item, item.details | {EXPIRES: at, ENDED: reason}) for item in current]


def resume(store: Store, item: Item) -> None:
    """Put back the messages that left recall together with an item."""
    if reason := item.details.get(ENDED):
        together = f"instr(details, '{ENDED}') AND json_extract(details, '$.{EXPIRES}') = ? AND n != ?"
        for entry in read.where(store, together, item.details.get(EXPIRES), item.n):
            if entry.details.get(ENDED) == reason and entry.kind in ("message", "event"):
                _changed(store, entry, {name: it for name, it in entry.details.items() if name not in (EXPIRES, ENDED)})


def _changed(store: Store, item: Item, details: dict[str, object]) -> Item:
    return write.adjust(store, item, details=details, updated_at=round(item.updated_at + _MOMENT, 6))
