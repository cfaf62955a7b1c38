"""Takes a clause apart into subject, relation and value. What is said and what is stored are read the same way."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from ...text.values import CHOICES, values_in
from .phrases import Language, part

LONGEST_SUBJECT = 7  # words
# Of these a person has one, so "I drive a Golf" says the same as "my car is a Golf".
SINGLE = ("home", "employer", "job", "car", "name", "age", "birthday")
CHANGED, ASSIGNED = "changed", "assigned"
PLACE, THING = "place", "thing"  # what a value gives, if it is of no sort that `values` knows
_ALSO_GIVES = {"ip": PLACE, "url": PLACE, "path": PLACE, "code": THING}


@dataclass(frozen=True)
class Claim:
    text: str  # without the former value
    language: Language
    subject: str = ""
    relation: str = ""
    value: str = ""  # empty if the clause has no form that we know
    former: str = ""
    is_own: bool = False  # said of "I" or "we"
    is_withdrawal: bool = False  # it only says that the former value no longer holds

    @cached_property
    def noun(self) -> str:
        """The subject without "the" or "my"."""
        return self.language.article.removed_from(self.language.possessive.removed_from(self.subject))

    @cached_property
    def is_complete(self) -> bool:
        """Whether it has a value, and a subject that can be understood without the conversation."""
        is_short = 0 < len(self.noun.split()) <= LONGEST_SUBJECT and "," not in self.noun
        bare = self.language.this_project.removed_from(self.subject) or self.subject
        is_noun = is_short and not self.language.not_in_subject.within(bare)
        return bool(self.value) and (self.is_own or is_noun)

    @cached_property
    def exact_sorts(self) -> set[str]:
        return {each.sort for each in values_in(self.value)} - CHOICES.keys()

    @cached_property
    def sorts(self) -> set[str]:
        """What the value tells about the subject. "On port 80" gives a port, and "on the NAS, port 80" a place too."""
        value = self.language.adverb.removed_from(self.value)
        found, locative = values_in(value), self.language.locative.opens(value)
        sorts = {each.sort for each in found}
        if found and (first := found[0]).sort not in CHOICES:
            lead = self.language.article.removed_from(value[locative.end() if locative else 0 : first.start])
            if not lead or (" " not in lead and first.sort not in ("number", *_ALSO_GIVES)):
                return sorts | {_ALSO_GIVES.get(first.sort, first.sort)}
        if self.relation in (CHANGED, *SINGLE) or self.is_own:
            return sorts | {PLACE, THING}
        return sorts | {PLACE if locative else THING}

    @property
    def gives_a_kind(self) -> bool:
        """As in "is a beagle"."""
        return bool(self.language.article.opens(self.language.adverb.removed_from(self.value)))

    @property
    def is_negated(self) -> bool:
        return bool(self.language.negation.within(self.text))

    @property
    def tells_change(self) -> bool:
        return bool(self.former or self.language.change.within(self.text))

    @property
    def is_amendment(self) -> bool:
        return bool(self.language.amends.opens(self.text))

    @property
    def has_ended(self) -> bool:
        """It takes a value back, and gives no other."""
        is_fact = not self.language.decision.within(self.text) and not self.language.standing.within(self.text)
        return not self.former and bool(self.language.ended.within(self.text)) and is_fact

    @property
    def what_ended(self) -> str:
        return self.language.negation.removed_from(self.language.ended.removed_from(self.value or self.text))


def read_claim(text: str, language: Language) -> Claim:
    claim = Claim(text, language)
    if match := language.former.within(text):
        cut = part(match, "cut")
        claim = Claim(text[: cut.start] + text[cut.stop :], language, former=text[part(match, "former")])
    clause = _subject_first(claim.text, language)
    if match := language.reshaped.opens(clause) or language.amends.opens(clause):
        subject = language.adverb.removed_from(clause[part(match, "subject")])
        relation = CHANGED if claim.tells_change or claim.is_amendment else ""
        reshaped = replace(claim, subject=subject, relation=relation, value=clause[part(match, "value")])
        ends_in_verb = any(verbs.ends(subject) for verbs in language.verbs.values())
        if reshaped.is_complete and not ends_in_verb:
            return reshaped
    if match := language.assigns.opens(clause):
        subject, value = clause[part(match, "subject")], clause[part(match, "value")]
        assigned = replace(
            claim, subject=subject, relation="" if language.change.within(subject) else ASSIGNED, value=value
        )
        if assigned.is_complete and all(word[0].isupper() for word in value.split()):
            return assigned
    if speaker := language.speaker.opens(clause):
        return _about_speaker(replace(claim, is_own=True), clause[speaker.end() :].strip())
    return _about_subject(claim, clause)


def with_role(claim: Claim) -> Claim:
    """Makes tickets the subject of "we use Jira for tickets"."""
    text = claim.language.this_project.removed_from(claim.value or claim.text)
    if claim.subject or not (role := claim.language.role.within(text)):
        return claim
    value = text[: role.start()] + text[role.end() :]
    return replace(claim, subject=text[part(role, "subject")], relation="", value=value.strip() or text)


def _subject_first(text: str, language: Language) -> str:
    """Without an opening "since Monday". In German that also puts the verb before the subject."""
    if not (fronted := language.fronted.opens(text)):
        return text
    rest = text[fronted.end() :].lstrip(" ,")
    verb, _, after = rest.partition(" ")
    if speaker := language.speaker.opens(after):
        return f"{after[: speaker.end()]} {verb} {text[: fronted.end()]}{after[speaker.end() :]}"
    if any(verbs.opens(rest) for verbs in language.verbs.values()):
        words = after.split()
        length = 2 if language.article.opens(after) or language.possessive.opens(after) else 1
        return " ".join([*words[:length], verb, *words[length:]])
    return rest


def _about_speaker(claim: Claim, predicate: str) -> Claim:
    language = claim.language
    bare = predicate
    while skipped := language.adverb.opens(bare) or language.ceased.opens(bare):
        bare = bare[skipped.end() :].lstrip()
    for relation, verbs in language.about_speaker.items():
        for form in dict.fromkeys((predicate, bare)):
            if not (verb := verbs.opens(form)):
                continue
            value = form[verb.end() :].strip()
            if relation == "home" and any(each.sort in CHOICES for each in values_in(value)):
                continue  # "we moved to GitLab"
            claim = replace(claim, subject=relation if relation in SINGLE else "", relation=relation, value=value)
            return with_role(claim) if relation == "uses" else claim
    first, _, rest = language.article.removed_from(language.adverb.removed_from(bare)).partition(" ")
    is_trait = language.trait.opens(rest) and language.verbs[""].covers(first)
    return replace(claim, relation="has", value=bare) if is_trait else claim


def _about_subject(claim: Claim, clause: str) -> Claim:
    language = claim.language
    opening = language.possessive.opens(clause) or language.article.opens(clause)
    start = opening.end() + 2 if opening and not language.pronoun.opens(clause) else 1  # a subject has a noun
    found = [(verb, relation) for relation, verbs in language.verbs.items() if (verb := verbs.within(clause, start))]
    label, colon, value = clause.partition(": ")
    if not found and colon and len(value.split()) <= LONGEST_SUBJECT and not label.endswith("ing") and "`" not in label:
        return replace(claim, subject=label, value=value)
    if not found and opening and (verb := language.any_verb.within(clause, start)):
        found = [(verb, "does")]
    if not found:
        return claim
    verb, relation = min(found, key=lambda pair: pair[0].start())
    subject = language.adverb.removed_from(language.ceased.removed_from(clause[: verb.start()]))
    return replace(claim, subject=subject, relation=relation, value=clause[verb.end() :].strip(" :"))
