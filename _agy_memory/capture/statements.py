"""Decides which of the user's clauses are worth keeping, and as what. When unsure, none is: the message stays."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .claims import CHANGED, Claim, read_claim, with_role
from .framing import Framing, asserted
from .lasting import is_personal, lasts
from .topics import has_name, topic_words
from .values import values_in

FACT, PREFERENCE, DECISION = "fact", "preference", "decision"
LONGEST_FACT = 24  # words; more tell a story
MOST_STATEMENTS = 20  # of one message


@dataclass(frozen=True)
class Statement:
    text: str  # as it was said, without its framing
    claim: Claim
    nature: str = FACT
    is_asked: bool = False  # the user asked us to remember it
    is_change: bool = False
    only_updates: bool = False  # too slight for a new item, yet enough to correct one


def statements(message: str) -> list[Statement]:
    found: list[Statement] = []
    before, framing_before, was_kept = None, Framing.NONE, False
    for clause, framing in asserted(message):
        claim, text = read_claim(clause.text, clause.language), clause.text
        if before and (joined := _joined(before, claim)):
            framing |= framing_before
            if statement := _judged(joined.text, joined, clause.sentence, framing):
                found[len(found) - was_kept :] = [statement]
                before, was_kept = joined, True
                continue
        statement = _judged(text, claim, clause.sentence, framing)
        found += filter(None, [statement])
        before, framing_before, was_kept = claim, framing, bool(statement)
    return [each for each in found if topic_words(each.text, each.claim.language, with_values=True)][:MOST_STATEMENTS]


def assertions(message: str) -> list[str]:
    """Every clause that plainly states something, also in a form that the rules do not know."""
    return [
        text
        for (text, language, *_), _ in asserted(message)
        if not language.order.opens(text)
        and not any(
            cue.within(text) for cue in (language.condition, language.passing, language.trouble, language.pointing)
        )
        and len(topic_words(text, language, with_values=True)) > 1
    ]


def _joined(before: Claim, claim: Claim) -> Claim | None:
    """One claim from two clauses, if one of them takes a value back or the second goes on about the first."""
    language = claim.language
    pronoun = language.pronoun.opens(claim.text)
    if before.has_ended and not claim.has_ended:
        return _successor(before, claim)
    if claim.has_ended and before.value and (not claim.subject or pronoun or claim.subject == before.subject):
        return replace(before, former=claim.what_ended) if claim.relation in ("", before.relation) else None
    goes_on = pronoun or (
        before.is_own and claim.is_own and before.tells_change and claim.relation == "uses" and not _is_specific(before)
    )
    if (
        not goes_on
        or not claim.value
        or claim.relation == "has"
        or language.trouble.within(claim.text)
        or language.opinion.within(claim.value)
    ):
        return None
    text = f"{before.text}, {claim.text}"
    if before.value and (_is_specific(before) or not before.tells_change):
        return replace(before, text=text, value=f"{before.value}, {claim.value}")
    if not before.tells_change and not claim.tells_change:
        return None
    # "I changed dentists, it is Dr. Rossi now"; "update my address, it is now …"
    named = before.text[order.end() :] if (order := language.order.opens(before.text)) else before.text
    subject = " ".join(topic_words(named, language))
    text = f"{subject}{claim.text[pronoun.end() :]}" if order and pronoun else text
    return Claim(text, language, subject, CHANGED, claim.value, claim.former)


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


def _judged(text: str, claim: Claim, sentence: str, framing: Framing) -> Statement | None:
    language, is_asked = claim.language, Framing.ASKED in framing
    is_change = Framing.CORRECTS in framing or bool(claim.former or language.change.within(text))
    statement = Statement(text, claim, FACT, is_asked, is_change and not language.addition.within(text))
    unparsed = Claim(claim.text, language, former=claim.former, is_own=True)
    is_rule = bool(language.standing.within(text)) and not _gives_a_value(claim)
    if not is_asked and (language.passing.within(text) or _leans_on_context(claim, is_rule=is_rule)):
        return None
    if is_rule:
        if _is_requirement(claim):
            return None
        return replace(statement, nature=PREFERENCE, claim=unparsed)
    if not is_asked and language.condition.within(text):
        return None
    if Framing.DECIDED in framing or language.decision.within(text):
        return replace(statement, nature=DECISION, claim=with_role(unparsed))
    if is_asked:
        return (
            statement
            if " " in text
            and not language.pronoun.covers(claim.subject)
            and not language.pointing.covers(claim.subject)
            else None
        )
    if claim.is_amendment:
        return replace(statement, is_change=True, only_updates=True)
    if language.order.opens(text) or language.trouble.within(text) or text.count(" ") >= LONGEST_FACT:
        return None
    return _judged_fact(statement, sentence, framing)


def _judged_fact(statement: Statement, sentence: str, framing: Framing) -> Statement | None:
    claim, language = statement.claim, statement.claim.language
    if claim.has_ended:
        is_habit = claim.is_own and claim.relation == "has"  # "I no longer eat meat" is news even if we never knew
        return replace(
            statement,
            claim=replace(claim, former=claim.what_ended, is_withdrawal=True),
            is_change=True,
            only_updates=not is_habit,
        )
    if not claim.is_complete:
        is_definite = claim.former or claim.is_own or values_in(claim.text)
        loose = replace(claim, subject="", relation="", value="")
        return replace(statement, claim=loose, only_updates=True) if statement.is_change and is_definite else None
    # Beside a complaint, a fact is mostly part of the trouble at hand.
    if lasts(claim, is_offered=Framing.OFFERED in framing) and (
        is_personal(claim) or not language.trouble.within(language.correction.removed_from(sentence))
    ):
        return statement
    return (
        replace(statement, only_updates=True)
        if statement.is_change and not language.opinion.within(claim.value)
        else None
    )


def _is_specific(claim: Claim) -> bool:
    return bool(values_in(claim.value)) or has_name(claim.value, claim.language)


def _leans_on_context(claim: Claim, *, is_rule: bool) -> bool:
    """In "always show the diff before applying it", the last word points no further than the rule itself."""
    pointing = claim.language.pointing.within(claim.text)
    return bool(pointing and not (is_rule and len(topic_words(claim.text[: pointing.start()], claim.language)) > 2))


def _is_requirement(claim: Claim) -> bool:
    """Such as "the function should always return a list": part of the task, and no rule for us."""
    language = claim.language
    modal = language.obligation.within(claim.text)
    subject = language.article.removed_from(claim.text[: modal.start()]) if modal else ""
    return language.at_hand.covers(subject) or language.pronoun.covers(subject)


def _gives_a_value(claim: Claim) -> bool:
    """For all its opening, "from now on the standup is at ten" is a fact."""
    is_plain = claim.is_complete and not claim.is_own and not claim.language.order.opens(claim.subject)
    return (
        is_plain
        and not claim.language.obligation.within(claim.text)
        and bool(claim.exact_sorts or has_name(claim.value, claim.language))
    )
