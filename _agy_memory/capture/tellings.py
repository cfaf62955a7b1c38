"""Finds the turns and tool events that tell an item: those that stated it, or give its value about its subject."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from ..item import ENDED, HISTORY, KNOWLEDGE, ORIGIN, TRUST, USER, WITHDRAWN, Item
from ..store import conversations, endings, index, markers, read, revisions
from ..store.database import Store
from ..store.read import Filter
from ..text import identifiers, lexicon, sentences
from ..text.terms import SECTION
from ..text.words import Word, content_terms, language_of, without_stops, words_of
from .rules import comparison
from .rules.topics import is_slight, topic_words

MOST_TERMS = 200  # the start of a long text stands for it
NEAR = 12  # terms between a value and its subject; a long reply has any two words somewhere
SHARE = 0.75  # of the terms of a text without a value, which a message must hold. A question holds most of them too.
MOST_CANDIDATES = 50

_COUNT = r"(?i)(\S*) {} ([a-z]{{2,}}[^\Ws]s|ms|[kmg]b|px)\b"  # "exceed 3000 requests"
_LEADS_TO_A_VALUE = r"(?i)on|at|is|to|.*[:=]"

_COMMONPLACE = ("127.", "0.0.0.0", "255.", "0:0:0:0:0:0:0:", "1.1.1.1", "8.8.")  # addresses that are nobody's own


class Gist(NamedTuple):
    """What a text says, as terms, the most telling first. Without a `value`, all of them are its `subject`."""

    subject: list[str]
    value: list[str]
    is_unique: bool  # whether the value names its subject by itself, as an address does


def of(store: Store, item: Item) -> list[Item]:
    """Whole turns and tool events, oldest first, for each value that the item has had."""
    if item.layer == HISTORY:
        return []
    found = []
    for state in (item, *revisions.states(store, item)):
        found += [*_origins(store, state), *_telling(store, state, _gist(store, state))]
    return endings.with_partners(store, found)


def mentions(store: Store, item: Item) -> list[Item]:
    """All that holds the item's value, whatever it is about."""
    gists = (_gist(store, state) for state in (item, *revisions.states(store, item)))
    telling = [gist.value for gist in gists if any(len(term) > 3 and not _is_everyday(term) for term in gist.value)]
    groups = [(layer, [[term] for term in value]) for value in telling for layer in (KNOWLEDGE, HISTORY)]
    return list(read.fetch(store, sorted({n for layer, terms in groups for n in index.holders(store, layer, *terms)})))


def mark_forgotten(store: Store, item: Item, at: float) -> None:
    """Keep the item's values from coming back under another key, out of anything that was said before."""
    for state in (item, *revisions.states(store, item)) if item.layer == KNOWLEDGE else ():
        subject, value, is_unique = _gist(store, state)
        if subject and value:
            is_address = is_unique and identifiers.classify(value[0])[0] in identifiers.ADDRESSES
            # Never both, since two fingerprints would narrow the value down twice as far.
            of_value = markers.of_address(value[0]) if is_address else markers.of_value(subject[0], value[0])
            for hashed in (markers.of_value(subject[0]), of_value):
                markers.mark(store, hashed, at, markers.VALUE)


def withdraw(store: Store, what: str, project: str, at: float) -> list[Item]:
    """Take the one item that some words clearly mean out of recall, with all that tells it. Returns that item."""
    terms = set(content_terms(what))
    store.settle()
    groups = [[term] for term in terms]
    only = Filter(project, until=at + 1)
    numbers = index.newest_holders(store, KNOWLEDGE, groups, only, MOST_CANDIDATES) if terms else []
    named = [item for item in read.numbered(store, numbers) if not item.is_placeholder]
    if len(named) > 1:  # "my dentist" is not my sister's dentist
        named = [item for item in named if terms == set(content_terms(comparison.held(item).claim.subject))]
    if len(named) != 1 or ENDED in named[0].details or named[0].kind == "procedure":
        return []
    return endings.end(store, [named[0], *of(store, named[0])], WITHDRAWN, at)[:1]


def _gist(store: Store, item: Item) -> Gist:
    words = words_of(item.text)
    words = list({word.term: word for word in without_stops(words, language_of(words))[:MOST_TERMS]}.values())
    claim = comparison.held(item.but(text=item.text[: comparison.LONGEST_ITEM])).claim
    about = set(content_terms(claim.subject))
    given = [word for word in words if word.term not in about] if len(item.text) <= comparison.LONGEST_ITEM else []
    named = [word for word in given if word.term in content_terms(claim.value)] if claim.is_complete else []
    value = [word for word in given if word.shape in (*identifiers.EXACT_SHAPES, identifiers.NUMBER)]
    value = value or [word for word in named if not _is_everyday(word.term)] or named
    others = [word for word in words if word not in value]
    if value:
        told = set(content_terms(" ".join(topic_words(item.text, claim.language))))
        telling = [word for word in others if word.term in told and not is_slight(word.spelling)]
        others = [word for word in telling if word.term in about] or telling or others
        others = others or without_stops(words_of(item.id.replace(".", " ")), "")
    is_unique = any(map(_is_unique, value)) and all(
        each == item.n for each in index.holders(store, KNOWLEDGE, *([word.term] for word in value))
    )
    return Gist(_most_telling_first(others), _most_telling_first(value), is_unique)


