"""Finds the user's own words in a message: no code, log, quotation, pasted text, make-believe or question."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Flag, auto
from typing import NamedTuple

from ...text import cues, sentences
from ...text.secrets import REDACTED
from .phrases import Language, Phrases, language_of

LONGEST_TYPED = 2_000  # characters; of a longer message only a short first and last paragraph count as typed
LONGEST_SENTENCE = 400
_QUOTED = "\ufffc"  # stands for a quotation

_FENCED = re.compile(r'(?s)(```|~~~|""").*?(?:\1|\Z)|<(\w{1,30})>(?=\n).{0,2000}?</\2>')
_QUOTATION = re.compile(r"""(?x) "[^"]{1,2000}" | [“„][^“”„]{1,2000}[”“] | [«»][^«»]{1,2000}[«»]
    | (?<!\w)['‘](?:[^'’\n]|(?<=\w)['’](?=\w)){1,400}['’](?!\w)""")
_NOT_PROSE = re.compile(r"""(?x) ^(?:\ {4}|\t|\s*(?:[>$#|<{}\[+@]|//|/\*|--|/\w+(?:\s|$)))
    | ^\W{0,3}(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|\w{3}\ +\d+\ \d\d:) | \b(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|TODO)\b
    | (?:Error|Exception|^error|^fatal|^warning|^panic): | ^Traceback | [{};]\s*$
    | ^(?:def|class|import|const|let|var|SELECT|INSERT|UPDATE)\ \S+(?:[(:]|$|\ (?:FROM|SET))""")
_CODE = re.compile(r"==|=>|:=|\w ?= ?\S|\w\(\)")
_INLINE_CODE = re.compile(r"`[^`]{1,200}`")
_LETTER = re.compile(r"(?i)(?:from|subject|von|betreff|user|assistant|human|system): |(?:dear|sehr geehrte\w?) |-{3}")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_LABELLED = re.compile(r"(?m)^\W{0,4}\w[\w ()/.-]{0,30}:\**[ \t]+\S.*$")  # a line such as `Total files: 9`
# Where a terminal's output or a document begins.
_PASTED_FROM = re.compile(r"(?m)^(?:#{1,4} \w|[➜❯⎿⏺●✓✗│┌╭] ?|\S+@\S+[: ].{0,60}[$%#] |PS \S+> )")
_BREAK = re.compile(r"(?:,| [-–—]+|—|:(?= )) ?| ")
_LISTED = re.compile(r"\w \w+, [a-z]+$")  # "easy to build, test" goes on with ", and run"

_ASIDE_OR_VALUE = re.compile(r"[,:–—\d]| - ")
_SIGNS = " ,:;.!-–—"


Sentence = tuple[str, Language]


class Clause(NamedTuple):
    text: str
    language: Language
    sentence: str  # the whole of which it is a part
    is_question: bool


class Framing(Flag):
    NONE = 0
    ASKED = auto()  # to be remembered
    OFFERED = auto()  # as information
    CORRECTS = auto()
    DECIDED = auto()


def as_clauses(text: str) -> list[str]:
    """The clauses that the user typed and that ask nothing."""
    return [clause.text for clause in clauses(own_sentences(text)) if not clause.is_question]


def own_sentences(text: str) -> list[Sentence]:
    """The sentences that the user typed, each with its language. Of a text that the user asks about, there are none."""
    typed = _typed(cues.without_time_stamp(text))
    usual = language_of(typed)
    found: list[Sentence] = []
    for sentence in () if usual.asks_about.within(typed) else _sentences(typed, usual):
        if found and found[-1][1].exception.opens(sentence) and "," not in sentence:
            before, language = found.pop()
            found.append((f"{before.rstrip('.!;')}, {sentence[0].lower()}{sentence[1:]}", language))
        else:
            found.append((sentence, language_of(sentence, usual)))
    return found


def clauses(typed: list[Sentence]) -> Iterator[Clause]:
    """The clauses that the user typed, with contractions and word order made plain."""
    for sentence, language in typed:
        if _only_asks(sentence, language):
            continue
        for pattern, plain in language.rewrites:
            sentence = pattern.sub(plain, sentence)
        parts = _divided(sentence, language)
        ends_asking = "?" in sentence[-3:] and not _is_request(_without_filler(parts[0], language), language)
        for place, clause in enumerate(parts, 1):
            bare = _without_filler(clause, language)
            if language.hands_over.within(bare) and not language.standing.within(bare):
                return
            asks = bool(language.question.opens(bare)) or (place == len(parts) and ends_asking)
            if _QUOTED not in clause:
                yield Clause(bare.rstrip(".!?;, "), language, sentence, asks and not _is_request(bare, language))


def asserted(typed: list[Sentence]) -> list[tuple[Clause, Framing]]:
    """The user's clauses that are no question, guess or hearsay. One that is all framing lends it to the others."""
    found: list[tuple[Clause, Framing]] = []
    carried, doubted = Framing.NONE, ""
    for clause in clauses(typed):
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


def _only_asks(sentence: str, language: Language) -> bool:
    """Whether it is a question of one piece, without a value. Most sentences are, and need no further reading."""
    is_simple = sentence.endswith("?") and not _ASIDE_OR_VALUE.search(sentence) and language.question.opens(sentence)
    return bool(is_simple) and not (_is_request(sentence, language) or language.hands_over.within(sentence))


