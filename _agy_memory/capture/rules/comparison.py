"""Whether a statement repeats an item, gives it a new value, or is about something else."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property, lru_cache

from ...item import KNOWLEDGE, PACKAGE, STANDING_CATEGORIES, Item
from ...project import are_apart
from ...store import index, read
from ...store.database import Store
from ...text import compare, sentences
from ...text.values import CHOICES, MEASURES, are_akin, values_in
from ...text.words import content_terms
from .claims import CHANGED, PLACE, SINGLE, THING, Claim, read_claim, with_role
from .phrases import language_of
from .statements import PREFERENCE, Statement, limit_of
from .topics import Vocabulary, has_name, is_distinctive, is_slight, search_terms, subject_words, telling, topic_words

RESTATED = 100.0  # the score of an item that says it already

_MANY = {"has", "uses", "keeps", "does", "duty"}  # relations in which a second value need not replace the first
_QUANTITIES = {*MEASURES, "number", "time"}  # of these, even a prohibition has only one

CANDIDATES = 20  # for each word
MOST_WORDS = 8
LONGEST_ITEM = 600  # characters; a longer text is no single value, and one sentence must not replace it


class Held:
    def __init__(self, key: str, text: str, keywords: str) -> None:
        self.claim = _claim_in(text)
        self.current = text.replace(self.claim.former, "")  # "prefers tabs over spaces" does not hold spaces
        language = self.claim.language
        self.key = topic_words(re.sub(r"[._/:-]", " ", key), language, with_values=True)
        self.subject = subject_words(self.claim)
        self.topic = topic_words(text, language)
        labels = self.key + self.subject + topic_words(keywords, language)
        self.labels = Vocabulary(labels)  # what it is about
        self.words = Vocabulary(labels + topic_words(text, language, with_values=True))  # all that it mentions
        self.sorts = {value.sort for value in values_in(text) if value.text not in self.claim.subject}
        self.sorts |= self.claim.sorts if self.claim.value else {PLACE, THING}

    @property
    def name(self) -> list[str]:
        """The key's words without the first, which is mostly a category."""
        return self.key[1:] or self.key


def held(item: Item) -> Held:
    return _remembered(item.id, item.text, item.keywords)


_remembered = lru_cache(maxsize=2_000)(Held)


