"""Shape items, hits and histories for the page: of a bounded size, but for the one item that is opened."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import pairwise

from ... import clock
from ...item import ENDS, FIELDS, POLICIES, TIMES, Detail, Item, Origin, Record, public
from ...recall import activation
from ...recall.hit import Hit
from ...recall.quoting import passage
from ...records import hex_hash
from ...store import read, revisions, usage, write
from ...store.database import Store
from ...text import display
from ...text.display import ELLIPSIS
from ...text.identifiers import common_start

EXCERPT = 320  # bytes of a text in a list
LONGEST_QUOTE = 3_000  # bytes of a source message
MOST_VERSIONS = 50
_ON_CARD = ("n", "kind", "id", "project", "category", "status", "pinned", "source", "speaker", "layer")
_COMPARED = [name for name in FIELDS if name not in ("text", "details", "origin", "learned_in", "ended_at", *TIMES)]


def card(item: Item) -> Record:
    """Return an item as lists show it. `ended` says why it has left recall, if it has."""
    times = {name: getattr(item, name) for name in (*TIMES, *ENDS)}
    fields = {name: getattr(item, name) for name in _ON_CARD}
    fields |= {name: None if at is None else clock.iso(at) for name, at in times.items()}
    fields |= {"wording": text_hash(item), "unconfirmed": item.is_unconfirmed, "has_session": bool(item.session)}
    fields |= {"source": _source(item), "title": excerpt(item.title), "text": excerpt(item.text)}
    fields |= {name: detail(item, name) for name in ("resolution", "lesson")}
    fields["question"] = detail(item, "context") if item.kind == "decision" else ""
    return fields | {"ended": item.has_ended(clock.now()) and (item.ended or "expired")}


def hit(found: Hit) -> Record:
    """Return a card that shows the matching passage, with the reasons for its place."""
    reasons = {"score": found.score, "signals": found.signals, "left_out": found.left_out}
    matching = {"text": passage(found, EXCERPT)} if len(found.text) > EXCERPT else {}
    return card(found.item) | matching | reasons | {"outdated": "outdated" in found.signals}


def page(cards: list[Record], size: int) -> Record:
    """Return a page, from up to one card more than it holds."""
    return {"items": cards[:size], "more": len(cards) > size}


def whole(store: Store, item: Item) -> Record:
    """Return all that is known of one item, but for its links."""
    level = activation.levels(store, [item], clock.now())[item.n]
    uses = sum(weight for _, weight in usage.of(store, [item.n])[item.n][0])
    fields = {name: getattr(item, name) for name in (*FIELDS, "position")} | evidence(store, item)
    fields |= {"text": item.text, "title": item.title, "details": public(item.details)}
    fields["activation"] = {"level": level, "dormant": activation.DORMANT, "uses": uses}
    fields["statuses"] = POLICIES[item.kind].statuses
    return fields | {"versions": _versions(revisions.with_present(store, item))}


def evidence(store: Store, item: Item) -> Record:
    """Return a card with what helps to judge it: the message that it came from, and any values proposed instead."""
    # A global item can come from any project's conversation.
    messages = [holder for holder in read.source_messages(store, item) if holder.kind == "message"]
    origin = max(messages, key=lambda message: message.project == item.project, default=None)
    text, proposals = item.text, write.conflicts(store, item)
    return card(item) | {
        "origin": origin and card(origin) | {"text": display.cut(origin.text, LONGEST_QUOTE)},
        "quote": detail(item, Detail.QUOTE),
        "times_given": usage.times_handed(store, item),
        "stamp": stamp(store, item),
        "proposals": [each | {"diff": differences(text, each["text"])} for each in proposals[::-1]],
    }


def stamp(store: Store, item: Item) -> str:
    """Return a hash of all that an edit or a verdict could overwrite unseen. A pin or a rating does not count."""
    edited = (item.text, item.title, item.category, item.keywords, item.status, item.importance)
    return hex_hash(edited, public(item.details), item.expires, item.ended, write.conflicts(store, item))[:16]


def text_hash(item: Item) -> str:
    """Return a hash of what an item says, by which `forget` knows that the user has seen it."""
    return hex_hash(item.title, item.text)[:16]


def detail(item: Item, name: str) -> str:
    return excerpt(str(item.details.get(name) or ""))


def _versions(states: list[Item]) -> list[Record]:
    """Return an item's versions, newest first, each against the one before, numbered as `revert --to` counts."""
    steps = list(enumerate(pairwise([states[0], *states]), 1))[-MOST_VERSIONS:]
    return [
        {
            "number": number,
            "at": clock.iso(new.updated_at),
            "source": _source(new),
            "diff": differences(old.text, new.text),
            "changes": _changes(_compared(old), _compared(new)),
        }
        for number, (old, new) in reversed(steps)
    ]


