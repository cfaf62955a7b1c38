"""Reads a stored item the way a statement is read, so that the two can be compared."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from ...item import Item
from ...text.values import values_in
from .claims import PLACE, THING, Claim, read_claim, with_role
from .languages import language_of
from .topics import Vocabulary, subject_words, topic_words


class Held:
    def __init__(self, key: str, text: str, keywords: str) -> None:
        self.claim = _claim_in(text)
        self.current = text.replace(self.claim.former, "")  # "prefers tabs over spaces" does not hold spaces
        language = self.claim.language
        self.key = topic_words(re.sub(r"[._/:-]", " ", key), language, with_values=True)
        self.subject = subject_words(self.claim)
        self.topic = topic_words(text, language)
        labels = self.key + self.subject + topic_words(keywords, language)
        self.labels = Vocabulary(labels)  # what it is about
        self.words = Vocabulary(labels + topic_words(text, language, with_values=True))  # all that it mentions
        self.sorts = {value.sort for value in values_in(text) if value.text not in self.claim.subject}
        self.sorts |= self.claim.sorts if self.claim.value else {PLACE, THING}

    @property
    def name(self) -> list[str]:
        """The key's words without the first, which is mostly a category."""
        return self.key[1:] or self.key


def held(item: Item) -> Held:
    return _read(item.id, item.text, item.keywords)


_read = lru_cache(maxsize=2_000)(Held)


def _claim_in(text: str) -> Claim:
    language = language_of(text)
    claim = read_claim(re.split(r"(?<=\w{4})\. |; ", text)[0].rstrip("."), language)
    if claim.is_complete:
        return claim
    unspoken = read_claim(f"user {claim.text}", language)  # "Lives in Bern"
    return unspoken if unspoken.value else with_role(replace(claim, subject="", relation="", value=""))
