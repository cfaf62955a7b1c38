"""Find where an item's value is mentioned: the turns and commands that state it, and all else that holds it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import ceil

from ..item import HISTORY, KNOWLEDGE, USER, Item
from ..text import identifiers, lexicon, sentences
from ..text.cues import VALUE_SORTS
from ..text.statements import without_request
from ..text.terms import SECTION
from ..text.words import Word, content_terms, content_words, without_stops, words_of, words_with_parts
from . import conversations, index, markers, read, revisions
from .database import Store, in_pages
from .read import Filter

LONGEST = 600  # characters; a longer text is no single value, and its start stands for it
NEAR = 12  # terms between a value and its subject; a long reply has any two words somewhere
SHARE = 0.75  # of the terms of a text without a value, which a message must hold. A question holds most of them too.
_LINKING = r"(?i) (?:is|are|was|runs|lives|listens|costs|moved|ist|sind|lautet|läuft|liegt|heißt|wohnt) |: | = "
_COUNT = r"(?i)(\S*) {} ([a-z]{{2,}}[^\Ws]s|ms|[kmg]b|px)\b"  # "exceed 3000 requests"
_LEADS_TO_A_VALUE = r"(?i)on|at|is|to|.*[:=]"
_GAP = "[ .,'’]?"  # between the digits of a number
_COMMONPLACE = ("127.", "0.0.0.0", "255.", "0:0:0:0:0:0:0:", "1.1.1.1", "8.8.")  # addresses that are nobody's own
_SORTS = frozenset(content_terms(f"{VALUE_SORTS} remember user"))


class Claim:
    """Hold what a text says as terms, the rarest first. Without a `value`, all of them are its `subject`."""

    def __init__(self, subject: list[str], value: list[str], is_unique: bool, phone: str) -> None:
        self.subject, self.value = subject, value
        self.is_unique = is_unique  # whether the value names its subject by itself, as an address does
        self.phone = phone  # the digits of the value, if it is a phone number


def turns_stating(store: Store, item: Item) -> list[Item]:
    """Return the whole turns and the commands that state any value that an item has had, oldest first."""
    if item.layer == HISTORY:
        return []
    found = []
    for state in (item, *revisions.states(store, item)):
        claim = _claim(store, state)
        stating = [*_source_messages(store, state), *_with_subject(store, state, claim)]
        stating += _with_phone(store, claim.phone)
        found += [*stating, *_in_later_turns(store, state, claim, stating)]
    return conversations.whole_turns(store, found)


def holders(store: Store, item: Item) -> list[Item]:
    """Return all that holds the item's value, whatever it is about."""
    claims = (_claim(store, state) for state in (item, *revisions.states(store, item)))
    values = [it.value for it in claims if any(len(term) > 3 and not lexicon.is_english(term) for term in it.value)]
    groups = [(layer, [[term] for term in value]) for value in values for layer in (KNOWLEDGE, HISTORY)]
    return list(read.fetch(store, sorted({n for layer, terms in groups for n in index.holders(store, layer, *terms)})))


def mark_forgotten(store: Store, item: Item, at: float) -> None:
    """Keep the item's values from coming back under another key, out of anything that was said before."""
    for state in (item, *revisions.states(store, item)) if item.layer == KNOWLEDGE else ():
        subject, value, is_unique, phone = vars(_claim(store, state)).values()
        if subject and value:
            address = phone or (value[0] if is_unique and identifiers.is_address(value[0]) else "")
            # Never both, since two fingerprints would narrow the value down twice as far.
            of_value = markers.of_address(address) if address else markers.of_value(subject[0], value[0])
            for hashed in (markers.of_value(subject[0]), of_value):
                markers.mark(store, hashed, at, markers.VALUE)


def subject_of(sentence: str) -> str:
    """Return the words before a sentence's "is" or the like; empty if it has none."""
    before, *after = re.compile(_LINKING).split(without_request(sentence), 1)
    return before if after else ""


def _claim(store: Store, item: Item) -> Claim:
    text = without_request(item.text[:LONGEST])
    words = list({word.term: word for word in content_words(text)}.values())
    about = set(content_terms(subject_of(text)))
    given = [word for word in words if word.term not in about] if len(item.text) <= LONGEST else []
    value = [word for word in given if word.shape in identifiers.VALUE_SHAPES or _is_unique(word)]
    if not value and (about or item.kind == "fact") and not item.is_rule:
        named = [word for word in given if word.term not in _SORTS]
        value = [word for word in named if not lexicon.is_english(word.term)][0 if about else -1 :]
        value = (value or named * bool(about)) if len(named) <= 4 and len(words) > 1 else []
    others = [word for word in words if word not in value]
    if value:
        specific = [word for word in others if word.term not in _SORTS]
        others = [word for word in specific if word.term in about] or specific or others
        others = others or without_stops(words_of(item.id.replace(".", " ")), "")
    groups = [[word.term] for word in value]
    is_unique = any(map(_is_unique, value)) and set(index.holders(store, KNOWLEDGE, *groups)) <= {item.n}
    phone = next(iter(identifiers.phone_numbers(text)), "") if value else ""
    return Claim(_rarest_first(others), _rarest_first(value), is_unique, phone)


def _rarest_first(words: list[Word]) -> list[str]:
    return [word.term for word in sorted(words, key=lambda word: (not _is_unique(word), lexicon.is_english(word.term)))]


