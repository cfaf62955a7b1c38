"""Decides which of the user's clauses are worth keeping, and as what. When unsure, none is: the message stays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..text.secrets import REDACTED
from .claims import CHANGED, PLACE, SINGLE, Claim, is_subject, read_claim, with_role
from .languages import Language
from .sentences import Clause, clauses
from .topics import has_name, topic_words
from .values import CHOICES, values_in

FACT, PREFERENCE, DECISION = "fact", "preference", "decision"
MOST_STATEMENTS = 20  # of one message
_SIGNS = " ,:;.!-–—"


@dataclass(frozen=True)
class Statement:
    text: str  # as it was said, without what stood around it
    claim: Claim
    nature: str = FACT
    is_asked: bool = False  # the user asked us to remember it
    is_change: bool = False
    only_updates: bool = False  # too slight for a new item, yet enough to correct one


@dataclass(frozen=True)
class _Framing:
    """What the words around a clause say about it."""

    is_asked: bool = False
    is_aside: bool = False
    corrects: bool = False

    def __or__(self, other: _Framing) -> _Framing:
        return _Framing(
            self.is_asked or other.is_asked, self.is_aside or other.is_aside, self.corrects or other.corrects
        )


def statements(message: str) -> list[Statement]:
    found: list[Statement] = []
    before: Claim | None = None
    for clause, framing in _framed(message):
        claim, text = read_claim(clause.text, clause.language), clause.text
        follows = bool(found and before and found[-1].claim is before)
        if before and (joined := _joined(before, claim)):
            framing |= _Framing(is_asked=follows and found[-1].is_asked, corrects=bool(joined.former))
            claim, text = joined, joined.text
            if statement := _judged(text, claim, clause.sentence, framing):
                found[len(found) - follows :] = [statement]
        elif follows and _has_ended(claim) and found[-1].is_change and not claim.subject:
            found[-1] = replace(found[-1], claim=replace(found[-1].claim, former=_what_ended(claim)))
        elif statement := _judged(text, claim, clause.sentence, framing):
            found.append(statement)
        before = found[-1].claim if found and found[-1].text == text else claim
    return found[:MOST_STATEMENTS]


def _framed(message: str) -> Iterator[tuple[Clause, _Framing]]:
    """The clauses that assert something, each without its framing. A clause that is all framing passes it on."""
    framed: list[tuple[Clause, _Framing]] = []
    carried, doubted = _Framing(), ""
    for clause in clauses(message):
        language = clause.language
        if framed and language.afterthought.covers(clause.text) and language.remember.within(f"{clause.text}:"):
            framed[-1] = (framed[-1][0], framed[-1][1] | _Framing(is_asked=True))
            continue
        text, framing = _unframed(clause.text, language)
        if not text:
            carried |= framing
        elif language.doubt.within(text) and not language.standing.opens(text):
            doubted = clause.sentence
        elif not clause.is_question and clause.sentence != doubted and REDACTED not in text:
            framed.append((clause._replace(text=text), framing | carried))
    return iter(framed)


def _unframed(text: str, language: Language) -> tuple[str, _Framing]:
    framing = _Framing()
    cues = {
        language.remember: _Framing(is_asked=True),
        language.aside: _Framing(is_aside=True),
        language.correction: _Framing(corrects=True),
        language.filler: _Framing(),
    }
    while found := next(((match, cue) for cue in cues if (match := cue.opens(f"{text}:"))), None):
        text, framing = text[found[0].end() :].lstrip(_SIGNS), framing | cues[found[1]]
    start = 1
    while last := language.afterthought.within(text, start):
        if last.end() == len(text):
            is_asked = bool(language.remember.within(f"{last[0]}:"))
            return text[: last.start()].rstrip(_SIGNS), framing | _Framing(
                is_asked, bool(language.aside.opens(last[0]))
            )
        start = last.end()
    return text, framing | _Framing(is_aside=bool(language.aside.within(text)))


def _joined(before: Claim, claim: Claim) -> Claim | None:
    """One claim from two clauses, if the second gives what the first left open or took back."""
    language = claim.language
    pronoun = language.pronoun.opens(claim.text)
    if _has_ended(before):
        if pronoun and before.subject and not before.is_own:
            claim = read_claim(before.subject + claim.text[pronoun.end() :], language)
        is_successor = (
            claim.is_own or claim.subject.lower() == before.subject.lower() or language.change.within(claim.text)
        )
        return replace(claim, former=claim.former or _what_ended(before)) if is_successor else None
    if not pronoun or not claim.value or language.trouble.within(claim.text) or language.opinion.within(claim.value):
        return None
    text = f"{before.text}, {claim.text}"
    if language.change.within(before.text) and not values_in(before.value) and not has_name(before.value, language):
        subject = " ".join(topic_words(before.text, language))  # "I changed dentists, it is Dr. Rossi now"
        return Claim(text, language, subject, CHANGED, claim.value, claim.former)
    return replace(before, text=text, value=f"{before.value}, {claim.value}") if before.value else None


def _has_ended(claim: Claim) -> bool:
    return bool(claim.language.ended.within(claim.text)) and not claim.former


def _what_ended(claim: Claim) -> str:
    return claim.language.ended.removed_from(claim.value or claim.text)


def _judged(text: str, claim: Claim, sentence: str, framing: _Framing) -> Statement | None:
    language = claim.language
    is_change = framing.corrects or bool(claim.former or language.change.within(text))
    statement = Statement(text, claim, FACT, framing.is_asked, is_change and not language.addition.within(text))
    if not framing.is_asked and (language.passing.within(text) or language.pointing.within(text)):
        return None
    if not topic_words(text, language) and not values_in(text):
        return None
    if language.standing.within(text) and not (
        claim.subject and not claim.is_own and claim.sorts - {PLACE, "thing"} - CHOICES and _is_plain(claim)
    ):
        return replace(
            statement, nature=PREFERENCE, claim=Claim(claim.text, language, former=claim.former, is_own=True)
        )
    if language.condition.within(text) and not framing.is_asked:
        return None
    if language.decision.within(text):
        choice = Claim(claim.text, language, former=claim.former, is_own=True)
        return replace(statement, nature=DECISION, claim=with_role(choice))
    if framing.is_asked:
        return statement if " " in text and not language.pointing.covers(text) else None
    if language.order.opens(text) or language.trouble.within(text):
        return None
    if _has_ended(claim):
        is_lasting = claim.is_own and claim.relation == "has"
        return replace(
            statement, claim=replace(claim, former=_what_ended(claim)), is_change=True, only_updates=not is_lasting
        )
    if not claim.value or not (claim.is_own or is_subject(claim.subject, language)):
        return (
            replace(statement, claim=replace(claim, subject=""), only_updates=True)
            if is_change and (claim.former or claim.is_own)
            else None
        )
    if _lasts(claim, is_offered=framing.is_aside) and (_is_personal(claim) or not language.trouble.within(sentence)):
        return statement
    return replace(statement, only_updates=True) if is_change and not language.opinion.within(claim.value) else None


def _is_plain(claim: Claim) -> bool:
    """ "From now on the standup is at ten" is a fact, for all its opening."""
    return (
        is_subject(claim.subject, claim.language)
        and not claim.language.order.opens(claim.subject)
        and claim.relation in ("", CHANGED, "start")
    )


def _is_personal(claim: Claim) -> bool:
    return claim.relation in SINGLE or bool(claim.language.trait.within(claim.text))


def _lasts(claim: Claim, *, is_offered: bool) -> bool:
    """Whether it is likely to hold beyond this conversation, and to be about the user's world."""
    language, value = claim.language, claim.value
    is_specific = bool(values_in(value)) or has_name(value, language)
    if claim.is_own:
        return is_specific or (claim.relation != "uses" and not language.opinion.within(value))
    noun = language.article.removed_from(language.possessive.removed_from(claim.subject))
    if language.at_hand.covers(noun) and not (claim.relation == "uses" or "path" in claim.sorts):
        return False
    if _is_personal(claim):
        return True
    if (language.opinion.within(value) and not values_in(value)) or (
        value.partition(" ")[0].endswith("ing") and value.islower()
    ):
        return False
    is_placed = PLACE in claim.sorts
    if is_offered or language.possessive.within(claim.text) or language.this_project.within(claim.text):
        return is_specific or is_placed or bool(claim.relation or language.article.opens(value))
    if claim.sorts - {PLACE, "thing"} - CHOICES:
        return True
    if language.article.opens(claim.subject):
        return is_placed or (is_specific and not language.article.opens(value))
    return is_specific and (is_placed or claim.relation == CHANGED)
