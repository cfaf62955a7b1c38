"""Make an item's terms for the index, and its key. Other terms need a migration that rebuilds the index."""

from __future__ import annotations

from functools import lru_cache

from ..item import Item, texts_in
from ..records import hex_hash
from . import advice, lexicon
from .lexicon import CACHED_WORDS, german_stem
from .words import ENGLISH, STOP, WORD, language_of, plain_word, without_stops, words_of

SECTION = " | "
SPEAKER = "@"  # marks the name of who wrote a message; no word starts with it
# Marks by which recall finds, or passes over, a sort of item at the cost of one term. No word starts with `%`.
RULE = "%rule"  # the user orders or forbids something
TRAP = "%trap"  # it warns of something about a file
STEP = "%step"  # an event that holds no lesson: an edit or a command, or a sentence out of a message


class Terms:
    """Hold an item's terms. `packed` has three sections: its labels, its text in order, and other forms of both."""

    def __init__(self, item: Item) -> None:
        body = words_of(" ".join([item.text, *texts_in(item.details)]))
        language = language_of(body)
        labels, body = without_stops(words_of(_labels(item)), language), without_stops(body, language)
        inner = [part for word in labels + body if word.parts for part in word.within()]
        every = labels + body + inner
        other = [word.term for word in inner]
        # Keywords are often in the other language than the text.
        foreign = [word for word in (labels if language == ENGLISH else every) if word.shape == WORD]
        other += [form for word in foreign for form in german_forms(word.spelling) if form != word.term]
        if item.speaker not in ("", "user", "assistant"):
            other += [SPEAKER + word.term for word in words_of(item.speaker) if "'" not in word.term]
        other += _marks(item)
        sections = ([word.term for word in labels], [word.term for word in body], other)
        self.packed, self.distinct = SECTION.join(map(" ".join, sections)), set[str]().union(*sections)
        self.length = len(labels) + len(body)
        self.spellings = {word.spelling for word in set(every) if word.shape == WORD and 4 <= len(word.spelling) <= 40}


def _marks(item: Item) -> list[str]:
    if item.is_logged_action:
        return [STEP] if item.is_routine else []
    if item.is_excerpt and item.category != "todo" and "resolution" not in item.details:
        return [STEP]
    has_rule = item.speaker == "user" and advice.rules_in(item.text)
    has_trap = advice.traps_in("\n".join([item.text, *texts_in(item.details)]))
    return [mark for mark, holds in ((RULE, has_rule), (TRAP, has_trap)) if holds]


def _labels(item: Item) -> str:
    """Return an item's key, category, title and keywords. The key of a message or an event is only a number."""
    key = "" if item.kind in ("message", "event") else item.id
    category = "" if item.category == "general" else item.category
    return " ".join((f"{key} {category}".translate(_KEY_SIGNS), item.title, item.keywords))


@lru_cache(CACHED_WORDS)
def german_forms(spelling: str) -> tuple[str, ...]:
    """Return the terms of a word and of its parts, if it were German."""
    if not spelling.isascii():
        return ()
    parts = [] if lexicon.is_english(plain_word(spelling).term) else lexicon.compound_parts(spelling)
    return tuple(dict.fromkeys(lexicon.german_term(german_stem(part)) for part in (spelling, *parts)))


_KEY_SIGNS = str.maketrans("._/:", "    ")


def key_terms(key: str) -> frozenset[str]:
    words = words_of(key.translate(_KEY_SIGNS))
    plain = [inner for word in words for inner in (word.parts if word.shape == WORD and word.parts else [word])]
    return frozenset(word.term for word in plain if word.shape != STOP)


def has_generated_key(item: Item) -> bool:
    """Tell whether an item's key is one of `generated_key`, and so says nothing that its text does not."""
    _, dash, end = item.id.rpartition("-")
    return item.id.startswith(f"{item.kind}.") and bool(dash) and len(end) == 8 and not end.strip("0123456789abcdef")


def generated_key(kind: str, label: str, content: str) -> str:
    """Return a key such as `fact.nas-runs-immich-5f2a9c01`: the label's first words, and a hash of the content."""
    words = [word.spelling[:20] for word in words_of(label[:200]) if word.shape == WORD][:4]
    return f"{kind}.{'-'.join([*words, hex_hash(content)[:8]])}"
