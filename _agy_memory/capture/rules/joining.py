"""Makes one claim of two clauses, where one takes a value back or the second goes on about the first."""

from __future__ import annotations

from dataclasses import replace

from .claims import CHANGED, Claim, read_claim
from .lasting import is_specific
from .topics import topic_words


def joined(first: Claim, second: Claim) -> Claim | None:
    pronoun = second.language.pronoun.opens(second.text)
    if first.has_ended and not second.has_ended:
        return _successor(first, second)
    if second.has_ended and first.value and (pronoun or second.subject in ("", first.subject)):
        return replace(first, former=second.what_ended) if second.relation in ("", first.relation) else None
    if not _goes_on(first, second):
        return None
    if pronoun:  # it may have begun a sentence
        second = replace(second, text=second.text[0].lower() + second.text[1:])
    if first.value and (is_specific(first) or not first.tells_change):
        return replace(first, text=f"{first.text}, {second.text}", value=f"{first.value}, {second.value}")
    return _announced(first, second) if first.tells_change or second.tells_change else None


def _goes_on(first: Claim, second: Claim) -> bool:
    language = second.language
    if not second.value or second.relation == "has":
        return False
    if language.trouble.within(second.text) or language.opinion.within(second.value):
        return False
    is_left_open = first.is_own and first.tells_change and not is_specific(first)  # "I switched banks"
    return bool(language.pronoun.opens(second.text)) or (is_left_open and second.is_own and second.relation == "uses")


def _announced(first: Claim, second: Claim) -> Claim:
    """The first names what changed: "I changed dentists, it is Dr. Rossi now", "update my address, it is …"."""
    language = second.language
    order, pronoun = language.order.opens(first.text), language.pronoun.opens(second.text)
    lead = language.possessive.within(first.text) or order
    subject = " ".join(topic_words(first.text[lead.end() if lead else 0 :], language))
    text = subject + second.text[pronoun.end() :] if order and pronoun else f"{first.text}, {second.text}"
    relation = second.relation if second.relation and not second.is_own else CHANGED
    return Claim(text, language, subject, relation, second.value, second.former)


def _successor(ended: Claim, claim: Claim) -> Claim | None:
    """What takes the place of something that has ended."""
    language = claim.language
    if (pronoun := language.pronoun.opens(claim.text)) and ended.subject and not ended.is_own:
        claim = read_claim(ended.subject + claim.text[pronoun.end() :], language)
    if claim.is_own and ended.is_own and not claim.value:
        claim = replace(claim, subject=ended.subject, relation=ended.relation, value=claim.text)
    is_alike = claim.is_own if ended.is_own else claim.subject.lower() == ended.subject.lower()
    if not claim.value or not (is_alike or (not ended.subject and (claim.tells_change or not ended.is_own))):
        return None
    return replace(claim, former=claim.former or ended.what_ended)
