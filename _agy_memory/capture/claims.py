"""Takes a clause apart into subject, relation and value. What is said and what is stored are read the same way."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .languages import Language, part
from .values import CHOICES, values_in

LONGEST_SUBJECT = 7  # words
# Of these a person has one, so "I drive a Golf" says the same as "my car is a Golf".
SINGLE = ("home", "employer", "job", "car", "name", "age", "birthday")
CHANGED = "changed"
PLACE, THING = "place", "thing"  # what a value gives, if it is of no sort that `values` knows


@dataclass(frozen=True)
class Claim:
    text: str  # without the former value
    language: Language
    subject: str = ""
    relation: str = ""
    value: str = ""  # empty if the clause has no form that we know
    former: str = ""
    is_own: bool = False  # said of "I" or "we"

    @property
    def sorts(self) -> set[str]:
        """What the value tells about the subject."""
        value = self.language.adverb.removed_from(self.value)
        found = values_in(value)
        sorts = {each.sort for each in found}
        locative = self.language.locative.opens(value)
        lead = value[locative.end() if locative else 0 : found[0].start if found else None]
        is_measured = bool(sorts - CHOICES - {"ip", "url", "path", "code", "number"})
        if (
            found
            and found[0].sort not in CHOICES
            and len(self.language.article.removed_from(lead).split()) <= is_measured
        ):
            return (
                sorts | {PLACE}
                if found[0].sort in ("ip", "url", "path")
                else sorts | {THING}
                if found[0].sort == "code"
                else sorts
            )
        if self.relation == CHANGED or self.relation in SINGLE or self.is_own:
            return sorts | {PLACE, THING}
        return sorts | {PLACE if locative else THING}


def read_claim(text: str, language: Language) -> Claim:
    claim = Claim(text, language)
    if match := language.former.within(text):
        cut = part(match, "cut")
        claim = Claim(text[: cut.start] + text[cut.stop :], language, former=text[part(match, "former")])
    clause = _subject_first(claim.text, language)
    if match := language.reshaped.opens(clause):
        subject, value = clause[part(match, "subject")], clause[part(match, "value")]
        if is_subject(subject, language):
            return replace(
                claim, subject=subject, relation=CHANGED if language.change.within(clause) else "", value=value
            )
    if speaker := language.speaker.opens(clause):
        return _about_speaker(replace(claim, is_own=True), clause[speaker.end() :].strip())
    return _about_subject(claim, clause)


def is_subject(text: str, language: Language) -> bool:
    bare = language.article.removed_from(language.possessive.removed_from(text))
    is_short = 0 < len(bare.split()) <= LONGEST_SUBJECT and "," not in text
    return is_short and not language.not_in_subject.within(language.this_project.removed_from(text))


def with_role(claim: Claim) -> Claim:
    """ "We use Jira for tickets" is about tickets."""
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
        return f"{after[: speaker.end()]} {verb}{after[speaker.end() :]}"
    if any(verbs.opens(rest) for verbs in language.verbs.values()):
        words = after.split()
        length = 2 if language.article.opens(after) or language.possessive.opens(after) else 1
        return " ".join([*words[:length], verb, *words[length:]])
    return rest


def _about_speaker(claim: Claim, predicate: str) -> Claim:
    language = claim.language
    while adverb := language.adverb.opens(predicate):
        predicate = predicate[adverb.end() :].lstrip()
    for relation, verbs in language.about_speaker.items():
        if verb := verbs.opens(predicate):
            value = predicate[verb.end() :].strip()
            if relation == "home" and any(each.sort in CHOICES for each in values_in(value)):
                continue  # "we moved to GitLab"
            claim = replace(claim, subject=relation if relation in SINGLE else "", relation=relation, value=value)
            return with_role(claim) if relation == "uses" else claim
    if language.trait.within(predicate) or language.taste.opens(predicate):
        return replace(claim, relation="has", value=predicate)
    return claim


def _about_subject(claim: Claim, clause: str) -> Claim:
    language = claim.language
    opening = language.possessive.opens(clause) or language.article.opens(clause)
    start = opening.end() + 2 if opening and not language.pronoun.opens(clause) else 1  # a subject has a noun
    found = [(verb, relation) for relation, verbs in language.verbs.items() if (verb := verbs.within(clause, start))]
    if not found:
        label, colon, value = clause.partition(": ")
        return replace(claim, subject=label, value=value) if colon and is_subject(label, language) else claim
    verb, relation = min(found, key=lambda pair: pair[0].start())
    subject = language.adverb.removed_from(clause[: verb.start()])
    return replace(claim, subject=subject, relation=relation, value=clause[verb.end() :].strip(" :"))