def _is_unique(word: Word) -> bool:
    """Tell whether nothing else would be called so. A port or a version is shared by many things."""
    if identifiers.is_address(word.term):
        return not word.term.startswith(_COMMONPLACE)
    is_code = word.shape in (identifiers.CODE, identifiers.NUMBER) and not word.term.endswith("000")
    is_date = word.term.startswith(("19", "20")) and word.term.replace("-", "").isdecimal()
    return is_code and len(word.term) >= 7 and sum(map(str.isdecimal, word.term)) >= 4 and not is_date


def _source_messages(store: Store, state: Item) -> list[Item]:
    """Return the message that a value was learned from, in whatever words."""
    moment = {"since": state.updated_at - 1e-4, "until": state.updated_at + 1e-4}
    said = Filter(kind="message", session=state.session, speaker=USER).also(**moment)
    at_that_time = read.newest(store, said) if state.session and state.is_recorded else []
    return read.source_messages(store, state) + at_that_time


def _with_subject(store: Store, item: Item, claim: Claim) -> Iterator[Item]:
    """Yield the entries of history that give the value about its subject."""
    if not claim.value and len(claim.subject) < 2:
        return  # a lone word says nothing without its key
    rare = claim.subject[: len(claim.subject) - _needed(claim) + 1]
    numbers = index.holders(store, HISTORY, *([[term] for term in claim.value] or [rare]))
    only = Filter(project=None if claim.is_unique else item.project or None)
    for page in in_pages(numbers):
        found = index.fetch(store, page, only)
        partners = conversations.partners(store, [entry.n for entry, _, _ in found])
        beside = {it.n: packed for it, _, packed in index.fetch(store, list(partners.values()), read.ALL)}
        for entry, _, packed in found:
            is_near = _is_recorded(entry) and _states(claim, packed, beside.get(partners.get(entry.n, 0), ""))
            if is_near and not _means_another(entry.text, item, claim):
                yield entry


def _with_phone(store: Store, digits: str) -> list[Item]:
    """Return the entries of history that hold a phone number. The index does not know it in another spacing."""
    clause = "kind IN ('message', 'event') AND text GLOB ?"
    found = read.where(store, clause, "*".join(["", *digits, ""])) if digits else []
    return [it for it in found if digits in identifiers.phone_numbers(it.text) and _is_recorded(it)]


def _is_recorded(entry: Item) -> bool:
    return entry.kind == "message" or entry.is_recorded


def _in_later_turns(store: Store, item: Item, claim: Claim, stating: list[Item]) -> Iterator[Item]:
    """Yield what holds the bare value, in the conversations that knew it by then: they stated it, or were given it."""
    if not (value := [term for term in claim.value if len(term) > 2 and not lexicon.is_english(term)][:1]):
        return
    knew = store.all("SELECT session, at FROM handed WHERE item = ?", item.n)
    knew += [(entry.session, entry.at) for entry in (*stating, item) if entry.session]
    digits = re.sub(r"[.,'’]", "", value[0])
    spaced = re.compile(rf"(?<![\d.]){_GAP.join(digits)}(?!\.?\d)") if digits.isdecimal() else None
    for session, since in dict(sorted(knew, reverse=True)).items():
        later = "session = ? AND session != '' AND +at >= ? AND +kind IN ('message', 'event')"
        for entry in read.where(store, later, session, since - 1):
            terms = (word.term for word in (() if spaced else words_with_parts(entry.text)))
            holds = spaced.search(entry.text) if spaced else value[0] in terms
            if holds and _is_recorded(entry) and not _means_another(entry.text, item, claim):
                yield entry


def _states(claim: Claim, packed: str, partner: str) -> bool:
    """Tell whether a text has the value near the subject. A short `partner` in its turn may name the subject."""
    terms = packed.split(SECTION)[1].split()
    if claim.is_unique:
        return True
    if not claim.value:
        return len(set(claim.subject).intersection(terms)) >= _needed(claim)
    asked = set(partner.split()) if partner.count(" ") <= 2 * NEAR else set()
    places = [at for at, term in enumerate(terms) if claim.value[0] in term]  # it may be a part of an address
    windows = (" ".join(terms[max(at - NEAR, 0) : at + NEAR + 1]) for at in places)
    around = (asked.union(window.split(), identifiers.pieces(window)) for window in windows)
    needed, subject = max(_needed(claim), 1), claim.subject
    return any(near.issuperset(subject[:1]) and len(near.intersection(subject)) >= needed for near in around)


def _means_another(text: str, item: Item, claim: Claim) -> bool:
    """Tell whether each sentence that has the value counts something with it, or gives it to a subject of its own."""
    if claim.is_unique or not claim.value:
        return False
    value = claim.value[0]
    ours = set(content_terms(f"{item.id.replace('.', ' ')} {item.text[:LONGEST]} {item.keywords}"))

    def is_of_another(sentence: str) -> bool:
        counts = [
            before
            for before, counted in re.findall(_COUNT.format(re.escape(value)), sentence)
            if ours.isdisjoint(content_terms(f"{before} {counted}")) and not re.fullmatch(_LEADS_TO_A_VALUE, before)
        ]
        if value.isdecimal() and len(counts) == sentence.count(value) > 0:
            return True
        subject = content_terms(subject_of(sentence))
        is_named = 1 < len(subject) <= 4 or (len(subject) == 1 and not lexicon.is_english(subject[0]))
        is_ours = claim.subject[0] in content_terms(sentence) or not ours.isdisjoint(set(subject) - _SORTS)
        return is_named and not is_ours and all(map(str.isalpha, subject))

    giving = [each for each in sentences.split(text) if any(value in term for term in content_terms(each))]
    return bool(giving) and all(map(is_of_another, giving))


def _needed(claim: Claim) -> int:
    """Return how many of the subject's terms a text must hold."""
    return ceil(len(claim.subject) * (0.5 if claim.value else SHARE))
