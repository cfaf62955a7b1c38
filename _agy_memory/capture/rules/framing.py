"""Separates what a clause asserts from the words around it, such as "remember that" or "actually"."""

from __future__ import annotations

from enum import Flag, auto

from ...text.secrets import REDACTED
from .languages import Language, Phrases
from .sentences import Clause, clauses

_SIGNS = " ,:;.!-–—"


class Framing(Flag):
    NONE = 0
    ASKED = auto()  # to be remembered
    OFFERED = auto()  # as information
    CORRECTS = auto()
    DECIDED = auto()


def asserted(message: str) -> list[tuple[Clause, Framing]]:
    """The user's clauses that are no question, guess or hearsay. One that is all framing lends it to the others."""
    found: list[tuple[Clause, Framing]] = []
    carried, doubted = Framing.NONE, ""
    for clause in clauses(message):
        language = clause.language
        afterwords = (meaning for phrases, meaning in _afterwords(language).items() if phrases.covers(clause.text))
        if found and (meaning := next(afterwords, None)):
            found[-1] = (found[-1][0], found[-1][1] | meaning)
            continue
        text, framing = _unframed(clause.text, language)
        if not text:
            carried |= framing
        elif language.doubt.within(text) and not language.standing.opens(text):
            doubted = clause.sentence
            if language.retraction.within(text):
                found.clear()
        elif not clause.is_question and clause.sentence != doubted and REDACTED not in text:
            found.append((clause._replace(text=text), framing | carried))
            carried &= ~Framing.DECIDED
    return found


def _afterwords(language: Language) -> dict[Phrases, Framing]:
    return {language.remember_that: Framing.ASKED, language.settled: Framing.DECIDED}


def _unframed(text: str, language: Language) -> tuple[str, Framing]:
    openings = {
        language.remember: Framing.ASKED,
        language.aside: Framing.OFFERED,
        language.correction: Framing.CORRECTS,
        language.decided: Framing.DECIDED,
        language.filler: Framing.NONE,
    }
    endings = _afterwords(language) | {language.aside: Framing.OFFERED, language.courtesy: Framing.NONE}
    framing = Framing.OFFERED if language.aside.within(text) else Framing.NONE
    while opening := next(filter(None, (phrases.opens(f"{text}:") for phrases in openings)), None):
        framing |= next(meaning for phrases, meaning in openings.items() if phrases.opens(f"{text}:"))
        text = text[opening.end() :].lstrip(_SIGNS)
    for phrases, meaning in endings.items():
        if ending := phrases.ends(text):
            text, framing = text[: ending.start()].rstrip(_SIGNS), framing | meaning
    return text, framing