class Comparison:
    def __init__(self, statement: Statement, item: Item) -> None:
        self.statement, self.claim, self.item, self.held = statement, statement.claim, item, held(item)
        self.language = self.claim.language
        self.subject = subject_words(self.claim)
        told = self.language.ended.removed_from(self.claim.text) if self.claim.is_withdrawal else self.claim.text
        self.topic = telling(topic_words(told, self.language))
        self.said = Vocabulary(self.subject + topic_words(statement.text, self.language, with_values=True))
        self.shared = [word for word in self.topic if word in self.held.words]
        self.unsaid = [word for word in telling(self.held.subject) if word not in self.said]  # of the item's subject

    def score(self) -> float:
        """0 if the item is about something else."""
        if self.is_restatement():
            return RESTATED
        if self.statement.is_verbatim:
            return 0
        if self.statement.is_reversal:
            return 10 * self._is_reversed()
        if self.language.addition.within(self.claim.value or self.claim.text) or self._is_about_another():
            return 0
        if self._stands_beside or (self.claim.is_withdrawal and not self._names_former):
            return 0
        if not (self._fits_subject() if self.subject else self._fits_topic()):
            return 0
        same_sorts = (self.claim.sorts & self.held.sorts) - {PLACE, THING}
        slight = [word for word in self.subject if is_slight(word) and word in self.held.words]
        return 10 + 5 * self._names_former + len(same_sorts) + len(self.shared) + (len(slight) - len(self.unsaid)) / 2

    def is_restatement(self) -> bool:
        claim, text = self.claim, self.held.current
        if self.statement.is_verbatim:
            return compare.says_the_same(self.statement.text, self.item.text)
        if self.held.claim.is_negated != claim.is_negated or self._stands_beside or self.statement.is_reversal:
            return False
        if content_terms(self.statement.text) == content_terms(self.item.text):
            return True
        if self.unsaid or claim.is_withdrawal or any(word not in self.held.words for word in telling(self.subject)):
            return False
        held_values = {value.text.lower() for value in values_in(text)}
        if any(value.text.lower() not in held_values for value in values_in(claim.text)):
            return False
        relations = {claim.relation, self.held.claim.relation} - {"", CHANGED, *_MANY}
        told = topic_words(claim.value or claim.text, self.language, with_values=True)
        in_text = Vocabulary(topic_words(text, self.held.claim.language, with_values=True))
        return bool(told) and len(relations) < 2 and all(word in in_text for word in telling(told) or told)

    def _is_reversed(self) -> bool:
        """The item is a rule, and the statement allows or stops all of it and nothing else."""
        theirs = topic_words(self.item.text, self.held.claim.language, with_values=True)
        ours = topic_words(self.language.reverses.removed_from(self.claim.text), self.language, with_values=True)
        is_opposite = self._is_preference and self.held.claim.is_negated != self.claim.is_negated
        is_whole = all(word in Vocabulary(ours) for word in theirs) and all(word in self.held.words for word in ours)
        return is_opposite and is_whole and len(ours) > 1

    def _is_about_another(self) -> bool:
        """The item is about the sister's dentist or the guest network, and the statement is not."""
        theirs = self.held.claim
        qualifiers = self.held.subject if theirs.relation in (*SINGLE, *_MANY) else self.held.subject[:-1]
        owners = re.findall(r"(\w+)['’]s\b", theirs.subject.lower())
        if self.statement.is_change and not self.language.possessive.within(self.claim.subject):
            if self.language.pronoun.opens(self.claim.subject):  # "her birthday is in May"
                return False
            owners = owners if len(self.subject) == 1 else []  # "piano lessons are now on Fridays"
        return any(word in owners or (word in qualifiers and is_distinctive(word)) for word in self.unsaid)

    def _fits_subject(self) -> bool:
        """The same subject, and the same thing told about it."""
        named = telling(self.subject) or self.subject
        unknown = [word for word in named if word not in self.held.words]
        if self._names_former:
            return not (unknown and self.unsaid) and not any(map(is_distinctive, unknown))
        if unknown or (self.held.subject and not any(map(self._is_held_topic, named))):
            return False
        if self.claim.is_own and self.claim.relation in SINGLE:
            return self._fits_single()
        if self.claim.is_amendment and self._may_mean_the_task():
            return False
        if self.unsaid and not self.statement.is_change and not self._says_whole_key:
            return False
        return self._tells_the_same_thing()

    def _may_mean_the_task(self) -> bool:
        """Such as "change the title to …", unless it names all that the item is about."""
        is_vague = bool(self.unsaid) or self.language.at_hand.covers(self.claim.noun)
        return is_vague and not self.language.possessive.within(self.claim.subject)

    def _is_held_topic(self, word: str) -> bool:
        """The NAS is not what "Immich runs on the NAS" is about, but Postgres is in "the database is Postgres 15"."""
        return word in self.held.labels or bool(re.search(rf"(?i)\b{re.escape(word)}\w* v?\d", self.item.text))

    def _fits_single(self) -> bool:
        theirs = self.held.claim
        if self.unsaid or self.claim.is_negated or self.claim.relation not in self.held.labels:
            return False
        is_other_detail = self.held.sorts & {"email", "ip", "mac", "phone", "url", "time", "day"}
        return theirs.relation == self.claim.relation or (theirs.relation not in SINGLE and not is_other_detail)

    def _tells_the_same_thing(self) -> bool:
        claim, theirs, is_change = self.claim, self.held.claim, self.statement.is_change
        asked_for, on_file = _attributes(claim.text), _attributes(f"{self.item.id} {self.item.text}")
        if asked_for and on_file and asked_for.isdisjoint(on_file):
            return False
        relations = {claim.relation, theirs.relation} - {"", CHANGED}
        if len(relations) > 1 and not relations <= _MANY and not theirs.is_own:
            return False
        common = {sort for sort in claim.sorts if any(are_akin(sort, other) for other in self.held.sorts)}
        if common - {PLACE, THING} - CHOICES.keys():
            return is_change or not relations & _MANY or set(self.topic) == set(self.shared)
        if relations & _MANY:
            is_same_relation = claim.relation in (theirs.relation, CHANGED) or theirs.is_own or "uses" in relations
            return bool(common) and is_change and is_same_relation
        if "name" in relations:  # "our dog is a beagle" leaves its name alone
            return bool(common) and not claim.gives_a_kind and not theirs.gives_a_kind
        if common == {PLACE} and _is_address(claim) != _is_address(theirs):  # the basement leaves the IP alone
            return claim.relation == CHANGED and not _is_address(theirs)
        return self._replaces_description() if common == {THING} else bool(common)

    def _replaces_description(self) -> bool:
        """One thing may be described in many ways: "the NAS is loud now" leaves it a Synology."""
        claim, theirs = self.claim, self.held.claim
        if has_name(claim.value, self.language) or claim.relation == CHANGED:
            return True
        if self.language.trait.within(claim.value) or claim.gives_a_kind != theirs.gives_a_kind:
            return False
        return len(self.subject) > 1 or (self.statement.is_change and not has_name(theirs.value, theirs.language))

    def _fits_topic(self) -> bool:
        """For what has no subject but the user: the same words around another value."""
        statement, shared = self.statement, self.shared
        if self._names_former:
            return statement.is_change and (not self.claim.is_withdrawal or len(shared) * 2 >= len(self.topic))
        if (statement.nature == PREFERENCE) != self._is_preference and not statement.is_change:
            return False
        unsaid = [word for word in telling(self.held.topic) if word not in self.said]
        values = values_in(self.claim.text)
        if self.held.claim.is_negated != self.claim.is_negated:  # the opposite of it
            has_same_values = all(value.text.lower() in self.item.text.lower() for value in values)
            return bool(shared or values) and shared == self.topic and len(unsaid) <= 1 and has_same_values
        common = {value.sort for value in values if any(are_akin(value.sort, sort) for sort in self.held.sorts)}
        if common & CHOICES.keys() or (common and (shared or not self.topic)):
            return self._replaces_value(common, differs=shared != self.topic and bool(unsaid))
        both_favour = all(each.language.favours.within(each.text) for each in (self.claim, self.held.claim))
        if both_favour and shared and shared == self.topic[1:] and len(unsaid) == 1:  # window or aisle seats
            return True
        is_mostly_said = self._says_whole_key or len(shared) >= max(len(unsaid), len(self.topic) / 2, 2)
        return statement.is_change and not statement.only_updates and bool(shared) and is_mostly_said

    def _replaces_value(self, common: set[str], *, differs: bool) -> bool:
        """Both give values of the `common` sorts. If it `differs`, each also has words that the other lacks."""
        is_change = self.statement.is_change
        if self.claim.is_negated and common.isdisjoint(_QUANTITIES):  # "never on Mondays" adds to "never on Fridays"
            return False
        if common & CHOICES.keys():
            is_same_matter = not differs or len(self.shared) >= (1 if is_change else 2)
            return is_same_matter and (is_change or self.statement.nature == PREFERENCE)
        if not self.topic:  # "I am down to 78 kg"
            return is_change and self.held.claim.is_own and bool(common & self.held.sorts & set(MEASURES))
        if is_change and self.shared == self.topic:
            return True
        return not self.unsaid and (not differs or (is_change and self._says_whole_key))

    @cached_property
    def _stands_beside(self) -> bool:
        """Both can hold: they are of two matters, or one holds only "until Friday", "when we plan" or "in docs"."""
        ours, theirs = self.claim, self.held.claim
        if self.statement.nature != PREFERENCE:
            is_other = ours.language.addition.within(ours.subject), theirs.language.addition.within(theirs.subject)
            is_apart = compare.are_opposed(ours.subject, theirs.subject) or (any(is_other) and not all(is_other))
            return is_apart or bool(limit_of(ours, is_rule=False)) > bool(limit_of(theirs, is_rule=False))
        if bool(limit_of(ours, is_rule=True)) != bool(limit_of(theirs, is_rule=True)):
            return True
        conditional = {bool(each.language.condition.within(each.text)) for each in (ours, theirs)}
        is_narrower = any(word not in self.held.words for word in _reach(ours))
        is_wider = any(word not in self.said for word in _reach(theirs))
        is_apart = len(conditional) > 1 or is_narrower or is_wider or compare.are_opposed(ours.text, theirs.text)
        return is_apart and not self._names_former

    @property
    def _is_preference(self) -> bool:
        is_rule = self.held.claim.language.standing.within(self.item.text)
        return self.item.category in STANDING_CATEGORIES or bool(is_rule)

    @property
    def _says_whole_key(self) -> bool:
        name = telling(self.held.name) or telling(self.held.key)
        return bool(name) and all(word in self.said for word in name)

    @cached_property
    def _names_former(self) -> bool:
        """Whether the item holds what the statement calls the old value."""
        former, text = self.claim.former, self.held.current
        if values := values_in(former):
            return all(re.search(rf"(?i)(?<![\w.]){re.escape(value.text)}(?!\w|\.\d)", text) for value in values)
        words, in_text = (topic_words(each, self.language, with_values=True) for each in (former, text))
        return bool(words) and all(word in Vocabulary(in_text) for word in words)


