"""Items, hits and histories as the page is sent them: of a bounded size, but for the one item that is opened."""

from __future__ import annotations

from itertools import pairwise

from ... import clock
from ...item import ENDS, FIELDS, FROM_AGENT, POLICIES, QUOTE, SAID_IN, TIMES, Item, Record
from ...recall import activation
from ...recall.hit import Hit
from ...recall.quoting import passage
from ...records import hex_hash
from ...store import read, revisions, usage, write
from ...store.database import Store
from ...text import differences, inert

EXCERPT = 320  # bytes of a text in a list
LONGEST_QUOTE = 3_000  # bytes of a source message
MOST_VERSIONS = 50
_ON_CARD = ("n", "kind", "id", "project", "category", "status", "pinned", "source", "speaker", "layer")
_COMPARED = tuple(
    name for name in FIELDS if name not in ("text", "details", "origin", "learned_in", "ended_at", *TIMES)
)


def card(item: Item) -> Record:
    """`ended` says why it has left recall, if it has."""
    return (
        {name: getattr(item, name) for name in _ON_CARD}
        | {name: clock.iso(getattr(item, name)) for name in TIMES}
        | {"wording": wording(item), "unconfirmed": item.is_unconfirmed, "has_session": bool(item.session)}
        | {"source": _source(item), "title": excerpt(item.title), "text": excerpt(item.text)}
        | {name: detail(item, name) for name in ("resolution", "lesson")}
        | {
            "question": detail(item, "context") if item.kind == "decision" else "",
            **{name: None if (end := getattr(item, name)) is None else clock.iso(end) for name in ENDS},
            "ended": item.has_ended(clock.now()) and (item.ended or "expired"),
        }
    )


def hit(found: Hit) -> Record:
    """A card that shows the matching passage, with the reasons for its place."""
    reasons = {"score": found.score, "signals": found.signals, "left_out": found.left_out}
    matching = {"text": passage(found, EXCERPT)} if len(found.text) > EXCERPT else {}
    return card(found.item) | matching | reasons | {"outdated": "outdated" in found.signals}


def page(cards: list[Record], size: int) -> Record:
    """From up to one card more than a page holds."""
    return {"items": cards[:size], "more": len(cards) > size}


def whole(store: Store, item: Item) -> Record:
    """All that is known of one item, but for its links."""
    level = activation.levels(store, [item], clock.now())[item.n]
    uses = sum(weight for _, weight in usage.of(store, [item.n]).get(item.n, ([], 0.0))[0])
    return (
        {name: getattr(item, name) for name in FIELDS}
        | evidence(store, item)
        | {"text": item.text, "title": item.title, "details": _public(item.details)}
        | {
            "statuses": POLICIES[item.kind].statuses,
            "position": item.position,
            "activation": {"level": level, "dormant": activation.DORMANT, "uses": uses},
            "versions": _versions([*revisions.states(store, item), item]),
        }
    )


def evidence(store: Store, item: Item) -> Record:
    """A card with what helps to judge it: the message that it came from, and the values proposed in its place."""
    holders = read.holders_of_key(store, key) if isinstance(key := item.details.get(SAID_IN), str) else []
    # A global item can come from any project's conversation.
    messages = [holder for holder in holders if holder.kind == "message"]
    origin = max(messages, key=lambda message: message.project == item.project, default=None)
    text, proposals = item.text, write.conflicts(store, item)
    return card(item) | {
        "origin": origin and card(origin) | {"text": inert.cut(origin.text, LONGEST_QUOTE)},
        "quote": detail(item, QUOTE),
        "times_given": usage.times_handed(store, item),
        "stamp": stamp(store, item),
        "proposals": [each | {"diff": differences.between(text, each["text"])} for each in proposals[::-1]],
    }


def stamp(store: Store, item: Item) -> str:
    """Changes with all that an edit or a verdict could overwrite unseen, but not with a pin or a rating."""
    edited = (item.text, item.title, item.category, item.keywords, item.status, item.importance)
    return hex_hash(edited, _public(item.details), item.expires, item.ended, write.conflicts(store, item))[:16]


def wording(item: Item) -> str:
    """Return a hash of what an item says, by which `forget` knows that the user has seen it."""
    return hex_hash(item.title, item.text)[:16]


def detail(item: Item, name: str) -> str:
    return excerpt(str(item.details.get(name) or ""))


def _versions(states: list[Item]) -> list[Record]:
    """Newest first, each against the one before it. They are numbered as `revert --to` counts."""
    steps = list(enumerate(pairwise([states[0], *states]), 1))[-MOST_VERSIONS:]
    return [
        {
            "number": number,
            "at": clock.iso(new.updated_at),
            "source": _source(new),
            "diff": differences.between(old.text, new.text),
            "changes": _changes(_compared(old), _compared(new)),
        }
        for number, (old, new) in reversed(steps)
    ]


def _compared(item: Item) -> Record:
    expiry = {"expires": "never" if item.expires is None else clock.local_time(item.expires)}
    return _public(item.details) | {name: getattr(item, name) for name in _COMPARED} | expiry


def _changes(old: Record, new: Record) -> list[tuple[str, str, str]]:
    changed = (name for name in old | new if old.get(name) != new.get(name))
    return [(name, excerpt(str(old.get(name, ""))), excerpt(str(new.get(name, "")))) for name in changed]


def _public(details: Record) -> Record:
    return {name: value for name, value in details.items() if not name.startswith("_")}


def excerpt(text: str) -> str:
    return inert.cut(inert.one_line(text[: 2 * EXCERPT]), EXCERPT)


def _source(item: Item) -> str:
    return item.source or ("written by an agent" if item.origin == FROM_AGENT else "")