def _most_telling_first(words: list[Word]) -> list[str]:
    return [word.term for word in sorted(words, key=lambda word: (not _is_unique(word), _is_everyday(word.term)))]


def _is_everyday(term: str) -> bool:
    return lexicon.look_up(lexicon.ENGLISH_STEM + term) is not None


def _is_unique(word: Word) -> bool:
    """Whether nothing else would be called so. A port or a version is shared by many things."""
    if word.shape in identifiers.ADDRESSES:
        return not word.term.startswith(_COMMONPLACE)
    is_code = word.shape in (identifiers.CODE, identifiers.NUMBER) and not word.term.endswith("000")
    return is_code and len(word.term) >= 7 and sum(map(str.isdecimal, word.term)) >= 4 and not _is_date(word)


def _is_date(word: Word) -> bool:
    return word.term.startswith(("19", "20")) and word.term.replace("-", "").isdecimal()


def _origins(store: Store, state: Item) -> list[Item]:
    """The message that a value was extracted from, in whatever words."""
    if state.source not in TRUST:
        return []
    moment = {"since": state.updated_at - 1e-4, "until": state.updated_at + 1e-4}
    said = Filter(kind="message", session=state.session, speaker=USER).also(**moment)
    by_key = read.holders_of_key(store, str(state.details.get(ORIGIN, "")))
    return by_key + (read.newest(store, said) if state.session else [])


def _telling(store: Store, item: Item, gist: Gist) -> Iterator[Item]:
    if not gist.value and len(gist.subject) < 2:
        return  # a lone word says nothing without its key
    rare = gist.subject[: len(gist.subject) - _needed(gist) + 1]
    numbers = index.holders(store, HISTORY, *([[term] for term in gist.value] or [rare]))
    only = Filter(project=None if gist.is_unique else item.project or None)
    for start in range(0, len(numbers), read.PAGE):
        found = index.fetch(store, numbers[start : start + read.PAGE], only)
        partners = conversations.partners(store, [entry.n for entry, _, _ in found])
        beside = {it.n: packed for it, _, packed in index.fetch(store, list(partners.values()), read.ALL)}
        for entry, _, packed in found:
            is_recorded = entry.kind == "message" or entry.source in TRUST
            is_near = is_recorded and _tells(gist, packed, beside.get(partners.get(entry.n, 0), ""))
            if is_near and not _means_another(entry.text, item, gist):
                yield entry


def _tells(gist: Gist, packed: str, partner: str) -> bool:
    """Whether a text has the value near the subject. A short other side of its turn may name that: "It is 4711"."""
    terms = packed.split(SECTION)[1].split()
    if gist.is_unique:
        return True
    if not gist.value:
        return len(set(gist.subject).intersection(terms)) >= _needed(gist)
    asked = set(partner.split()) if partner.count(" ") <= 2 * NEAR else set()
    places = [at for at, term in enumerate(terms) if gist.value[0] in term]  # it may be a part of an address
    windows = (" ".join(terms[max(at - NEAR, 0) : at + NEAR + 1]) for at in places)
    around = (
        asked | {part for term in window.split() for part in (term, *identifiers.pieces(term))} for window in windows
    )
    needed = max(_needed(gist), 1)
    return any(near.issuperset(gist.subject[:1]) and len(near.intersection(gist.subject)) >= needed for near in around)


def _means_another(text: str, item: Item, gist: Gist) -> bool:
    """Whether each sentence that has the value counts something with it, or gives it to a subject of its own."""
    if gist.is_unique or not gist.value:
        return False
    value = gist.value[0]
    ours = set(content_terms(f"{item.id.replace('.', ' ')} {item.text} {item.keywords}"))

    def is_of_another(sentence: str) -> bool:
        counts = [
            before
            for before, counted in re.findall(_COUNT.format(re.escape(value)), sentence)
            if ours.isdisjoint(content_terms(f"{before} {counted}")) and not re.fullmatch(_LEADS_TO_A_VALUE, before)
        ]
        if value.isdecimal() and len(counts) == sentence.count(value) > 0:
            return True
        theirs = comparison.held(item.but(text=sentence[: comparison.LONGEST_ITEM]))
        subject = content_terms(theirs.claim.subject)
        is_named = len(theirs.subject) > 1 or not all(map(_is_everyday, subject))
        is_ours = gist.subject[0] in content_terms(sentence) or not ours.isdisjoint(subject)
        return theirs.claim.is_complete and is_named and not is_ours

    giving = [each for each in sentences.split(text) if any(value in term for term in content_terms(each))]
    return bool(giving) and all(map(is_of_another, giving))


def _needed(gist: Gist) -> int:
    """How many of the subject's terms a text must hold."""
    return ceil(len(gist.subject) * (0.5 if gist.value else SHARE))
