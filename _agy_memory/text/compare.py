"""The one judgement of whether two texts, or two items, say the same. When in doubt, they differ.

It also tells which are nearly the same or may contradict each other, for the user to review.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ..item import HISTORY, REPEATS, Item
from . import dates, keys
from .words import STOP, WORD, Word, content_terms, words_of

SIMILAR = 0.7  # the share of their words that near duplicates have in common
SAME_TOPIC = 0.6  # the same for a conflict, without the point on which the two differ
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
# In a key, these file a text or name the sort of its value. They do not say whose it is, or which of several.
_FILING = """
    infra infrastructure network net home homelab device service server host system config setting info note general
    misc user personal project tool preference pref rule health finance ip address port url name version date time
"""
_NOT = "not"  # stands for every negation
# What reading words drops: the sign of a number, a currency, a comparison, a letter that is a name ("plan A"), and
# the capitals in a path or code.
_MARKS = re.compile(r"[<>=≠≤≥±%$€£¥]|(?<![\w-])[-−](?=\d)|(?<=\w )[A-HJ-Z]\b|\w*[\d/][\w/]*[A-Z]\w*")
_OWNER = re.compile(r"\w+(?=['’]s\b)")
_LETTER_NAME = re.compile(r"\w+[+#]+|(?<=\w )[A-HJ-Z]\b")  # C++, plan B
# Small words that set two matters against each other. Each line has the sides of one contrast.
_CONTRASTS = [
    [set(side.split()) for side in line.split("|")]
    for line in (
        "before vor | after nach",
        "to nach | from von",
        "with mit | without ohne",
        "above over über | below under unter",
        "my our mein meine unser unsere | his seine | her ihre | their",
    )
]


class Gist(NamedTuple):
    words: tuple[str, ...]  # in order, without fillers
    specifics: tuple[str, ...]  # the identifiers, numbers, dates, negations and owners among them


def says_the_same(one: str, other: str) -> bool:
    """Whether two texts have the same words in the same order, with the same numbers, signs and negations."""
    return one == other or (max(len(one), len(other)) <= LONGEST and gist(one) == gist(other))


def goes_on_from(fuller: str, other: str) -> bool:
    """Whether a text says the same as another and then some more, which is no number, negation or limit."""
    ours, theirs = gist(fuller), gist(other)
    return ours.specifics == theirs.specifics and ours.words[: len(theirs.words)] == theirs.words


def are_opposed(one: str, other: str) -> bool:
    """Whether a small word or a letter makes two matters of them: "before meals" and "after meals", plan A and B."""
    ours, theirs = _sides(one), _sides(other)
    return any(here and there and here.isdisjoint(there) for here, there in zip(ours, theirs, strict=True))


def is_negated(text: str) -> bool:
    """Tell whether a text denies or forbids. "Without" only says how."""
    return any(_term(word) == _NOT and word.spelling not in ("without", "ohne") for word in words_of(text))


def are_the_same(one: Item, other: Item) -> bool:
    """Whether two items say the same about the same thing, so that one of them is enough."""
    return says_the_same(one.text, other.text) and have_one_subject(one, other)


def have_one_subject(one: Item, other: Item) -> bool:
    """Whether nothing but their texts could tell two items apart: not a project, a speaker, a detail or the key."""
    return frame(one) == frame(other) and subject_of(one) == subject_of(other)


def subject_of(item: Item) -> frozenset[str]:
    """What only its key says. Under `vaccine.anna` and `vaccine.ben`, the same text is two facts."""
    if item.layer == HISTORY or keys.is_generated(item):
        return frozenset()
    said = content_terms(f"{item.title} {item.text[:LONGEST]} {item.kind} {item.category} {_FILING}")
    return keys.key_terms(item.id).difference(said)


def gist(text: str) -> Gist:
    words = [word for word in words_of(text) if word.spelling not in FILLERS]
    specifics = [_term(word) for word in words if _is_specific(word)]
    return Gist(tuple(map(_term, words)), (*specifics, *_MARKS.findall(text), *_OWNER.findall(text.lower())))


def frame(item: Item) -> list[object]:
    details = {name: value for name, value in item.details.items() if not name.startswith("_") and name != REPEATS}
    return [item.project, item.title, item.status, item.speaker, sorted(details.items())]


def similarity(one: tuple[str, ...], other: tuple[str, ...]) -> float:
    ours, theirs = set(one), set(other)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def are_near(one: Gist, other: Gist) -> bool:
    return one.specifics == other.specifics and similarity(one.words, other.words) >= SIMILAR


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


def _sides(text: str) -> list[set[object]]:
    words = set(text.lower().split())
    taken: list[set[object]] = [{at for at, side in enumerate(sides) if side & words} for sides in _CONTRASTS]
    return [*taken, set(_LETTER_NAME.findall(text))]


def _term(word: Word) -> str:
    return _NOT if word.spelling in NEGATIONS or word.spelling.endswith("n't") else word.term


def _is_specific(word: Word) -> bool:
    """Scripts without spaces count whole: we cannot tell their negations and numbers from other words."""
    return word.shape not in (WORD, STOP) or word.spelling in _DECISIVE or _term(word) == _NOT
