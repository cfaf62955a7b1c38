"""The key and the text under which a statement is stored."""

from __future__ import annotations

import re

from ...item import Item
from ...text import sentences
from ...text.values import CHOICES, MEASURES, Value, are_akin, values_in
from ...text.words import content_terms
from .claims import CHANGED, SINGLE, THING, Claim
from .comparison import held
from .phrases import ENGLISH
from .statements import FACT, PREFERENCE, Statement
from .topics import is_slight, subject_words, telling, topic_words

KEY_WORDS = 4
LONGEST_WORD = 30
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_NAME = re.compile(r"(?<= )[A-Z][\w+-]*(?: [A-Z\d][\w+-]*)*")
_NAMED_RELATIONS = (*SINGLE, "cost", "start", "end")
_NAMED_SORTS = ("ip", "mac", "email", "url", "path", "port", "version", "phone", "price", "age", "time", "day", "date")
_WORDED_SORTS = ("day", "date", "time", "duration", *CHOICES)  # they do not fit into a text of the other language
# The verb with which one asks for a relation, in English and in German.
_ASKED_WITH = {"home": ("live", "wohnen"), "employer": ("work", "arbeiten"), "car": ("drive", "fahren")}


def new_key(statement: Statement) -> str:
    """Such as `grafana.port`, `user.home` or `preference.answer.language`. A value stays out: it may change."""
    claim = statement.claim
    sorts = [value.sort for value in values_in(claim.value or claim.text)]
    if words := subject_words(claim)[:KEY_WORDS]:
        aspects = [name for name in (claim.relation, *sorts) if name in _NAMED_RELATIONS + _NAMED_SORTS]
        words += [] if is_slight(words[-1]) else aspects[:1]
    else:
        words = (
            topic_words(claim.text, claim.language)[: KEY_WORDS - 1] + [sort for sort in sorts if sort in CHOICES][:1]
        )
    if statement.nature != FACT:
        words.insert(0, statement.nature)
    elif claim.is_own and (claim.relation in SINGLE or not claim.subject):
        words.insert(0, "user")
    return ".".join(dict.fromkeys(word[:LONGEST_WORD] for word in words or ["note"])).translate(_SPELLED_OUT)


def new_text(statement: Statement) -> str:
    """A fact leaves out its former value. A choice keeps what it was chosen over."""
    is_fact = statement.nature == FACT and statement.claim.subject
    return _as_sentence(statement.claim.text if is_fact else statement.text)


def keywords(claim: Claim, text: str, known: str = "") -> str:
    """The `known` ones, and what lets "where do I live?" find "I moved to Bern"."""
    verb = _ASKED_WITH.get(claim.relation, ("", ""))[claim.language is not ENGLISH] if claim.is_own else ""
    return known if set(content_terms(verb)) <= set(content_terms(f"{text} {known}")) else f"{known} {verb}".strip()


def updated_text(statement: Statement, item: Item) -> str:
    """The item's text with the new value and without the old. What else it tells about the subject is kept."""
    claim = statement.claim
    if statement.nature == PREFERENCE and not claim.former:
        return new_text(statement)
    if swapped := _with_values_swapped(claim, item) or _with_name_swapped(claim, item):
        return swapped
    if claim.is_amendment:
        return _as_sentence(f"{claim.subject}: {claim.value.partition(' ')[2]}")
    former = topic_words(claim.former, claim.language)
    if former and not claim.subject and set(former) <= set(held(item).subject):  # "we replaced the router with …"
        return _as_sentence(statement.text)
    is_other_thing = THING in claim.sorts and claim.relation != CHANGED  # a new dentist has a new phone number
    return "; ".join([_as_sentence(claim.text), *([] if is_other_thing else _other_details(claim, item))])


def _with_values_swapped(claim: Claim, item: Item) -> str:
    """Empty unless the claim brings nothing but values, and it is plain which of the item's each replaces."""
    theirs, text, told = held(item), item.text, claim.value or claim.text
    olds = [value for value in values_in(text) if value.text.lower() not in claim.subject.lower().split()]
    news = [value for value in values_in(told) if all(value.text.lower() != old.text.lower() for old in olds)]
    says_more = any(word not in theirs.words for word in telling(topic_words(told, claim.language)))
    if not news or says_more or claim.is_negated or theirs.claim.is_negated:
        return ""
    swaps: dict[Value, Value] = {}
    for new in news:
        fitting = [old for old in olds if old.sort == new.sort] or [old for old in olds if are_akin(old.sort, new.sort)]
        fitting = [old for old in fitting if old.text in claim.former] or fitting
        is_foreign = new.sort in _WORDED_SORTS and theirs.claim.language is not claim.language
        if len(fitting) != 1 or fitting[0] in swaps or is_foreign:
            return ""
        swaps[fitting[0]] = new
    for old in sorted(swaps, key=lambda old: -old.start):
        text = text[: old.start] + _in_place_of(old, swaps[old]) + text[old.end :]
    return text


def _with_name_swapped(claim: Claim, item: Item) -> str:
    """After "I switched from Vim to Helix", only the item still tells what for."""
    language, theirs = claim.language, held(item)
    if claim.subject or claim.is_withdrawal or not (locative := language.locative.opens(claim.value)):
        return ""
    former = set(topic_words(claim.former, language, with_values=True)) - set(theirs.subject)
    names = [name for name in _NAME.finditer(item.text) if former.intersection(name[0].lower().split())]
    new = language.adverb.removed_from(language.change.removed_from(claim.value[locative.end() :]))
    if len(names) != 1 or not 0 < len(new.split()) <= KEY_WORDS:
        return ""
    return item.text[: names[0].start()] + language.article.removed_from(new) + item.text[names[0].end() :]


def _in_place_of(old: Value, new: Value) -> str:
    """A bare number takes over the unit."""
    if new.sort == "number" and old.sort in MEASURES:
        return re.sub(r"\d[\d.,'’]*(?<=\d)", new.text, old.text, count=1)
    return new.text


def _other_details(claim: Claim, item: Item) -> list[str]:
    """The further clauses of an item that hold values of other sorts than the claim gives."""
    _, *others = (each for it in sentences.split(item.text) for each in re.split("[;,] | and | und ", it.rstrip(".")))
    given = claim.sorts | {value.sort for value in values_in(claim.text)}
    return [
        other
        for other in others
        if (values := values_in(other)) and not any(are_akin(value.sort, sort) for value in values for sort in given)
    ]


def _as_sentence(text: str) -> str:
    first = text.partition(" ")[0].replace("'", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
