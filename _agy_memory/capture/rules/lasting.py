"""Whether a claim is likely to be about the user's world, and to hold beyond this conversation."""

from __future__ import annotations

from ...text.values import CHOICES, values_in
from .claims import CHANGED, PLACE, SINGLE, THING, Claim
from .topics import has_name


def is_personal(claim: Claim) -> bool:
    return claim.relation in (*SINGLE, "duty") or bool(claim.language.trait.within(claim.text))


def is_specific(claim: Claim) -> bool:
    return bool(values_in(claim.value)) or has_name(claim.value, claim.language)


def lasts(claim: Claim, *, is_offered: bool) -> bool:
    """The less a subject is marked as the user's, the more definite its value must be."""
    language, value = claim.language, claim.value
    is_definite = is_specific(claim)
    is_opinion = bool(language.opinion.within(value)) and not claim.exact_sorts
    if claim.is_own:
        if claim.relation == "keeps":  # "I have a …" mostly opens a question
            return bool(claim.exact_sorts & {"ip", "url", "code"}) or (is_offered and is_definite)
        if claim.relation == "home":  # "in a quiet area" is no address
            return is_definite or not language.article.within(value)
        return _names_a_product(claim) if claim.relation == "uses" else is_definite or not is_opinion
    if language.at_hand.covers(claim.noun):  # "the tests take 9 minutes" passes, "the tests use pytest" stays
        return (claim.relation == "uses" and _names_a_product(claim)) or (not claim.relation and "path" in claim.sorts)
    if _is_bare(claim) and not is_offered:
        return False
    if is_personal(claim):
        return True
    if is_opinion or (not claim.relation and language.ongoing.opens(value)):
        return False
    is_placed, is_a_kind = PLACE in claim.sorts, claim.gives_a_kind
    if claim.relation == "does":  # of an unknown verb, only its value tells that it matters
        is_theirs = is_offered or language.possessive.within(claim.subject)
        return is_definite if is_theirs else bool(claim.exact_sorts - {"number"}) or (is_placed and is_definite)
    if is_offered or language.possessive.within(claim.text) or language.this_project.within(claim.text):
        # German gives a kind without an article: "meine Frau ist Hebamme".
        return is_definite or is_placed or is_a_kind or value.istitle() or bool(claim.relation)
    if claim.exact_sorts - {"number"} or (claim.exact_sorts and not _is_a_name(claim)):
        return True
    if _is_a_name(claim):  # "Berlin is in Germany" is nobody's memory, but "Immich runs on the NAS" is
        return (is_placed and bool(language.hosted.within(claim.text))) or (is_definite and claim.relation == CHANGED)
    return (is_definite and not is_a_kind) or (is_placed and (claim.noun != claim.subject or " " in claim.noun))


def _is_bare(claim: Claim) -> bool:
    """In "the limit is 100" or "the default is None", only the conversation tells of what."""
    is_terse = " " not in claim.noun + claim.value and claim.noun != claim.subject
    is_owned = claim.language.possessive.within(claim.subject)
    return is_terse and not is_owned and not claim.relation and claim.sorts <= {"number", "code", THING}


def _names_a_product(claim: Claim) -> bool:
    return has_name(claim.value, claim.language) or any(
        value.sort in (*CHOICES, "version", "code") for value in values_in(claim.value)
    )


def _is_a_name(claim: Claim) -> bool:
    if claim.noun == claim.subject:
        return claim.noun.istitle() or (" " not in claim.noun and has_name(claim.noun, claim.language))
    return " " in claim.noun and claim.noun.istitle()
