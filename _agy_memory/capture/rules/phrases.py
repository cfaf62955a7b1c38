"""What the rules know of English and German: the tables of phrases in english.txt and german.txt.

`[name]` opens a table, and each line in it is a phrase of whole words in any case. A phrase may be a regular
expression, and then has an example after `#`, which a test checks. `<NAME>` stands for what the file's head defines,
`…` for up to six words with their spaces. An apostrophe may be left out, and `ü` may be typed `ue`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from ...config import packaged
from ...item import Value
from ...text import lexicon, words
from ...text.stems import german_stem

EXAMPLE = "  # "
_NOTATION = {"'": "['’]?", "ä": "(?:ä|ae)", "ö": "(?:ö|oe)", "ü": "(?:ü|ue)", "ß": "(?:ß|ss)"}
_NOTATION |= {"…": r"(?:[^\s,]+ ){0,6}?"}
_UMLAUT = re.compile(r"\b[a-z]*[äöüß]")  # in a word that is no name


class Phrases:
    """One table. It only sees clauses, whose length is bounded."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._phrases = [line.partition(EXAMPLE)[0] for line in lines]

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        pattern = "|".join(self._phrases).translate(str.maketrans(_NOTATION)) or "(?!)"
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
    """What a language must tell the rules. Each field is a table of its file."""

    # Whose words they are
    hands_over: Phrases  # what follows is material to work on, or make-believe
    material: Phrases  # names a text that is pasted
    asks_about: Phrases  # the rest of the message is somebody else's sentence
    doubt: Phrases  # guesses, wishes and hearsay
    retraction: Phrases  # "just kidding"
    condition: Phrases
    exception: Phrases  # how one begins; it belongs to the sentence before
    question: Phrases  # how one begins
    order: Phrases  # how one begins
    manner: Phrases  # how one begins that says how to work, and sets no task
    # How a sentence divides
    rewrites: list[tuple[re.Pattern[str], str]]  # contractions and word order, into the plain form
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
    reverses: Phrases  # allows or stops what follows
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
    for_keeps: Phrases  # a rule with this outlasts the task that it comes with
    personal: Phrases  # what has this is about the person, and holds everywhere
    answering: Phrases  # so does a rule with this, which is about how to answer
    work: Phrases  # unless it names a part of the work
    everywhere: Phrases  # says that it holds in every project
    to_write_down: Phrases  # asks to put a `value` into the agent's own instructions
    limit: Phrases  # for how long it holds

    # What else is worth a record
    todo: Phrases
    over: Phrases  # a running story has ended
    links: dict[str, Phrases]  # by relation, a `source` and a `target`
    events: dict[str, Phrases]  # by type; a sentence has the first that fits
    unreal: Phrases  # makes an event a plan, a doubt or a denial

    # What does not last
    passing: Phrases
    trouble: Phrases
    ongoing: Phrases
    opinion: Phrases
    at_hand: Phrases  # subjects that only mean something in the task at hand
    pointing: Phrases


def tables_of(name: str) -> dict[str, list[str]]:
    """By table, the lines of a language's file, with its definitions filled in."""
    tables, lines, defined = dict[str, list[str]](), list[str](), dict[str, str]()
    for line in packaged(f"capture/rules/{name}.txt").decode().splitlines():
        if re.fullmatch(r"\[[a-z_.]{4,}\]", line):
            lines = tables[line[1:-1]] = []
        elif definition := re.fullmatch(r"<([A-Z_]+)> = (.*)", line):
            defined[definition[1]] = definition[2]
        elif line and not line.startswith("#"):
            while "<" in line and line != (line := re.sub(r"<([A-Z_]+)>", lambda it: f"(?:{defined[it[1]]})", line)):
                pass  # a definition may use another
            lines.append(line)
    return tables


def _language(name: str) -> Language:
    tables, fields = tables_of(name), dict[str, Value]()
    rewrites = (line.rpartition(EXAMPLE)[0].split(" => ") for line in tables.pop("rewrites"))
    fields["rewrites"] = [(re.compile(pattern, re.IGNORECASE), plain) for pattern, plain in rewrites]
    for title, lines in tables.items():
        field, is_one_of_several, member = title.partition(".")
        fields[field] = fields.get(field, {}) | {member: Phrases(lines)} if is_one_of_several else Phrases(lines)
    return Language(**fields)


ENGLISH, GERMAN = _language("english"), _language("german")


OTHERS = {title: Phrases(lines) for title, lines in tables_of("others").items()}


def language_of(text: str, otherwise: Language = ENGLISH) -> Language:
    """By its function words. If a terse text has none that tell: by umlauts, the dictionary, or a "new" or "neu"."""
    found = words.words_of(text)
    votes = sum(word.vote for word in found) or -len(_UMLAUT.findall(text)) or sum(map(_vote, found))
    votes = votes or bool(ENGLISH.change.within(text)) - bool(GERMAN.change.within(text))
    return ENGLISH if votes > 0 else GERMAN if votes < 0 else otherwise


def _vote(word: words.Word) -> int:
    is_english = lexicon.look_up(lexicon.ENGLISH_STEM + word.term) is not None
    return is_english - (lexicon.look_up(lexicon.GERMAN_STEM + german_stem(word.spelling)) is not None)
