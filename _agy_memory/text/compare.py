"""Judge whether two texts, or two items, say the same. When in doubt, they differ.

It also finds those that are nearly the same or may contradict each other, and the values that could update another.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ..item import HISTORY, Detail, Item, public, without
from . import dates, terms
from .lexicon import word_set
from .words import STOP, WORD, Word, content_terms, words_of

SIMILAR = 0.7  # the share of their words that near duplicates have in common
SAME_TOPIC = 0.6  # the same for a conflict, without the point on which the two differ
LONGEST = 4_000  # characters; longer texts are only compared as a whole

FILLERS = word_set("a an the is are of der die das den dem des ein eine einen einem einer ist sind")
NEGATIONS = word_set("""
    no not never none nor neither nothing nobody without cannot cant dont doesnt didnt isnt wont off
    nicht nichts nie niemals niemand kein keine keinem keinen keiner keines ohne
    non ne pas jamais sans nunca sin nao niet geen не нет ни без никогда
""")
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

_QUOTED_WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff]")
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
    """Tell whether two texts have the same words in the same order, with the same numbers, signs and negations."""
    return one == other or (max(len(one), len(other)) <= LONGEST and gist(one) == gist(other))


def exact_wording(text: str) -> str:
    """Return what texts have in common that differ only in their spacing and their full stop. Code keeps its lines."""
    return text.strip() if "\n" in text else " ".join(text.split()).removesuffix(".")


def has_quotation(text: str, quotation: str) -> bool:
    """Tell whether a text has the words of a quotation in a row, whatever their signs and capitals."""
    ours, theirs = (" ".join(_QUOTED_WORD.findall(each.lower())) for each in (text, quotation))
    return bool(theirs) and f" {theirs} " in f" {ours} "


def extends(fuller: str, other: str) -> bool:
    """Tell whether a text says the same as another and then some more, which is no number, negation or limit."""
    ours, theirs = gist(fuller), gist(other)
    return ours.specifics == theirs.specifics and ours.words[: len(theirs.words)] == theirs.words


def are_opposed(one: str, other: str) -> bool:
    """Tell whether a small word or a letter sets two texts apart: "before meals" and "after meals", plan A and B."""
    ours, theirs = _sides(one), _sides(other)
    return any(here and there and here.isdisjoint(there) for here, there in zip(ours, theirs, strict=True))


def is_negated(text: str) -> bool:
    """Tell whether a text denies or forbids. "Without" only says how."""
    return any(_term(word) == _NOT and word.spelling not in ("without", "ohne") for word in words_of(text))


def are_the_same(one: Item, other: Item) -> bool:
    """Tell whether two items say the same about the same thing, so that one of them is enough."""
    return says_the_same(one.text, other.text) and have_one_subject(one, other)


def have_one_subject(one: Item, other: Item) -> bool:
    """Tell whether two items agree in all but their texts: project, speaker, details and what the key says."""
    return other_fields(one) == other_fields(other) and subject_of(one) == subject_of(other)


def subject_of(item: Item) -> frozenset[str]:
    """Return what only its key says. Under `vaccine.anna` and `vaccine.ben`, the same text is two facts."""
    if item.layer == HISTORY or terms.has_generated_key(item):
        return frozenset()
    said = content_terms(f"{item.title} {item.text[:LONGEST]} {item.kind} {item.category} {_FILING}")
    return terms.key_terms(item.id).difference(said)


def gist(text: str) -> Gist:
    words = [word for word in words_of(text) if word.spelling not in FILLERS]
    specifics = [_term(word) for word in words if _is_specific(word)]
    return Gist(tuple(map(_term, words)), (*specifics, *_MARKS.findall(text), *_OWNER.findall(text.lower())))


def other_fields(item: Item) -> list[object]:
    details = without(public(item.details), Detail.REPEATS)
    return [item.project, item.title, item.status, item.speaker, sorted(details.items())]


def similarity(one: tuple[str, ...], other: tuple[str, ...]) -> float:
    ours, theirs = set(one), set(other)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def are_near(one: Gist, other: Gist) -> bool:
    return one.specifics == other.specifics and similarity(one.words, other.words) >= SIMILAR


def disagreement(one: Gist, other: Gist) -> set[str]:
    """Return the words by which two texts on one topic give different answers; empty if they do not."""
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
    """Tell whether a word changes what a text claims. In a script without spaces any may, for all we can tell."""
    return word.shape not in (WORD, STOP) or word.spelling in _DECISIVE or _term(word) == _NOT


MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|march|m(?:ä|ae)rz|apr(?:il)?|ma[yi]|jun[ei]|jul[yi]|aug(?:ust)?|sept?(?:ember)?"
    r"|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)"
)
_NUMERAL = r"\d+(?:[.,'’]\d+)*"
_COUNT = r"(?:two|three|four|five|six|ten|zwei|drei|vier|fünf|sechs|zehn)(?=[ -])"
_CURRENCY = r"(?:[$€£]|chf|eur|usd|gbp|euros?|dollars?|franken|francs|pounds|bucks|fr\.)"
# The first that fits names the sort.
_SHAPES = {
    "ip": r"\d{1,3}(?:\.\d{1,3}){3}(?:/\d+)?|(?:[0-9a-f]{1,4}:){2,7}:[0-9a-f:]*",
    "mac": r"(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}",
    "email": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "url": r"\w+://\S*[\w/]|(?:[\w-]+\.)+(?:com|org|net|io|dev|de|ch|at|eu|uk"
    r"|app|local|lan|home|internal|example)(?:/\S*\w)?",
    "path": r"[~.]?/[\w.~/-]*[\w/]|[a-z_.][\w.-]*/[\w./-]*/[\w.-]*",
    "date": r"\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.(?:\d{4}|(?!\d))"
    rf"|\d\d?(?:\.|st|nd|rd|th)? (?:of )?{MONTH}(?: \d{{4}})?"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?(?:,? \d{{4}})?|{MONTH}(?: \d{{4}})?"
    r"|(?<=the )\d\d?(?:st|nd|rd|th)(?! floor)",
    "day": r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|(?:(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)(?:s|abend|morgen)?",
    "time": r"\d\d?(?:[:.]\d\d)? ?(?:[ap]m|uhr|o'clock)|\d\d?:\d\d|noon|midnight|mitternacht"
    r"|(?<=\b(?:at|um) )\d\d?(?![\w.,]| [a-z]+ ?(?:st|road|ave|lane))",
    "version": r"v\d+(?:\.\d+)*|\d+\.\d+\.\d+|(?<=version )\d+(?:\.\d+)?",
    "phone": r"(?:\+|0)\d[\d /-]{6,18}\d",
    "price": rf"{_CURRENCY} ?{_NUMERAL}k?|{_NUMERAL}k? ?{_CURRENCY}",
    "age": r"\d+ (?:years old|jahre alt)",
    "duration": rf"(?:{_NUMERAL}|{_COUNT})[ -]?(?:ms|s|h|sec(?:ond)?s?|min(?:ute)?[sn]?|hours?|days?|weeks?"
    r"|months?|years?|sekunden|stunden?|tagen?|wochen?|monaten?|jahren?)",
    "size": rf"{_NUMERAL} ?[kmgt]i?b",
    "dose": rf"{_NUMERAL} ?(?:mg|mcg|µg|ml|iu)",
    "weight": rf"{_NUMERAL} ?(?:kg|kilos?|lbs?)",
    "port": r"(?:(?<=port )|(?<=\w:))\d{2,5}",
    "number": rf"{_NUMERAL}(?![\w-])",
    "code": r"(?=[\w-]{0,40}\d)\w+(?:[-.]\w+)*",
}
MEASURES = ("price", "age", "duration", "size", "dose", "weight")
_VALUE = rf"(?i)(?<![\w/.-])(?:{'|'.join(f'(?P<{sort}>{pattern})' for sort, pattern in _SHAPES.items())})(?!\w)"
# What a value of one sort may also be said as.
_AKIN = [{"day", "date"}, {"ip", "url"}]
_AKIN += [{"number", sort} for sort in (*MEASURES, "port", "version", "phone", "code", "time")]


class TypedValue(NamedTuple):
    sort: str
    text: str
    start: int
    end: int


def values_in(text: str) -> list[TypedValue]:
    """Return the values in a text of a few sentences, each with its sort, such as an address or a price."""
    return [TypedValue(match.lastgroup or "", match[0], *match.span()) for match in re.finditer(_VALUE, text)]


def are_akin(one: str, other: str) -> bool:
    return one == other or {one, other} in _AKIN


def share_a_sort(one: str, other: str) -> bool:
    """Tell whether two texts give values of one sort, so that the one could be the other's update."""
    ours, theirs = ({value.sort for value in values_in(text[:1_000])} for text in (one, other))
    return any(are_akin(sort, its) for sort in ours for its in theirs)
