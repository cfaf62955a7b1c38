"""Finds the corrections that the user had to repeat, for `brief` to point out."""

from __future__ import annotations

from typing import NamedTuple

from ..clock import local_day
from ..item import USER, Item
from ..store import read
from ..store.database import Store
from ..store.read import Filter
from ..text import advice, compare

MOST_COMPARED = 2_000  # the newest corrections; each is compared with the others


class Repeated(NamedTuple):
    sentence: str  # as it was said last
    messages: list[Item]  # the last of each conversation, oldest first


def repeated(store: Store, only: Filter, conversations: int) -> list[Repeated]:
    """The corrections that were given in at least so many conversations, the most frequent first."""
    messages = read.walk(store, only.also(kind="message", speaker=USER))
    said = [(message, sentence) for message in messages for sentence in advice.corrections_in(message.text)]
    groups: dict[compare.Gist, dict[str, tuple[Item, str]]] = {}
    for message, sentence in sorted(said, key=lambda pair: pair[0].at)[-MOST_COMPARED:]:
        gist = compare.gist(advice.without_lead_in(sentence))
        like = next((known for known in groups if compare.are_near(known, gist)), gist)
        groups.setdefault(like, {})[message.session or local_day(message.at)] = (message, sentence)
    often = [
        sorted(each.values(), key=lambda pair: pair[0].at) for each in groups.values() if len(each) >= conversations
    ]
    found = [Repeated(advice.without_lead_in(each[-1][1]), [message for message, _ in each]) for each in often]
    return sorted(found, key=lambda correction: -len(correction.messages))
