"""Finds errors, fixes, decisions, milestones and todos in a turn. It misses one rather than guess."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...item import ASSISTANT, USER
from ...text import inert, sentences
from .own_words import LONGEST_SENTENCE, own_sentences
from .phrases import language_of

ERROR, FIX, DECISION, MILESTONE, TODO = "error", "fix", "decision", "milestone", "todo"
IMPORTANCE = {ERROR: 0.5, FIX: 0.5, DECISION: 0.7, MILESTONE: 0.7, TODO: 0.7}

# Every phrase for an event holds one of these, and most lines none.
_STEMS = """
    fixed|fix was|fix is|fix:|solved|solution was|solution is|workaround|repaired|decided|decision:|chose |settled on|
    opted|agreed|go with|stick with|going with|shipped|launched|published|tagged|deployed| live|milestone:|
    in production|migration|release|rollout|upgrade|launch |fail|crash|abort|times out|timed out|error|exception|
    fatal|panic|err!|behoben|lös|repariert|entsch|beschlossen|wir |veröffentlicht|ausgerollt|meilenstein|
    umzug|umstellung|fehl|stürzt""".replace("\n    ", "").split("|")
# A line of a program's output.
_ERROR_LINE = re.compile(
    r"(?:[\w.]{0,80}(?:Error|Exception)|error(?:\[\w{1,9}]| TS\d{1,9})?|ERROR|fatal|FATAL|panic): \S|npm ERR! \S"
)
_DECORATION = re.compile(r"^(?:[-*•#\s]|\d{1,3}[.)]\s)+|\*\*")


@dataclass
class Event:
    type: str
    speaker: str
    text: str
    resolution: str = ""


def events_in(user: str, assistant: str) -> list[Event]:
    """At most one of each type, the user's first. A fix in the same turn as an error is that error's resolution."""
    found: dict[str, Event] = {}
    for speaker, text in ((USER, user), (ASSISTANT, assistant)):
        for kind, sentence in _told(text, quotes_output=speaker == USER):
            found.setdefault(kind, Event(kind, speaker, sentence))
    if ERROR in found and FIX in found and (found[ERROR].speaker, found[FIX].speaker) != (ASSISTANT, USER):
        found[ERROR].resolution = found.pop(FIX).text
    return [*found.values(), *_todo(user)]


def _todo(user: str) -> list[Event]:
    if not any(map(user.lower().__contains__, ("remind me", "todo:", "to-do:", "erinner"))):
        return []
    asked = [it.rstrip(".?!") for it, language in own_sentences(user) if language.todo.within(it)]
    return [Event(TODO, USER, ". ".join(asked))] if asked else []


def _told(text: str, *, quotes_output: bool) -> Iterator[tuple[str, str]]:
    """An error message that the user pastes has happened. One that the assistant shows may be an example."""
    stems = list(filter(text.lower().__contains__, _STEMS))
    is_code = False
    for line in map(str.strip, text.splitlines() if stems else ()):
        if line.startswith(("```", "~~~")):
            is_code = not is_code
        elif quotes_output and _ERROR_LINE.match(line):
            yield ERROR, inert.cut(line, LONGEST_SENTENCE)
        elif not is_code and not line.startswith((">", "|", '"', "//")) and _holds(line, stems):
            for sentence in sentences.split(_DECORATION.sub("", line)):
                if len(sentence) <= LONGEST_SENTENCE and _holds(sentence, stems) and (kind := _type_of(sentence)):
                    yield kind, sentence


def _holds(text: str, stems: list[str]) -> bool:
    return any(map(text.lower().__contains__, stems))


def _type_of(sentence: str) -> str:
    language = language_of(sentence)
    for kind, phrases in () if sentences.is_question(sentence) else language.events.items():
        if (cue := phrases.within(sentence)) and not language.unreal.within(sentence[: cue.end()]):
            return kind
    return ""
