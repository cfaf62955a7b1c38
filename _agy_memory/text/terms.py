"""What the index holds for an item. Changing the result needs a migration that rebuilds the index."""

from __future__ import annotations

from ..item import Item, Value
from . import advice, lexicon
from .memo import Memo
from .stems import german_stem
from .words import ENGLISH, PLAIN, WORD, Word, language_of, without_stops, words_of

SECTION = " | "
SPEAKER = "@"  # marks the name of who wrote a message; no word starts with it
# Marks by which recall finds, or passes over, a sort of item at the cost of one term. No word starts with `%`.
RULE = "%rule"  # the user orders or forbids something
TRAP = "%trap"  # it warns of something about a file
STEP = "%step"  # an event that holds no lesson: an edit or a command, or a sentence out of a message


class Terms:
    """`packed` has three sections: the terms of the labels, those of the text in order, and other forms of both."""

    def __init__(self, item: Item) -> None:
        body = words_of(" ".join([item.text, *_strings(item.details)]))
        language = language_of(body)
        labels, body = without_stops(words_of(_labels(item)), language), without_stops(body, language)
        inner = [part for word in labels + body if word.parts for part in word.within()]
        every = labels + body + inner
        other = [word.term for word in inner]
        # Keywords are often in the other language than the text.
        foreign = [word for word in (labels if language == ENGLISH else every) if word.shape == WORD]
        other += [form for word in foreign for form in GERMAN_FORMS[word.spelling] if form != word.term]
        if item.speaker not in ("", "user", "assistant"):
            other += [SPEAKER + word.term for word in words_of(item.speaker) if "'" not in word.term]
        other += _marks(item)
        sections = (_terms(labels), _terms(body), other)
        self.packed, self.distinct = SECTION.join(map(" ".join, sections)), set[str]().union(*sections)
        self.length = len(labels) + len(body)
        self.spellings = {word.spelling for word in set(every) if word.shape == WORD and 4 <= len(word.spelling) <= 40}


def is_english(word: Word) -> bool:
    return lexicon.look_up(lexicon.ENGLISH_STEM + word.term) is not None


def _marks(item: Item) -> list[str]:
    if item.is_logged_action:
        return [STEP] if item.is_routine else []
    if item.is_drawn and item.category != "todo" and "resolution" not in item.details:
        return [STEP]
    has_rule = item.speaker == "user" and advice.rules_in(item.text)
    has_trap = advice.traps_in("\n".join([item.text, *_strings(item.details)]))
    return [mark for mark, holds in ((RULE, has_rule), (TRAP, has_trap)) if holds]


def _labels(item: Item) -> str:
    """A key that is made of words says what the item is about. The key of a message or an event is only a number."""
    key = "" if item.kind in ("message", "event") else item.id
    category = "" if item.category == "general" else item.category
    return " ".join((f"{key} {category}".translate(_KEY_SIGNS), item.title, item.keywords))


def _strings(value: Value) -> list[str]:
    """The texts in an item's details, without those under a name that starts with `_`: they are bookkeeping."""
    if isinstance(value, dict):
        value = [inner for name, inner in value.items() if not name.startswith("_")]
    if isinstance(value, list):
        return [text for inner in value for text in _strings(inner)]
    return [value] if isinstance(value, str) else []


def _terms(words: list[Word]) -> list[str]:
    return [word.term for word in words]


def _german_forms(spelling: str) -> tuple[str, ...]:
    if not spelling.isascii():
        return ()
    parts = [] if is_english(PLAIN[spelling]) else lexicon.compound_parts(spelling)
    return tuple(dict.fromkeys(lexicon.german_term(german_stem(part)) for part in (spelling, *parts)))


_KEY_SIGNS = str.maketrans("._/:", "    ")
GERMAN_FORMS = Memo(_german_forms)