def _compared(item: Item) -> Record:
    expiry = {"expires": "never" if item.expires is None else clock.local_time(item.expires)}
    return public(item.details) | {name: getattr(item, name) for name in _COMPARED} | expiry


def _changes(old: Record, new: Record) -> list[tuple[str, str, str]]:
    changed = (name for name in old | new if old.get(name) != new.get(name))
    return [(name, excerpt(str(old.get(name, ""))), excerpt(str(new.get(name, "")))) for name in changed]


def excerpt(text: str) -> str:
    return display.excerpt(text, EXCERPT)


def _source(item: Item) -> str:
    return item.source or ("written by an agent" if item.origin == Origin.AGENT else "")


SAME, REMOVED, ADDED = "same", "removed", "added"
MOST_COMPARED = 400  # pieces on each side, because difflib's cost grows with their square or worse
LONGEST_RUN = {SAME: 300, REMOVED: 5_000, ADDED: 5_000}  # characters; of a longer one, the two ends are shown

_PIECES = (re.compile(r"[^\n]*\n|[^\n]+"), re.compile(r"\S+|\s+"))  # lines, then words

Run = tuple[str, str]  # SAME, REMOVED or ADDED, and the text


def differences(old: str, new: str) -> list[Run]:
    runs: list[Run] = []
    for change, text in _runs(old, new, _PIECES):
        if runs and runs[-1][0] == change:
            runs[-1] = (change, runs[-1][1] + text)
        elif text:
            runs.append((change, text))
    return [(change, _ends(text, LONGEST_RUN[change])) for change, text in runs]


def _runs(old: str, new: str, cutters: tuple[re.Pattern[str], ...]) -> list[Run]:
    """Compare by the first cutter's pieces, and within those that differ by the next one's."""
    if not (cutters and old and new):
        return [(REMOVED, old), (ADDED, new)]
    before, after = cutters[0].findall(old), cutters[0].findall(new)
    runs, left, right = [], 0, 0
    for start, other_start, length in _matches(before, after):
        same = "".join(before[start : start + length])
        if same.isspace() and 0 < start < len(before) - length:
            continue  # a space between two changed words is part of one change
        runs += _runs("".join(before[left:start]), "".join(after[right:other_start]), cutters[1:])
        runs.append((SAME, same))
        left, right = start + length, other_start + length
    return runs


def _matches(before: list[str], after: list[str]) -> list[tuple[int, int, int]]:
    """Return where equal stretches start in each list, and their lengths. The last one ends both lists."""
    head = common_start(before, after)
    tail = common_start(before[head:][::-1], after[head:][::-1])
    one, other = before[head : len(before) - tail], after[head : len(after) - tail]
    is_short = max(len(one), len(other)) <= MOST_COMPARED
    middle = SequenceMatcher(None, one, other).get_matching_blocks()[:-1] if is_short else []
    inner = [(head + start, head + other_start, length) for start, other_start, length in middle]
    return [(0, 0, head), *inner, (len(before) - tail, len(after) - tail, tail)]


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} {ELLIPSIS} {text[-limit // 2 :]}"