def holder(store: Store, text: str, project: str) -> Item | None:
    """The item whose value a sentence would replace, if there is exactly one."""
    claim = read_claim(text[:LONGEST_ITEM].rstrip("."), language_of(text))
    best = holders(store, Statement(claim.text, claim, is_change=claim.tells_change), project)
    return best[0] if len(best) == 1 else None


def holders(store: Store, statement: Statement, project: str, package: str = "") -> list[Item]:
    """The items that fit best. If there are several, nobody can tell which is meant."""
    candidates = _candidates(store, statement.claim, project)
    nearby = [item for item in candidates if not are_apart(str(item.details.get(PACKAGE, "")), package)]
    scored = [(Comparison(statement, item).score(), item) for item in nearby]
    best = max((score for score, _ in scored), default=0)
    return [item for score, item in scored if score == best > 0][: 1 if best == RESTATED else None]


def _claim_in(text: str) -> Claim:
    language = language_of(text)
    claim = read_claim("".join(sentences.split(text, (".", ";"))[:1]).rstrip(".;"), language)
    if claim.is_complete:
        return claim
    unspoken = read_claim(f"user {claim.text}", language)  # "Lives in Bern"
    return unspoken if unspoken.value else with_role(replace(claim, subject="", relation="", value=""))


def _reach(claim: Claim) -> list[str]:
    """The words that confine a rule's choice to a part of the work, as in "use npm in the legacy folder"."""
    chosen = [value for value in values_in(claim.text) if value.sort in CHOICES]
    rest = claim.text[chosen[-1].end :].lstrip() if chosen else ""
    is_confined = claim.language.locative.opens(rest) or claim.language.role.opens(rest)
    words = telling(topic_words(rest, claim.language)) if is_confined else []
    return [word for word in words if word not in Vocabulary([chosen[-1].sort])]  # "spaces for indentation"


