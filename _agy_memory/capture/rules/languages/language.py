"""What a language must tell the rules, and the notation in which it does so."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import count

_NOTATION = {"'": "['’]?", "ä": "(?:ä|ae)", "ö": "(?:ö|oe)", "ü": "(?:ü|ue)", "ß": "(?:ß|ss)"}
_NOTATION |= {"…": r"(?:[^\s,]+ ){0,6}?", "¸": ","}


class Phrases:
    """Whole-word phrases in any case, set apart by commas. Each is a regular expression, where:

    `…` is up to six words with their spaces, `¸` is a comma, an apostrophe may be left out, and `ü` may be typed `ue`.
    A line break is nothing. They only see clauses, whose length is bounded.
    """

    def __init__(self, listed: str) -> None:
        self._listed = listed

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        phrases = filter(None, map(str.strip, re.sub(r"\n *", "", self._listed).split(",")))
        pattern = "|".join(phrases).translate(str.maketrans(_NOTATION))
        # Each phrase may have a group of the same name, so they are numbered. `part` finds them.
        numbers = count()
        pattern = re.sub(r"\(\?P<(\w+)>", lambda group: f"(?P<{group[1]}_{next(numbers)}>", pattern)
        return re.compile(rf"(?<![\w/.-])(?:{pattern})(?:(?<!\w)|(?![\w/-]|['’.]\w))")

    def within(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._compiled.search(_lowered(text), start)

    def opens(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._compiled.match(_lowered(text), start)

    def ends(self, text: str) -> re.Match[str] | None:
        return next((match for match in self._compiled.finditer(_lowered(text)) if match.end() == len(text)), None)

    def covers(self, text: str) -> bool:
        return bool(self._compiled.fullmatch(_lowered(text)))

    def removed_from(self, text: str) -> str:
        for match in reversed(list(self._compiled.finditer(_lowered(text)))):
            text = text[: match.start()] + text[match.end() :]
        return " ".join(text.split())


def part(match: re.Match[str], name: str) -> slice:
    """Where the matching phrase has its group of that name."""
    spans = (match.span(group) for group in match.re.groupindex if group.startswith(name))
    return slice(*max(spans))


def _lowered(text: str) -> str:
    """Of the same length, so that a match's positions hold for the text as it was typed."""
    return text.replace("İ", "I").lower()


@dataclass(frozen=True, eq=False)
class Language:
    # Whose words they are
    hands_over: Phrases  # what follows is material to work on, or make-believe
    material: Phrases  # names a text that is pasted
    doubt: Phrases  # guesses, wishes and hearsay
    retraction: Phrases  # "just kidding"
    condition: Phrases
    question: Phrases  # how one begins
    order: Phrases  # how one begins
    # How a sentence divides
    rewrites: tuple[tuple[str, str], ...]  # contractions and word order, into the plain form
    joint: Phrases  # may stand between clauses
    clause_start: Phrases  # after a comma or a joint
    run_on: Phrases  # begins a clause even without either
    # What stands around a statement
    filler: Phrases
    remember: Phrases
    aside: Phrases  # "by the way": offered as information
    correction: Phrases
    decided: Phrases  # announces a decision
    remember_that: Phrases  # after what it refers to
    settled: Phrases  # after a decision
    courtesy: Phrases
    # Its grammar
    speaker: Phrases
    pronoun: Phrases  # points back to the clause before
    stranger: Phrases
    possessive: Phrases
    article: Phrases
    not_in_subject: Phrases
    fronted: Phrases  # an adverbial before the subject
    adverb: Phrases
    locative: Phrases
    negation: Phrases
    verbs: dict[str, Phrases]  # by relation; "" only says what or where something is
    about_speaker: dict[str, Phrases]  # what follows "I" or "we" and lasts, by relation
    any_verb: Phrases  # how a verb looks that is not listed
    reshaped: Phrases  # other ways to give a `subject` its `value`
    assigns: Phrases  # who sees to a `subject`, or is the new one: only if that `value` is written as a name
    role: Phrases  # "… for the event store" names a `subject`
    # Change
    change: Phrases
    former: Phrases  # `cut` is to be left out; within it, `former` is the old value
    ended: Phrases
    ceased: Phrases  # what stands before a verb that no longer holds
    amends: Phrases  # an order to correct what we know: a `subject` and its `value`
    addition: Phrases
    # What lasts
    standing: Phrases
    favours: Phrases  # one choice over all others
    obligation: Phrases
    decision: Phrases
    picks: Phrases  # a decision only if what follows or goes before names something
    trait: Phrases
    hosted: Phrases
    this_project: Phrases
    # What does not
    passing: Phrases
    trouble: Phrases
    ongoing: Phrases
    opinion: Phrases
    at_hand: Phrases  # subjects that only mean something in the task at hand
    pointing: Phrases
