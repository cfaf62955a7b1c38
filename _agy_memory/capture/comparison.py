"""Whether a statement repeats an item, gives it a new value, or is about something else."""

from __future__ import annotations

import re
from functools import cached_property

from ..item import STANDING_CATEGORIES, Item
from ..text.words import content_terms
from .claims import CHANGED, PLACE, SINGLE, THING
from .held import held
from .statements import PREFERENCE, Statement
from .topics import Vocabulary, has_name, is_distinctive, is_slight, subject_words, telling, topic_words
from .values import CHOICES, MEASURES, are_akin, values_in

RESTATED = 100.0  # the score of an item that says it already

_MANY = {"has", "uses", "keeps", "does", "duty"}  # relations in which a second value need not replace the first
_ATTRIBUTE = re.compile(r"(?i)\b(?:port|version|ip|serial|vlan|floor|room|pin)\b")  # which number it is


class Comparison:
    def __init__(self, statement: Statement, item: Item) -> None:
        self.statement, self.claim, self.item, self.held = statement, statement.claim, item, held(item)
        self.language = self.claim.language
        self.subject = subject_words(self.claim)
        self.topic = telling(topic_words(self.claim.text, self.language))
        self.said = Vocabulary(self.subject + topic_words(statement.text, self.language, with_values=True))
        self.shared = [word for word in self.topic if word in self.held.words]
        self.unsaid = [word for word in telling(self.held.subject) if word not in self.said]  # of the item's subject

    def score(self) -> float:
        """0 if the item is about something else."""
        if self.is_restatement():
            return RESTATED
        if self.language.addition.within(self.claim.value or self.claim.text) or self._is_about_another():
            return 0
        if self.claim.is_withdrawal and not self._names_former:
            return 0
        if not (self._fits_subject() if self.subject else self._fits_topic()):
            return 0
        same_sorts = (self.claim.sorts & self.held.sorts) - {PLACE, THING}
        slight = [word for word in self.subject if is_slight(word) and word in self.held.words]
        return 10 + 5 * self._names_former + len(same_sorts) + len(self.shared) + (len(slight) - len(self.unsaid)) / 2

    def is_restatement(self) -> bool:
        claim, text = self.claim, self.item.text
        if self.held.claim.is_negated != claim.is_negated:
            return False
        if content_terms(self.statement.text) == content_terms(text):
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

    def _is_about_another(self) -> bool:
        """The item is about the sister's dentist or the guest network, and the statement is not."""
        theirs = self.held.claim
        qualifiers = self.held.subject if theirs.relation in (*SINGLE, *_MANY) else self.held.subject[:-1]
        owners = re.findall(r"(\w+)['’]s\b", theirs.subject.lower())
        goes_without_owner = self.statement.is_change and not self.language.possessive.within(self.claim.subject)
        if goes_without_owner and (len(self.subject) > 1 or self.language.pronoun.opens(self.claim.subject)):
            return False  # "piano lessons are now on Fridays"; "her birthday is in May"
        return any(word in owners or (word in qualifiers and is_distinctive(word)) for word in self.unsaid)

    def _fits_subject(self) -> bool:
        """The same subject, and the same thing told about it."""
        named = telling(self.subject) or self.subject
        unknown = [word for word in named if word not in self.held.words]
        if self._names_former:
            return not (unknown and self.unsaid) and not any(map(is_distinctive, unknown))
        if unknown or (self.held.subject and not any(word in self.held.labels for word in named)):
            return False
        if self.claim.is_own and self.claim.relation in SINGLE:
            return self._fits_single()
        if self.unsaid and not self.statement.is_change and not self._says_whole_key:
            return False
        return self._tells_the_same_thing()

    def _fits_single(self) -> bool:
        theirs = self.held.claim
        if self.unsaid or self.claim.is_negated or self.claim.relation not in self.held.labels:
            return False
        is_other_detail = self.held.sorts & {"email", "ip", "mac", "phone", "url", "time", "day"}
        return theirs.relation == self.claim.relation or (theirs.relation not in SINGLE and not is_other_detail)

    def _tells_the_same_thing(self) -> bool:
        claim, theirs, is_change = self.claim, self.held.claim, self.statement.is_change
        ours, held_ones = (
            set(_ATTRIBUTE.findall(text.lower())) for text in (claim.text, f"{self.item.id} {self.item.text}")
        )
        if ours and held_ones and ours.isdisjoint(held_ones):
            return False
        relations = {claim.relation, theirs.relation} - {"", CHANGED}
        if len(relations) > 1 and not relations <= _MANY and not theirs.is_own:
            return False
        common = {sort for sort in claim.sorts if any(are_akin(sort, other) for other in self.held.sorts)}
        if common - {PLACE, THING} - CHOICES.keys():
            return is_change or not relations & _MANY or set(self.topic) == set(self.shared)
        if relations & _MANY:
            return (
                bool(common)
                and is_change
                and (claim.relation in (theirs.relation, CHANGED) or theirs.is_own or "uses" in relations)
            )
        if "name" in relations:  # "our dog is a beagle" leaves its name alone
            return bool(common) and not any(
                each.language.article.opens(each.language.adverb.removed_from(each.value)) for each in (claim, theirs)
            )
        if common == {THING} and not has_name(claim.value, self.language):  # one thing may be described in many ways
            return (is_change or len(self.subject) > 1) and not self.language.trait.within(claim.value)
        return bool(common)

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
        differs = shared != self.topic and bool(unsaid)
        common = {value.sort for value in values if any(are_akin(value.sort, sort) for sort in self.held.sorts)}
        if common & CHOICES.keys():
            enough_shared = 1 if statement.is_change else 2
            return (statement.is_change or statement.nature == PREFERENCE) and (
                not differs or len(shared) >= enough_shared
            )
        if common and not self.topic:  # "I am down to 78 kg"
            return statement.is_change and self.held.claim.is_own and bool(common & self.held.sorts & set(MEASURES))
        if common and shared:
            return (not self.unsaid and (not differs or (statement.is_change and self._says_whole_key))) or (
                statement.is_change and shared == self.topic
            )
        if (
            all(each.language.favours.within(each.text) for each in (self.claim, self.held.claim))
            and self.topic[1:] == shared != []
            and len(unsaid) == 1
        ):
            return True
        is_mostly_said = len(shared) >= max(len(unsaid), 2)
        return (
            statement.is_change
            and bool(shared)
            and not statement.only_updates
            and (self._says_whole_key or is_mostly_said)
        )

    @property
    def _is_preference(self) -> bool:
        return self.item.category in STANDING_CATEGORIES or bool(
            self.held.claim.language.standing.within(self.item.text)
        )

    @property
    def _says_whole_key(self) -> bool:
        name = telling(self.held.name) or telling(self.held.key)
        return bool(name) and all(word in self.said for word in name)

    @cached_property
    def _names_former(self) -> bool:
        """Whether the item holds what the statement calls the old value."""
        former, text = self.claim.former, self.item.text
        if values := values_in(former):
            return all(re.search(rf"(?i)(?<![\w.]){re.escape(value.text)}(?!\w|\.\d)", text) for value in values)
        words, in_text = (topic_words(each, self.language, with_values=True) for each in (former, text))
        return bool(words) and all(word in Vocabulary(in_text) for word in words)
