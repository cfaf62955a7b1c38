"""The key and the text under which a statement is stored."""

from __future__ import annotations

import re

from ..item import Item
from .claims import CHANGED, SINGLE, THING
from .languages import language_of
from .statements import FACT, Statement
from .topics import Vocabulary, is_slight, topic_words
from .values import CHOICES, Value, are_akin, values_in

KEY_WORDS = 4
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_TELLING_SORTS = (
    "ip",
    "mac",
    "email",
    "url",
    "path",
    "port",
    "version",
    "phone",
    "price",
    "age",
    "time",
    "day",
    "date",
)


def new_key(statement: Statement) -> str:
    """Such as `grafana.port`, `user.home` or `preference.answer.language`. A value stays out: it may change."""
    claim = statement.claim
    sorts = [value.sort for value in values_in(claim.value or claim.text)]
    if claim.is_own and claim.relation in SINGLE:
        words = [claim.relation]
    elif words := topic_words(claim.subject, claim.language, with_values=True)[:KEY_WORDS]:
        telling = [claim.relation] if claim.relation not in ("", CHANGED, "has", "uses") else []
        words += (telling or [sort for sort in sorts if sort in _TELLING_SORTS])[: not is_slight(words[-1])]
    else:
        words = (
            topic_words(claim.text, claim.language)[: KEY_WORDS - 1] + [sort for sort in sorts if sort in CHOICES][:1]
        )
    prefix = (
        [statement.nature]
        if statement.nature != FACT
        else ["user"]
        if claim.is_own and (claim.relation in SINGLE or not claim.subject)
        else []
    )
    return ".".join(dict.fromkeys(word[:30] for word in prefix + (words or sorts[:1] or ["note"]))).translate(
        _SPELLED_OUT
    )


def new_text(statement: Statement) -> str:
    return _as_sentence(statement.text)


def updated_text(statement: Statement, item: Item) -> str:
    """The item's text with the new value and without the old. What else it tells about the subject is kept."""
    if swapped := _with_values_swapped(statement, item):
        return swapped
    claim = statement.claim
    if (
        not claim.subject
        and claim.former
        and not claim.value
        and statement.nature == FACT
        and (found := values_in(claim.text))
        and claim.former in item.text
    ):
        return item.text.replace(claim.former, found[0].text)
    is_subject = claim.former and all(
        word in Vocabulary(re.split(r"[._-]", item.id)) for word in topic_words(claim.former, claim.language) or ["-"]
    )
    text = statement.text if is_subject and not claim.subject else claim.text
    return "; ".join(
        [
            _as_sentence(text),
            *([] if THING in claim.sorts and claim.relation != CHANGED else _other_details(statement, item)),
        ]
    )


def _with_values_swapped(statement: Statement, item: Item) -> str:
    """Empty unless the statement brings nothing but values, and it is plain which of the item's each replaces."""
    claim, text = statement.claim, item.text
    language = language_of(text)
    known = Vocabulary(topic_words(f"{item.id.replace('.', ' ')} {text}", language, with_values=True))
    new = [value for value in values_in(claim.value) if value.text.lower() not in text.lower().split()]
    if not new or claim.language.negation.within(claim.text) or language.negation.within(text):
        return ""
    if any(word not in known and not is_slight(word) for word in topic_words(claim.value, claim.language)):
        return ""
    swaps: dict[Value, str] = {}
    for value in new:
        held = [old for old in values_in(text) if old.text.lower() not in claim.subject.lower().split()]
        olds = [old for old in held if old.sort == value.sort] or [
            old for old in held if are_akin(old.sort, value.sort)
        ]
        olds = [old for old in olds if old.text in claim.former] or olds
        is_worded = any(map(str.isalpha, value.text)) and value.sort in ("day", "date", "time", "duration", *CHOICES)
        if len(olds) != 1 or olds[0] in swaps or (is_worded and language is not claim.language):
            return ""
        digits = re.search(r"\d[\d.,'’]*(?<=\d)", olds[0].text)
        keeps_unit = (
            value.sort == "number" and digits and olds[0].sort in ("price", "duration", "size", "dose", "weight", "age")
        )
        swaps[olds[0]] = olds[0].text.replace(digits[0], value.text) if keeps_unit and digits else value.text
    for old in sorted(swaps, key=lambda old: -old.start):
        text = text[: old.start] + swaps[old] + text[old.end :]
    return text


def _other_details(statement: Statement, item: Item) -> list[str]:
    """The further clauses of an item that hold values of other sorts than the statement gives."""
    said = statement.claim.sorts
    _, *others = re.split(r"(?<=\w{3})\. |[;,] | and | und ", item.text.rstrip("."))
    sorts = ({value.sort for value in values_in(other)} for other in others)
    return [
        other
        for other, held in zip(others, sorts, strict=True)
        if held and not any(are_akin(a, b) for a in held for b in said)
    ]


def _as_sentence(text: str) -> str:
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
