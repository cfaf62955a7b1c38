"""Finds errors, fixes, decisions and milestones in a turn, in English and German. It misses one rather than guess."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..text import inert

ERROR, FIX, DECISION, MILESTONE = "error", "fix", "decision", "milestone"
IMPORTANCE = {ERROR: 0.5, FIX: 0.5, DECISION: 0.7, MILESTONE: 0.7}
LONGEST = 400  # characters of a sentence

_DONE = r"(?:^|\b(?:i|we)(?:'ve| have)? (?:just |now |finally |also )?)"  # "Fixed …", "we've just fixed …"
_IS = r"\b(?:is|are|was|were|has been|have been) (?:now |finally |successfully )?"
_HABEN = r"\b(?:habe?|haben|ist|sind|wurden?)\b.{0,120}"
# A sentence has the first type that fits: "Fixed the crash" is a fix.
_CUES = {
    FIX: (
        rf"{_DONE}(?:fixed|resolved|solved|repaired)(?: (?:it|th(?:e|is|at)|an?|by|both|all)\b|:| `)",
        rf"{_IS}(?:fixed|resolved|solved)(?: by| now| in| with|[.!:,]|$)",
        r"\bthe (?:fix|solution|workaround) (?:was|is)\b|^fix: |\bfixed it\b",
        rf"{_HABEN}\b(?:behoben|gelöst|repariert)\b|\bdie lösung (?:war|ist)\b",
    ),
    DECISION: (
        rf"{_DONE}(?:decided (?:to|on|against|that)|chose|settled on|opted (?:for|to)|agreed (?:on|to))\b",
        r"\b(?:let's|(?:we|i)(?:'ll| will)) (?:go|stick) with\b|\b(?:we're|we are|i'm|i am) going with\b|^decision: ",
        r"\b(?:mich|uns)\b.{0,120}\bentschieden\b|\bhaben? beschlossen\b",
        r"^entscheidung: |\bwir (?:nehmen|bleiben bei)\b",
    ),
    MILESTONE: (
        rf"{_DONE}(?:released|shipped|launched|published|tagged) (?:v?\d|version\b|the\b|our\b)",
        rf"{_DONE}deployed\b.{{0,80}}\bto prod|\bwent live\b|^milestone: ",
        r"\b(?:is now|are now|has been|have been) (?:released|shipped|live|in production)\b|\bis live[.!]",
        rf"\b(?:migration|release|rollout|upgrade|launch)\b.{{0,60}}{_IS}(?:complete|finished|done)",
        rf"{_HABEN}\b(?:veröffentlicht|ausgerollt|live gegangen)\b|^meilenstein: ",
        r"\b(?:migration|umzug|umstellung)\b.{0,60}\bist (?:jetzt )?(?:abgeschlossen|fertig)\b",
    ),
    ERROR: (
        r"\b(?:fail(?:s|ed|ing)|crash(?:es|ed|ing)|abort(?:s|ed)|times out|timed out) (?:with|because|due to)\b",
        r"\bkeeps? (?:failing|crashing)\b|\bi(?:'m getting| am getting| get| got) (?:an?|the)\b.{1,60}\berror\b",
        r"\b(?:fehlgeschlagen|abgestürzt)\b|\bschlägt\b.{0,80}\bfehl\b|\bstürzt\b.{0,80}\bab\b",
    ),
}
_PATTERNS = {kind: re.compile("|".join(cues)) for kind, cues in _CUES.items()}
# Every cue holds one of these, and most sentences none.
_STEMS = re.compile(
    "fix|solv|solution|workaround|repa|behob|lös|deci|chose|settled|opted|agreed|with|entsch|beschlo|wir |releas|"
    "shipp|launch|publish|tagged|deploy|live|milest|product|migrat|rollout|upgrade|veröff|ausger|meilen|umzug|umstell|"
    "fail|crash|abort|time[sd] out|error|fehl|stürzt"
)
# What stands before the cue, or inside it, and makes it a plan, a doubt or a denial.
_UNREAL = re.compile(
    r"n't\b|\b(?:not|never|no|nothing|if|unless|once|until|when|whether|would|could|should|might|may|can|maybe|"
    r"suppose|imagine|ensure|sure|nicht|nie|keine?|wenn|falls|sobald|ob|würde|könnte|sollte|vielleicht)\b"
)
# A line of a program's output.
_ERROR_LINE = re.compile(
    r"(?:[\w.]{0,80}(?:Error|Exception)|error(?:\[\w{1,9}]| TS\d{1,9})?|ERROR|fatal|FATAL|panic): \S|npm ERR! \S"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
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
    for speaker, text in (("user", user), ("assistant", assistant)):
        for kind, sentence in _statements(text, quotes_output=speaker == "user"):
            found.setdefault(kind, Event(kind, speaker, sentence))
    if ERROR in found and FIX in found and (found[ERROR].speaker, found[FIX].speaker) != ("assistant", "user"):
        found[ERROR].resolution = found.pop(FIX).text
    return list(found.values())


def _statements(text: str, *, quotes_output: bool) -> Iterator[tuple[str, str]]:
    """An error message that the user pastes has happened. One that the assistant shows may be an example."""
    is_code = False
    for line in map(str.strip, text.splitlines()):
        if line.startswith(("```", "~~~")):
            is_code = not is_code
        elif quotes_output and _ERROR_LINE.match(line):
            yield ERROR, inert.cut(line, LONGEST)
        elif not is_code and not line.startswith((">", "|", '"', "//")):
            for sentence in _SENTENCE_END.split(_DECORATION.sub("", line)):
                if len(sentence) <= LONGEST and (kind := _type_of(sentence)):
                    yield kind, sentence


def _type_of(sentence: str) -> str:
    plain = sentence.lower().replace("’", "'")
    if plain.endswith("?") or not _STEMS.search(plain):
        return ""
    for kind, pattern in _PATTERNS.items():
        if (cue := pattern.search(plain)) and not _UNREAL.search(plain, 0, cue.end()):
            return kind
    return ""
