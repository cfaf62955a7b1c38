"""Decides which of the user's clauses are worth keeping, and as what. When unsure, none is: the message stays."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...text.values import values_in
from .claims import Claim, read_claim, with_role
from .framing import Framing, asserted
from .joining import joined
from .languages import Language
from .lasting import is_personal, is_specific, lasts
from .topics import has_name, topic_words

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
    is_local: bool = False  # it is said of "this repository"


def statements(message: str) -> list[Statement]:
    found: list[Statement] = []
    before, framing_before, was_kept = None, Framing.NONE, False
    for clause, framing in asserted(message):
        claim = read_claim(clause.text, clause.language)
        both = before and joined(before, claim)
        if both and (statement := _judged(both.text, both, clause.sentence, framing | framing_before)):
            found[len(found) - was_kept :] = [statement]  # in place of the first clause's own
            before, was_kept = both, True
        else:
            statement = _judged(clause.text, claim, clause.sentence, framing)
            found += filter(None, [statement])
            before, framing_before, was_kept = claim, framing, bool(statement)
    return [each for each in found if topic_words(each.text, each.claim.language, with_values=True)][:MOST_STATEMENTS]


def assertions(message: str) -> list[str]:
    """Every clause that plainly states something, also in a form that the rules do not know."""
    return [clause.text for clause, _ in asserted(message) if _is_plain(clause.text, clause.language)]


def _is_plain(text: str, language: Language) -> bool:
    fleeting = (language.condition, language.passing, language.trouble, language.pointing)
    if language.order.opens(text) or any(cue.within(text) for cue in fleeting):
        return False
    return len(topic_words(text, language, with_values=True)) > 1


def _judged(text: str, claim: Claim, sentence: str, framing: Framing) -> Statement | None:
    language, is_asked = claim.language, Framing.ASKED in framing
    is_change = Framing.CORRECTS in framing or bool(claim.former or language.change.within(text))
    is_change = is_change and not language.addition.within(text)
    # In "no pip in this repo, we use uv", the place holds for both clauses.
    is_local = bool(language.this_project.within(sentence if claim.relation == "uses" else text))
    statement = Statement(text, claim, FACT, is_asked, is_change, is_local=is_local)
    unparsed = Claim(claim.text, language, former=claim.former, is_own=True)
    is_rule = bool(language.standing.within(text)) and not _gives_a_value(claim)
    if not is_asked and (language.passing.within(text) or _leans_on_context(claim, is_rule=is_rule)):
        return None
    if is_rule:
        return None if _is_requirement(claim) else replace(statement, nature=PREFERENCE, claim=unparsed)
    if not is_asked and language.condition.within(text):
        return None
    if claim.is_amendment:
        gives_a_value = is_specific(claim) or claim.value.count(" ") <= 2  # unlike "… to sound more formal"
        return replace(statement, is_change=True, only_updates=True) if gives_a_value else None
    if Framing.DECIDED in framing or language.decision.within(text) or _picks_something(text, language):
        return replace(statement, nature=DECISION, claim=with_role(unparsed))
    if is_asked:
        is_unnamed = language.pronoun.covers(claim.subject) or language.pointing.covers(claim.subject)
        return None if is_unnamed or " " not in text else statement
    if language.order.opens(text) or language.trouble.within(text) or text.count(" ") >= LONGEST_FACT:
        return None
    return _judged_fact(statement, sentence, framing)


def _judged_fact(statement: Statement, sentence: str, framing: Framing) -> Statement | None:
    claim, language = statement.claim, statement.claim.language
    if claim.has_ended:
        is_habit = claim.is_own and claim.relation == "has"  # "I no longer eat meat" is news even if we never knew
        withdrawal = replace(claim, former=claim.what_ended, is_withdrawal=True)
        return replace(statement, claim=withdrawal, is_change=True, only_updates=not is_habit)
    if not claim.is_complete:
        is_about_others = language.stranger.within(claim.text)
        is_definite = not is_about_others and (claim.former or claim.is_own or values_in(claim.text))
        loose = replace(claim, subject="", relation="", value="")
        return replace(statement, claim=loose, only_updates=True) if statement.is_change and is_definite else None
    # Beside a complaint, a fact is mostly part of the trouble at hand.
    is_symptom = language.trouble.within(language.correction.removed_from(sentence)) and not is_personal(claim)
    if not is_symptom and lasts(claim, is_offered=Framing.OFFERED in framing):
        return statement
    may_correct = statement.is_change and not language.opinion.within(claim.value)
    return replace(statement, only_updates=True) if may_correct else None


def _picks_something(text: str, language: Language) -> bool:
    """Such as "I'll take the Bosch", but not "I'll take the stairs"."""
    if not language.picks.within(text) or language.trouble.within(text) or language.opinion.within(text):
        return False
    return has_name(language.picks.removed_from(text), language)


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
    language = claim.language
    if not claim.is_complete or claim.is_own or language.order.opens(claim.subject):
        return False
    return not language.obligation.within(claim.text) and bool(claim.exact_sorts or has_name(claim.value, language))
