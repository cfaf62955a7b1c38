"""Why a memory is given to the agent or not, in words for someone who has never seen a score."""

from __future__ import annotations

import re

from ... import clock
from ...item import HISTORY, STANDING_CATEGORIES, Item
from ...recall.hit import Hit
from ...recall.prompt import Prompt
from ...text import inert
from ...text.words import content_terms

MOST_WORDS = 6
LONGEST_NAME = 60  # bytes
READ = 20_000  # characters of a text in which the prompt's words are looked for

OVERRIDDEN = "This project has its own value under the same key, which takes the place of the global one."
SIGNALS = {
    "identifier": "It holds exactly the address, version or code that the prompt names. That outweighs all else.",
    "words": "It has words of the prompt. Rare words count most.",
    "phrase": "It has them next to each other, as the prompt does.",
    "spelling": "It has a word with the accents that were typed.",
    "meaning": "The embedding model finds it close in meaning.",
    "link": "It is linked to a memory that matches.",
    "activation": "How often and how lately it was used.",
    "utility": "How it was rated, and how the decisions that rested on it turned out.",
    "importance": "The importance that it was given.",
    "confidence": "It was stored with some doubt.",
    "trust": "It was imported, logged or inferred, and you have not confirmed it.",
    "status": "Whether it is still going on, or is over.",
    "date": "It is from the days that the prompt names.",
    "speaker": "The prompt names who said it.",
    "user's words": "The matching words are your own, not the agent's.",
    "thread": "Other turns of its conversation match too.",
    "recent": "It is from one of the last conversations.",
    "fresh": "It was said in the last few days.",
}

# The engine's reasons that do not read as a sentence by themselves.
_PLAINLY = {
    r"relevance .*": "It matches too little of the prompt.",
    r"shares only one word": "It shares only one everyday word with the prompt, which may be chance.",
    r"better (?:ones|rules) are shown": "Only a few are given, and others match better.",
    r"is far behind (.*)": r"It matches much less than \1, which is given.",
    r"adds nothing to (.*)": r"It adds nothing to \1, which matches better.",
    r"is told with (.*)": r"It is already told as the correction of \1.",
    r"is about (.*/)": r"It was said in \1, and this package has an answer of its own.",
    r"gives a former value of (.*)": r"It gives a value of \1 that has since been replaced.",
    r"holds (.*), which is not what was asked for": r"It holds \1, which only resembles what the prompt names.",
    r"is only the end of a link": "It is only a name at the end of a link, and has no text of its own.",
    r"the prompt is routine": "The prompt is a routine request, which needs no earlier conversation.",
    r"the task does not fall under it": "It is a rule for other tasks than this one.",
    r"no room in the budget": "It matches, but there is no room for it in the budget.",
}


def given(hit: Hit, prompt: Prompt) -> str:
    item = hit.item
    if not hit.signals:
        if item.pinned:
            return "It is pinned, so it comes with every prompt."
        if item.category in STANDING_CATEGORIES and item.layer != HISTORY:
            return "It is a rule or a preference, so it comes with every prompt."
        return "The prompt is about the work itself: what was done, how a thing is run, or what fixed an error."
    if hit.via:
        return f"It is linked to {hit.via[0].id}, which matches the prompt."
    words = _shared(hit, prompt)
    if "newer" in hit.signals:
        return "It is newer than another memory that is given, and on the same subject."
    if "identifier" in hit.signals:
        return f"It holds exactly what the prompt names: {words}."
    if words:
        return f"It matches {words} in the prompt."
    if item.layer == HISTORY:
        return "It is part of an earlier exchange that fits the prompt."
    return "It is close to the prompt in meaning."


def left_out(hit: Hit, shown: list[Hit]) -> str:
    """A message among those `shown` is named by its words, since its key tells nothing."""
    matches = ((re.fullmatch(pattern, hit.left_out), plain) for pattern, plain in _PLAINLY.items())
    sentence = next((found.expand(plain) for found, plain in matches if found), f"It {hit.left_out}.")
    for other in shown:
        if other.item.layer == HISTORY and hit.left_out.endswith(f" {other.id}"):
            start = inert.cut_at_word(inert.one_line(other.text[: 2 * LONGEST_NAME]), LONGEST_NAME)
            return f"“{start}”".join(sentence.rsplit(other.id, 1))
    return sentence


def is_only_outdone(miss: Hit) -> bool:
    """Whether it fits the prompt, and was left out for the sake of a better one."""
    return miss.left_out.startswith(("adds nothing to", "says the same as", "is far behind", "better "))


def foreign(item: Item, place: str) -> str:
    there = f"in {place}" if place else "outside a project"
    return f"It belongs to the project {item.project}, which an agent that works {there} does not see."


def lapsed(item: Item) -> str:
    day = clock.local_day(item.ended_at or item.expires or 0)
    return f"It was {item.ended} on {day}." if item.ended else f"It expired on {day}."


def _shared(hit: Hit, prompt: Prompt) -> str:
    """The prompt's words that it has. One message of an exchange does not know its own matches."""
    terms = set(content_terms(hit.text[:READ]))
    concepts = list(hit.own) or [each for each in prompt.concepts.values() if each.word.term in terms]
    words = dict.fromkeys(each.typed.spelling for each in sorted(concepts, key=lambda each: -each.worth))
    return ", ".join(f"“{word}”" for word in list(words)[:MOST_WORDS])
