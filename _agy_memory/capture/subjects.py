"""Finds the item that already speaks of a statement's subject. A wrong match is worse than a twin."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from ..item import KNOWLEDGE, STANDING_CATEGORIES, Item
from ..store import lookup, rows
from ..store.database import Store
from ..text.words import content_terms
from .claims import CHANGED, PLACE, SINGLE, THING, Claim, is_subject, read_claim, with_role
from .languages import language_of
from .languages.language import Phrases
from .statements import FACT, PREFERENCE, Statement
from .topics import Vocabulary, has_name, is_slight, search_terms, topic_words
from .values import CHOICES, are_akin, rivals, values_in, without_values

CANDIDATES = 25  # for each word
LONGEST_ITEM = 600  # characters; a longer text is no single value, and one sentence must not replace it
RESTATED = 100.0  # the score of an item that says it already

# Whose something is, or which of several: these never go without saying.
_DISTINCTIVE = Phrases("""wife, husband, partner, son, daughter, mother, father, mom, mum, dad, sister, brother,
    parents, boss, friend, neighbou?r, colleague, grand\\w+, kids?, dog, cat, work, office, guest, old, spare,
    second, backup, test, dev, staging, frau, mann, sohn, tochter, mutter, vater, schwester, bruder, eltern,
    chef(?:in)?, oma, opa, hund, katze, büro, gäste""")


class Held:
    """An item, read as a claim."""

    def __init__(self, key: str, text: str, keywords: str) -> None:
        language = language_of(text)
        claim = read_claim(re.split(r"(?<=\w{4})\. |; ", text)[0].rstrip("."), language)
        if not claim.is_own and not is_subject(claim.subject, language):
            speaker = "ich" if language.speaker.covers("ich") else "I"
            own = read_claim(f"{speaker} {claim.text}", language)  # "Lives in Bern"
            claim = own if own.value else replace(claim, subject="", value="")
        self.claim = with_role(claim) if not claim.value else claim
        self.text = text
        self.key = topic_words(re.sub(r"[._/:-]", " ", key), language, with_values=True)
        self.subject = _subject_words(self.claim)
        self.topic = topic_words(text, language)
        self.heading = Vocabulary(self.key + self.subject + topic_words(keywords, language))
        self.words = Vocabulary(self.key + self.subject + topic_words(f"{text} {keywords}", language, with_values=True))
        self.sorts = {value.sort for value in values_in(text[len(claim.subject) :] if not claim.is_own else text)}
        self.sorts |= self.claim.sorts if self.claim.value else {PLACE, THING}
        self.is_negated = bool(language.negation.within(self.claim.text))


_held = lru_cache(maxsize=2_000)(Held)


def holder(store: Store, text: str, project: str) -> Item | None:
    """The item whose value a sentence would replace, if there is exactly one."""
    language = language_of(text)
    best = holders(store, Statement(text, read_claim(text[:LONGEST_ITEM].rstrip("."), language)), project)
    return best[0] if len(best) == 1 else None


def holders(store: Store, statement: Statement, project: str) -> list[Item]:
    """The items that fit best. If there are several, nobody can tell which is meant."""
    scored = [(_score(statement, item), item) for item in _candidates(store, statement.claim, project)]
    best = max((score for score, _ in scored), default=0)
    return [item for score, item in scored if score == best > 0][: 1 if best >= RESTATED else None]


def says_the_same(statement: Statement, item: Item) -> bool:
    claim, held = statement.claim, _held(item.id, item.text, item.keywords)
    if held.is_negated != bool(claim.language.negation.within(claim.text)):
        return False
    if content_terms(statement.text) == content_terms(item.text):
        return True
    if claim.former and _mentions(held.text, claim.former, claim):
        return False
    said = Vocabulary(topic_words(claim.text, claim.language, with_values=True) + _subject_words(claim))
    held_values = {value.text.lower() for value in values_in(item.text)}
    in_text = Vocabulary(topic_words(item.text, held.claim.language, with_values=True))
    return (
        all(value.text.lower() in held_values for value in values_in(claim.text))
        and all(word in in_text or is_slight(word) for word in topic_words(claim.value or claim.text, claim.language))
        and all(word in held.words or is_slight(word) for word in _subject_words(claim))
        and all(word in said or is_slight(word) for word in held.subject)
        and not (claim.value and topic_words(claim.value, claim.language, with_values=True) == [])
    )


def _candidates(store: Store, claim: Claim, project: str) -> list[Item]:
    store.settle()  # an earlier turn of this transaction may have written the item
    subject = [sorted(terms) for word in _subject_words(claim) if (terms := search_terms(word))]
    others = [] if subject else [search_terms(word) for word in topic_words(claim.text, claim.language)[:8]]
    others += [set(content_terms(claim.former)), set(content_terms(claim.text)[:20])]
    others += [
        search_terms(value.sort) | set(content_terms(rivals(value.sort)))
        for value in values_in(claim.text)
        if value.sort in CHOICES
    ]
    queries = [subject, *([terms] for terms in subject), *([sorted(terms)] for terms in others if terms)]
    only = rows.Filter(project, kind=("fact", "decision"))
    numbers = {
        n for query in queries if query for n in lookup.newest_holders(store, KNOWLEDGE, query, only, CANDIDATES)
    }
    return [item for item in rows.numbered(store, sorted(numbers)) if len(item.text) <= LONGEST_ITEM]


def _score(statement: Statement, item: Item) -> float:
    """0 if the item is about something else."""
    claim, held = statement.claim, _held(item.id, item.text, item.keywords)
    if says_the_same(statement, item):
        return RESTATED
    if claim.language.addition.within(claim.value or claim.text):
        return 0
    said = Vocabulary(topic_words(statement.text, claim.language, with_values=True) + _subject_words(claim))
    unsaid = [word for word in held.subject if word not in said and not is_slight(word)]
    if any(_is_distinctive(word, held) for word in unsaid):
        return 0
    names_former = bool(claim.former) and _mentions(held.text, claim.former, claim)
    if _subject_words(claim):
        fit = _fit_of_subject(statement, held, unsaid, names_former)
    else:
        is_preference = item.category in STANDING_CATEGORIES or bool(held.claim.language.standing.within(item.text))
        fit = _fit_of_topic(statement, held, said, names_former, is_preference)
    if not fit:
        return 0
    shared = sum(word in held.words for word in topic_words(claim.text, claim.language))
    same_sort = len((claim.sorts & held.sorts) - {PLACE, THING})
    return 10 + 5 * names_former + same_sort + shared - len(unsaid) / 2


def _fit_of_subject(statement: Statement, held: Held, unsaid: list[str], names_former: bool) -> bool:
    """The same subject, and the same thing told about it."""
    claim, subject = statement.claim, _subject_words(statement.claim)
    telling = [word for word in subject if not is_slight(word)] or subject
    unknown = [word for word in telling if word not in held.words]
    if names_former:
        return not (unknown and unsaid) and not any(map(_DISTINCTIVE.covers, unknown))
    if unknown or (not any(word in held.heading for word in telling) and held.subject):
        return False
    if claim.is_own and claim.relation in SINGLE:
        return (
            not unsaid
            and (
                held.claim.relation in (claim.relation, "")
                or (held.claim.is_own and claim.subject in Vocabulary(held.key))
            )
            and bool(held.subject or held.claim.is_own or claim.subject in held.heading)
        )
    said = Vocabulary(subject + topic_words(claim.text, claim.language))
    is_whole_key = all(word in said or is_slight(word) for word in held.key[len(held.key) > 1 :])
    if unsaid and not statement.is_change and not is_whole_key:
        return False
    if (
        _attributes(claim.text)
        and _attributes(f"{held.text} {' '.join(held.key)}")
        and not _attributes(claim.text) & _attributes(f"{held.text} {' '.join(held.key)}")
    ):
        return False
    relations = {claim.relation, held.claim.relation} - {"", CHANGED}
    common = {sort for sort in claim.sorts if any(are_akin(sort, other) for other in held.sorts)}
    if len(relations) > 1 and not relations <= {"uses", "has"} and not held.claim.is_own:
        return False
    if common - {PLACE, THING} - CHOICES:
        return True
    if "has" in relations or (relations and claim.relation != held.claim.relation and not statement.is_change):
        return bool(common) and statement.is_change and (claim.relation == held.claim.relation or held.claim.is_own)
    if "name" in relations and claim.language.article.opens(claim.language.adverb.removed_from(claim.value)):
        return False
    if THING in common and PLACE not in common and not has_name(claim.value, claim.language) and not common & CHOICES:
        return (statement.is_change or len(subject) > 1) and not claim.language.trait.within(claim.value)
    return bool(common) and (statement.is_change or relations != {"uses"} or bool(common & CHOICES))


def _fit_of_topic(statement: Statement, held: Held, said: Vocabulary, names_former: bool, is_preference: bool) -> bool:
    """For what has no subject but the user: the same words around another value."""
    claim = statement.claim
    topic = [word for word in topic_words(claim.text, claim.language) if not is_slight(word)]
    shared = [word for word in topic if word in held.words]
    unsaid = [word for word in held.topic if word not in said and not is_slight(word)]
    differs = len(shared) < len(topic) and bool(unsaid)
    if names_former:
        return statement.is_change and (
            statement.nature != FACT
            or not statement.only_updates
            or len(shared) * 2 >= len(topic)
            or not _is_ending(claim)
        )
    if (statement.nature == PREFERENCE) != is_preference and not statement.is_change:
        return False
    if held.is_negated != bool(claim.language.negation.within(claim.text)):
        return bool(shared) and len(shared) == len(topic) and len(unsaid) <= 1 and not _has_other_choice(claim, held)
    common = {value.sort for value in values_in(claim.text) if any(are_akin(value.sort, sort) for sort in held.sorts)}
    if common & CHOICES:
        return (statement.is_change or statement.nature == PREFERENCE) and (
            not differs or len(shared) > 1 or (bool(shared) and statement.is_change)
        )
    if common and shared:
        return not differs or (
            statement.is_change
            and any(word in Vocabulary(held.key) for word in shared)
            and len(topic) - len(shared) <= len(shared)
        )
    is_whole_key = bool(held.key) and all(word in said for word in held.key[len(held.key) > 1 :])
    return statement.is_change and bool(shared) and (is_whole_key or (len(shared) > 1 and len(shared) >= len(unsaid)))


def _is_ending(claim: Claim) -> bool:
    return bool(claim.language.ended.within(claim.text))


def _has_other_choice(claim: Claim, held: Held) -> bool:
    return any(value.text.lower() not in held.text.lower() for value in values_in(claim.text))


_ATTRIBUTE = re.compile(r"(?i)\b(?:port|version|ip|serial|vlan|floor|room|pin)\b")


def _attributes(text: str) -> set[str]:
    return {name.lower() for name in _ATTRIBUTE.findall(text)}


def _is_distinctive(word: str, held: Held) -> bool:
    is_owner = bool(re.search(rf"(?i)\b{re.escape(word)}['’]s\b", held.claim.subject))
    return (
        is_owner
        or (_DISTINCTIVE.covers(word) and len(held.subject) > 1 and word != held.subject[-1])
        or (_DISTINCTIVE.covers(word) and held.claim.relation in (*SINGLE, "uses", "has") and not held.claim.is_own)
    )


def _mentions(text: str, former: str, claim: Claim) -> bool:
    """Whether a text holds the value that a claim calls the former one."""
    if found := values_in(former):
        return all(re.search(rf"(?i)(?<![\w.]){re.escape(value.text)}(?!\w|\.\d)", text) for value in found)
    words, held = (
        topic_words(without_values(former), claim.language),
        Vocabulary(topic_words(text, claim.language, with_values=True)),
    )
    return bool(words) and all(word in held for word in words)


def _subject_words(claim: Claim) -> list[str]:
    if claim.is_own and claim.relation in SINGLE:
        return [claim.relation]
    return topic_words(claim.subject, claim.language, with_values=True)