def _is_address(claim: Claim) -> bool:
    """Whether the place that it gives is one in a network."""
    return bool(claim.sorts & {"ip", "url"})


def _attributes(text: str) -> set[str]:
    """The words that tell which of a thing's numbers is meant."""
    return set(re.findall(r"\b(?:port|version|ip|serial|vlan|floor|room|pin)\b", text.lower()))


def _candidates(store: Store, claim: Claim, project: str) -> list[Item]:
    """The newest items that hold all of the claim's words, each one of them, or a value that it may replace."""
    index.settle_knowledge(store)  # an earlier turn of an import may have written the item
    words = (subject_words(claim) or topic_words(claim.text, claim.language))[:MOST_WORDS]
    groups = [sorted(terms) for terms in map(search_terms, words) if terms]
    rivals = [CHOICES[value.sort] for value in values_in(claim.text) if value.sort in CHOICES]
    others = [content_terms(text) for text in (claim.former, claim.value or claim.text, *rivals)]
    queries = [groups, *([terms] for terms in groups + others if terms)]
    only = read.Filter(project, kind=("fact", "decision"))
    numbers = {n for query in queries if query for n in index.newest_holders(store, KNOWLEDGE, query, only, CANDIDATES)}
    return [item for item in read.numbered(store, sorted(numbers)) if len(item.text) <= LONGEST_ITEM]
