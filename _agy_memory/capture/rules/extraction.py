"""The one extractor: all that the rules find in a turn, whether it is live, imported or read again by `optimize`."""

from __future__ import annotations

import re
from typing import NamedTuple

from .events import Event, events_in
from .own_words import Clause, asserted, own_sentences
from .phrases import part
from .statements import Statement, statements
from .topics import has_name

LONGEST_REMARK = 160  # characters; a longer message is only parsed if it has a cue

# What a message says if it means something to last, or corrects a value.
_CUE = re.compile(
    r"\b(?:remember(?! (?:when|how|what|the time))|memori[sz]e|in mind|forget|note\b|always|never|ever again|now on|"
    r"going forward|in (?:the )?future,|i prefer|decided|chose|settled|go(?:ing)? with|fyi|btw|heads.up|correction|"
    r"no longer|any ?more|moved|removed|changed|switched|renamed|(?:each|every) time|port \d|"
    r"immer\b|nie(?:mals)?\b|merk|denk |vergiss|jetzt|sofort|(?:zu)?künftig|entschi|übrigens|"
    r"siempre|nunca|sempre|toujours|jamais|recuerd|lembr|ricord|souviens|retiens)"
    r"|\.md\b|\d\.\d+\.\d|[\u3040-\u9fff]"
)


class Relation(NamedTuple):
    """A link between two things, by their names."""

    source: str
    relation: str
    target: str


class Extracted(NamedTuple):
    statements: list[Statement]
    relations: list[Relation]
    finished: list[str]  # the names of running stories that are over
    events: list[Event]


NOTHING = Extracted([], [], [], [])


def extract(user: str, assistant: str = "") -> Extracted:
    """What the user stated, and what happened. Only events come from the assistant's words too."""
    events = events_in(user, assistant)
    if len(user) > LONGEST_REMARK and not _CUE.search(user[:100_000].lower()):
        return NOTHING._replace(events=events)
    typed = own_sentences(user)
    said = asserted(typed)
    plain = [clause for clause, _ in said if not clause.language.condition.within(clause.sentence)]
    relations = [relation for clause in plain for relation in _relations(clause)]
    finished = [it.text[: over.start()].strip() for it in plain if (over := it.language.over.within(it.text, 1))]
    return Extracted(statements(typed, said), relations, finished, events)


def _relations(clause: Clause) -> list[Relation]:
    """Only named things are linked: "the test runs on every push" names none."""
    found, language = [], clause.language
    for relation, phrases in language.links.items():
        if match := phrases.opens(clause.text):
            ends = [clause.text[part(match, end)] for end in ("source", "target")]
            source, target = (language.article.removed_from(language.possessive.removed_from(end)) for end in ends)
            if _is_name(source, clause) and _is_name(target, clause):
                found.append(Relation(source, relation, target))
    return found


def _is_name(words: str, clause: Clause) -> bool:
    language = clause.language
    is_other = (
        language.not_in_subject.within(words) or language.negation.within(words) or language.at_hand.covers(words)
    )
    is_value = re.search(r"(?i)(?:^|\bport )\d", words)
    is_first = clause.sentence.startswith(words) and words[1:].islower()  # then its capital tells nothing
    return not is_other and not is_value and has_name(words.lower() if is_first else words, language)
