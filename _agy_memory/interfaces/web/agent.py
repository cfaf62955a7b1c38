"""Answer the agent's view: what a prompt would be given and why, in words for someone who has seen no score."""

from __future__ import annotations

import os
import re

from ... import clock
from ...errors import UsageError
from ...item import HISTORY, STANDING_CATEGORIES, Item, Record
from ...project import GLOBAL, parents_of
from ...recall import injection, pipeline
from ...recall.context import DEFAULT_BUDGET
from ...recall.hit import Hit
from ...recall.prompt import Prompt
from ...store import checkouts, read, reports
from ...store.database import Store
from ...text import display
from ...text.words import content_terms
from . import shapes
from .access import Route, Visit


def settings(visit: Visit) -> Record:
    with visit.store.reading() as store:
        projects = [name for name, _ in reports.commonest(store, "project", read.ALL)]
    return {"here": visit.here, "projects": projects, "budget": DEFAULT_BUDGET}


def preview(
    visit: Visit, prompt: str, project: str | None = None, folder: str = "", budget: int = DEFAULT_BUDGET
) -> Record:
    """Return what `prefetch` gives in a folder, or else in a project, and what fits but is `out_of_reach` there."""
    if folder and not os.path.isdir(folder := os.path.expanduser(folder)):
        raise UsageError(f"{folder} is no folder. Type the whole path of one, or leave it empty.")
    place = visit.here if project is None else visit.place(project)
    place = checkouts.project_meant(visit.store, os.path.abspath(folder)) if folder else place
    context = injection.prefetch(visit.store, prompt, read.Filter(place), budget, peek=True)
    asked = Prompt(prompt, clock.now())
    with visit.store.reading() as store:
        out_of_reach = [] if asked.is_trivial else _out_of_reach(store, asked, place, context.hits)
    signals = {name for hit in context.hits + context.near_misses for name in hit.signals}
    return {
        "text": context.text,
        "size": display.size(context.text),
        "budget": budget,
        "is_trivial": asked.is_trivial,
        "hits": [shapes.hit(hit) | {"why": why_given(hit, asked)} for hit in context.hits],
        "near_misses": [shapes.hit(hit) | {"why": why_left_out(hit, context.hits)} for hit in context.near_misses],
        "out_of_reach": out_of_reach,
        "legend": {name: meaning for name, meaning in SIGNALS.items() if name in signals},
    }


def _out_of_reach(store: Store, prompt: Prompt, place: str, given: list[Hit]) -> list[Record]:
    """Return what belongs to another project, has left recall, or has the key of one of this project's own items."""
    seen = (place, GLOBAL, *parents_of(place))
    # As `prefetch` would choose among all items, but without the standing ones, which come whatever the prompt is.
    found = pipeline.recall(store, pipeline.understand(store, prompt, "", read.ALL), read.ALL)
    fitting = found.shown + [hit for hit in found.near_misses if _is_only_outdone(hit)]
    foreign = [hit for hit in fitting if hit.item.project not in seen]
    lapsed = [hit for hit in fitting if hit.item.project in seen and hit.item.has_ended(prompt.now)]
    overridden = (read.by_key(store, hit.id, GLOBAL) for hit in given if hit.item.project and hit.signals)
    return [
        *(shapes.hit(hit) | {"why": _why_foreign(hit.item, place)} for hit in foreign),
        *(shapes.hit(hit) | {"why": _why_lapsed(hit.item)} for hit in lapsed),
        *(shapes.card(item) | {"why": OVERRIDDEN} for item in overridden if item),
    ]


ROUTES: list[Route] = [settings, preview]


MOST_WORDS = 6
LONGEST_NAME = 60  # bytes
READ = 20_000  # characters of a text in which the prompt's words are looked for
_SCORES = re.compile(r" \(-?[\d.]+ of [\d.]+\)$")  # which a reason holds for `--explain`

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


def why_given(hit: Hit, prompt: Prompt) -> str:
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


def why_left_out(hit: Hit, shown: list[Hit]) -> str:
    """Say why a hit is left out. A message among those `shown` is named by its words, as its key means nothing."""
    sentence = f"It {_SCORES.sub('', hit.left_out)}."
    for other in shown:
        if other.item.layer == HISTORY and hit.left_out.endswith(f" {other.id}"):
            start = display.cut_at_word(display.one_line(other.text[: 2 * LONGEST_NAME]), LONGEST_NAME)
            return f"“{start}”".join(sentence.rsplit(other.id, 1))
    return sentence


def _is_only_outdone(miss: Hit) -> bool:
    """Tell whether it fits the prompt, and was left out for the sake of a better one."""
    return miss.left_out.startswith(("adds nothing to", "says the same as", "matches much less", "gives way"))


def _why_foreign(item: Item, place: str) -> str:
    there = f"in {place}" if place else "outside a project"
    return f"It belongs to the project {item.project}, which an agent that works {there} does not see."


def _why_lapsed(item: Item) -> str:
    day = clock.local_day(item.ended_at or item.expires or 0)
    return f"It was {item.ended} on {day}." if item.ended else f"It expired on {day}."


def _shared(hit: Hit, prompt: Prompt) -> str:
    """Return the prompt's words that it has. One message of an exchange does not know its own matches."""
    terms = set(content_terms(hit.text[:READ]))
    concepts = list(hit.own) or [each for each in prompt.concepts.values() if each.word.term in terms]
    words = dict.fromkeys(each.typed.spelling for each in sorted(concepts, key=lambda each: -each.worth))
    return ", ".join(f"“{word}”" for word in list(words)[:MOST_WORDS])
