"""`show` and `list`: items as records, by key or by filters, with what stands around them."""

from __future__ import annotations

from ..item import QUOTE, SAID_IN, Item, Record
from ..records import count_argument, to_record
from ..store import conversations, links, read, transfer
from ..store.database import Store
from ..store.read import Filter
from . import quoting

MOST_AROUND = 50  # turns on each side of a message
LONGEST_REASON = 200  # bytes


def one(store: Store, item: Item, seen_from: str, *, history: bool, around: int | None) -> Record:
    """An item's record with its links and conflicts, and on request its revisions and the turns around it."""
    record = transfer.whole_record(store, item) | {"links": links.of(store, item, seen_from)}
    if item.is_note:
        record |= {"quote": item.details[QUOTE], "turn": item.details[SAID_IN]}
    if around is not None:
        turns = conversations.turns_around(store, item, count_argument(around, "around", MOST_AROUND, least=0))
        record["turns"] = [to_record(message) for message in turns]
    revisions = record.pop("revisions", [])
    return record | {"revisions": revisions} if history else record


def newest(store: Store, only: Filter, limit: int, offset: int) -> list[Record]:
    """The records of items, then on the first page those of their links. The edits of a file say `why`."""
    items = [item for item in read.newest(store, only, limit, offset) if not item.is_placeholder]
    for item in items if "file" in only.conditions else ():
        if item.is_logged_action and (prompt := conversations.prompt_before(store, item)):
            item.details["why"] = quoting.of_prompt(prompt.text, {}, LONGEST_REASON)
    return [*map(to_record, items), *([] if offset else links.every(store, only, limit, mentions=False))]