def _is_request(clause: str, language: Language) -> bool:
    """It has only the form of a question, like "can you remember that …?"."""
    requests = (language.remember, language.standing, language.amends)
    return bool(language.question.opens(clause)) and any(request.opens(f"{clause}:") for request in requests)


def _without_filler(clause: str, language: Language) -> str:
    while filler := language.filler.opens(clause):
        clause = clause[filler.end() :].lstrip(" ,:!.-–—")
    return clause


def _typed(text: str) -> str:
    """The text without what was pasted into it, as far as its layout tells."""
    if len(text) > LONGEST_TYPED:
        text = _FENCED.sub("\n\n", text) if len(text) < 50 * LONGEST_TYPED else text
    if len(text) > LONGEST_TYPED:
        first, last = text.partition("\n\n")[0], text.rpartition("\n\n")[2]
        text = first if len(first) <= LONGEST_SENTENCE else ""
        # The last paragraph may as well be the end of the paste, unless the user's own begins the message.
        return text if text or len(last) > LONGEST_SENTENCE or "?" not in last else last
    text = _QUOTATION.sub(lambda quoted: _QUOTED if quoted[0].count(" ") > 3 else quoted[0], _FENCED.sub("\n", text))
    if pasted := _PASTED_FROM.search(text):
        text = text[: pasted.start()]
    if "\n" in text.strip() and not _is_framed(text):
        text = _LABELLED.sub(lambda line: line[0] if _LETTER.match(line[0]) or _is_framed(line[0]) else "", text)
    *before, last = text.strip().split("\n\n")
    if not before:
        return text
    language = language_of(last)
    is_about_the_rest = (
        language.material.within(last) or language.hands_over.within(last) or language.pointing.within(last)
    )
    return last if is_about_the_rest and _asks_for_something(last, language) else text


def _is_framed(text: str) -> bool:
    """Whether it opens like "remember:", "fyi:" or "from now on:"."""
    opening = _BULLET.sub("", text[:LONGEST_SENTENCE])
    language = language_of(opening)
    return bool(_unframed(opening, language)[1] or language.standing.opens(opening))


def _asks_for_something(text: str, language: Language) -> bool:
    return bool("?" in text or any(cue.opens(text) for cue in (language.question, language.order, language.hands_over)))


def _sentences(text: str, language: Language) -> Iterator[str]:
    """They end where the user hands over to a pasted text."""
    lines = text.splitlines()
    for number, line in enumerate(lines, 1):
        if _LETTER.match(line):
            return
        if _is_technical(line, _NOT_PROSE, language):
            continue
        for sentence in sentences.split(_BULLET.sub("", line), (*sentences.ENDS, ";")):
            intro, colon, _ = f"{sentence} ".partition(": ")
            if colon and _introduces_paste(_without_filler(intro, language), language):
                return
            if len(sentence) <= LONGEST_SENTENCE and not _is_technical(sentence, _CODE, language):
                yield sentence
        if number < len(lines) and language.material.within(line) and not language.remember.within(line):
            return


def _is_technical(text: str, signs: re.Pattern[str], language: Language) -> bool:
    return bool(signs.search(_INLINE_CODE.sub("code", text))) and not language.remember.opens(text)


def _introduces_paste(intro: str, language: Language) -> bool:
    is_framing = any(cue.opens(f"{intro}:") for cue in (language.remember, language.decided))
    if is_framing or language.standing.within(intro) or language.remember_that.covers(intro):
        return False
    return bool(
        language.material.within(intro) or language.pointing.within(intro) or _asks_for_something(intro, language)
    )


def _divided(sentence: str, language: Language) -> list[str]:
    """A sentence's clauses. One that sets a condition keeps the rest, which only holds under it."""
    parts, start = [], 0
    for gap in _BREAK.finditer(sentence):
        is_marked, joint = gap[0] != " ", language.joint.opens(sentence, gap.end())
        if gap.start() < start or not (is_marked or joint or language.run_on.opens(sentence, gap.end())):
            continue
        left, next_start = sentence[start : gap.start()], joint.end() + 1 if joint else gap.end()
        if joint and _LISTED.search(left) and not language.clause_start.opens(sentence, next_start):
            continue
        if _stands_alone(left, language, is_marked=is_marked) and _begins_clause(sentence, next_start, language):
            parts.append(left)
            start = next_start
    return [*parts, sentence[start:]]


def _stands_alone(text: str, language: Language, *, is_marked: bool) -> bool:
    bare = _without_filler(text, language)
    if language.condition.opens(bare) or language.standing.covers(bare) or language.fronted.covers(bare):
        return False
    # Before a bare "and" there must be more than "my wife".
    return " " in text if is_marked else text.count(" ") >= 2 and not language.question.opens(text)


def _begins_clause(sentence: str, start: int, language: Language) -> bool:
    if language.run_on.opens(sentence, start):
        return True
    cues = (language.clause_start, language.question, language.order)
    is_tag = sentence.endswith("?") and sentence.count(" ", start) < 2  # "…, isn't it?"
    return not is_tag and any(cue.opens(sentence, start) for cue in cues)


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
