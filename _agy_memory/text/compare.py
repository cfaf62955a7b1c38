"""Whether two items say the same, nearly the same, or the opposite. Pure functions, which err towards "different"."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..item import HISTORY, Item, Record
from . import dates
from .words import STOP, WORD, Word, content_terms, words_of

SIMILAR = 0.7  # the share of their words that near duplicates have in common
SAME_TOPIC = 0.6  # the same for a conflict, without the point on which the two differ
FULL_STATEMENT = 4  # words from which a text is taken to say what it is about
LONGEST = 4_000  # characters; longer texts are only compared as a whole

FILLERS = frozenset("a an the is are of der die das den dem des ein eine einen einem einer ist sind".split())
NEGATIONS = frozenset(
    """
    no not never none nor neither nothing nobody without cannot cant dont doesnt didnt isnt wont off
    nicht nichts nie niemals niemand kein keine keinem keinen keiner keines ohne
    non ne pas jamais sans nunca sin nao niet geen не нет ни без никогда
    """.split()
)
_LIMITS = "only before after above below over under more less former formerly nur vor nach uber unter mehr fruher"
_NUMBERS = """
    zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred thousand
    million half once twice first second third null eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf
    zwanzig hundert tausend halb erste zweite dritte daily weekly monthly yearly taglich wochentlich monatlich
"""
_DECISIVE = NEGATIONS | dates.TIME_WORDS | {*_LIMITS.split(), *_NUMBERS.split()}
_NOT = "not"  # stands for every negation
# What reading words drops: the sign of a number, a currency, a comparison, and a letter that is a name ("plan A").
_MARKS = re.compile(r"[<>=≠≤≥±%$€£¥]|(?<![\w-])[-−](?=\d)|(?<=\w )[A-HJ-Z]\b")
_KEY_SEGMENTS = re.compile(r"[._/:\s]+")
_DIGEST = re.compile(r"-[0-9a-f]{8}$")


class Gist(NamedTuple):
    words: tuple[str, ...]  # in order, without fillers
    specifics: tuple[str, ...]  # the identifiers, numbers, dates and negations among them


class Naming(NamedTuple):
    """What only an item's key says. Under `alice.allergy` and `bob.allergy`, the same text is two facts."""

    subject: frozenset[str]
    decisive: frozenset[str]  # also the last segment, if the text leans on it or it holds a number


def gist(text: str) -> Gist:
    words = [word for word in words_of(text) if word.spelling not in FILLERS]
    specifics = [_term(word) for word in words if _is_specific(word)]
    return Gist(tuple(map(_term, words)), (*specifics, *_MARKS.findall(text)))


def naming(item: Item) -> Naming:
    if item.layer == HISTORY or is_generated(item):
        return Naming(frozenset(), frozenset())
    *start, last = _KEY_SEGMENTS.split(item.id.strip("._-"))
    said = content_terms(f"{item.title} {item.text[:LONGEST]}")
    known = {*said, *content_terms(f"{item.kind} {item.category}")}
    subject, ending = (key_terms(part) - known for part in (" ".join(start), last))
    if len(said) >= FULL_STATEMENT:
        ending = frozenset(term for term in ending if not term.isalpha())
    return Naming(subject, subject | ending)


def key_terms(key: str) -> frozenset[str]:
    words = words_of(_KEY_SEGMENTS.sub(" ", key))
    plain = [inner for word in words for inner in (word.parts if word.shape == WORD and word.parts else [word])]
    return frozenset(word.term for word in plain if word.shape != STOP)


def is_generated(item: Item) -> bool:
    """Such a key is the kind, the start of the text and a hash, and so says nothing of its own."""
    return item.id.startswith(f"{item.kind}.") and bool(_DIGEST.search(item.id))


def frame(item: Item) -> Record:
    """All but the text that two items must have in common to be one."""
    names = ["kind", "project", "title", "status"]
    if item.layer == HISTORY:
        names += ["category", "session", "agent"]
    details = {name: value for name, value in item.details.items() if not name.startswith("_") and name != "repeats"}
    return {name: getattr(item, name) for name in names} | {"details": sorted(details.items())}


def similarity(one: tuple[str, ...], other: tuple[str, ...]) -> float:
    ours, theirs = set(one), set(other)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def are_near(one: Gist, other: Gist) -> bool:
    return one.specifics == other.specifics and similarity(one.words, other.words) >= SIMILAR


def includes(fuller: Gist, other: Gist) -> bool:
    """Whether one has all the other's words, in their order."""
    remaining = iter(fuller.words)
    return all(word in remaining for word in other.words)


def disagreement(one: Gist, other: Gist) -> set[str]:
    """The words by which two texts on one topic give different answers; empty if they do not."""
    ours, theirs = set(one.specifics) - set(other.specifics), set(other.specifics) - set(one.specifics)
    if not ours and not theirs:
        ours, theirs = set(one.words) - set(other.words), set(other.words) - set(one.words)
    point = ours | theirs
    # A text's first word is its subject: if that differs, they speak of different things.
    if not (point == {_NOT} or len(ours) == len(theirs) == 1) or (point - {_NOT}) & {*one.words[:1], *other.words[:1]}:
        return set()
    rests = [tuple(word for word in words if word not in point) for words in (one.words, other.words)]
    return point if similarity(*rests) >= SAME_TOPIC else set()


def _term(word: Word) -> str:
    return _NOT if word.spelling in NEGATIONS or word.spelling.endswith("n't") else word.term


def _is_specific(word: Word) -> bool:
    """Scripts without spaces count whole: we cannot tell their negations and numbers from other words."""
    return word.shape not in (WORD, STOP) or word.spelling in _DECISIVE or _term(word) == _NOT
